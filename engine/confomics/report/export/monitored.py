"""The files of a monitored sequence: a prediction's, with the alarm and each sample's own status."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from confomics.files import replacing_together
from confomics.report.document import Report, Table
from confomics.report.export.predictions import predictions_table
from confomics.report.export.records import Record, share_record
from confomics.report.export.spreadsheet_text import write_csv
from confomics.report.export.summary import summary_record, write_json
from confomics.report.monitoring import coverage_so_far, describe_history
from confomics.report.reading import Reading
from confomics.results.drift import periods, tracks
from confomics.workflows.monitor import Monitored

_FILES = ("predictions.csv", "summary.json", "report.pdf")


def write_monitored(
    made: Monitored, folder: Path, write_pdf: Callable[[Report, Path], object] | None
) -> tuple[str, ...]:
    with replacing_together(folder, _FILES) as draft:
        write_csv(monitored_table(made), draft / _FILES[0])
        write_json(monitored_record(made), draft / _FILES[1])
        if write_pdf:
            write_pdf(describe_monitored(made), draft / _FILES[2])
    return _FILES if write_pdf else _FILES[:2]


def describe_monitored(made: Monitored) -> Report:
    """With what else there is to say of the samples and of the model."""
    told = made.run.cohorts[0].conditions.same_population.finding
    findings = [one for one in Reading(made.run).findings if one != told]
    return describe_history(made.history, made.run.provenance.dataset_name, tuple(findings))


def monitored_table(made: Monitored) -> Table:
    table = predictions_table(Reading(made.run))
    status_of = dict(zip(made.run.cohorts[0].samples, made.status, strict=True))
    status = [status_of[sample] for sample in table.column("sample").values]
    columns = (replace(one, values=status) if one.name == "status" else one for one in table.columns)
    return replace(table, columns=tuple(columns))


def monitored_record(made: Monitored) -> Record:
    history, alarm = made.history, made.history.alarm
    samples, evidence = history.stream.samples, tracks(history, *periods(history)[-1])
    monitor = {
        "alarm": alarm is not None,
        "at": alarm and samples[alarm.at],
        "position": alarm and alarm.at + 1,
        "onset": alarm and samples[alarm.onset],
        "sign": alarm and alarm.sign,
        "samples": len(samples),
        "evidence": {track.sign: float(track.evidence[-1]) for track in evidence},
        "coverage": share_record(coverage_so_far(history)) if history.answers.known.any() else None,
    }
    return summary_record(Reading(made.run)) | {"kind": "monitor", "monitor": monitor}
