"""The Data and Methods sections: what a reviewer needs to judge and repeat the run."""

import numpy as np

from confomics.analysis.methods_text import NAMES, methods_paragraph, references
from confomics.analysis.results import Run
from confomics.findings import counted, listing, percent
from confomics.report.document import Block, Heading, Paragraph, Section, Table, table_of, text_table
from confomics.report.reading import Reading, cohort_title, remembered


@remembered
def data_section(run: Run) -> Section:
    counts = run.counts
    rows = [
        (cohort_title(run, cohort), len(cohort.samples), len(set(cohort.patients.tolist())))
        for cohort in run.cohorts
    ]
    if run.kind == "prediction":
        rows.append(("Samples behind the model", counts.samples, counts.patients))
    patients = (
        f"Patients are named by “{run.spec.patient}”, and a patient's samples always stay together."
        if run.spec.patient
        else "No column names the patient, so each sample counts as a different one."
    )
    blocks: list[Block] = [
        Paragraph(f"{patients} {_split(run)}"),
        table_of(
            "Samples and patients",
            [("Cohort", "text"), ("Samples", "count"), ("Patients", "count")],
            rows,
            [_left_out(run)],
        ),
    ]
    if run.plan.classes and tuple(pool.name for pool in counts.pools) != run.plan.classes:
        classes = list(zip(run.plan.classes, counts.class_patients, strict=True))
        blocks.append(
            table_of("Classes behind the model", [("Class", "text"), ("Patients", "count")], classes)
        )
    if len(counts.pools) > 1:
        blocks.append(
            table_of(
                "Calibrated separately",
                [("Class or group", "text"), ("Patients", "count"), ("Calibrating", "count")],
                [(pool.name, pool.patients, pool.calibrating) for pool in counts.pools],
            )
        )
    return Section("data", "Data", tuple(blocks))


def methods_section(reading: Reading) -> Section:
    run = reading.run
    provenance = [
        ("Run on", run.created),
        ("Model", run.model_id),
        *([("Parent model", run.parent_model_id)] if run.parent_model_id else []),
        ("Versions", ", ".join(f"{name} {version}" for name, version in run.versions.items())),
        *(("SHA-256 of the data as read", digest) for digest in run.data_hashes),
    ]
    sources = [(source.name, source.sha256) for source in run.sources]
    blocks: list[Block] = [
        Heading("For a manuscript"),
        Paragraph(methods_paragraph(run, reading.level), "quote"),
        *(Paragraph(reference, "note") for reference in references(run)),
        text_table("Settings", ["Setting", "Value"], settings_rows(run), [run.plan.reason]),
        text_table("Provenance", ["Item", "Value"], provenance),
        *([text_table("Input files", ["File", "SHA-256"], sources)] if sources else []),
        _tripod_table(run),
    ]
    return Section("methods", "Methods", tuple(blocks))


def settings_rows(run: Run, automatic: str = ", chosen automatically") -> list[tuple[str, str]]:
    """Every setting in force. Options that were left off are not listed."""
    spec, plan, classes = run.spec, run.plan, bool(run.plan.classes)

    def chosen(setting: str) -> str:
        return _name(run, setting) + automatic * (getattr(spec, setting) == "auto")

    features = f"{plan.features:,}, selected by MRMR in each fit" if plan.features else "All"
    rows = [
        (
            "Outcome",
            f"{spec.outcome} ({counted(len(plan.classes), 'class', 'classes') if classes else 'a number'})",
        ),
        ("Level chosen before the run", percent(spec.confidence)),
        ("Method", chosen("method")),
        ("Learner", chosen("learner")),
        ("Features", features + automatic * (spec.features is None)),
        ("Transform", chosen("transform")),
        ("Calibration", chosen("guarantee")),
        ("Calibrated within", spec.group),
        ("Score", classes and chosen("score")),
        ("Outcome scale", not classes and chosen("outcome_scale")),
        ("Patient column", spec.patient or "None: each sample is a patient"),
        ("Features chosen with the outcome before import", "Yes" if spec.preselected else "No"),
        ("Clinical features", ", ".join(spec.covariates)),
        ("Values taken as unknown", ", ".join(spec.unlabelled)),
        ("Values left out", ", ".join(spec.excluded)),
        ("Values merged", "; ".join(f"{value} into {target}" for value, target in spec.merged)),
        ("Upper and lower case kept apart", spec.keep_case and "Yes"),
        ("Lowest outcome kept", spec.lowest is not None and f"{spec.lowest:g}"),
        ("Highest outcome kept", spec.highest is not None and f"{spec.highest:g}"),
        ("Subset", spec.subset and f"{spec.subset.column}: {', '.join(spec.subset.values)}"),
        ("Held out", spec.holdout and f"{spec.holdout.column}: {', '.join(spec.holdout.values)}"),
        ("Tuning", spec.tune and "Grid search in each fit"),
        ("Intervals scaled by difficulty", spec.normalised and "Yes"),
        ("Batch error control", spec.batch_control and "Yes"),
        ("Weighted for a shift", any(cohort.effective_size is not None for cohort in run.cohorts) and "Yes"),
        ("Share asked for calibration", plan.method == "inductive" and percent(spec.calibration_share)),
        ("Evaluation", _evaluation(run).capitalize()),
        ("Seed", str(spec.seed)),
    ]
    return [(name, value) for name, value in rows if value and isinstance(value, str)]


