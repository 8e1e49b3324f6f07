"""No text of a table on screen is cut."""

import numpy as np

from confomics.report.document import Column, Table
from confomics_desktop.renderers.table_view import TableView, WholeTableView


def test_a_rare_long_number_sets_its_columns_width(qtbot):
    values, view = np.full(5_000, 2.0), TableView()
    qtbot.addWidget(view)
    values[1] = -2.034e-7
    column = Column("x", values, "number")
    view.source.show(Table("", (column,)), np.arange(len(values)))
    assert view.natural_widths()[0] >= view.fontMetrics().horizontalAdvance(column.text(1)) + 16


def test_a_text_that_nearly_fits_gets_a_second_line(qtbot):
    text, view = "Training against evaluation data, leaving out one patient at a time", WholeTableView()
    qtbot.addWidget(view)
    view.resize(view.fontMetrics().horizontalAdvance(text) + 12, 100)
    view.show_table(Table("", (Column("Item", (text, "Short"), "text"),)))
    assert view.rowHeight(0) >= 2 * view.fontMetrics().height() > view.rowHeight(1)
