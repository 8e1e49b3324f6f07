"""A run in words, tables and figures, and the files that scripts read."""

from confomics.report.comparison import describe_comparisons
from confomics.report.describe import describe, describe_reading
from confomics.report.export.monitored import write_monitored
from confomics.report.export.predictions import predictions_table
from confomics.report.export.spreadsheet_text import clipboard_texts, write_csv
from confomics.report.export.summary import summary_record, write_summary
from confomics.report.kinds.survival_curves import FollowUp, describe_follow_up
from confomics.report.model_card import describe_model
from confomics.report.monitoring import describe_history
from confomics.report.one_sample import describe_sample, sample_blocks
from confomics.report.reading import Reading
from confomics.report.sample_query import Query, Subset, answer_filters, rows_for, subsets
from confomics.report.sections.summary import headline
from confomics.report.side_by_side import describe_side_by_side
from confomics.report.why import can_explain, contributions_table, explain_sample

__all__ = [
    "FollowUp",
    "Query",
    "Reading",
    "Subset",
    "answer_filters",
    "can_explain",
    "clipboard_texts",
    "contributions_table",
    "describe",
    "describe_comparisons",
    "describe_follow_up",
    "describe_history",
    "describe_model",
    "describe_reading",
    "describe_sample",
    "describe_side_by_side",
    "explain_sample",
    "headline",
    "predictions_table",
    "rows_for",
    "sample_blocks",
    "subsets",
    "summary_record",
    "write_csv",
    "write_monitored",
    "write_summary",
]
