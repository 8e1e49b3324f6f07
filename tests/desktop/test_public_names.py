import ast
from importlib import import_module
from pathlib import Path

import confomics


def test_the_stub_lists_the_names_that_the_package_gives():
    stub = ast.parse(Path(confomics.__file__).with_suffix(".pyi").read_text(encoding="utf-8"))
    imports = (line for line in stub.body if isinstance(line, ast.ImportFrom))
    listed = {name.name: line.module for line in imports for name in line.names}
    assert listed.keys() == confomics._MODULE_OF.keys() >= set(confomics.__all__)
    for name, module in listed.items():
        assert getattr(confomics, name) is getattr(import_module(module), name)
