"""What each of several omics adds."""

from confomics.results.blocks import BlockWorth
from confomics.storage.schema import NUMBER, WHOLE, Added, Many, Maybe, Record
from confomics.storage.schemas.runs import ANALYSIS
from confomics.storage.schemas.worth import CONTEST

_WORTH = Record(
    "BlockWorth",
    BlockWorth,
    patients=Many(WHOLE, "blocks"),
    weights=Many(NUMBER, "blocks"),
    contest=Maybe(CONTEST),
)
ANALYSIS.add(blocks=Added(Maybe(_WORTH)))
