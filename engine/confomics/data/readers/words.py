"""The words with which headings name a quantity or a statistic, and not a sample."""

import re

from confomics.data.readers.names import word_set

# What was measured, the best first.
MEASURES = (
    *("lfq", "maxlfq", "npx", "beta", "abundance", "abundances", "intensity", "area", "quantity", "signal"),
    *("count", "counts", "reads", "numreads", "readcount", "rawcount", "tpm", "fpkm", "rpkm", "cpm", "rpm"),
    *("ibaq", "height", "concentration", "conc", "mfi", "amount", "expression", "expr", "value", "ratio"),
)
# Numbers about a measurement, or about a feature.
STATISTICS = word_set(
    """p pval pvalue pvalues padj qval qvalue fdr fc logfc fold foldchange lfc score zscore probability
    prob confidence mean means average avg ave median min max minimum maximum sum sd std stdev stddev
    stderr se sem cv rsd variance deviation iqr range rank lod loq lloq uloq missing freq frequency
    prevalence detection detected coverage length mass weight mw mz rt retention charge ppm error peptides
    psm psms spectral spectra beads nbeads flag flags quality number index position percent percentage
    build snr statistic tstat
    conf ci background noise fwhm"""
)
# No sample has one of these in its name, even with a number.
TESTS = word_set("pval pvalue pvalues padj qval qvalue fdr logfc log2fc foldchange lfc stdev stddev stderr")
STATISTICS |= TESTS
SCALES = word_set("raw norm normalized normalised scaled corrected adj adjusted log log2 log10")
# These only qualify the others.
QUALIFIERS = SCALES | word_set(
    """total unique razor
    relative est estimated expected read peak of per n no num data change protein gene sequence peptide time
    calc calculated final net val lo hi lower upper million mapped mirna"""
)

_WORD = re.compile(r"log2(?:FC|fc)|log(?:2|10)|[A-Za-z][a-z]{2,}(?=[A-Z][a-z]{2})|[^\W_]+")
_KNOWN = STATISTICS | QUALIFIERS | set(MEASURES)


def words_of(heading: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(heading)]


def only_describes(heading: str) -> bool:
    """`Peak area` and `p-value`, but not `Area S1`."""
    words = words_of(heading)
    return set(words) <= _KNOWN and _names_something(words)


def quantity_and_sample(heading: str) -> tuple[str, str]:
    """`Peak area` and `S1` for `S1 Peak area`, or for `Peak area: S1`. The quantity may be empty."""
    found = list(_WORD.finditer(heading))
    words = [word[0].lower() for word in found]
    own = [at for at, word in enumerate(words) if word not in _KNOWN]
    if own and _names_something(words[own[-1] + 1 :]):
        start = found[own[-1] + 1].start()
        return heading[start:].strip(" )]"), heading[:start].rstrip(" ._:-([")
    if own and _names_something(words[: own[0]]):
        return heading[: found[own[0] - 1].end()], heading[found[own[0]].start() :]
    return "", heading


def rank(quantity: str) -> tuple[int, bool, int] | None:
    """Lower is better; None for a statistic, such as a p-value or a count of spectra."""
    words = words_of(quantity)
    places = [MEASURES.index(word) for word in words if word in MEASURES]
    if not places or set(words) & STATISTICS - {"avg"}:
        return None
    normalised = any(word.startswith("norm") for word in words)
    return min(places), normalised == ("count" in quantity.lower()), len(words)


def _names_something(words: list[str]) -> bool:
    """A lone P or SD beside a name is more often part of that name."""
    return any(word not in QUALIFIERS and word != "p" for word in words) or words[-2:] == ["p", "val"]
