"""Rebuild the bundled gene table from a file downloaded from HGNC.

    python packaging/refresh_genes.py hgnc_complete_set.txt --as-of 2025-07

Either the complete set or a custom download from https://www.genenames.org/download/ will do, as
tab-separated text. A custom download needs the columns that are named below.
"""

import argparse
import csv
import gzip
import re
from pathlib import Path

GENES = Path(__file__).parents[1] / "engine" / "confomics" / "data" / "genes"
# Our heading, then those of the complete set and of a custom download.
HEADINGS = {
    "hgnc_id": ("hgnc_id", "HGNC ID"),
    "symbol": ("symbol", "Approved symbol"),
    "previous_symbols": ("prev_symbol", "Previous symbols"),
    "alias_symbols": ("alias_symbol", "Alias symbols"),
    "ensembl": ("ensembl_gene_id", "Ensembl gene ID", "Ensembl ID(supplied by Ensembl)"),
    "entrez": ("entrez_id", "NCBI Gene ID", "NCBI Gene ID(supplied by NCBI)"),
    "uniprot": ("uniprot_ids", "UniProt ID(supplied by UniProt)"),
    "locus_type": ("locus_type", "Locus type"),
}


def table_from(download: Path) -> list[list[str]]:
    with download.open(encoding="utf-8-sig", newline="") as file:
        reader = csv.DictReader(file, delimiter="\t")
        for ours, theirs in HEADINGS.items():
            if not set(theirs).intersection(reader.fieldnames or ()):
                raise SystemExit(f"{download.name} has no column for {ours}: {' or '.join(theirs)}")
        approved = [row for row in reader if row.get("status", row.get("Status", "Approved")) == "Approved"]
    if not approved:
        raise SystemExit(f"{download.name} has no approved gene")
    rows = [
        [_cell(next(filter(None, map(row.get, theirs)), "")) for theirs in HEADINGS.values()]
        for row in approved
    ]
    return [list(HEADINGS), *sorted(rows, key=lambda row: row[1])]


def _cell(text: str) -> str:
    return ", ".join(" ".join(entry.split()) for entry in text.split("|"))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("download", type=Path)
    parser.add_argument("--as-of", required=True, metavar="YYYY-MM", help="the month of the download")
    parser.add_argument("--out", type=Path, default=GENES, help="the folder for the table and its credit")
    args = parser.parse_args()
    table = table_from(args.download)
    text = "".join("\t".join(row) + "\n" for row in table)
    credit = re.sub(r"(?<=As of: ).*", lambda _: args.as_of, (GENES / "CREDIT.txt").read_text("utf-8"))
    (args.out / "hgnc.tsv.gz").write_bytes(gzip.compress(text.encode(), mtime=0))
    (args.out / "CREDIT.txt").write_text(credit, "utf-8")
    print(f"{len(table) - 1:,} genes")


if __name__ == "__main__":
    main()
