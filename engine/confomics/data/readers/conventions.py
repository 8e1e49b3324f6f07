"""What a known layout means by its numbers: zeros, signals, controls, flags and reference genes."""

import re
from collections.abc import Iterable, Sequence

import numpy as np

from confomics.data.dataset import take
from confomics.data.options import NO_REFERENCES, FileOptions
from confomics.data.readers import names
from confomics.data.readers.layout import Layout
from confomics.data.readers.part import Part
from confomics.data.readers.set_aside import apply_rules, drop_samples
from confomics.data.readers.vendor import Reading, matching
from confomics.findings import Finding, Refusal, counted, listing

_BETA_OFFSET = 100  # Illumina's, which steadies faint probes.
_HIGHEST_LOG, _HIGHEST_CT, _MOST_CT_ASSAYS = 50, 60, 1_000
_USUAL_REFERENCES = re.compile(
    r"(?:hs|[hm])?(?:gapdh|actb|b(?:eta)?actin|hprt1?|rplp0|36b4|rpl13a|tbp|gusb|ppia|ywhaz|b2m"
    r"|18s(?:rrna)?|rna18s\d?|u6(?:snrna)?|rnu6b?|rnu4[48]|rnasep)(?:hs\d{8}\w\d)?"
)
_FLAGS = "qc ?warning.*|sample ?qc|row ?check"


def interpret(part: Part, layout: Layout, reading: Reading, options: FileOptions) -> None:
    vendor, quantity = reading.vendor, reading.quantity
    if reading.unmethylated:
        _to_beta(part, np.isin(layout.measured, list(reading.unmethylated)))
    apply_rules(part, vendor.aside, options.measurements)
    if quantity.zero_is_missing:
        part.values[part.values == 0] = np.nan
    part.value_kind = _kind(quantity.kind, part)
    titles = list(part.feature_annotations)
    for at in matching(vendor.symbol, titles)[:1]:
        part.feature_annotations["Gene symbol"] = part.feature_annotations.pop(titles[at])
    if vendor.absent_is_zero:
        part.absent = 0.0
    part.findings += [*_flagged(part), *_below_detection(part)]


def relate_to_references(part: Part, chosen: Sequence[str], notes: Iterable[Sequence[str]] | None) -> None:
    """Ct values become ΔCt. Only an instrument's export, which has `notes`, gets references unasked."""
    if list(chosen) == [NO_REFERENCES] or (not chosen and notes is None):
        return
    by_key = {names.key(feature): at for at, feature in enumerate(part.features)}
    if absent := [name for name in chosen if names.key(name) not in by_key]:
        raise Refusal(
            "no-such-reference",
            f"“{part.name}” has no feature {listing(absent)} to use as a reference gene.",
            f"Choose among {listing(part.features, 8)}.",
            ("references",),
        )
    if chosen and (part.value_kind not in ("", "ct") or np.nanmax(part.values) > _HIGHEST_CT):
        raise Refusal(
            "not-ct", f"“{part.name}” does not hold Ct values.", "Name no reference genes.", ("references",)
        )
    wanted = [names.key(name) for name in chosen or _declared(notes or ())]
    columns = [by_key[key] for key in wanted if key in by_key]
    columns = columns or [at for key, at in by_key.items() if _USUAL_REFERENCES.fullmatch(key)]
    if not columns or len(columns) == len(part.features):
        message = f"The Ct values of “{part.name}” are not normalised, since it shows no reference gene."
        part.findings.append(Finding("ct", "info", message, "If it has some, name them.", ("references",)))
        return
    level = part.values[:, columns].mean(axis=1)
    references, failed = listing([part.features[at] for at in columns], 8), np.flatnonzero(np.isnan(level))
    if len(failed) > len(level) / 2:
        raise Refusal(
            "which-references",
            f"In “{part.name}”, most samples lack a Ct for one of the reference genes {references}.",
            "Name reference genes that all samples have, or “none”.",
            ("references",),
        )
    part.values -= level[:, None]
    part.value_kind = "ct"
    message = f"The values of “{part.name}” are ΔCt: each Ct less the sample's mean Ct of {references}."
    remedy = "" if chosen else "You can name other reference genes, or “none”."
    part.findings.append(Finding("ct", "info", message, remedy, () if chosen else ("references",)))
    if len(failed):
        message = (
            f"In “{part.name}”, samples in which a reference gene was not detected cannot be normalised, "
            f"and are set aside: {listing(take(part.samples, failed))}."
        )
        part.findings.append(Finding("no-reference", "warning", message, "Run them again."))
        drop_samples(part, failed.tolist())


