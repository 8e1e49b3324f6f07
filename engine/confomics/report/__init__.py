"""A run in words, tables and figures, and the files that scripts read."""

from confomics.report.describe import describe, describe_comparisons, describe_side_by_side
from confomics.report.one_sample import describe_sample
from confomics.report.reading import Reading
from confomics.report.records import predictions_table, write_summary
from confomics.report.spreadsheet_text import write_csv

__all__ = [
    "Reading",
    "describe",
    "describe_comparisons",
    "describe_sample",
    "describe_side_by_side",
    "predictions_table",
    "write_csv",
    "write_summary",
]
