"""Kinds of outcome. Each holds all that is particular to it, so that nothing else asks which kind it has."""

from confomics.outcomes.classes import Classes
from confomics.outcomes.kind import Outcome
from confomics.outcomes.number import Number
from confomics.outcomes.ordered import Ordered
from confomics.outcomes.several import Several
from confomics.outcomes.survival import Survival

# In the order in which `auto` tries them.
KINDS: dict[str, type[Outcome]] = {kind.key: kind for kind in (Several, Survival, Ordered, Number, Classes)}


def foreign_options(kind: type[Outcome]) -> frozenset[str]:
    """The options that apply only to other kinds."""
    return frozenset().union(*(other.options for other in KINDS.values())) - kind.options
