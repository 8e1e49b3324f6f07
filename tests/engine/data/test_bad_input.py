import gzip
import multiprocessing
import random
import sys
from contextlib import suppress

import numpy as np
import pytest

from confomics.data import limits
from confomics.data.inspection import inspect
from confomics.data.load import load_dataset
from confomics.data.options import AUTOMATIC, GUESSED
from confomics.data.preview import preview
from confomics.findings import Refusal
from confomics.progress import Cancelled, Progress
from tests.engine.data.containers import anndata, workbook
from tests.engine.data.test_lab_files import CLEAN, SAME_TABLE

SHEET = "sample,label,dose\nS1,a,1.5\nS2,b,2\nS3,a,NA\n"
GEO = (
    '!Series_title\t"x"\n!Sample_geo_accession\t"S1"\t"S2"\n!Sample_characteristics_ch1\t"a: 1"\t"a: 2"\n'
    "!series_matrix_table_begin\nID_REF\tS1\tS2\n10\t1.5\t2\n!series_matrix_table_end\n"
)


@pytest.mark.parametrize(
    ("content", "code", "words"),
    [
        ("", "empty-file", "is empty"),
        ("\n \n,,,\n,,,\n", "empty-file", "is empty"),
        ("gene,S1,S2\n", "no-measurements", "header but no data"),
        ("Dear colleague\nthe data will follow\n", "no-measurements", "no column of measurements"),
        ("gene,S1,S2\nTP53,NA,NA\n", "no-measurements", "no numbers"),
        (CLEAN + "MYC,1,2", "ragged", "line 4 has 3 cells where the header has 4"),
        (CLEAN + "MY", "ragged", "line 4 has 1 cell "),
        (CLEAN + "MYC,1,2,3,4\n", "ragged", "line 4 has 5 cells"),
        (CLEAN.replace("5.25", "5,25"), "ragged", "line 3 has 5 cells"),
        (CLEAN + '"MYC,1,2,3\n', "ragged", "quotation mark on line 4"),
        (CLEAN + "MYC,1,2.5.1,3\n", "text-in-numbers", "line 4, column 3 (“S2”) holds “2.5.1”"),
        (CLEAN + "MYC,1,[2],true\n", "text-in-numbers", "“[2]”"),
        (CLEAN + "MYC,1,2 mg,3\n", "text-in-numbers", "“2 mg”"),
        (gzip.compress(CLEAN.encode())[:-12], "cut-off", "cut off"),
        (gzip.compress(CLEAN.encode())[:-8] + bytes(8), "damaged-file", "damaged"),
        (SAME_TABLE["GCT"].replace("2\t3\nName", "9\t3\nName"), "cut-off", "announces 9 rows"),
        (bytes(range(256)) * 9, "not-a-table", "binary"),
        ("%PDF-1.7\n", "not-a-table", "a PDF"),
        ("<!DOCTYPE html>\n<p>Not found", "not-a-table", "web page"),
        (workbook(data=[["gene", "S1"], ["TP53", 1]])[:-50], "damaged-file", "damaged"),
        (anndata(np.ones((3, 3)))[:2000], "damaged-file", "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 20 else "",
)
def test_the_message_names_the_file_and_the_cause(refusal, content, code, words):
    finding = refusal(content)
    assert (finding.code, words in finding.message, "matrix.txt" in finding.message) == (code, True, True)
    assert finding.remedy


def test_a_path_that_is_no_file(tmp_path):
    for path, words in ((tmp_path, "holds no table"), (tmp_path / "absent.csv", "was not found")):
        with pytest.raises(Refusal, match=words):
            load_dataset([path])


def large(write):
    row = ",1" * 5000 + "\n"
    text = "gene" + "".join(f",S{at}" for at in range(5000)) + "\n"
    return write(
        "large.csv.gz", gzip.compress(text.encode()) + gzip.compress(f"g{row}".encode() * 1000) * 200
    )


@pytest.mark.parametrize(
    ("limit", "value", "code"),
    [("MOST_VALUES", 50_000_000, "too-large"), ("free_memory", lambda: 10**8, "out-of-memory")],
)
def test_a_large_packed_file_is_refused_from_its_start(write, monkeypatch, limit, value, code):
    monkeypatch.setattr(limits, limit, value)
    shares = []
    with pytest.raises(Refusal) as refused:
        load_dataset([large(write)], progress=Progress(lambda share, _: shares.append(share)))
    assert refused.value.finding.code == code and max(shares) < 0.2


@pytest.mark.parametrize("filling", [b"\n", b"7"])
def test_packed_emptiness_is_refused(refusal, filling):
    assert refusal(gzip.compress(filling * 2**20) * 2000).code == "too-large"


def test_reading_can_be_cancelled(write):
    progress = Progress(lambda share, _: share > 0.04 and progress.cancelled.set())
    with pytest.raises(Cancelled):
        load_dataset([large(write)], progress=progress)


def damaged(content, chance):
    content = bytearray(content)
    for _ in range(chance.randint(1, 3)):
        at = chance.randrange(len(content) + 1)
        match chance.randrange(5):
            case 0:
                del content[at:]
            case 1:
                del content[at : at + chance.randint(1, 30)]
            case 2:
                content[at : at + 1] = chance.randbytes(1)
            case 3:
                content[at:at] = chance.choice(
                    [b'"', b"\n", b",", b"\t", b";", b"#", b" ", b"\xc2\xb2", b"9" * 30]
                )
            case 4:
                content[at:at] = content[chance.randint(0, at) : at]
    return bytes(content)


def read_damaged_copies(folder, copies):
    """Anything but a result or a refusal escapes. Gives how many copies were refused."""
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (2**31, 2**31))
    matrix, path, refused = folder / "clean.csv", folder / "damaged", 0
    matrix.write_text(CLEAN)
    containers = [
        workbook(data=[line.split(",") for line in CLEAN.split()]),
        anndata(np.eye(3), "csr_matrix"),
    ]
    originals = [*SAME_TABLE.values(), SHEET, GEO, "3 2 1\n# A B\n0 1 0\n", *containers * 3]
    for seed in range(copies):
        original = originals[seed % len(originals)]
        path.write_bytes(
            damaged(original if isinstance(original, bytes) else original.encode(), random.Random(seed))
        )
        preview(path, "matrix", GUESSED)
        preview(path, "sheet", GUESSED)
        with suppress(Refusal):
            load_dataset([matrix], [path])
        with suppress(Refusal):
            inspect([path], [], AUTOMATIC, None)
        try:
            load_dataset([path])
        except Refusal:
            refused += 1
    return refused


def test_a_damaged_text_heap_in_h5ad_does_not_hang(write):
    content = bytearray(anndata(np.eye(3)))
    start = content.index(b"GCOL") + 16
    content[start : start + 16] = bytes(16)
    with multiprocessing.get_context("spawn").Pool(1) as apart:
        seen = apart.apply_async(preview, (write("a.h5ad", bytes(content)), "matrix", GUESSED)).get(
            timeout=60
        )
    assert seen.problem.code == "damaged-file"


def test_damaged_copies_never_crash_or_hang(tmp_path):
    with multiprocessing.get_context("spawn").Pool(1) as capped:
        assert 100 < capped.apply_async(read_damaged_copies, (tmp_path, 500)).get(timeout=600) < 500
