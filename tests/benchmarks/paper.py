"""The paper's three studies: `python -m tests.benchmarks.paper DATA`."""

import sys
from pathlib import Path

import numpy as np

from tests import public_cohorts as public
from tests.simulated import read, undecided


def show(*cells):
    print(
        "| " + " | ".join(f"{cell:.1%}" if isinstance(cell, float) else str(cell) for cell in cells) + " |",
        flush=True,
    )


def paper(root):
    show("Study", "Level", "Samples", "Covered", "Undecided, or median half-width", "Plain model")
    for name, cohort, settings, part in (
        ("Infliximab, as published", public.INFLIXIMAB, public.PAPER_INFLIXIMAB, "new"),
        ("Lymphoma, as published", public.LYMPHOMA, public.PAPER_LYMPHOMA, "labelled"),
        ("Lymphoma, defaults", public.LYMPHOMA, {}, "labelled"),
    ):
        result = public.analysed(cohort, root, **settings)
        found, samples = read(result, part), result.cohort(part)
        wrong = samples.evidence.plain.argmax(axis=1) != samples.truth
        classes = enumerate(result.plan.classes)
        by_class = ", ".join(
            f"{label} {found.covered[samples.truth == at].mean():.1%}" for at, label in classes
        )
        errors = f"{wrong.sum()} wrong ({wrong.mean():.1%}), {(found.kind[wrong] != 'single').sum()} flagged"
        show(name, 0.95, len(wrong), f"{found.covered.mean():.1%} ({by_class})", undecided(found), errors)
        if result.cohort("unlabelled"):
            found = read(result, "unlabelled")
            show("  its unknowns", 0.95, len(found.kind), "", undecided(found), "")
    for name, settings, levels in (
        ("Afatinib, as published", public.PAPER_AFATINIB, (0.85, 0.9, 0.95)),
        ("Afatinib, defaults", {"confidence": 0.9}, (0.9,)),
    ):
        result = public.analysed(public.AFATINIB, root, **settings)
        truth, plain = result.cohorts[0].truth, result.cohorts[0].evidence.plain
        explained = f"R² {1 - np.mean((truth - plain) ** 2) / truth.var():.2f}"
        for level in levels:
            found = read(result, level=level)
            show(
                name,
                level,
                len(truth),
                found.covered.mean(),
                f"{np.median(public.widths(found)) / 2:.2f}",
                explained,
            )


if __name__ == "__main__":
    paper(Path(sys.argv[1]))
