import gc
import re
import weakref
from dataclasses import replace

import numpy as np
import pytest

from confomics.findings import Refusal
from confomics.report import (
    Query,
    Reading,
    describe,
    describe_comparisons,
    describe_sample,
    describe_side_by_side,
    rows_for,
    subsets,
)
from confomics.report.document import Notice, show
from confomics.report.sections.samples import samples_table
from confomics.workflows.analyse import analyse as run
from confomics.workflows.compare import compare_batches, compare_datasets
from tests.report_runs import KINDS, cohort, run_of, spec, table, words


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_of_run_reads_at_the_lowest_and_highest_level(kind):
    for level in (0.5, 0.9, 0.999):
        report = describe(run_of(kind), level)
        text = words([*report.blocks, *describe_sample(Reading(run_of(kind), level), 0).blocks])
        assert not re.search(r"\b(nan|inf)\b|np\.|– to –", text)
        assert table(report, "Every sample").length == sum(len(each.samples) for each in run_of(kind).cohorts)


def test_the_summary_opens_with_the_counts_of_the_table_of_samples():
    report = describe(run_of("ten"))
    samples = table(report, "Every sample")
    single = samples.column("Answer").values == "Single"
    wrong = (samples.column("Region").values != samples.column("True class").values)[single].sum()
    assert next(report.blocks).text.startswith(
        f"At 90% confidence, {single.sum()} of 400 patients got a single answer and {400 - single.sum()} "
        f"need an expert; {wrong} of the {single.sum()} w"
    )


def test_repeated_samples_are_not_called_patients():
    assert "of 180 samples from 60 patients" in next(describe(run_of("paired")).blocks).text


def test_a_model_that_is_no_better_than_none_says_so_first():
    assert next(describe(run_of("noise")).blocks).title == "Not shown to be useful"
    assert "not shown" not in words(describe(run_of("binary")).blocks).lower()


def test_a_shift_opens_the_results_and_no_guarantee_is_printed_anywhere():
    promise = "at least 90% of new patients"
    report = describe(run_of("shifted"))
    assert next(report.blocks).title == "Not validated on this cohort"
    assert promise not in words(report.blocks)
    for row in (0, 170):
        assert promise not in words(describe_sample(Reading(run_of("shifted")), row).blocks)
    assert promise in words(describe(run_of("prediction")).sections[0].blocks)
    shift = words(report.section("shift").everything)
    assert re.search(r"Verdict: not validated.*Next step.*class shares", shift, re.S)


def test_coverage_that_comes_from_withholding_says_so():
    report = describe(run_of("all withheld"))
    assert "Coverage – nobody got an answer" in words(report.sections[0].blocks)
    warning, lead, *_ = report.section("coverage").blocks
    assert warning.title == "No guarantee"
    assert "includes 20 withheld samples" in lead.text
    assert "withheld" not in words(describe(run_of("binary")).section("coverage").blocks[:1])


def test_a_shift_and_a_useless_model_both_come_before_any_figure():
    both = run(cohort(100, signal=0), spec(), new=cohort(40, seed=1, offset=1, prefix="N")).run
    titles = [block.title for block in describe(both).sections[0].blocks[:2]]
    assert titles == ["Not validated on this cohort", "Not shown to be useful"]


def test_features_chosen_beforehand_get_no_guarantee():
    summary = describe(run(cohort(80), spec(preselected=True)).run).sections[0].blocks
    assert not [block for block in summary if isinstance(block, Notice) and block.tone == "good"]
    assert "90% confidence" not in words(summary)


def verdict_of(result):
    return next(block for block in describe(result).section("shift").blocks if isinstance(block, Notice))


def test_a_test_that_finds_nothing_is_not_called_proof():
    verdict = verdict_of(run_of("prediction"))
    assert verdict.title == "Verdict: no shift was found"
    assert "not proof" in verdict.text


def test_coverage_that_falls_short_without_a_shift_gets_a_verdict_of_its_own():
    result = run_of("prediction")
    swapped = replace(result, cohorts=(replace(result.cohorts[0], truth=1 - result.cohorts[0].truth),))
    assert verdict_of(swapped).title == "Verdict: the coverage falls short"


def test_coverage_by_construction_is_labelled_wherever_it_stands():
    report = describe(run_of("ranked"))
    assert re.search("Coverage .* by construction", words(report.sections[0].blocks))
    coverage = table(report, "Coverage overall")
    assert list(coverage.column("Remark").values) == ["By construction", "", ""]
    assert list(np.isnan(coverage.column("to").values)) == [True, False, False]
    assert "Spread" not in words(report.blocks)


