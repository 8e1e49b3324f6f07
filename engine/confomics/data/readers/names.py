"""What the headings and ids of omics files usually mean."""

import re
from collections import Counter
from collections.abc import Sequence

_PUNCTUATION = b" _.-#:/()[]'"


def key(name: str) -> str:
    """The same for `Sample ID`, `sample_id` and `#SampleID`."""
    return name.lower().encode().translate(None, _PUNCTUATION).decode()  # Bytes are three times faster.


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Headings of a column that only counts the rows, or that a program left without a name.
UNNAMED = word_set("unnamed0 index row rownames rowname no nr x x1 1 v1") | {""}
SAMPLE_IDS = word_set(
    """sample samples sampleid sampleids samplename sampleno samplenumber sampleidentifier iid barcode
    samplebarcode specimen specimenid geoaccession gsm run cellline array arrayid"""
)
PATIENT_IDS = word_set(
    """patient patients patientid patientno patientnumber patientidentifier subject subjectid participant
    participantid caseid donor donorid individual individualid animal animalid mouseid"""
)
FEATURE_IDS = word_set(
    """gene genes geneid geneids genename genenames genesymbol symbol symbols hugosymbol hgncsymbol idref
    probe probes probeid probeset probesetid ilmnid cpg feature features featureid featurename transcript
    transcriptid targetid trackingid ensembl ensemblid ensemblids ensemblgeneid entrez entrezid entrezgene
    entrezgeneid protein proteins proteinid proteinids proteingroup majorityproteinids uniprot uniprotid
    pgproteingroups peptide metabolite metabolites compound compoundid lipid analyte otu otuid asv taxon
    cladename mirna mirnaid snp rsid elementname geneaccessionnumber compositeelementref"""
)
IDS = SAMPLE_IDS | PATIENT_IDS | FEATURE_IDS | word_set("id ids name names identifier accession")

MASSES = word_set("mz mzmed rowmz averagemz precursormz pepmass")
TIMES = word_set("rt rtmed rowretentiontime retentiontime retentiontimemin averagertmin")
# Headings that describe a feature only beside another, since CCS is also a gene and B a sample.
IN_COMPANY = (
    (MASSES, word_set("mzmin mzmax rtmax npeaks ccs adduct formula kegg hmdb cas pubchem")),
    (word_set("pvalue pval padj adjpval"), word_set("t stat lr z")),
    (word_set("aveexpr"), word_set("b f")),
)

# Columns that describe a feature, or sum it up, and are no sample even when they hold numbers.
_FACTS = word_set(
    """length genelength effectivelength efflength transcriptlength width chr chrom chromosome seqnames
    start end stop strand pos position mapinfo startposition endposition chromstart chromend txstart txend
    genestart geneend genestartbp geneendbp locusid cytoband gccontent percentagegenegccontent description
    genedescription genetitle biotype genebiotype genetype taxonomy ncbitaxid taxid ncbigeneid gweight rowid
    rtmin mass molweightkda molecularweight mwkda peptides uniquepeptides razor+uniquepeptides
    sequencecoverage sequencecoverage% coverage% psms nsequences nproteotypicsequences qvalue pvalue pval
    padj adjpval fdr logfc log2fc log2foldchange foldchange lfcse basemean aveexpr logcpm gi len genelen
    exonlength cdslength txlength"""
)
ABOUT_FEATURES = FEATURE_IDS | MASSES | TIMES | _FACTS
# Columns or rows that describe a sample, and are no feature even when they hold numbers.
ABOUT_SAMPLES = (
    SAMPLE_IDS
    | PATIENT_IDS
    | word_set(
        """label labels class classes classlabel outcome target response responder diagnosis status group
        condition phenotype subtype disease treatment batch batchid plate site centre center cohort study age
        ageyears sex gender bmi stage grade visit timepoint replicate tissue osmonths ostime osstatus
        dfsmonths dfsstatus survival survivaltime vitalstatus event injectionorder runorder eweight"""
    )
)
TOTALS = word_set("total totals grandtotal sum subtotal mean average median stdev")
# Rows in which a read counter reports what it could not assign.
UNASSIGNED = word_set(
    "nofeature ambiguous toolowaqual notaligned alignmentnotunique nunmapped nmultimapping "
    "nnofeature nambiguous"
)
# What a file for one sample calls its values, the best first.
QUANTITIES = (
    *("numreads", "estcounts", "expectedcount", "unstranded", "readcount", "rawcount", "count", "counts"),
    *("tpm", "fpkm", "rpkm", "value", "expression", "abundance", "intensity", "signal", "npx"),
)

