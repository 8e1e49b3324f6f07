"""The box plots behind a volcano plot."""

from confomics.storage.schema import Added, Maybe, floats
from confomics.storage.schemas.runs import VOLCANO

VOLCANO.add(spreads=Added(Maybe(floats("features"))), quantiles=Added(Maybe(floats("features", "groups", 5))))
