"""The sites that an analysis left out."""

from confomics.methods import METHODS
from confomics.results.sites import Influence, SitesLeftOut, Transfer
from confomics.storage.schema import NUMBER, TEXT, Added, Keyed, Many, Maybe, Record, floats, ints
from confomics.storage.schemas.runs import ANALYSIS, REPEAT

SITES = Record(
    "SitesLeftOut",
    SitesLeftOut,
    column=TEXT,
    names=Many(TEXT, "sites"),
    rows=ints("samples"),
    sites=ints("samples"),
    tested=REPEAT,
    method=Keyed(METHODS),
    calibrating=ints("sites"),
    transfer=Maybe(
        Record(
            "Transfer",
            Transfer,
            sites=ints("sites"),
            measure=TEXT,
            chance=NUMBER,
            merits=floats("fits", "sites"),
        )
    ),
    influence=Record("Influence", Influence, site=NUMBER, outcome=NUMBER, p_value=NUMBER),
)
ANALYSIS.add(sites=Added(Maybe(SITES)))
