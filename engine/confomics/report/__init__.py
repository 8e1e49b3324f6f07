"""A run in words, tables and figures, and the files that scripts read."""

from confomics.report.comparison import describe_comparisons
from confomics.report.describe import describe, describe_reading
from confomics.report.export.predictions import predictions_table
from confomics.report.export.spreadsheet_text import write_csv
from confomics.report.export.summary import summary_record, write_summary
from confomics.report.model_card import describe_model
from confomics.report.one_sample import describe_sample
from confomics.report.reading import Reading
from confomics.report.side_by_side import describe_side_by_side

__all__ = [
    "Reading",
    "describe",
    "describe_comparisons",
    "describe_model",
    "describe_reading",
    "describe_sample",
    "describe_side_by_side",
    "predictions_table",
    "summary_record",
    "write_csv",
    "write_summary",
]
