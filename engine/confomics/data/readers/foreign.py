"""Formats that Confomics knows and does not read, each with the export to make instead."""

import re
from dataclasses import dataclass

from confomics.findings import Refusal

_TABLE = "Export the data as CSV, tab-separated text or an Excel workbook."
_READS = "Count the reads first (featureCounts, Salmon or STAR), and add the table of counts."
_SPECTRA = "Process the runs first (MaxQuant, FragPipe, DIA-NN or MZmine), and add the table of quantities."
_GENOTYPES = "Export the genotypes with PLINK (“recode A”), and add the .raw file."


@dataclass(frozen=True)
class Foreign:
    what: str
    remedy: str
    start: bytes = b""  # A pattern for its first bytes, once unpacked.
    ending: str = ""  # A pattern for the end of its name, where the bytes do not tell.


FOREIGN = (
    Foreign("a PDF", _TABLE, rb"%PDF-"),
    Foreign("an image", _TABLE, rb"\x89PNG|\xff\xd8\xff|II\*\0|MM\0\*|GIF8[79]a"),
    Foreign("a text document", _TABLE, rb"\{\\rtf", "docx?|odt|pptx?|pages"),
    Foreign("a Numbers spreadsheet", "In Numbers, export it to Excel or CSV.", ending="numbers"),
    Foreign("a GraphPad Prism file", "In Prism, export the data table as CSV.", ending="pzfx?|prism"),
    Foreign("a file of mass spectra", _SPECTRA, rb"(?s)<\?xml.*<(?:indexedmzML|mzML|mzXML)|BEGIN IONS"),
    Foreign("a raw file of a mass spectrometer", _SPECTRA, rb"\x01\xa1F\0i\0n\0n", "wiff2?|tdf|tdf_bin|baf"),
    Foreign(
        "an mzTab file", "Export the table of quantities from the program that wrote it.", rb"MTD\tmzTab"
    ),
    Foreign("a Spectronaut experiment", "In Spectronaut, export a protein report.", ending="sne"),
    Foreign("a Proteome Discoverer result", "Export its Proteins table as text.", ending="pdresult|msf"),
    Foreign(
        "a qPCR run file",
        "In the instrument's software, export the results (the Ct or Cq of each well) as text or Excel.",
        ending="ed[st]|pcrd|zpcr|ixo|lc96p|rex|rdml",
    ),
    Foreign("a BIOM table", "Convert it to tab-separated text with “biom convert”.", ending="biom"),
    Foreign("a QIIME 2 artifact", "Export it, and convert the table with “biom convert”.", ending="qz[av]"),
    Foreign("a Loom or Seurat file", "Save it as h5ad, or export the matrix as CSV.", ending="loom|h5seurat"),
    Foreign("a web page or XML", _TABLE, rb"(?i)\s*<(?:!doctype|html|\?xml|table)"),
    Foreign("JSON", _TABLE, rb'\s*(?:\{\s*"|\[\s*[{\[]|[{\[]\s*\Z)'),
    Foreign(
        "a VCF file", f"{_GENOTYPES} For mutations in tumours, add a MAF file.", rb"##fileformat=VCF|BCF\x02"
    ),
    Foreign("a binary PLINK file", _GENOTYPES, rb"\x6c\x1b[\x00-\x11]"),
    Foreign("a Matrix Market file", "Save it with its names as h5ad or CSV.", rb"%%MatrixMarket"),
    Foreign("a file of aligned reads", _READS, rb"BAM\x01|CRAM[\x02-\x04]|@HD\tVN:|@SQ\tSN:"),
    Foreign("a FASTQ file of reads", _READS, rb"@[^\n]+\n[ACGTN]+\r?\n\+"),
    Foreign("a FASTA file of sequences", "Add the table of measurements instead.", rb">[^\n]+\n[A-Za-z]{20}"),
    Foreign("a gene annotation (GFF or GTF)", _READS, rb"##gff-version", "gtf|gff3?"),
    Foreign(
        "an Illumina IDAT file",
        "Export beta values or signals from GenomeStudio, minfi or SeSAMe.",
        rb"IDAT[\x01-\x03]\0",
    ),
    Foreign(
        "an Affymetrix CEL file",
        "Summarise the arrays first (RMA, in TAC or R), and add the table of expression values.",
        rb"\[CEL\]|@\0\0\0\x04\0\0\0|;\x01\0\0\0",
    ),
    Foreign(
        "a flow cytometry (FCS) file", "Export each sample's population statistics as CSV.", rb"FCS[23]\.\d "
    ),
    Foreign("a GeoMx DCC file", "Export the count matrix from the GeoMx software.", ending="dcc"),
    Foreign(
        "an R data file in text form", "In R, save it again with saveRDS.", rb"RD[AB][23]\n|A\n[23]\n\d+\n"
    ),
    Foreign("a SAS file", "In SAS, export it as CSV.", rb"\0{12}\xc2\xea\x81\x60|HEADER RECORD\*{7}"),
    Foreign("a MATLAB file", "In MATLAB, save the table with writetable.", rb"MATLAB \d\.\d MAT-file"),
    Foreign("a NumPy array", "Save it with its names as CSV.", rb"\x93NUMPY", "npz"),
    Foreign("a Python pickle", "In pandas, save the table with to_csv.", rb"\x80[\x02-\x05][\x95c}\]]"),
    Foreign("an Arrow (Feather) file", "Save it as Parquet or CSV.", rb"ARROW1|FEA1"),
    Foreign("a database", _TABLE, rb"SQLite format 3\0"),
    Foreign(
        "a 7z, RAR or Zstandard archive",
        "Unpack it, and add the files inside.",
        rb"7z\xbc\xaf|Rar!\x1a|\(\xb5/\xfd",
    ),
    Foreign("a Git LFS placeholder", "Download the file itself.", rb"version https://git-lfs"),
)


def refuse_foreign(name: str, start: bytes) -> None:
    start = start.removeprefix(b"\xef\xbb\xbf")
    for known in FOREIGN:
        by_bytes = known.start and re.match(known.start, start)
        if by_bytes or (known.ending and re.search(rf"\.(?:{known.ending})(?:\.gz)?$", name.lower())):
            raise Refusal(
                "not-a-table", f"“{name}” is {known.what}, not a table that Confomics reads.", known.remedy
            )
