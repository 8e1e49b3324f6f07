"""The declared format as text.

python -m tests.engine.storage.snapshot   writes it beside the fixtures.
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
    entries = {f"entry {kind}": str(schema) for kind, schema in CONTENTS.items()}
    return entries | {f"{one}.{key}": str(schema) for one in records() for key, schema in one.fields.items()}


def on_record():
    return dict(line.split(": ", 1) for line in SNAPSHOT.read_text(encoding="utf-8").splitlines())


def breaches(earlier, now):
    """The fields that would keep a file of the `earlier` declaration from opening."""

    def words(declaration):
        return set(declaration.replace("|", " ").split())

    known = {field.split(".")[0] for field in earlier}
    narrowed = [field for field in earlier if not words(earlier[field]) <= words(now.get(field, ""))]
    added = [field for field in now.keys() - earlier.keys() if field.split(".")[0] in known]
    return sorted(narrowed + [field for field in added if " = " not in now[field]])


def write():
    SNAPSHOT.write_text("".join(f"{key}: {text}\n" for key, text in declared().items()), encoding="utf-8")


if __name__ == "__main__":
    write()