def _name(run: Run, setting: str) -> str:
    words = NAMES[setting][getattr(run.plan, setting)]
    return words[:1].upper() + words[1:]


def _evaluation(run: Run) -> str:
    if run.kind == "prediction":
        return "the locked model on new samples"
    if not run.counts.folds or run.kind == "recalibration":
        return "leaving out one patient at a time"
    return f"{run.counts.folds}-fold cross-validation by patient" + f", {len(run.repeats) + 1} times" * bool(
        run.repeats
    )


def _split(run: Run) -> str:
    counts = run.counts
    if run.kind == "recalibration" or run.plan.method == "inductive":
        built = (
            f"The model was fitted on {counted(counts.fitting_patients, 'patient')} and calibrated on "
            f"{counts.calibrating_patients:,} others."
        )
    else:
        built = (
            f"All {counted(counts.patients, 'labelled patient')} serve both to fit and to calibrate the "
            "model."
        )
    return built if run.kind == "prediction" else f"{built} It was evaluated by {_evaluation(run)}."


def _left_out(run: Run) -> str:
    if not run.counts.left_out:
        return ""
    return (
        f"{counted(run.counts.left_out, 'sample')} left out at the user's request (see the settings). The "
        "results speak only for patients like those that were kept."
    )


def _tripod_table(run: Run) -> Table:
    counts, spec, plan = run.counts, run.spec, run.plan
    answer = "a set of classes, from a conformal p-value for each" if plan.classes else "an interval"
    selection = (
        f"MRMR kept {plan.features:,} in each fit" if plan.features else "none were dropped by selection"
    )
    before = " They had been chosen with the outcome before import." * spec.preselected
    compared = any(cohort.shift for cohort in run.cohorts)
    rows = [
        ("5a", "Data sources", listing([source.name for source in run.sources]) or run.dataset_name),
        (
            "7",
            "Data preparation",
            f"Transform: {_name(run, 'transform')}. Features were standardised in each fit.",
        ),
        ("8a", "Outcome", f"“{spec.outcome}”" + f": {listing(plan.classes, 12)}" * bool(plan.classes)),
        ("9a", "Predictors", f"{counted(counts.features, 'feature')}; {selection}.{before}"),
        (
            "11",
            "Missing data",
            "Missing values were filled in from the training rows of each fit. Samples without an outcome "
            "were not trained on.",
        ),
        ("12a", "Use of the data", _split(run)),
        (
            "12c",
            "Model",
            f"{_name(run, 'learner')}; {'tuned by grid search' if spec.tune else 'no grid search'}.",
        ),
        (
            "12e",
            "Measures",
            "Coverage with Clopper–Pearson intervals, region size, and the plain model's errors.",
        ),
        (
            "12f",
            "Model updating",
            "Recalibrated on local samples; the fit was kept." if run.parent_model_id else "None.",
        ),
        ("15", "Model output", f"For each sample, {answer}, at the chosen level."),
        (
            "16",
            "Training against evaluation data",
            "See Shift." if compared else "No other cohort was compared.",
        ),
        (
            "20a",
            "Participants",
            f"{counted(counts.samples, 'labelled sample')} from {counted(counts.patients, 'patient')}; "
            f"{counts.left_out:,} left out.",
        ),
        ("22", "Model specification", f"The locked model {run.model_id}, which can be exported."),
        (
            "23a",
            "Performance",
            "See Coverage." if any(np.isfinite(c.truth).any() for c in run.cohorts) else "Not measured here.",
        ),
    ]
    note = (
        "These are the items that software can know. They help with the checklist (Collins et al., BMJ "
        "2024;385:e078378) and are no claim of compliance: setting, eligibility, dates, how the outcome was "
        "assessed, study size, fairness and ethics are yours to report."
    )
    return text_table("TRIPOD+AI items", ["Item", "Topic", "In this run"], rows, [note])
