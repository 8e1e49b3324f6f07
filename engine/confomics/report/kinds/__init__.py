"""A view for each kind of outcome."""

from confomics.report.kinds.classes import ClassView
from confomics.report.kinds.number import NumberView
from confomics.report.kinds.ordered import OrderedView
from confomics.report.kinds.several import SeveralView
from confomics.report.kinds.survival import SurvivalView
from confomics.report.kinds.view import View
from confomics.results.runs import Cohort, Run

VIEWS: dict[str, type[View]] = {
    "classes": ClassView,
    "number": NumberView,
    "several": SeveralView,
    "survival": SurvivalView,
    "ordered": OrderedView,
}


def view_of(run: Run, cohort: Cohort, level: float) -> View:
    return VIEWS[run.plan.outcome.key](run, cohort, level)
