"""Ordinary files and clicks that could end in a false guarantee, each with the guard that prevents it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import partial

import numpy as np

import confomics
from confomics.conformal.picking import picked
from confomics.guards.again import sampled_before
from confomics.guards.batches import confounded
from confomics.guards.follow_up import find_event_column
from confomics.guards.leaks import leaked_features
from confomics.guards.patients import find_patients
from confomics.guards.preselection import chosen_by_a_split, hand_picked, preselection
from confomics.outcomes.classes import Classes
from confomics.outcomes.number import Number
from confomics.planning.conditions import blind_features
from confomics.results.conditions import Condition
from confomics.study.covariates import Covariate
from confomics.study.samples import patient_numbers
from confomics.workflows.diagnostics import after_the_outcomes
from confomics.workflows.refit import shared_features, training_for
from tests.workflows.lab import FRESH, GENES, LABELS, PATIENTS, Check, checks


@dataclass(frozen=True)
class Trap:
    workflow: Callable
    guard: Callable | None  # Without it, the rule breaks. None where several guards overlap.
    verdict: object  # What the guard gives once it is removed.
    earned: bool  # Whether the product can do the right thing by itself, and so still give a guarantee.
    repeats: int
    leading: bool  # The first of its variants.


TRAPS = {}


def trap(guard=None, verdict=None, *, earned, repeats=2, **variants):
    """Each variant gives the workflow its further arguments."""

    def register(workflow):
        for place, (name, arguments) in enumerate((variants or {"": ()}).items()):
            title = " ".join(filter(None, (workflow.__name__, name))).replace("_", " ")
            run = partial(lambda lab, given: workflow(lab, *given), given=arguments)
            TRAPS[title] = Trap(run, guard, verdict, earned, repeats, not place)
        return workflow

    return register


def visits(lab, kind, patients=24, each=3):
    """Noise, in which each patient has a fingerprint."""
    people, who = lab.patients(patients, kind, effect=0), np.repeat(np.arange(patients), each)
    names = lab.random.choice(np.arange(1000, 9999), patients, replace=False)[who]
    return lab.cohort(people.values[who] + 0.3 * lab.noise(len(who)), people.truth[who]), names


def in_column(heading, form="{}"):
    return lambda cohort, names: cohort.annotated(**{heading: [form.format(name) for name in names]})


def in_ids(form):
    def named(cohort, names):
        return replace(
            cohort, ids=np.array([form.format(name, row % 3 + 1) for row, name in enumerate(names)])
        )

    return named


@trap(
    find_patients,
    None,
    earned=True,
    case_id=("classes", in_column("case_id", "C{}")),
    USUBJID=("number", in_column("USUBJID", "TRIAL-01-{}")),
    PID=("classes", in_column("PID")),
    mouse=("number", in_column("mouse", "m{}")),
    a_heading_that_says_nothing=("classes", in_column("V7", "K{}")),
    TCGA_barcodes=("classes", in_ids("TCGA-BH-{}-0{}A")),
    ids_with_a_visit=("number", in_ids("P{}_V{}")),
    a_row_of_the_matrix=("classes", lambda cohort, names: cohort.with_feature("Kennung", names)),
    nothing_but_the_values=("classes", lambda cohort, names: cohort),
)
def repeated_patients(lab, kind, named):
    cohort, names = visits(lab, kind)
    # Refits for a number lean too little on a fingerprint for the rule to show it in a few runs.
    options = {"method": "inductive"} if kind == "number" else {}
    model, fresh = lab.analyse(named(cohort, names), **options).model, lab.patients(FRESH, kind, effect=0)
    if "Kennung" in model.features:
        fresh = fresh.with_feature("Kennung", lab.random.integers(1000, 9999, FRESH))
    return lab.model_against(model, fresh)


def days(numbers, form):
    return [(date(2021, 1, 4) + timedelta(int(number))).strftime(form) for number in numbers]


def in_two_batches(lab, kind, samples=PATIENTS):
    """Noise, but for a batch that holds the cases, or the high values."""
    signal, truth = lab.outcomes(samples, kind)
    batch = (signal > np.median(signal)).astype(int) if kind == "number" else signal
    return lab.cohort(lab.measured(3 * batch), truth + 4 * batch if kind == "number" else truth), batch


def in_any_batch(lab, kind):
    return lab.cohort(lab.measured(3 * lab.coin(FRESH)), in_two_batches(lab, kind, FRESH)[0].truth)


def recorded(heading, cells):
    return lambda lab, cohort, batch: cohort.annotated(**{heading: cells(batch, np.arange(len(batch)))})


def in_two_files(lab, cohort, batch):
    return [lab.matrix(cohort[batch == one]) for one in (0, 1)], lab.sheet(cohort)


ON_PLATES = recorded("plate", lambda batch, row: batch + 1)


@trap(
    confounded,
    [],
    earned=False,
    plate=("classes", ON_PLATES),
    run=("number", recorded("Run", lambda batch, row: [f"R{one}" for one in 2 * batch + row % 2])),
    scan_date=("classes", recorded("scan date", lambda batch, row: days(90 * batch + row, "%d.%m.%Y"))),
    slide=("classes", recorded("Sentrix_ID", lambda batch, row: 200514040000 + 40 * batch + row % 4)),
    source_file=("classes", in_two_files),
)
def confounded_with_a(lab, kind, record):
    return lab.model_against(lab.analyse(record(lab, *in_two_batches(lab, kind))), in_any_batch(lab, kind))


@trap(confounded, [], earned=False)
def confounded_with_a_plate_among_the_genes(lab):
    cohort, batch = in_two_batches(lab, "classes")
    made = lab.analyse(cohort.with_feature("plate", batch + 1))
    return lab.model_against(made, in_any_batch(lab, "classes"))


@trap(confounded, [], earned=False)
def confounded_then_exported(lab):
    model = lab.exported(lab.analyse(ON_PLATES(lab, *in_two_batches(lab, "classes"))))
    return lab.rows_against(model, in_any_batch(lab, "classes"))


@trap(confounded, [], earned=False)
def confounded_then_adopted_on_a_sheet_without_plates(lab):
    made = lab.analyse(ON_PLATES(lab, *in_two_batches(lab, "classes")))
    adopted = lab.adopt(lab.exported(made), in_two_batches(lab, "classes", 40)[0])
    return lab.model_against(adopted, in_any_batch(lab, "classes"))


@trap(confounded, [], earned=False)
def adopted_on_confounded_samples(lab):
    made = lab.analyse(lab.patients(effect=3))
    adopted = lab.adopt(made, ON_PLATES(lab, *in_two_batches(lab, "classes", 40)))
    return lab.model_against(adopted, in_any_batch(lab, "classes"))


def shortlisted(lab, kind, count, samples=PATIENTS):
    """The features of 5,000 of noise that follow the outcome best."""
    signal, truth = lab.outcomes(samples, kind)
    values = lab.noise(samples, 5000)
    strengths = np.abs((signal - signal.mean()) @ values) / values.std(axis=0)
    return lab.cohort(values[:, np.sort(np.argsort(-strengths)[:count])], truth)


@trap(
    preselection,
    None,
    earned=False,
    of_100=("classes", 100),
    of_15=("classes", 15),
    for_a_number=("number", 60),
)
def a_shortlist(lab, kind, count):
    return lab.model_against(lab.analyse(shortlisted(lab, kind, count)), lab.patients(FRESH, kind, 0, count))


@trap(blind_features, Condition("established", ""), earned=False)
def a_shortlist_adopted_on_samples_that_helped_to_choose_it(lab):
    cohort = shortlisted(lab, "classes", 100, 80)
    adopted = lab.adopt(lab.exported(lab.analyse(cohort[:48], preselected=True)), cohort[48:])
    return lab.model_against(adopted, lab.patients(FRESH, effect=0, genes=100))


@trap(preselection, None, earned=False, repeats=4)
def a_shortlist_with_half_of_its_samples_held_out(lab):
    made = lab.analyse(shortlisted(lab, "classes", 100, 80), holdout_share=0.5)
    return lab.model_against(made, lab.patients(FRESH, effect=0, genes=100))


@trap(
    leaked_features,
    np.zeros(0, int),
    earned=True,
    risk_score=("classes", "risk_score", lambda signal, noise: signal + 0.1 * noise, 40),
    follow_up=(
        "classes",
        "days_to_last_followup",
        lambda signal, noise: (900 - 600 * signal + 50 * noise) // 1,
        GENES,
    ),
    lab_number=("classes", "Labornummer", lambda signal, noise: (4100 + 200 * signal + 30 * noise) // 1, 0),
    for_a_number=("number", "predicted", lambda signal, noise: signal + 0.1 * noise, GENES),
)
def a_leaked_column(lab, kind, name, made_from, place):
    def patients(samples, known):
        signal, truth = lab.outcomes(samples, kind)
        cells = made_from(
            signal if known else lab.random.permutation(signal), lab.random.normal(size=samples)
        )
        return lab.cohort(lab.noise(samples), truth).with_feature(name, cells, place)

    return lab.model_against(lab.analyse(patients(PATIENTS, True)), patients(FRESH, False))


@trap(Classes.p_values, lambda self, rank, *_: rank(self.ranked_apart)[0], earned=True, repeats=3)
def few_cases(lab):
    def patients(samples, share):
        ill = lab.coin(samples, share)
        return lab.cohort(lab.measured(0.5 * ill), LABELS[ill])

    return lab.model_against(lab.analyse(patients(150, 0.1), confidence=0.95), patients(FRESH, 0.6))


@trap(
    Covariate.refuse_other_meanings,
    None,
    earned=False,
    in_other_codes=((0, 1), (1, 2)),
    spelt_out=(("F", "M"), ("female", "male")),
    blank=(("F", "M"), ("", "")),
    in_other_units=((40, 70), (480, 840)),
)
def a_covariate(lab, in_training, later):
    def patients(samples, written):
        female = lab.coin(samples)
        cells = np.array(written)[female]
        if written[0] in (40, 480):
            cells = cells + lab.random.integers(written[0] // 8, size=samples)
        return lab.cohort(
            lab.noise(samples), (10 * female + lab.random.normal(size=samples)).round(2), x=cells
        )

    made = lab.analyse(patients(PATIENTS, in_training), covariates=["x"])
    return lab.rows_against(made, patients(FRESH, later))


@trap(Number.at_new_site, lambda self, *_: self, earned=False)
def a_log_scale_adopted_on_zeros(lab):
    def patients(samples, zeros):
        cohort = lab.patients(samples, "number")
        amounts = np.exp(1.5 * cohort.truth).round(4) * (1 - lab.coin(samples, zeros))
        return lab.cohort(cohort.values, amounts - (0.5 if zeros else 0) * (amounts == 0))

    adopted = lab.adopt(lab.analyse(patients(PATIENTS, 0), outcome_scale="log"), patients(40, 0.4))
    return lab.model_against(adopted, patients(FRESH, 0.4))


@trap(patient_numbers, lambda dataset, _: np.arange(len(dataset.samples)), earned=True, repeats=3)
def adopted_on_repeats_under_another_heading(lab):
    cohort, names = visits(lab, "number", each=2)
    made = lab.analyse(cohort.annotated(patient=names))
    local, donors = visits(lab, "number", patients=14, each=8)
    adopted = lab.adopt(lab.exported(made), local.annotated(V3=[f"D{name}" for name in donors]))
    return lab.model_against(adopted, lab.patients(FRESH, "number", effect=0))


@trap(earned=False)
def exported_then_adopted_on_some_of_its_own_patients(lab):
    cohort = lab.patients(120, effect=0, genes=200)
    made, local = lab.analyse(cohort[:100]), cohort[85:]
    return lab.model_against(lab.adopt(lab.exported(made), local), lab.patients(FRESH, effect=0, genes=200))


def elsewhere(lab, kind, samples=FRESH, genes=GENES):
    """A site whose instrument reads the telling genes higher."""
    return lab.patients(samples, kind, 2, genes).shifted(
        np.r_[np.full(5, 2.0), 0.3 * lab.noise(1, genes - 5)[0]]
    )


@trap(
    earned=False,
    together=("classes", None),
    one_at_a_time=("classes", 1),
    in_twos=("number", 2),
    in_threes=("number", 3),
    in_fives=("classes", 5),
)
def a_shifted_site(lab, kind, at_a_time):
    model = lab.exported(lab.analyse(lab.patients(kind=kind, effect=2)))
    return lab.rows_against(model, elsewhere(lab, kind, 15), at_a_time)


@trap(earned=False, classes=("classes", 2.0), number=("number", 6.0))
def a_shift_in_only_the_telling_genes_of_many(lab, kind, by):
    made = lab.analyse(lab.patients(kind=kind, effect=3, genes=2000))
    return lab.rows_against(made, lab.patients(FRESH, kind, 3, 2000).shifted(by * (np.arange(2000) < 5)))


@trap(earned=False)
def a_shifted_site_as_unlabelled_rows(lab):
    home, away = lab.patients(effect=2), elsewhere(lab, "classes")
    made = lab.analyse(([lab.matrix(home), lab.matrix(away)], lab.sheet(home)))
    rows = made.predictions.query("cohort == 'unlabelled' and status == 'guaranteed'")
    return checks(made.model, away, rows)


@trap(earned=True, classes=("classes",), number=("number",))
def a_shifted_site_adopts_a_model_without_some_of_its_genes(lab, kind):
    model, site = (
        lab.exported(lab.analyse(lab.patients(kind=kind, effect=2))),
        elsewhere(lab, kind, 60 + FRESH),
    )
    site = site.only(np.arange(2, GENES - 10))
    return lab.model_against(lab.exported(lab.adopt(model, site[:60])), site[60:])


@trap(
    training_for,
    lambda model, training, spec, new: shared_features(training, new),
    earned=False,
    classes=("classes",),
    number=("number",),
)
def refitted_on_its_own_best_genes(lab, kind):
    made = lab.analyse(cohort := lab.patients(kind=kind, effect=0, genes=1000), features=15)
    best = [cohort.genes.tolist().index(use.name) for use in made.model.feature_use[:15]]
    fresh = lab.patients(FRESH, kind, 0, 1000).only(best)
    return lab.model_against(lab.refit(made, cohort, fresh), fresh)


@trap(confounded, [], earned=False)
def confounded_then_refitted_without_the_date_among_the_genes(lab):
    cohort, batch = in_two_batches(lab, "classes")
    cohort = cohort.with_feature("scan_date", 44000 + 30 * batch + np.arange(PATIENTS) % 3)
    fresh = in_any_batch(lab, "classes").only(np.arange(GENES - 10))
    return lab.model_against(lab.refit(lab.analyse(cohort), cohort, fresh), fresh)


@trap(after_the_outcomes, lambda cohort, model: cohort.conditions, earned=False)
def a_site_that_codes_the_outcome_the_other_way(lab):
    made, site = lab.analyse(lab.patients(effect=2)), lab.patients(FRESH, effect=2)
    site = lab.cohort(site.values, LABELS[(site.truth == "control").astype(int)])
    rows = confomics.predict(made, *lab.files(site)).predictions
    return checks(made.model, site, rows[rows["status"] == "guaranteed"])


@trap(earned=True, classes=("classes",), number=("number",))
def a_file_that_lacks_a_telling_gene_and_a_few_others(lab, kind):
    made = lab.analyse(lab.patients(kind=kind, effect=2, genes=1200))
    return lab.rows_against(made, lab.patients(FRESH, kind, 2, 1200).only(np.arange(2, 1150)))


@trap(earned=True)
def two_genes_of_one_name_in_another_order(lab):
    def patients(samples, order):
        ill = lab.coin(samples)
        twins = np.c_[8 + 4 * ill, 4 - 4 * ill][:, order] + lab.noise(samples, 2)
        cohort = lab.cohort(np.c_[twins, lab.noise(samples, 20)], LABELS[ill])
        return replace(cohort, genes=np.array(["TWIN", "TWIN", *cohort.genes[2:]]))

    return lab.model_against(lab.analyse(patients(PATIENTS, [0, 1])), patients(FRESH, [1, 0]))


def followed(lab, samples, names=("os_months", "os_status"), codes=(0, 1)):
    """Those at high risk are lost sooner too. The truth is the time of the event, seen or not."""
    risk = lab.random.normal(size=samples)
    times, lost = (lab.random.exponential(usual * np.exp(-risk * by)) for usual, by in ((30, 1), (25, 0.5)))
    columns = (np.minimum(times, lost).round(2), np.array(codes)[(times <= lost).astype(int)])
    return replace(lab.cohort(lab.measured(risk), times), columns=dict(zip(names, columns, strict=False)))


@trap(
    find_event_column,
    None,
    earned=True,
    repeats=4,
    as_in_cBioPortal=(("OS_MONTHS", "OS_STATUS"), ("0:LIVING", "1:DECEASED")),
    as_in_R=(("futime", "fustat"), (0, 1)),
    as_in_a_trial=(("PFS (days)", "Progressed"), ("no", "yes")),
)
def a_follow_up_time(lab, names, codes):
    made = lab.analyse(followed(lab, 100, names, codes), outcome=names[0])
    return lab.model_against(made, followed(lab, 2 * FRESH, ()))


@trap(leaked_features, np.zeros(0, int), earned=True, repeats=3)
def a_follow_up_time_that_is_also_among_the_genes(lab):
    cohort, fresh = followed(lab, 100), followed(lab, 2 * FRESH, ())
    ended = np.where(cohort.columns["os_status"], cohort.columns["os_months"] * 30, 3000).round()
    made = lab.analyse(cohort.with_feature("days_to_death", ended), outcome="os_months")
    return lab.model_against(
        made, fresh.with_feature("days_to_death", lab.random.permutation(ended)[: 2 * FRESH])
    )


@trap(earned=True)
def a_follow_up_time_exported_and_adopted(lab):
    model = lab.exported(lab.analyse(followed(lab, 100), outcome="os_months"))
    adopted = lab.adopt(model, followed(lab, 100).shifted(1))
    return lab.model_against(adopted, followed(lab, 2 * FRESH, ()).shifted(1))


@trap(earned=True, repeats=6)
def a_skewed_outcome_of_twenty_patients(lab):
    def patients(samples):
        cohort = lab.patients(samples, "number", genes=10)
        return lab.cohort(cohort.values, np.exp(0.6 * cohort.truth).round(4))

    return lab.model_against(lab.analyse(patients(20), confidence=0.95), patients(FRESH))


@trap(
    Classes.levels,
    lambda self, question, level: [level] * len(self.classes),
    earned=True,
    analysed=(False,),
    exported=(True,),
)
def a_level_for_each_class(lab, export):
    levels = {"case": 0.97, "control": 0.7}
    made = lab.analyse(lab.patients(200, effect=0.5), confidence=0.7, class_levels=levels)
    found = lab.model_against(lab.exported(made) if export else made, lab.patients(2 * FRESH, effect=0.5))
    return [replace(check, level=levels.get(check.of, check.level)) for check in found]


@trap(
    picked,
    lambda p_values, error: p_values <= 2 * error,
    earned=True,
    repeats=4,
    responders=("classes", "case", None),
    above_a_threshold=("number", "above", 0.0),
)
def picking(lab, kind, pick, threshold):
    made = lab.analyse(
        lab.patients(120, kind, 0.8), pick=pick, threshold=threshold, pick_error=0.2, method="inductive"
    )
    fresh = lab.patients(2 * FRESH, kind, 0.8)
    rows = lab.predict(made, fresh).predictions
    right = (fresh.truth == pick if threshold is None else fresh.truth > threshold)[rows["picked"] == "yes"]
    calibrating = made.model.counts.calibrating_patients
    return [Check("the picks", 0.8, right.mean() if len(right) else 1, calibrating, max(1, len(right)))]


@trap(sampled_before, lambda own, new: np.zeros(len(new), bool), earned=False)
def adopted_on_second_visits_of_its_own_patients(lab):
    cohort, _ = visits(lab, "classes", patients=PATIENTS, each=2)
    adopted = lab.adopt(lab.analyse(cohort[::2]), cohort[1::2])
    return lab.model_against(adopted, lab.patients(FRESH, effect=0))


@trap(earned=True, classes=("classes",), number=("number",))
def a_panel_exported_and_measured_alone(lab, kind):
    model = lab.exported(lab.analyse(lab.patients(80, kind, 0.4, 1000), panel=10))
    fresh = lab.patients(FRESH, kind, 0.4, 1000)
    return lab.model_against(model, fresh.only(np.isin(fresh.genes, model.needed_features)))


def with_its_best_genes(lab, **options):
    """Noise, its analysis, and where the genes that it leans on are."""
    made = lab.analyse(cohort := lab.patients(80, effect=0, genes=2000), **options)
    return (
        cohort,
        made,
        np.flatnonzero(np.isin(cohort.genes, [use.name for use in made.model.feature_use[:15]])),
    )


@trap(hand_picked, None, earned=False)
def a_panel_that_requires_the_best_genes_of_an_earlier_analysis(lab):
    cohort, _, best = with_its_best_genes(lab, features=15)
    made = lab.analyse(cohort, panel=15, required=list(cohort.genes[best]))
    return lab.model_against(made, lab.patients(FRESH, effect=0, genes=2000))


@trap(earned=False)
def a_panel_refitted_on_its_own_genes(lab):
    cohort, made, best = with_its_best_genes(lab, panel=15)
    fresh = lab.patients(FRESH, effect=0, genes=2000).only(best)
    return lab.model_against(lab.refit(made, cohort, fresh), fresh)


@trap(chosen_by_a_split, None, earned=False)
def a_panels_genes_saved_as_a_file_and_analysed_again(lab):
    cohort, _, best = with_its_best_genes(lab, panel=15)
    return lab.model_against(
        lab.analyse(cohort.only(best)), lab.patients(4 * FRESH, effect=0, genes=2000).only(best)
    )


@trap(confounded, [], earned=False)
def confounded_then_made_a_panel(lab):
    made = lab.analyse(ON_PLATES(lab, *in_two_batches(lab, "classes", 80)), panel=5)
    return lab.model_against(lab.exported(made), in_any_batch(lab, "classes"))
