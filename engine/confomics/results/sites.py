"""How a model does at a site that it never saw."""

from dataclasses import dataclass

from confomics.arrays import Floats, Ints
from confomics.conformal.ranks import highest_level, patients_needed
from confomics.methods.method import Method, Repeat

SMALLEST_SITE = 5  # A smaller one is never named: its figures would single out patients.


@dataclass(frozen=True, eq=False)
class Transfer:
    """The plain model, fitted at one site and tried at another."""

    sites: Ints  # Positions in `SitesLeftOut.names`.
    measure: str  # As in `Merit`, like `chance`.
    chance: float
    merits: Floats  # By training and testing site, with a last row for all other sites. NaN if none.


@dataclass(frozen=True)
class Influence:
    """The shares of the variance in the model's output that only the site, or only the outcome, explains."""

    site: float
    outcome: float
    p_value: float  # Of the site's share.

    @property
    def site_dominates(self) -> bool:
        return self.site > max(self.outcome, 0.1) and self.p_value <= 0.001


@dataclass(frozen=True, eq=False)
class SitesLeftOut:
    """Labelled samples, each answered by a model that was fitted and calibrated without their site."""

    column: str
    names: tuple[str, ...]
    rows: Ints  # Positions in the labelled cohort.
    sites: Ints  # Of each of those rows, as a position in `names`.
    tested: Repeat  # Sites that were left out together share a batch.
    method: Method
    calibrating: Ints  # For each site, the patients or sites among whom its samples were ranked.
    transfer: Transfer | None
    influence: Influence


def sites_needed(level: float) -> int:
    """Sites are ranked as patients are, and one more has to fit the model."""
    return patients_needed(level) + 1


def level_for_unseen_site(sites: int) -> float:
    return highest_level(sites - 1)