def test_the_spread_is_over_every_fold_of_every_repeat():
    assert list(table(describe(run_of("binary")), "Spread").column("Number").values) == [20, 2]


def test_another_level_records_the_one_chosen_before_the_run():
    report = describe(run_of("binary"), 0.8)
    assert "chosen before the run was 90%" in words(report.sections[0].blocks)
    levels = table(report, "The usual levels")
    assert levels.columns[0].values[levels.marked[0]] == "80%"
    assert (
        levels.column("Coverage").values[levels.marked[0]]
        == table(report, "Coverage overall").column("Coverage").values[0]
    )
    with pytest.raises(Refusal, match=r"80\.1%"):
        describe(run_of("binary"), 0.801)


def test_a_recalibration_shows_before_and_after():
    result = run_of("recalibrated")
    compared = table(describe(result), "Before and after")
    assert compared.column("Need an expert").values[0] >= result.before.withheld.sum() > 0
    assert list(compared.columns[0].values) == ["Before", "After *"]


def test_two_datasets_and_the_batches_of_one_end_with_a_verdict():
    moved = describe_comparisons([compare_datasets(cohort(60), cohort(40, seed=1, offset=5, prefix="N"))])
    assert moved.sections[-1].blocks[-1].title == "Verdict: the cohorts differ"
    assert "check the units" in moved.sections[-1].blocks[-1].text
    batches = describe_comparisons(compare_batches(cohort(90), "site"))
    assert table(batches, "All comparisons").length == len(batches.sections) - 1 == 3


def test_side_by_side_shows_each_runs_own_figures_what_differs_and_each_cause_once():
    named = [(kind, run_of(kind)) for kind in ("binary", "noise", "number")]
    report = describe_side_by_side([*named, *((f"noise {at}", run_of("noise")) for at in range(6))])
    own = table(describe(run_of("noise")), "Coverage overall").column("Coverage").values[0]
    assert table(report, "Classes").column("Coverage").values[1] == own
    assert table(report, "Classes").length == 8
    assert "Features" in table(report, "Where they differ").columns[0].values
    assert "Random seed" in table(report, "What they share").columns[0].values
    (caution,) = [block for block in report.blocks if isinstance(block, Notice)]
    assert [line.partition(":")[0] for line in caution.lines] == [
        "Not like for like",
        "Not shown to be useful",
    ]
    assert "“noise 5”" in caution.text


def test_samples_sort_naturally_with_blanks_last_and_filters_combine():
    result = run_of("binary")
    reading = Reading(result)
    samples = samples_table(reading)
    names = [column.name for column in samples.columns]

    def listed(name, **query):
        return list(samples.column(name).values[rows_for(reading, samples, Query(**query))])

    assert listed("patient", sort_column=names.index("patient"))[:12] == [f"SP{at}" for at in range(12)]
    for descending in (False, True):
        assert (
            listed("True class", sort_column=names.index("True class"), descending=descending)[-10:]
            == [""] * 10
        )
    assert listed("Sample", search=" s015") == [f"S015{digit}" for digit in range(10)]
    north = next(subset for subset in subsets(result) if subset.label == "site: North")
    wanted = (samples.column("site").values == "North") & (samples.column("Answer").values != "Single")
    assert (
        listed("Sample", show="expert", subset=north) == list(samples.column("Sample").values[wanted]) != []
    )


def test_describing_a_run_does_not_keep_it_in_memory():
    result = replace(run_of("shifted"))
    describe(result)
    alive = weakref.ref(result)
    del result
    gc.collect()
    assert alive() is None


@pytest.mark.parametrize(
    ("value", "format", "text"),
    [
        (0.9996, "share", "> 99.9%"),
        (1.0, "share", "100%"),
        (0.0001, "share", "< 0.1%"),
        (0.794, "share", "79.4%"),
        (1e-9, "p", "< 0.001"),
        (-1234.56, "number", "−1,235"),
        (0.012345, "number", "0.0123"),
        (-np.inf, "number", "−∞"),
        (np.nan, "count", "–"),
    ],
)
def test_numbers_are_written_for_people(value, format, text):
    assert show(value, format) == text


def test_a_narrow_interval_far_from_zero_keeps_its_ends_apart():
    data = cohort(80, ())
    outcome = tuple(str(1000 + float(value) / 100) for value in data.annotations["outcome"])
    samples = table(
        describe(run(replace(data, annotations={"outcome": outcome}), spec()).run), "Every sample"
    )
    for bound in (samples.column("Lower"), samples.column("Upper")):
        assert float(bound.text(0).replace(",", "")) == pytest.approx(bound.values[0], abs=1e-3)
