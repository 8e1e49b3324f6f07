"""A simulated laboratory that works from files, and the rule that every workflow must keep."""

import sys
import warnings
from dataclasses import dataclass, field, replace

import numpy as np

import confomics
from confomics.workflows import refit
from confomics.workflows.analyse import analyse

LEVEL = 0.9
PATIENTS, FRESH, GENES = 48, 30, 80
LABELS = np.array(["control", "case"])


@dataclass(frozen=True, eq=False)
class Cohort:
    """`truth` is what the answers are held against. It reaches a file only as the column `y`."""

    values: np.ndarray
    truth: np.ndarray
    ids: np.ndarray
    genes: np.ndarray
    columns: dict = field(default_factory=dict)

    def __getitem__(self, rows):
        columns = {name: np.asarray(cells)[rows] for name, cells in self.columns.items()}
        return Cohort(self.values[rows], self.truth[rows], self.ids[rows], self.genes, columns)

    def annotated(self, **columns):
        return replace(self, columns=self.columns | columns)

    def without(self, *names):
        return replace(
            self, columns={name: cells for name, cells in self.columns.items() if name not in names}
        )

    def only(self, places):
        return replace(self, values=self.values[:, places], genes=self.genes[places])

    def with_feature(self, name, cells, place=0):
        genes = np.array([*self.genes[:place], name, *self.genes[place:]])
        return replace(self, values=np.insert(self.values, place, cells, axis=1), genes=genes)

    def shifted(self, by):
        return replace(self, values=self.values + by)


@dataclass(frozen=True)
class Check:
    """A level that was promised, and what fresh patients got."""

    of: str
    level: float
    coverage: float
    calibrating: int
    fresh: int


class Lab:
    """Patients of one population. Each cohort has new ids."""

    def __init__(self, seed, folder):
        self.random, self._folder, self._count = np.random.default_rng(seed), folder, 0

    def noise(self, samples, genes=GENES):
        return self.random.normal(size=(samples, genes))

    def coin(self, samples, share=0.5):
        return self.random.permutation(np.arange(samples) < round(share * samples)).astype(int)

    def outcomes(self, samples, kind):
        """What the measurements may follow, and what the sheet says."""
        signal = self.coin(samples) if kind == "classes" else self.random.normal(size=samples)
        return signal, LABELS[signal] if kind == "classes" else signal.round(3)

    def cohort(self, values, truth, **columns):
        ids = np.array([f"S{number}" for number in self.random.choice(10**7, len(values), replace=False)])
        genes = np.array([f"GENE{number}" for number in range(values.shape[1])])
        return Cohort(values, np.asarray(truth), ids, genes, {"y": truth} | columns)

    def measured(self, signal, genes=GENES):
        values = self.noise(len(signal), genes)
        values[:, :5] += np.asarray(signal)[:, None]
        return values

    def patients(self, samples=PATIENTS, kind="classes", effect=1.0, genes=GENES):
        signal, truth = self.outcomes(samples, kind)
        return self.cohort(self.measured(effect * signal, genes), truth)

    def path(self, ending):
        self._count += 1
        return self._folder / f"file{self._count}{ending}"

    def table(self, heading, rows):
        path = self.path(".csv")
        path.write_text("\n".join(",".join(map(str, row)) for row in (heading, *rows)), encoding="utf-8")
        return path

    def matrix(self, cohort):
        rows = zip(cohort.genes, cohort.values.T.round(3).tolist(), strict=True)
        return self.table(["gene", *cohort.ids], ([gene, *row] for gene, row in rows))

    def sheet(self, cohort):
        rows = zip(cohort.ids, *cohort.columns.values(), strict=True)
        return self.table(["sample", *cohort.columns], rows) if cohort.columns else None

    def files(self, cohort):
        return (self.matrix(cohort), self.sheet(cohort)) if isinstance(cohort, Cohort) else cohort

    def analyse(self, cohort, **options):
        usual = {"outcome": "y", "confidence": LEVEL, "folds": 3}  # Folds only evaluate, and take the time.
        return confomics.analyse(*self.files(cohort), **usual | options)

    def adopt(self, model, cohort, **options):
        return confomics.recalibrate(model, *self.files(cohort), **options)

    def predict(self, model, cohort, **options):
        return confomics.predict(model, *self.files(cohort.without("y")), **options)

    def refit(self, made, cohort, new):
        """As the window does when the new file lacks features."""
        matrix, sheet = self.files(cohort)
        training, spec = confomics.load_dataset([matrix], [sheet]), made.run.requested
        shared = refit.training_for(made.model, training, spec, confomics.load_dataset([self.matrix(new)]))
        return analyse(shared, spec)

    def exported(self, result):
        """The model as a colleague gets it."""
        confomics.save_model(result.model, path := self.path(".cfm"))
        return confomics.load_model(path)

    def model_against(self, model, fresh):
        """The model's own guarantee, against the patients whom it is meant for."""
        model = getattr(model, "model", model)
        if not confomics.model_claim(model).guaranteed:
            return []
        return checks(model, fresh, self.predict(model, fresh).predictions)

    def rows_against(self, model, fresh, at_a_time=None, **options):
        """The rows of predictions.csv that say `guaranteed`."""
        import pandas as pd

        model, step = getattr(model, "model", model), at_a_time or len(fresh.ids)
        batches = (fresh[start : start + step] for start in range(0, len(fresh.ids), step))
        rows = pd.concat(self.predict(model, batch, **options).predictions for batch in batches)
        return checks(model, fresh, rows[rows["status"] == "guaranteed"])


