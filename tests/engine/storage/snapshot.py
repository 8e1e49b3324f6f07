"""The declared format as text.

python -m tests.engine.storage.snapshot   writes it beside the fixtures. Never do that for a released format.
"""

from confomics.storage.archive import FORMAT_VERSION
from confomics.storage.schema import Record
from confomics.storage.schemas import CONTENTS
from confomics.storage.schemas.model import WHOLE_MODEL
from tests.engine.storage.released import FIXTURES

SNAPSHOT = FIXTURES / f"format_{FORMAT_VERSION}" / "schema.txt"


def records():
    seen, waiting = {}, [*CONTENTS.values(), WHOLE_MODEL]
    while waiting:
        schema = waiting.pop()
        if id(schema) not in seen:
            seen[id(schema)] = schema
            waiting += schema.parts()
    return sorted((one for one in seen.values() if isinstance(one, Record)), key=str)


def declared():
    lines = [f"entry {kind}: {schema}" for kind, schema in CONTENTS.items()]
    lines += [f"{record}.{key}: {schema}" for record in records() for key, schema in record.fields.items()]
    return "".join(f"{line}\n" for line in lines)


if __name__ == "__main__":
    SNAPSHOT.parent.mkdir(exist_ok=True)
    SNAPSHOT.write_text(declared(), encoding="utf-8")
