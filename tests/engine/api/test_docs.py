import re
from pathlib import Path

import pytest

DOCS = Path(__file__).parents[3] / "docs"


@pytest.mark.usefixtures("installed", "qapp")
@pytest.mark.parametrize("page", ["python.md", "own-model.md"])
def test_the_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    examples = re.findall(r"^```python\n(.*?)^```", (DOCS / page).read_text(encoding="utf-8"), re.M | re.S)
    assert examples
    exec(compile("\n".join(examples), page, "exec"), {})
