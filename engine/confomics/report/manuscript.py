"""A run's methods as a paragraph for a manuscript, with its references."""

from confomics.findings import counted, listing
from confomics.report.document import sentences
from confomics.report.reading import Reading
from confomics.report.state import level_notices, tried_sentence
from confomics.results.runs import Analysis, Prediction, Run
from confomics.study.encoding import Treatment

_TRANSFORMS = {
    "log": "{} were transformed to log2(1 + x/{:g}), keeping their sign.",
    "log-cpm": "{} were transformed to log2(1 + counts per million).",
    "rank": "{} were replaced by their ranks within each sample.",
}
_FILLERS = {
    True: "the minimum",
    False: "the mean",
    None: "the mean, or the minimum where faint values were missing most",
}


def methods_paragraph(reading: Reading) -> str:
    run = reading.run
    moved = [
        notice.text.removesuffix(" Report both, if you report this one.") for notice in level_notices(reading)
    ]
    chosen = "" if moved else ", as chosen before the run"
    return sentences(
        _data(run),
        *map(transform_sentence, run.plan.treatments),
        _model(run),
        _conformal(run),
        *run.plan.outcome.notes,
        _evaluation(run),
        _shift(run),
        f"Results are shown with {reading.leading.level_words}{chosen}.",
        *moved,
        tried_sentence(reading).partition(" The best")[0] if isinstance(run, Analysis) and run.tried else "",
        reading.claim(reading.leading).text,
        f"Confomics {run.provenance.versions['Confomics']} was used, with seed {run.spec.seed}.",
    )


def transform_sentence(treatment: Treatment) -> str:
    values = f"Values of “{treatment.block.name}”" if treatment.block.name else "Values"
    return _TRANSFORMS.get(treatment.transform, "").format(values, treatment.floor)


def _data(run: Run) -> str:
    counts, spec = run.counts, run.spec
    left_out = 0 if isinstance(run, Prediction) else sum(counts.left_out.values())
    return sentences(
        f"A model for “{spec.subject}” was {'calibrated' if run.plan.adopted else 'made'} on "
        f"{counted(counts.samples, 'sample')} from {counted(counts.patients, 'patient')}, "
        f"with {counted(counts.features, 'feature')}.",
        "" if spec.patient_column else "Each sample was taken to be a different patient.",
        f"The features included the clinical variables {listing(spec.covariates, 20)}."
        if spec.covariates
        else "",
        "The features were the scores of a model supplied by the analyst."
        if spec.own_scores and counts.fitting_patients
        else "",
        f"The analyst excluded {counted(left_out, 'further sample')}." if left_out else "",
        "The features had been selected using the outcome before import." if spec.preselected else "",
    )


def _model(run: Run) -> str:
    recipe = run.plan.recipe
    if not run.counts.fitting_patients:
        return f"Nothing was fitted: {listing(run.spec.own_scores, 20)} held {run.plan.learner.description}."
    steps = [
        f"imputation by {_FILLERS[recipe.fill_low]}",
        "standardisation",
        f"selection of {counted(recipe.features, 'feature')} by MRMR" if recipe.features else "",
        "grid tuning by inner cross-validation" if recipe.tune else "",
    ]
    return (
        f"Each fit comprised {'; '.join(filter(None, steps))}; and {run.plan.learner.description}. All of "
        "it was done inside the conformal procedure."
    )


def _conformal(run: Run) -> str:
    plan, spec, counts = run.plan, run.spec, run.counts
    method = plan.method.words(counts.fitting_patients, counts.calibrating_patients)
    if plan.adopted and run.provenance.lineage:
        method = f"Model {run.provenance.lineage[0]} was adopted. {plan.reason} Calibration was inductive"
    score = plan.outcome.score_words + (" over its predicted size" if spec.normalised else "")
    pools = list(
        filter(
            None, ["class" if plan.outcome.guarantee == "per-class" else "", spec.group and f"“{spec.group}”"]
        )
    )
    return sentences(
        f"{method}, with {score} as the nonconformity score.",
        f"Scores were ranked separately by {' and '.join(pools)} (Mondrian)." if pools else "",
        f"Patients with several samples were counted {plan.method.repeated_samples}."
        if counts.patients < counts.samples
        else "",
        "Single answers were selected by the Benjamini-Hochberg rule on the second-largest p-values."
        if spec.batch_control
        else "",
        "Scores were weighted by density ratios from logistic regression." if spec.weighted else "",
    )