DETECTION = re.compile(
    r"(?:^|[ ._-])(?:(?:abs_)?call|detection(?:[ ._-]?p[ ._-]?val(?:ue)?s?)?)(?:\.\d+)?$", re.I
)
_SAMPLE = re.compile(
    r"GSM\d+|[SED]R[RXS]\d{5}|TCGA[-.]|GTEX[-.]|TARGET[-.]|(?:NA|HG)\d{5}$|ACH-\d|.*\.(?:bam|cel|raw|mzx?ml)\b"
    r"|(?:sample|patient|subject|donor|case|control|ctrl|tumou?r|normal|pt|pat|mouse)[ ._-]?\d"
    r"|(?:s|id)[_-]?\d{1,4}$|p[_-]?\d{1,3}$",
    re.I,
)
_FEATURE = re.compile(
    r"ENS[A-Z]*[GTP]R?\d{6}|.*_at$|ILMN_\d|A_\d\d_P\d|cg\d{8}|rs\d+|(?:hsa|mmu|rno)[-.]|miR-|MIMAT\d|[NX][MRP]_\d"
    r"|[kdsg]__|HMDB\d|A0A\w{7}|chr\w+[:_]\d"
    r"|(?i:(?:gene|probe|protein|prot|feature|feat|metabolite|marker|otu|asv|peak)[ ._-]?\d|[gf]_?\d+$)"
)
_RUN_FILE = re.compile(r"\w\.(?:bam|cel|raw|mzml|mzxml|cdf|wiff2?|idat|rcc)(?:\.gz)?$", re.I)
_UNIPROT = re.compile(r"[OPQ]\d[A-Z\d]{3}\d\b")
_GENE = re.compile(
    r"(?:A1BG|A2M|ACTB|GAPDH|TP53|EGFR|MYC|KRAS|PTEN|BRCA[12]|ESR1|ERBB2|TNF|CRP|ALB|VEGFA|MKI67|IFNG|TSPAN6|DPM1"
    r"|(?:ABC[A-G]|SLC|ZNF|RP[LS]|CXCL|CCL|MMP|KRT|COL|CYP|IL|CD|TMEM|FOX[A-P]|HOX[A-D])\d+[A-Z]?\d*)$",
    re.I,
)


def spread(names: Sequence[str], most: int = 400) -> Sequence[str]:
    return names[:: max(1, len(names) // most)]


def look_like_samples(names: Sequence[str]) -> bool:
    some = spread(names)
    return sum(bool(_SAMPLE.match(name)) for name in some) > len(some) / 2


def look_like_features(names: Sequence[str]) -> bool:
    some = spread(names)
    if sum(bool(_FEATURE.match(name)) for name in some) > len(some) / 2:
        return True
    # CD01, CD02... and P00001, P00002... are patients: real symbols and accessions begin in many ways.
    families = {name[:2].upper() for name in some if _GENE.match(name) or _UNIPROT.match(name)}
    return len(families) >= 3 or (len(families) == 2 and len(some) < 30)


def is_accession(name: str) -> bool:
    return bool(_FEATURE.match(name) or _UNIPROT.match(name))


def is_run_file(name: str) -> bool:
    return bool(_RUN_FILE.search(name))


def is_id_heading(name: str) -> bool:
    return key(name) in IDS or bool(re.search(r"(?:[ ._-](?i:id)|[a-z]I[Dd])$", name))


def is_counter(ids: Sequence[str]) -> bool:
    """0, 1, 2... or 1, 2, 3..."""
    return (
        len(ids) > 1
        and ids[0] in ("0", "1")
        and all(name == str(number) for number, name in enumerate(ids, int(ids[0])))
    )


def pattern(name: str) -> str:
    """The same for `S1` and `K07`."""
    return re.sub(r"[^\W\d]+", "a", re.sub(r"\d+", "9", name.strip()))


def distinct_share(texts: Sequence[str]) -> float:
    some = texts[:50_000]
    return len(set(some) - {""}) / max(len(some), 1)


def made_unique(names: Sequence[str]) -> tuple[tuple[str, ...], list[str]]:
    """The names with " (2)", " (3)"... after repeats, and those that were repeated."""
    taken = {name for name in names}  # noqa: C416  # set() would keep other threads waiting.
    if len(taken) == len(names):
        return tuple(names), []
    seen: Counter[str] = Counter()
    unique = []
    for name in names:
        seen[name] += 1
        while seen[name] > 1 and f"{name} ({seen[name]})" in taken:
            seen[name] += 1
        unique.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return tuple(unique), [name for name, count in seen.items() if count > 1]
