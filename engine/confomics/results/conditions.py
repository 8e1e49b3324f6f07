"""What a guarantee rests on. It is printed only when every condition is established or vouched for."""

from dataclasses import dataclass, field, fields
from typing import Any, Literal

from confomics.findings import Finding

State = Literal["established", "vouched", "untested", "failed"]
Status = Literal["guaranteed", "untested", "void"]


@dataclass(frozen=True)
class Condition:
    state: State
    text: str  # Why it is in that state, in a sentence.
    finding: Finding | None = None  # What to tell the user, who can do something about it.


def failed(finding: Finding) -> Condition:
    return Condition("failed", finding.message, finding)


def _titled(title: str) -> Any:
    return field(metadata={"title": title})


@dataclass(frozen=True)
class Conditions:
    """There are no defaults: whoever makes a model or a cohort has to say where each one stands."""

    separate_patients: Condition = _titled("Separate patients")
    blind_features: Condition = _titled("Features chosen blind to the outcome")
    no_leak: Condition = _titled("No column gives the outcome away")
    unconfounded: Condition = _titled("Outcome not confounded with a batch")
    same_meaning: Condition = _titled("Inputs mean what they meant in training")
    same_population: Condition = _titled("The same population")

    @property
    def checklist(self) -> list[tuple[str, Condition]]:
        return [(one.metadata["title"], getattr(self, one.name)) for one in fields(self)]

    def in_state(self, state: State) -> list[Condition]:
        return [condition for _, condition in self.checklist if condition.state == state]

    @property
    def status(self) -> Status:
        return (
            "void" if self.in_state("failed") else "untested" if self.in_state("untested") else "guaranteed"
        )

    @property
    def findings(self) -> list[Finding]:
        return [condition.finding for _, condition in self.checklist if condition.finding]
