"""Every timing beside its peer, in one run, as a Markdown table.

Any file of this folder joins by its name if it has `rows(scratch)`, which yields the work, the peer, our
seconds, the peer's seconds, and the least ratio of the two that meets the target.
"""

import argparse
import os
import sys
import tempfile
import time
from importlib import import_module
from pathlib import Path

PARTS = [
    file.stem
    for file in sorted(Path(__file__).parent.glob("*.py"))
    if "\ndef rows(" in file.read_text("utf-8")
]

parser = argparse.ArgumentParser(prog="python packaging/launch.py benchmark", description=__doc__)
parser.add_argument("--data", type=Path, help="the folder of public cohorts; without it they are skipped")
parser.add_argument("--only", action="append", choices=PARTS)
args = parser.parse_args()
if args.data:
    os.environ["CONFOMICS_DATA"] = str(args.data.resolve())

print("| Work | Beside | Confomics | Peer | Ratio | Target | |\n| --- | --- | --- | --- | --- | --- | --- |")
for part in args.only or PARTS:
    start = time.perf_counter()
    with tempfile.TemporaryDirectory() as scratch:
        for work, peer, ours, theirs, target in import_module(f"tests.benchmarks.{part}").rows(Path(scratch)):
            verdict = "met" if theirs / ours >= target else "missed"
            figures = f"{ours:.3g} s | {theirs:.3g} s | {theirs / ours:.3g}× | {target:.3g}×"
            print(f"| {work} | {peer} | {figures} | {verdict} |", flush=True)
    print(f"{part} took {time.perf_counter() - start:.0f} s", file=sys.stderr)
