"""A run read at one confidence level: what every section of its report starts from."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from confomics.arrays import Array
from confomics.caching import cached
from confomics.findings import Finding, Refusal, percent
from confomics.methods.method import Repeat
from confomics.report.document import Column
from confomics.report.groups import as_objects
from confomics.report.kinds import view_of
from confomics.report.kinds.view import View
from confomics.report.remembering import remembered
from confomics.results.claims import Claim, claim, findings_at
from confomics.results.runs import Adoption, Analysis, Run


class Reading:
    def __init__(
        self, run: Run, level: float | None = None, asked: Mapping[str, Any] | None = None, sought: str = ""
    ) -> None:
        """`asked` replaces options that need no refit, such as the levels of classes or the prevalence.

        `sought` names the event to show first.
        """
        self.original = run
        self.run = replace(run, spec=replace(run.spec, **asked)) if asked else run
        self.level = run.spec.confidence if level is None else level
        if self.level not in run.levels:
            raise Refusal(
                "bad-setting",
                f"This run cannot be read at {percent(self.level)}.",
                "Choose a whole percentage from 50 to 99, or 97.5, 99.5 or 99.9.",
            )
        self.views = [view_of(self.run, cohort, self.level) for cohort in run.cohorts]
        for view in self.views:
            view.sought = sought

    @cached
    def findings(self) -> tuple[Finding, ...]:
        return findings_at(self.run, self.level)

    @cached
    def leading(self) -> View:
        """The cohort that the Summary is about: the new samples, if there are any."""
        return next((view for view in self.views if view.cohort.name == "new"), self.views[0])

    @cached
    def evaluated(self) -> View | None:
        """The cohort that shows how well the model does: the labelled one, or else a new one with labels."""
        return next((view for view in self.views if view.has_truth), None)

    @cached
    def before(self) -> View | None:
        """An adoption's local samples, as the parent model answered them."""
        return view_of(self.run, self.run.before, self.level) if isinstance(self.run, Adoption) else None

    @cached
    def baseline(self) -> View | None:
        """The labelled samples, answered with no features at all."""
        if not isinstance(self.run, Analysis):
            return None
        return self.views[0].with_evidence(Repeat(self.run.baseline.evidence, self.views[0].batches))

    @cached
    def repeats(self) -> list[View]:
        """The labelled samples under the further splits."""
        return list(
            map(self.views[0].with_evidence, self.run.repeats if isinstance(self.run, Analysis) else ())
        )

    def claim(self, view: View) -> Claim:
        return claim(self.run, view.cohort, self.level)

    @cached
    def claims(self) -> list[Claim]:
        """Those to print. Beside new samples without a guarantee, another's would be read as theirs."""
        own = self.claim(self.leading)
        return list(dict.fromkeys([own, *map(self.claim, self.views if own.guaranteed else ())]))

    def at_level(self, view: View) -> str:
        """Where nothing is guaranteed, the level is only a setting."""
        earned = self.claim(view).guaranteed and self.claim(view) in self.claims
        if view.own_levels():
            return f"{'With' if earned else 'Set to'} {view.level_words}"
        return f"At {percent(self.level)} confidence" if earned else f"At the {percent(self.level)} setting"

    def locate(self, row: int) -> tuple[View, int]:
        """A row of the table of all samples: its cohort, and its place there."""
        view = next(view for view in self.views if row <= view.rows[-1])
        return view, row - int(view.rows[0])

    def joined(self, part: Callable[[View], Array]) -> Array:
        """A value for each row of the table of all samples."""
        return np.concatenate([part(view) for view in self.views])

    def stacked(self, columns: Callable[[View], list[Column]]) -> list[Column]:
        """Each cohort's columns, one under the other. A cohort that lacks one is blank there."""
        parts = [{column.name: column for column in columns(view)} for view in self.views]
        if len(parts) == 1:
            return list(parts[0].values())

        def whole(column: Column) -> Column:
            blank, kind = ("", object) if column.format == "text" else (np.nan, float)
            values = [
                np.asarray(part[column.name].values if column.name in part else [blank] * view.size, kind)
                for part, view in zip(parts, self.views, strict=True)
            ]
            return replace(column, values=np.concatenate(values))

        return list(map(whole, {name: column for part in parts for name, column in part.items()}.values()))

    @property
    def sample_names(self) -> Array:
        return _sample_names(self.original)


@remembered
def _sample_names(run: Run) -> Array:
    return np.concatenate([as_objects(cohort.samples) for cohort in run.cohorts])
