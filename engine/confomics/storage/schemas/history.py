"""A model's history."""

from confomics.results.history import Alarm, Cause, History, Stream
from confomics.storage.schema import NUMBER, TEXT, WHOLE, Choice, Many, Record, bools, floats, ints
from confomics.storage.schemas.outcomes import EVIDENCE
from confomics.storage.schemas.study import COUNTS, PLAN, SPEC

STREAM = Record(
    "Stream",
    Stream,
    samples=Many(TEXT, "samples"),
    deliveries=Many(TEXT, "samples"),
    dates=Many(TEXT, "samples"),
    keys=ints("samples"),
    patients=ints("samples"),
    groups=ints("samples"),
    novelty=floats("samples"),
    withheld=bools("samples"),
    shifted=bools("samples"),
    batch_p=floats("samples"),
    batch_size=ints("samples"),
    evidence=EVIDENCE,
    truth=floats("samples", ...),
    truth_text=Many(TEXT, "samples"),
    status=Many(Choice("guaranteed", "untested", "void"), "samples"),
)
HISTORY = Record(
    "History",
    History,
    model_id=TEXT,
    population=TEXT,
    spec=SPEC,
    plan=PLAN,
    counts=COUNTS,
    reference_patients=WHOLE,
    withholding_rate=NUMBER,
    stream=STREAM,
    alarms=Many(
        Record("Alarm", Alarm, at=WHOLE, onset=WHOLE, sign=Choice("measurements", "batches", "outcomes"))
    ),
    causes=Many(Record("Cause", Cause, after=WHOLE, text=TEXT, date=TEXT)),
)
