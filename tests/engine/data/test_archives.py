import io
import tarfile
import zipfile

import pytest

from confomics.data import archives, limits
from confomics.data.load import load_dataset
from confomics.findings import Refusal

SALMON = "Name\tLength\tEffectiveLength\tTPM\tNumReads\nENST01\t9\t8\t1.5\t{}\nENST02\t9\t8\t2.5\t7\n"
RUN = {
    "run/S1/quant.sf": SALMON.format(1),
    "run/S1/aux_info/ambig_info.tsv": "UniqueCount\tAmbigCount\n1\t2\n",
    "run/S1/cmd_info.json": "{}",
    "run/S2/quant.sf": SALMON.format(2),
    "run/samples.csv": "sample,label\nS2,b\nS1,a\n",
    "run/README.txt": "About this run",
    "__MACOSX/run/._samples.csv": "\0\0",
}


@pytest.fixture(params=["zip", "tar", "tar.gz", "folder"])
def pack(request, tmp_path):
    def packed(files):
        path = tmp_path / f"study.{request.param}"
        if request.param == "folder":
            for name, text in files.items():
                (path / name).parent.mkdir(parents=True, exist_ok=True)
                (path / name).write_text(text)
        elif request.param == "zip":
            with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
                for name, text in files.items():
                    archive.writestr(name, text)
        else:
            with tarfile.open(path, "w:gz" if request.param == "tar.gz" else "w") as archive:
                for name, text in files.items():
                    member = tarfile.TarInfo(name)
                    member.size = len(text)
                    archive.addfile(member, io.BytesIO(text.encode()))
        return path

    return packed


def test_a_pipelines_folder_is_read_with_its_sheet(pack):
    dataset = load_dataset([pack(RUN)])
    assert (dataset.samples, dataset.values.tolist()) == (("S1", "S2"), [[1, 7], [2, 7]])
    assert dataset.annotations == {"label": ("a", "b")} and "README" in dataset.findings[0].message


def test_files_of_one_name_are_named_by_their_folders(pack):
    files = {f"{name}/expr.tsv": f"gene\tcount\nTP53\t{at}\nEGFR\t5\n" for at, name in enumerate("AB")}
    assert load_dataset([pack(files)]).samples == ("A", "B")


def test_too_many_files_or_none_are_refused(pack, monkeypatch):
    with pytest.raises(Refusal, match="holds no table"):
        load_dataset([pack({"README.md": "x"})])
    monkeypatch.setattr(archives, "MOST_FILES", 3)
    with pytest.raises(Refusal, match="at most 3 files"):
        load_dataset([pack(RUN)])


@pytest.mark.parametrize("pack", ["zip", "tar.gz"], indirect=True)
def test_large_and_damaged_archives_are_refused(pack, monkeypatch):
    path = pack(RUN)
    with monkeypatch.context() as patch, pytest.raises(Refusal, match="too large"):
        patch.setattr(limits, "MOST_UNPACKED_BYTES", 100)
        load_dataset([path])
    path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(Refusal, match="cut off"):
        load_dataset([path])


@pytest.mark.parametrize("pack", ["zip", "tar"], indirect=True)
def test_unpacking_stays_in_its_folder_and_leaves_nothing(pack, tmp_path, monkeypatch):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(scratch))
    path = pack({"../../up.csv": "gene,S1,S2\nTP53,1,2\n"})
    assert load_dataset([path]).samples == ("S1", "S2")
    assert set(tmp_path.rglob("*")) == {scratch, path}