def looks_like_ct(part: Part) -> bool:
    """Cycles run from about 10 to 40, and abundant reference genes take the fewest."""
    if len(part.features) > _MOST_CT_ASSAYS or np.isnan(part.values).all():
        return False
    if np.nanmin(part.values) < 5 or not 22 < np.nanmax(part.values) <= 45:
        return False
    if re.search(r"(?<![a-z])(?:c[tq]|q?pcr)(?![a-z])", part.name.lower()):
        return True
    usual = np.array([bool(_USUAL_REFERENCES.fullmatch(names.key(feature))) for feature in part.features])
    own, others = (part.values[:, chosen] for chosen in (usual, ~usual))
    if np.isnan(own).all() or np.isnan(others).all():
        return False
    return bool(np.nanmedian(own) < np.nanmedian(others) - 2)


def _declared(notes: Iterable[Sequence[str]]) -> list[str]:
    for cells in notes:
        if found := re.match(r"[*# ]*Endogenous Controls?\W+(.+)", "\t".join(cells), re.IGNORECASE):
            return re.split(r"\s*[,;\t]\s*", found[1].strip())
    return []


def _kind(kind: str, part: Part) -> str:
    """People take logarithms in a spreadsheet, or undo them, and keep the headings."""
    some = part.values[:: len(part.samples) // 200 + 1]
    highest = np.max(some, initial=0, where=~np.isnan(some))
    if kind == "logged" and highest > 4 * _HIGHEST_LOG:
        return "raw"
    if kind == "counts" and (some % 1 > 0).any():
        return ""
    return "" if kind == "raw" and highest < _HIGHEST_LOG else kind


def _to_beta(part: Part, unmethylated: np.ndarray) -> None:
    others = part.values[unmethylated]
    drop_samples(part, np.flatnonzero(unmethylated).tolist())
    np.maximum(part.values, 0, out=part.values)
    np.maximum(others, 0, out=others)
    others += part.values
    others += _BETA_OFFSET
    part.values /= others


def _flagged(part: Part) -> list[Finding]:
    titles = list(part.annotations)
    columns = [titles[at] for at in matching(_FLAGS, titles)]
    flagged = [
        sample
        for at, sample in enumerate(part.samples)
        if any(re.search("warn|fail|flag", part.annotations[title][at], re.IGNORECASE) for title in columns)
    ]
    message = f"In “{part.name}”, the instrument flags {counted(len(flagged), 'sample')}: {listing(flagged)}."
    remedy = f"They are kept. To leave them out, take a subset by {listing(columns)}."
    return [Finding("flagged-samples", "warning", message, remedy)] if flagged else []


def _below_detection(part: Part) -> list[Finding]:
    try:
        floor = np.array([float(cell.replace(",", ".") or "nan") for cell in part.feature_annotations["LOD"]])
    except (KeyError, ValueError):
        return []
    faint = take(part.features, np.flatnonzero((part.values < floor).mean(axis=0) > 0.5))
    message = (
        f"In “{part.name}”, most values are under the limit of detection in {counted(len(faint), 'assay')}: "
        f"{listing(faint)}. Their values are kept as measured."
    )
    return [Finding("below-detection", "info", message)] if faint else []
