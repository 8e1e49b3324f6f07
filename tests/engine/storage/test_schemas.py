import dataclasses
import io
from dataclasses import dataclass

import numpy as np
import pytest

from confomics.models.fitted import Fitted
from confomics.models.learners.wrapped import WrappedFit
from confomics.outcomes.evidence import Evidence
from confomics.outcomes.kind import Outcome
from confomics.results.runs import Run
from confomics.storage.archive import read_archive, write_archive
from confomics.storage.schema import TEXT, WHOLE, Added, Many, Mismatch, OneOf, Record, floats
from tests.engine.storage.content import refusal_code
from tests.engine.storage.snapshot import breaches, declared, on_record, records


def undeclared(record):
    """A `kind` with a default only names the class."""
    held = dataclasses.fields(record.holder)
    names = {
        one.name for one in held if one.init and not (one.name == "kind" and isinstance(one.default, str))
    }
    return names ^ {*record.attributes.values(), *record.unsaved}


def test_files_of_the_format_on_record_still_open():
    assert breaches(on_record(), declared()) == [], "see “Changing a format” in docs/formats.md"


def test_a_change_that_would_break_files_is_noticed():
    earlier = {"A.x": "'a' | 'b'", "A.y": "whole = 1"}
    assert not breaches(earlier, earlier | {"A.x": "'a' | 'c' | 'b'", "A.z": "flag = False", "B.x": "text"})
    assert breaches(earlier, {"A.x": "'a'", "A.y": "whole = 2", "A.z": "flag"}) == ["A.x", "A.y", "A.z"]
    assert breaches(earlier, {"A.y": "whole = 1"}) == ["A.x"]


def test_every_field_of_a_stored_class_is_in_its_schema():
    assert {record.name: undeclared(record) for record in records() if undeclared(record)} == {}


def test_stored_names_are_unique():
    assert len({record.name for record in records()}) == len(records())


def descendants(base):
    return {one for child in base.__subclasses__() for one in (child, *descendants(child))}


@pytest.mark.parametrize("base", [Fitted, Outcome, Evidence, Run])
def test_every_variant_has_a_schema(base):
    ours = {one for one in descendants(base) if one.__module__.startswith("confomics.")}
    assert ours - {record.holder for record in records()} <= {WrappedFit}


@dataclass(frozen=True)
class Curve:
    labels: tuple[str, ...]
    heights: np.ndarray
    order: int = 3


CURVE = Record("Curve", Curve, names=Many(TEXT, "points"), heights=floats("points"), order=Added(WHOLE, 1))
CURVE.in_memory(names="labels")
GOOD = {"names": ["a", "b"], "heights": np.zeros(2)}


def test_a_field_that_the_schema_lacks_is_noticed():
    assert undeclared(CURVE) == set()
    assert undeclared(Record("Curve", Curve, labels=Many(TEXT), heights=floats("points"))) == {"order"}


def test_names_and_defaults_are_the_formats_own():
    curve = CURVE.load(GOOD, {})
    assert (curve.labels, curve.order) == (("a", "b"), 1)
    assert CURVE.dump(curve).keys() == {"names", "heights", "order"}


@pytest.mark.parametrize(
    "change",
    [
        {"names": "ab"},
        {"names": ["a", 2]},
        {"names": ["a"]},
        {"heights": [0.0, 0.0]},
        {"heights": np.zeros(2, int)},
        {"heights": np.zeros((2, 1))},
        {"order": True},
        {"order": None},
        {"colour": "red"},
    ],
)
def test_a_document_is_checked(change):
    with pytest.raises(Mismatch, match="Curve"):
        CURVE.load(GOOD | change, {})


def test_a_field_from_a_later_version_is_not_called_damage():
    file, earlier = io.BytesIO(), Record("Curve", Curve, names=Many(TEXT), heights=floats("points"))
    write_archive(OneOf(CURVE), Curve(("a",), np.ones(1)), file)
    assert refusal_code(read_archive, OneOf(earlier), file, "curve", "curve") == "newer-format"


def test_what_would_not_open_is_not_written():
    file = io.BytesIO()
    with pytest.raises(Mismatch):
        write_archive(OneOf(CURVE), Curve(("a",), np.zeros(2)), file)
    assert not file.getvalue()
    write_archive(OneOf(CURVE), Curve((np.str_("a"),), np.ones(1), np.int64(2)), file)
    assert read_archive(OneOf(CURVE), file, "curve", "curve") == Curve(("a",), np.ones(1), 2)
