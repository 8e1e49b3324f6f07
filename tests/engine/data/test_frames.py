from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from confomics.data.frames import to_dataset
from confomics.data.load import load_dataset
from confomics.data.options import ReadOptions
from confomics.findings import Refusal

AS_BLOCKS = ReadOptions(combine="features")


def frame(samples, features):
    values = np.random.default_rng(0).normal(size=(samples, features)).astype(np.float32)
    values[0, 1] = np.nan
    return pd.DataFrame(values, [f"S{row}" for row in range(samples)], [f"g{at}" for at in range(features)])


@pytest.mark.parametrize("features", [8, 4000])
@pytest.mark.parametrize("shape", ["rows", "columns", "id column", "counted", "with totals", "with a blank"])
def test_a_frame_is_read_like_its_file(tmp_path, features, shape):
    data = frame(30, features)
    sheet = pd.DataFrame({"label": ["a", "b", "c"] * 10}, data.index).sample(frac=1, random_state=0)
    data = {
        "rows": data.assign(age=range(40, 70), site="x"),
        "columns": data.T.assign(gene_name="n"),
        "id column": data.rename_axis("sample").reset_index(),
        "counted": data.reset_index(drop=True),
        "with totals": pd.concat([data.T, data.sum(axis=1).to_frame("Total").T]),
        "with a blank": data.T.assign(Blank=0.5),
    }[shape]
    data.to_csv(tmp_path / "data.csv")
    sheet.to_csv(tmp_path / "sheet.csv")
    ours, theirs = to_dataset(data, sheet), load_dataset([tmp_path / "data.csv"], [tmp_path / "sheet.csv"])
    assert ours.values.shape == (30, features) and ours.values.flags.c_contiguous
    np.testing.assert_array_equal(ours.values, theirs.values)
    for name in ("samples", "features", "annotations", "feature_annotations"):
        assert getattr(ours, name) == getattr(theirs, name)


def test_a_series_follows_the_index_of_a_frame_and_the_order_of_an_array():
    data = frame(6, 3).reset_index(drop=True)
    outcome = pd.Series([1, 0, None, 1, 1, 0], name="y")[::-1]
    assert to_dataset(data, outcome).annotations["y"] == ("1", "0", "", "1", "1", "0")
    assert to_dataset(data.to_numpy(), outcome).annotations["y"] == ("0", "1", "1", "", "0", "1")
    some = to_dataset(data.iloc[[4, 1, 3]], outcome.loc[[1, 3, 4]])
    assert some.annotations["y"] == ("1", "0", "1")


def test_arrays():
    values = np.array([[1, np.inf, 3], [4, 5, 6]], np.float32)
    dataset = to_dataset(values, ["a", "b"], ReadOptions(annotation_columns=["class"]))
    assert dataset.annotations == {"class": ("a", "b")} and np.isnan(dataset.values[0, 1])
    assert np.isinf(values[0, 1])
    assert to_dataset(values, np.array([0.5, 1.5, 2.5])).values.shape == (3, 2)
    assert to_dataset([[1, 2], [3, 4]]).values.tolist() == [[1, 2], [3, 4]]
    for bad in (np.ones(3), np.array([["a", "b"]]), np.ones((0, 3)), None, {"a": 1}):
        with pytest.raises(Refusal):
            to_dataset(bad)


@pytest.mark.parametrize("kind", [np.array, sparse.csr_matrix, sparse.csc_array])
def test_anndata(kind):
    data = SimpleNamespace(
        X=None,
        layers={"counts": kind(np.array([[0, 2], [3, 0]]))},
        obs=pd.DataFrame({"state": pd.Categorical(["ill", None])}, ["a", "b"]),
        var=pd.DataFrame(index=["ENSG00000141510", "x"]),
    )
    dataset = to_dataset(data, pd.DataFrame({"sample": ["b", "a"], "age": [50, 60]}))
    assert dataset.values.tolist() == [[0, 2], [3, 0]] and dataset.symbols == ("TP53", "")
    assert dataset.annotations == {"state": ("ill", ""), "age": ("60", "50")}


def test_frames_paths_and_datasets_mix(write):
    rna = frame(4, 5)
    dataset = to_dataset([rna, write("protein.csv", "protein,S3,S0\nP1,7,8\n")])
    assert [block.width for block in dataset.blocks] == [5, 1] and dataset.values[3, 5] == 7
    assert (
        to_dataset({"rna": rna, "cnv": (rna > 0).astype(int)[["g0"]]}, options=AS_BLOCKS).features[-1]
        == "g0 [cnv]"
    )
    assert to_dataset(dataset) is dataset
    sheets = [pd.Series(list("abab"), rna.index, name="y"), str(write("s.csv", "sample,z\nS1,k\nS2,m\n"))]
    assert to_dataset(dataset, sheets).annotations == {"y": tuple("abab"), "z": ("", "k", "m", "")}
