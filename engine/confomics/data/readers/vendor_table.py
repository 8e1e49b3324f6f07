"""The layouts that Confomics knows by their headings. The first that fits is used."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from confomics.data.readers.numbers import looks_numeric
from confomics.data.readers.vendor import REST, Aside, Quantity, Vendor, compiled

LUMINEX_QUANTITIES = ("Net MFI", "Median", "Result")

_LATEST_HEADER, _FIRST_HEADINGS, _LAST_HEADINGS = 90, 400, 100


def _intensity(name: str, heading: str) -> Quantity:
    return Quantity(name, heading, "raw", zero_is_missing=True)


_CONTAMINANTS = (
    Aside("contaminants", "features", r"(?:CON__|contam_|Cont_|cRAP-)"),
    Aside("contaminants", "features", r"\+|yes|true", "(?:potential )?contaminants?"),
    Aside("contaminants", "features", "contam_", "protein"),
    Aside("decoys", "features", r"(?:REV__|rev_|DECOY_)"),
    Aside("decoys", "features", r"\+|true", "reverse|decoy|eg is ?decoy"),
    Aside("decoys", "features", "rev_", "protein"),
    Aside("proteins identified only by a site", "features", r"\+", "only identified by site"),
)
_NOT_A_TOTAL = r"(?![lmh]$)((?:(?!___\d$).)+)"
_SILAC_SAMPLE = (
    r"(?!(?:variability|count|iso.count|type|significance|shift|nmods|localized|by.protein|unmod)(?![a-z]))"
    + _NOT_A_TOTAL
)
_MAXQUANT = Vendor(
    "MaxQuant protein groups",
    ("(?:majority )?protein ids",),
    (
        # With several plexes, a channel without a plex's name is the sum over them.
        _intensity("Reporter intensity corrected", r"reporter intensity corrected (\d+ (?:(?!___\d$).)+)"),
        _intensity("Reporter intensity corrected", r"reporter intensity corrected (\d+)"),
        _intensity("Reporter intensity", r"reporter intensity (\d+ (?:(?!___\d$).)+)"),
        _intensity("Reporter intensity", r"reporter intensity (\d+)"),
        *(
            _intensity(f"Ratio {pair}{word}", f"ratio {pair.replace('/', ' ')}{word}(?: {_SILAC_SAMPLE})?")
            for pair in ("H/L", "M/L", "H/M")
            for word in (" normalized", "")
        ),
        _intensity("LFQ intensity", f"lfq intensity {_NOT_A_TOTAL}"),
        _intensity("Intensity", f"intensity {_NOT_A_TOTAL}"),
        _intensity("Intensity", "intensity"),
        _intensity("iBAQ", f"ibaq (?!peptides$){_NOT_A_TOTAL}"),
        _intensity("iBAQ", "ibaq"),
        Quantity("MS/MS count", "ms ms count (.+)", "other"),
    ),
    ("protein ids", "majority protein ids"),
    aside=_CONTAMINANTS,
)
_FRAGPIPE = Vendor(
    "FragPipe proteins",
    ("protein id", "protein probability|(?:combined|summarized total) spectral count|.+ maxlfq intensity"),
    (
        *(
            _intensity(name, f"(.+?) {name}")
            for kind in ("MaxLFQ", "MaxLFQ Total", "MaxLFQ Unique", "", "Razor", "Total", "Unique")
            if (name := f"{kind} Intensity".strip())
        ),
        *(
            Quantity(name, f"(?!combined|summarized)(.+?) {name}", "other")
            for kind in ("", "Razor", "Total", "Unique")
            if (name := f"{kind} Spectral Count".strip())
        ),
    ),
    ("protein id",),
    symbol="gene",
    aside=_CONTAMINANTS,
)
_OLINK_ASIDE = (
    Aside("controls", "samples", ".*(?:control|ctrl|calibrator)", "sample ?type"),
    Aside(
        "controls",
        "samples",
        r"(?:control.?sample|(?:neg(?:ative)?|plate|sample).?(?:control|ctrl)|IPC(?![a-z]))",
    ),
    Aside("controls", "samples", "ctrl|control|[nps]c(?![a-z])", only_if_repeated=True),
    Aside("control assays", "features", ".*ctrl", "assay ?type"),
    Aside("control assays", "features", r"(?:inc|ext|det|amp)[a-z]*\W(?:ctrl|control)", "assay"),
)
_OLINK = Vendor(
    "Olink long export",
    ("sample ?id", "olink ?id|assay", "npx|quantified ?value"),
    (
        Quantity("NPX", "npx", "logged"),
        Quantity("Quantified value", "quantified ?value", "raw"),
        Quantity("PCNormalizedNPX", "pcnormalizednpx", "logged"),
        Quantity("ExtNPX", "extnpx", "logged"),
        Quantity("Count", "count", "raw"),
    ),
    ("olink ?id", "assay"),
    ("sample ?id",),
    "lines",
    symbol="assay",
    aside=_OLINK_ASIDE,
    missing=("No Data", "< LOD", "<LOD"),
    repeats="second run",
    feature_parts="panel",
    kept_of_samples="plate ?id|qc ?warning|sample ?qc",
)
_SPECTRONAUT_QUANTITIES = ("PG.Quantity", "PG.MS2Quantity", "PG.MS1Quantity")
_QPCR_SAMPLE = ("sample ?name", "sample ?id", "sample")
_QPCR_TARGET = (
    "target ?name",
    "target",
    "detector(?: ?name)?",
    "gene(?: ?name)?",
    "assay(?: ?name)?",
    "primers?",
    "fluor",
)
_DPCR_SAMPLE = (*_QPCR_SAMPLE, "sample ntc control", "sample description 1")
_COPIES = "conc(?:entration)? (?:copies|cp) .*"
_CT = "c[tqpт]|c[tq] (?:value|drn ?)|crt"
_SKYLINE_FEATURE = ("peptide ?modified ?sequence", "peptide(?: ?sequence)?", "molecule(?: ?name)?")
_MUTATION = "missense|nonsense|nonstop|frame.shift|in.frame|splice.site|translation.start"

VENDORS = (
    _MAXQUANT,
    replace(
        _MAXQUANT,
        name="MaxQuant sites",
        signs=("positions within proteins", "localization prob"),
        feature=("sequence window",),
    ),
    replace(
        _MAXQUANT,
        name="MaxQuant peptides",
        signs=("sequence", "leading razor protein", "unique groups ?"),
        feature=("sequence",),
    ),
    _FRAGPIPE,
    replace(
        _FRAGPIPE,
        name="FragPipe peptides",
        signs=("peptide sequence", "protein id", ".+ spectral count"),
        feature=("modified sequence", "peptide sequence"),
    ),
    Vendor(
        "TMT-Integrator report",
        ("index", "reference ?intensity"),
        (Quantity("Log2 abundance or ratio", REST, "logged"),),
        ("index",),
        symbol="gene",
        describing="number ?psm|max ?pep ?prob|reference ?intensity|spectrum number|refd?int_.*",
        aside=_CONTAMINANTS,
    ),
    Vendor(
        "DIA-NN report",
        ("run|file name", "protein group", "precursor id"),
        tuple(
            _intensity(name, name.replace(".", " ")) for name in ("PG.MaxLFQ", "PG.Normalised", "PG.Quantity")
        ),
        ("protein group",),
        ("run", "file name"),
        "lines",
        aside=_CONTAMINANTS,
    ),
    Vendor(
        "DIA-NN matrix",
        ("protein group", "first protein description|n proteotypic sequences"),
        (_intensity("Intensity", REST),),
        ("precursor id", "protein group"),
        describing="proteotypic|precursor charge|n (?:proteotypic )?sequences",
        aside=(*_CONTAMINANTS, Aside("contaminants", "features", "Cont_|cRAP-|contam_", "protein group")),
    ),
    Vendor(
        "Spectronaut report",
        ("r filename|r label", "pg protein ?(?:groups|accessions)"),
        tuple(_intensity(name, name.replace(".", " ")) for name in _SPECTRONAUT_QUANTITIES),
        ("pg protein ?groups", "pg protein ?accessions"),
        ("r filename", "r label"),
        "lines",
        aside=_CONTAMINANTS,
    ),
    Vendor(
        "Spectronaut pivot report",
        ("pg (?:protein ?groups|protein ?accessions|genes)",),
        tuple(
            _intensity(name, rf"(?:\[\d+\] |x\.\d+\.\.)?(.+?) {name.replace('.', ' ')}")
            for name in _SPECTRONAUT_QUANTITIES
        ),
        ("pg protein ?groups", "pg protein ?accessions", "pg genes"),
        aside=_CONTAMINANTS,
    ),
    Vendor(
        "Proteome Discoverer proteins",
        ("accession",),
        (
            _intensity("Abundances (Normalized)", r"abundances normalized (?!count)(.+)"),
            _intensity("Abundance", r"abundance (f\d+(?: .+)?)"),
            _intensity("Abundances (Scaled)", r"abundances scaled (.+)"),
        ),
        ("accession",),
        aside=_CONTAMINANTS,
    ),
    Vendor(
        "AlphaPept proteins",
        (".+_lfq", "|unnamed 0"),
        (_intensity("LFQ", "(.+)_lfq"), _intensity("Intensity", REST)),
        aside=_CONTAMINANTS,
    ),
    _OLINK,
    replace(
        _OLINK,
        name="Olink wide export",
        signs=("sample ?id|olink ?id", r"oid\d{5}"),
        quantities=(Quantity("NPX", r"(oid\d{5})", "logged"),),
        sample=("sample ?id", "olink ?id"),
        shape="samples-in-rows",
        footer=(
            *("LOD", "Max LOD", "Plate LOD", "LLOQ", "ULOQ", "Lowest quantifiable level"),
            *("Missing Data freq.", "Normalization", "Assay warning"),
        ),
    ),
    Vendor(
        "SomaScan",
        ("sample ?id", "sample ?type", r"\d+-\d+(?:_\d+)?|seq \d+ \d+"),
        (Quantity("RFU", r"(\d+-\d+(?:_\d+)?|seq \d+ \d+)", "raw"),),
        sample=("sample ?id",),
        shape="samples-in-rows",
        symbol="entrez ?gene ?symbol",
        aside=(
            Aside("controls", "samples", "calibrator|buffer|qc|blank", "sample ?type"),
            Aside("control reagents", "features", "hybridization|non.|spuriomer|deprecated", "type"),
        ),
    ),
    Vendor(
        "qPCR results",
        ("|".join(_QPCR_SAMPLE), "|".join(_QPCR_TARGET)),
        (
            Quantity("Ct", _CT, "ct"),
            Quantity("Ct", "c[tqpт] ?mean|(?:mean|avg) ?c[tqp]", "ct"),
            Quantity("Quantity", "quantity|starting quantity sq ?", "raw"),
        ),
        _QPCR_TARGET,
        _QPCR_SAMPLE,
        "lines",
        aside=(
            Aside(
                "standards and controls", "samples", "ntc|nrt|nac|standard|std|(?:neg|pos)", "task|content"
            ),
            Aside("wells marked as omitted", "samples", "true", "omit|omitted"),
        ),
        repeats="replicate",
    ),
    Vendor(
        "Digital PCR results",
        ("|".join(_DPCR_SAMPLE), "target(?: ?name)?", _COPIES),
        (Quantity("Copies per µL", _COPIES, "raw"),),
        ("target ?name", "target"),
        _DPCR_SAMPLE,
        "lines",
        missing=("No Call",),
        repeats="replicate",
    ),
    Vendor(
        "LightCycler results",
        ("pos", "name", "cp"),
        (Quantity("Ct", "cp", "ct"),),
        _QPCR_TARGET,
        ("name",),
        "lines",
        aside=(Aside("wells that are not included", "samples", "false", "include"),),
        repeats="replicate",
    ),
    Vendor(
        "MS-DIAL alignment",
        ("alignment id", "ms ms spectrum"),
        (_intensity("Height or area", REST),),
        ("alignment id",),
        after="ms ms spectrum",
        aside=(
            Aside("blanks, pools and standards", "samples", "blank|qc|standard", "file type"),
            Aside("statistics of the classes", "samples", "average|stdev", "batch id"),
        ),
    ),
    Vendor(
        "MZmine features",
        ("id", "datafile .+ (?:area|height)"),
        (_intensity("Area", "datafile (.+) area"), _intensity("Height", "datafile (.+) height")),
        ("id",),
    ),
    Vendor(
        "Skyline transitions",
        ("replicate(?: ?name)?", "product ?mz", "|".join(_SKYLINE_FEATURE)),
        (_intensity("Area", "area"),),
        _SKYLINE_FEATURE,
        ("replicate ?name", "replicate"),
        "lines",
        repeats="added",
        feature_parts="isotope ?label ?type",
    ),
    Vendor(
        "MSD results",
        ("sample", "assay", "calc concentration"),
        (Quantity("Calc. Concentration", "calc concentration", "raw"), Quantity("Signal", "signal", "raw")),
        ("assay",),
        ("sample",),
        "lines",
        # Only these have a concentration that is known beforehand.
        aside=(Aside("standards and controls", "samples", r"\d", "concentration"),),
        repeats="replicate",
    ),
    Vendor(
        "Luminex xPONENT",
        ("location", "sample", "analyte", "net mfi|median"),
        tuple(Quantity(name, name, "raw") for name in LUMINEX_QUANTITIES),
        ("analyte",),
        ("sample",),
        "lines",
        aside=(Aside("standards and controls", "samples", r"(?:standard|background)\d+$", "sample"),),
        missing=("Invalid",),
        repeats="replicate",
    ),
    Vendor(
        "NanoString counts",
        ("code ?class|class name", "name|probe name", "accession ?"),
        (Quantity("Count", "count", "counts"), Quantity("Count", REST)),
        ("name", "probe name"),
        describing="(?:avg|min|max) count|.?cv|std ?dev.*|.*above threshold.*",
        aside=(
            Aside(
                "control probes",
                "features",
                "positive|negative|ligation|spike|binding|purification",
                "code ?class|class name",
            ),
        ),
    ),
    Vendor(
        "Methylation signals",
        (".+ (?:unmethylated(?: ?signal)?|signal ?a)",),
        (
            Quantity("Beta", "(.+?) avg beta", "other"),
            Quantity(
                "Beta from the signals",
                "(.+?) (?:methylated(?: ?signal)?|signal ?b)",
                "other",
                unmethylated="(.+?) (?:unmethylated(?: ?signal)?|signal ?a)",
            ),
            Quantity("Methylated signal", "(.+?) (?:methylated(?: ?signal)?|signal ?b)", "raw"),
            Quantity("Unmethylated signal", "(.+?) (?:unmethylated(?: ?signal)?|signal ?a)", "raw"),
        ),
        ("id ref", "target ?id", "ilmn ?id"),
    ),
    Vendor(
        "Illumina GenomeStudio",
        ("probe ?id|target ?id|id ref",),
        (
            Quantity("AVG_Beta", "(.+?) avg beta", "other"),
            Quantity("AVG_Signal", "(.+?) avg signal|avg signal (.+)"),
        ),
        ("probe ?id", "id ref", "target ?id"),
    ),
    Vendor(
        "MetaPhlAn profile",
        ("clade name", "relative abundance"),
        (
            Quantity("Relative abundance", "relative abundance", "proportions"),
            Quantity("Estimated reads", "estimated number of reads from the clade", "counts"),
        ),
        ("clade name",),
        absent_is_zero=True,
    ),
    Vendor(
        "MetaPhlAn profiles, merged",
        ("clade name",),
        (Quantity("Relative abundance", REST, "proportions"),),
        ("clade name",),
        absent_is_zero=True,
    ),
    Vendor(
        "MetaPhlAn 2 profile",
        ("sample ?id", "metaphlan2 analysis"),
        (Quantity("Relative abundance", "metaphlan2 analysis", "proportions"),),
        ("sample ?id",),
        absent_is_zero=True,
    ),
    Vendor(
        "HUMAnN abundances",
        (" (?:pathway|gene family)",),
        (Quantity("Abundance", r"(.+)_abundance(?: \w+)?"),),
        aside=(Aside("unassigned reads", "features", "UNMAPPED|UNINTEGRATED|UNGROUPED"),),
        absent_is_zero=True,
    ),
    Vendor(
        "Bracken abundances",
        ("name", "taxonomy lvl"),
        (
            Quantity("Reads", "new est reads|(.+)_num", "counts"),
            Quantity("Fraction", "fraction total reads|(.+)_frac", "proportions"),
        ),
        ("name",),
        absent_is_zero=True,
    ),
    Vendor(
        "Kraken report",
        ("reads of the clade", "taxon"),
        (Quantity("Reads", "reads of the clade", "counts"), Quantity("Percent", "percent", "proportions")),
        ("taxon",),
        absent_is_zero=True,
    ),
    Vendor(
        "mothur shared file",
        ("group", "num ?(?:otu|asv)s"),
        (Quantity("Reads", REST, "counts"),),
        sample=("group",),
        shape="samples-in-rows",
        describing="num ?(?:otu|asv)s",
    ),
    Vendor(
        "Mutation annotation format (MAF)",
        ("hugo symbol", "tumor sample barcode"),
        (
            Quantity("Mutations", "hugo symbol", "other", counted="."),
            Quantity("Protein-changing mutations", "variant classification", "other", counted=_MUTATION),
        ),
        ("hugo symbol",),
        ("tumor sample barcode",),
        "lines",
        aside=(Aside("mutations outside genes", "features", "Unknown$"),),
        absent_is_zero=True,
        repeats="added",
    ),
    Vendor(
        "Salmon, kallisto or RSEM quantities",
        ("eff(?:ective)? ?length", "tpm"),
        (
            Quantity("Counts", "num ?reads|est counts|expected count"),
            Quantity("TPM", "tpm"),
            Quantity("FPKM", "fpkm"),
        ),
    ),
    Vendor(
        "STAR gene counts",
        ("gene id", "unstranded"),
        (
            *(Quantity(name, name, "counts") for name in ("unstranded", "stranded first", "stranded second")),
            *(Quantity(name, f"{name} unstranded") for name in ("TPM", "FPKM")),
        ),
        ("gene id",),
    ),
)


def fitting(rows: Sequence[Sequence[str]]) -> Iterator[tuple[Vendor, int]]:
    """Each layout whose signs are in one of these first rows, with the position of that row."""
    headers = {}
    for at, cells in enumerate(rows[:_LATEST_HEADER]):
        ends = (
            cells
            if len(cells) <= _FIRST_HEADINGS + _LAST_HEADINGS
            else [*cells[:_FIRST_HEADINGS], *cells[-_LAST_HEADINGS:]]
        )
        if len(cells) > 1 and not any(map(looks_numeric, cells[1:4])):
            headers[at] = "\n".join(cell.strip()[:200] for cell in ends)
    everything = "\n".join(headers.values())
    for vendor in VENDORS:
        signs = [compiled(sign) for sign in vendor.signs]
        if all(sign.search(everything) for sign in signs):
            yield from (
                (vendor, at) for at, text in headers.items() if all(sign.search(text) for sign in signs)
            )
