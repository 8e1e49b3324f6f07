"""The defaults, file to PDF, on every public cohort, beside importing the usual libraries and reading."""

import os
from pathlib import Path

from tests import public_cohorts as public
from tests.benchmarks.cohorts import CLASSES, NUMBERS, SURVIVAL
from tests.benchmarks.reading import best_of, seconds_for
from tests.benchmarks.whole_process import ONLY_READING, confomics, python

_PAPER = {"Infliximab": public.INFLIXIMAB, "Lymphoma subtypes": public.LYMPHOMA, "Afatinib": public.AFATINIB}


def rows(scratch):
    asked = [(name, cohort, []) for name, cohort in (CLASSES | NUMBERS | _PAPER).items()]
    asked += [(f"{name} survival", cohort, ["--event", event]) for name, (cohort, event) in SURVIVAL.items()]
    for name, cohort, options in asked if "CONFOMICS_DATA" in os.environ else ():
        matrices, sheet = cohort.files(Path(os.environ["CONFOMICS_DATA"]))
        options += [f"--unlabelled={one}" for one in cohort.unlabelled]
        question = ["--samples", sheet, "--outcome", cohort.outcome, *options, "--out", scratch / name]
        reading = best_of(python(ONLY_READING, *matrices), 2)
        ours = seconds_for(confomics("analyse", *matrices, *question))
        yield f"Defaults, file to PDF, {name}", "imports and reading", ours, reading, 1 / 3
