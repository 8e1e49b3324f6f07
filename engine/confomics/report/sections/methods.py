"""The Methods section: what a reviewer needs to judge and repeat the run."""

from confomics.findings import counted, listing
from confomics.report.document import Paragraph, Section, Table, sentences, text_table
from confomics.report.manuscript import methods_paragraph, references, transform_sentence
from confomics.report.reading import Reading
from confomics.report.settings import settings_rows, split_sentence
from confomics.results.runs import Prediction, Run


def methods_section(reading: Reading) -> Section:
    run, origin = reading.original, reading.run.provenance
    provenance = [
        ("Run on", origin.created),
        ("Model", origin.model_id),
        *(("Made from model", parent) for parent in origin.lineage),
        ("Versions", ", ".join(f"{name} {version}" for name, version in origin.versions.items())),
        *(("SHA-256 of the data as read", digest) for digest in origin.data_hashes),
    ]
    sources = [(source.name, source.sha256) for source in origin.sources]
    blocks = (
        Paragraph(methods_paragraph(reading), "quote"),
        *(Paragraph(one, "note") for one in references(reading)),
    )
    details = (
        text_table("Settings", ["Setting", "Value"], settings_rows(run), [run.plan.reason]),
        text_table("Provenance", ["Item", "Value"], provenance),
        *([text_table("Input files", ["File", "SHA-256"], sources)] if sources else []),
        _tripod_table(reading),
    )
    return Section("methods", "Methods", blocks, details)


def _predictors(run: Run) -> str:
    counts, kept = run.counts, run.plan.recipe.features
    selects = any(feature.selected_share is not None for feature in run.features)
    return sentences(
        f"{counted(counts.features, 'feature')}.",
        f"Dropped for having one value or none: {counts.constant_features:,}."
        if counts.constant_features
        else "",
        f"Set aside as giving the outcome away: {listing(counts.set_aside)}." if counts.set_aside else "",
        f"MRMR kept {kept:,} in each fit." if kept else "",
        f"The learner is {run.plan.learner.description}, and passes over the others."
        if selects and not kept
        else "",
        "They had been chosen with the outcome before import." if run.spec.preselected else "",
    )


def _tripod_table(reading: Reading) -> Table:
    run, words = reading.run, reading.leading.words
    counts, spec, plan, origin = run.counts, run.spec, run.plan, run.provenance
    left_out = "" if isinstance(run, Prediction) else f"; {sum(counts.left_out.values()):,} left out"
    rows = [
        ("5a", "Data sources", listing([source.name for source in origin.sources]) or origin.dataset_name),
        (
            "7",
            "Data preparation",
            sentences(*map(transform_sentence, plan.treatments), "Features were standardised in each fit.")
            if counts.fitting_patients
            else "None.",
        ),
        ("8a", "Outcome", f"“{spec.subject}”: {listing(plan.classes, 12) or plan.outcome.label.lower()}"),
        ("9a", "Predictors", _predictors(run)),
        (
            "11",
            "Missing data",
            "Missing values were filled in from the training rows of each fit. Samples without an outcome "
            "were not trained on."
            if counts.fitting_patients
            else "Samples without a score were left out.",
        ),
        ("12a", "Use of the data", split_sentence(run)),
        (
            "12c",
            "Model",
            f"{plan.learner.label}; {'tuned by grid search' if plan.recipe.tune else 'no grid search'}.",
        ),
        (
            "12e",
            "Measures",
            f"Coverage with Clopper–Pearson intervals, {words.size}, and the plain model's errors.",
        ),
        ("12f", "Model updating", "Adopted on local samples." if plan.adopted else "None."),
        ("15", "Model output", f"For each sample, at the chosen level: {words.output}."),
        (
            "16",
            "Training against evaluation data",
            "See Shift." if any(cohort.shift for cohort in run.cohorts) else "No other cohort was compared.",
        ),
        (
            "20a",
            "Participants",
            f"{counted(counts.samples, 'labelled sample')} from "
            f"{counted(counts.patients, 'patient')}{left_out}. See Patients.",
        ),
        ("22", "Model specification", f"The locked model {origin.model_id}, which can be exported."),
        (
            "23a",
            "Performance",
            "See Performance and Coverage." if reading.evaluated else "Not measured here.",
        ),
    ]
    note = (
        "These are the items that software can know. They help with the checklist (Collins et al., BMJ "
        "2024;385:e078378) and are no claim of compliance: setting, eligibility, dates, how the outcome was "
        "assessed, study size, fairness and ethics are yours to report."
    )
    return text_table("TRIPOD+AI items", ["Item", "Topic", "In this run"], rows, [note])
