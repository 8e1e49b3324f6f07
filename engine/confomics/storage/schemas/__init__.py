"""What the files hold. These declarations are the format: docs/formats.md says how to change them."""

from importlib import import_module
from pkgutil import iter_modules

from confomics.storage.entry import Kind
from confomics.storage.schema import OneOf
from confomics.storage.schemas.data import DATASET
from confomics.storage.schemas.history import HISTORY
from confomics.storage.schemas.model import MODEL
from confomics.storage.schemas.runs import ADOPTION, ANALYSIS, PREDICTION
from confomics.storage.schemas.shift import COMPARISONS

CONTENTS: dict[Kind, OneOf] = {
    "dataset": OneOf(DATASET),
    "analysis": OneOf(ANALYSIS, PREDICTION, ADOPTION),
    "model": OneOf(MODEL),
    "comparisons": OneOf(COMPARISONS),
    "history": OneOf(HISTORY),
}

# A feature's file adds its own fields and types to those above.
for _file in iter_modules(__path__):
    import_module(f"{__name__}.{_file.name}")