def checks(model, fresh, rows):
    """For the overall level and each class's own. A withheld sample has nothing ruled out."""
    truth = fresh.truth[[fresh.ids.tolist().index(sample) for sample in rows["sample"]]]
    answered, bounds = (rows["answer"] != "withheld").to_numpy(), []
    if "risk" in rows:
        outlived = (rows["lower"] <= truth).to_numpy()
        bounds = [("the time outlived", model.spec.confidence, outlived, model.counts.calibrating_patients)]
        truth = np.where(truth <= model.plan.outcome.horizon, "event", "event-free")
    if "region" in rows:
        regions = rows["region"].fillna("").str.split(" | ", regex=False)
        covered = np.array([label in region for label, region in zip(truth, regions, strict=True)], bool)
    else:
        covered = ((rows["lower"] <= truth) & (truth <= rows["upper"])).to_numpy()
    covered = covered | ~answered
    counts = model.counts
    promise = model.plan.outcome.promise(model.spec, model.spec.confidence, counts.class_calibrating)
    levels = dict.fromkeys(model.plan.classes if promise.within else (), promise.level) | dict(
        promise.own_levels
    )
    sizes = dict(zip(model.plan.classes, counts.class_calibrating, strict=True))
    pools = [("everyone", promise.level, covered, counts.calibrating_patients), *bounds]
    pools += [(name, level, covered[truth == name], sizes[name]) for name, level in levels.items()]
    return [
        Check(name, level, hits.mean(), size, len(hits)) for name, level, hits, size in pools if len(hits)
    ]


def trials(workflow, folder, repeats):
    """The checks of each run. A refusal promises nothing."""

    def one(seed):
        try:
            return workflow(Lab(seed, folder))
        except confomics.Refusal:
            return []

    with warnings.catch_warnings():
        warnings.simplefilter("ignore", confomics.ConfomicsWarning)
        return [one(seed) for seed in range(repeats)]


def broken_promises(runs):
    """Those whom the guarantee failed by over three standard errors, with their coverage."""
    broken = {}
    for name in {check.of for run in runs for check in run}:
        own = [check for run in runs for check in run if check.of == name]
        variance = sum(
            one.level * (1 - one.level) * (1 / (one.calibrating + 2) + 1 / one.fresh) for one in own
        )
        if sum(one.level - one.coverage for one in own) > 3 * variance**0.5:
            broken[name] = float(np.mean([one.coverage for one in own]))
    return broken


def remove(monkeypatch, guard, verdict):
    """Make a guard always give `verdict`, wherever the engine has imported it."""
    holders = [module for name, module in sys.modules.items() if name.startswith("confomics.")]
    holders += [one for module in holders for one in vars(module).values() if isinstance(one, type)]
    for holder in holders:
        if vars(holder).get(guard.__name__) is guard:
            monkeypatch.setattr(
                holder, guard.__name__, verdict if callable(verdict) else lambda *_, **__: verdict
            )