def _evaluation(run: Run) -> str:
    if isinstance(run, Prediction):
        samples = counted(len(run.cohorts[0].samples), "new sample")
        return f"The locked model {run.provenance.model_id} was applied to {samples}."
    if run.counts.folds and isinstance(run, Analysis):
        repeats = f", run {run.spec.repeats} times" if run.repeats else ""
        return (
            f"The whole procedure was evaluated by {run.counts.folds}-fold cross-validation over "
            f"patients{repeats}."
        )
    folds = min(run.spec.folds, run.counts.patients)
    return sentences(
        "Each patient's answer was computed with that patient's outcome hidden.",
        f"The plain model was cross-validated in {folds} folds."
        if isinstance(run, Analysis) and run.counts.fitting_patients
        else "",
    )


def _shift(run: Run) -> str:
    if all(cohort.name == "labelled" for cohort in run.cohorts):
        return ""
    permutations = max(len(cohort.shift.permuted) if cohort.shift else 0 for cohort in run.cohorts)
    return sentences(
        f"Samples with a novelty p-value of {run.withholding_rate:.3g} or less were withheld.",
        "Cohorts were compared by the maximum mean discrepancy with a Gaussian kernel, with "
        f"{permutations:,} permutations of the patients."
        if permutations
        else "",
    )


def references(reading: Reading) -> list[str]:
    run = reading.run
    plan, spec, repeated = run.plan, run.spec, run.counts.patients < run.counts.samples
    cited = {
        "Vovk V, Gammerman A, Shafer G. Algorithmic Learning in a Random World. Springer, 2005.": True,
        "Papangelou C, Kyriakidis K, Natsiavas P, Chouvarda I, Malousi A. Reliable machine learning models "
        "in genomic medicine using conformal prediction. Frontiers in Bioinformatics, 2025. "
        "doi:10.3389/fbinf.2025.1507448": True,
        "Ding C, Peng H. Minimum redundancy feature selection from microarray gene expression data. "
        "Journal of Bioinformatics and Computational Biology, 2005.": plan.recipe.features > 0,
        **dict.fromkeys((plan.learner.citation, plan.method.citation, *plan.outcome.citations), True),
        "Dunn R, Wasserman L, Ramdas A. Distribution-free prediction sets for two-layer hierarchical models. "
        "arXiv:1809.07441.": repeated and plan.method.leaves_one_out,
        "Lee Y, Barber RF, Willett R. Distribution-free inference with hierarchical data. "
        "arXiv:2306.06342.": repeated and not plan.method.leaves_one_out,
        "Vovk V, Petej I, Fedorova V. Large-scale probabilistic predictors with and without guarantees of "
        "validity. NeurIPS, 2015.": bool(reading.leading.events),
        "Jin Y, Candès EJ. Selection by prediction with conformal p-values. arXiv:2210.01408.": bool(
            spec.pick
        ),
        "Gazin U, Heller R, Marandon A, Roquain E. Selecting informative conformal prediction sets with "
        "false coverage rate control. arXiv:2403.12295.": spec.batch_control,
        "Tibshirani RJ, Barber RF, Candès EJ, Ramdas A. Conformal prediction under covariate shift. "
        "arXiv:1904.06019.": spec.weighted,
        "Gretton A, Borgwardt KM, Rasch MJ, Schölkopf B, Smola A. A kernel two-sample test. Journal of "
        "Machine Learning Research, 2012.": any(
            cohort.shift and len(cohort.shift.permuted) for cohort in run.cohorts
        ),
    }
    return [text for text, applies in cited.items() if text and applies]
