"""When a guarantee can be given for a site that was never seen."""

from dataclasses import replace

import numpy as np

from confomics.conformal.ranks import patients_needed
from confomics.findings import Refusal, counted, percent
from confomics.methods.by_site import sites_among
from confomics.methods.method import Method
from confomics.methods.splits import LARGEST_CALIBRATION_SHARE, Roster
from confomics.options import AUTO
from confomics.results.sites import sites_needed
from confomics.study.spec import AnalysisSpec
from confomics.study.study import Study

# With the fewest sites that will do, a region has to hold the strangest patient of them all.
_PLENTY = 2
_SIZEABLE = 10  # Patients. A site of a few weighs as much as any, and makes the answers erratic.
_MOST_SITES_HOLD_IT = 0.8


def plenty_of_sites(study: Study) -> bool:
    """Whether ranking sites costs so little that it is done unasked."""
    spec, sizes = study.spec, np.bincount(study.sites[study.drawn] + 1)[1:]
    calibrating = LARGEST_CALIBRATION_SHARE * int(np.count_nonzero(sizes >= _SIZEABLE))
    return spec.group is None and calibrating >= _PLENTY * patients_needed(spec.highest_level)


def checked_for_sites(study: Study, method: Method, roster: Roster) -> AnalysisSpec:
    """The spec, with the guarantee settled where sites are ranked. Refuses too few of them."""
    spec, classes = study.spec, study.outcome.classes
    if not method.ranks_sites:
        return spec
    if spec.batch_control or spec.weighted or (spec.group and spec.group == spec.site):
        message = "Ranking sites rules out weights, control of single answers, and the site as the group."
        raise Refusal("bad-setting", message, "Turn that option off, or change the method.", ("method",))
    sites, needed = len(sites_among(roster, roster.labelled)), sites_needed(spec.highest_level)
    if sites < needed:
        found = f"“{spec.site}” has {sites:,}" if spec.site_column else "no column names the sites"
        raise Refusal(
            "too-few-sites",
            f"{percent(spec.highest_level)} at an unseen site takes {counted(needed, 'site')}, and {found}.",
            "Name the site column, lower the confidence, or adopt an ordinary model at each new site.",
            ("site", "confidence", "method"),
        )
    if spec.guarantee != AUTO or spec.class_levels:
        return spec
    rows = method.deciding(roster)
    holding = [len(sites_among(roster, rows[roster.strata[rows] == one])) for one in range(len(classes))]
    widespread = classes and np.min(holding) >= _MOST_SITES_HOLD_IT * len(sites_among(roster, rows))
    always = study.outcome.blind_share(spec.confidence, len(rows)) is not None  # It has no other guarantee.
    return replace(spec, guarantee="per-class" if widespread or (classes and always) else "overall")
