"""Making a panel: its curve over sizes, and a model that is cut to the panel's own features."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from confomics.arrays import Floats, Ints, places
from confomics.data.dataset import take
from confomics.methods.calibrated import calibrated
from confomics.methods.method import Fit
from confomics.methods.problem import Problem
from confomics.methods.splits import Fold
from confomics.models.fitted import LinearFit
from confomics.models.inputs import Inputs
from confomics.models.learners.panel import Panel as PanelLearner
from confomics.models.pipeline import Stage
from confomics.models.scaling import Scaler, standardise
from confomics.models.transforms import CENTRED
from confomics.outcomes.evidence import Evidence, gathered
from confomics.outcomes.scorer import Scorer
from confomics.parallel import in_parallel
from confomics.planning.automatic import make_plan, splits_for
from confomics.planning.panel import without_panel
from confomics.planning.proposal import Proposal
from confomics.progress import Progress
from confomics.results.panel import CHOSEN, REFERENCE, REQUIRED, Member, Panel, SizeCurve, StandIn
from confomics.study.encoding import Encoding, Treatment, spans
from confomics.workflows.features import Survey
from confomics.workflows.fitting import Fitted, make_problem
from confomics.workflows.share import figures

_STAND_INS, _ALIKE = 3, 0.7


def cut_to_panel(whole: Fitted, progress: Progress) -> tuple[Fitted, Ints, Panel]:
    """The same fit on a dataset that has nothing else, its columns in the whole, and the panel's account."""
    proposal, problem, fit = whole.proposal, whole.problem, whole.fit
    study, plain, final = proposal.study, fit.predictor.plain, proposal.splits.final.splits[0]
    columns, width = plain.pipeline.columns, len(study.dataset.features)
    dataset = study.dataset.take_features(columns[columns < width])
    learner, _ = _learner(problem, final.fit, progress)
    treatments = _own_treatments(proposal, learner, columns)
    encoding = Encoding.of(dataset, treatments, proposal.encoding.covariates)
    columns = np.concatenate([columns[columns < width], np.arange(width, problem.values.shape[1])])
    cut = replace(problem, values=encoding.apply(encoding.match(dataset)))
    predictor = calibrated(
        cut, _rescaled(plain.within(columns), problem, cut, columns, final.fit), [final.calibrate]
    )
    selections = tuple(np.flatnonzero(np.isin(columns, picks)) for picks in fit.selections)
    fitted = Fitted(
        replace(proposal, study=replace(study, dataset=dataset), encoding=encoding),
        cut,
        Fit(predictor, fit.repeats, selections),
        Survey(**{name: one[columns] for name, one in vars(whole.found).items()}),
    )
    target = problem.outcome.target(problem.observed[final.fit], problem.patients[final.fit]).fenced()
    assert plain.pipeline.selected is not None
    listed = plain.pipeline.selected
    references = learner.references(learner.ranking(target, len(listed)), len(listed))
    recommended = learner.recommended(target) if problem.recipe.whole("size") else len(listed)
    sizes = tuple(sorted({*learner.sizes, len(listed)}))
    by_size = size_figures(whole, sizes, progress.part(0, 0.4))
    curve = SizeCurve(sizes, by_size, _full_model(whole, progress.part(0.4, 1)), recommended)
    return fitted, columns, Panel(_members(whole, listed, references, progress), curve)


def _learner(problem: Problem, rows: Ints, progress: Progress) -> tuple[PanelLearner, Scaler]:
    recipe = problem.recipe
    standard, scaler = standardise(problem.values, rows, recipe.fill_low, progress.quiet(), recipe.blocks)
    return PanelLearner(
        Inputs(standard, scaler.deviation, scaler.block, recipe, progress.quiet(), scaler.mean)
    ), scaler


def _own_treatments(proposal: Proposal, learner: PanelLearner, columns: Ints) -> tuple[Treatment, ...]:
    """Relative features are centred within the panel, so that no check sees the sample's level either."""
    treatments, centring = proposal.encoding.treatments, {plain: name for name, plain in CENTRED.items()}
    found = []
    for one, span in zip(treatments, spans([one.block for one in treatments]), strict=True):
        if len(own := columns[(columns >= span.start) & (columns < span.stop)]):
            relative = learner.levelled.is_relative(own).sum() > 1
            name = centring[one.transform] if relative else one.transform
            found.append(replace(one, block=replace(one.block, width=len(own)), transform=name))
    return tuple(found)


def _rescaled(scorer: Scorer, whole: Problem, cut: Problem, columns: Ints, rows: Ints) -> Scorer:
    """The same formula on the centred values. Its weights add up to zero, so the centre drops out."""
    old, fitted = scorer.pipeline.main.scaler, scorer.pipeline.main.fitted
    if np.array_equal(whole.values[np.ix_(rows, columns)], cut.values[rows], equal_nan=True):
        return replace(
            scorer, pipeline=replace(scorer.pipeline, main=Stage(replace(old, block=None), fitted))
        )
    assert isinstance(fitted, LinearFit)
    new = standardise(cut.values, rows)[1].keep(old.columns)
    new = replace(new, deviation=np.where(new.deviation > 0, new.deviation, 1))
    same = LinearFit(fitted.weights * (new.deviation / old.deviation)[:, None], fitted.intercept)
    return replace(scorer, pipeline=replace(scorer.pipeline, main=Stage(new, same)))


def _members(whole: Fitted, listed: Ints, references: Ints, progress: Progress) -> tuple[Member, ...]:
    dataset, recipe = whole.proposal.study.dataset, whole.problem.recipe
    levelled = _learner(whole.problem, whole.proposal.study.drawn, progress)[0].levelled
    standard = levelled.standard(listed)
    correlations = levelled.products(standard.T)[:, : len(dataset.features)] / len(standard)
    correlations[:, [*listed, *map(int, recipe.series("barred"))]] = 0
    symbols = dataset.symbols or ("",) * len(dataset.features)

    def member(column: int, own: Floats) -> Member:
        alike = np.flatnonzero(np.abs(own) >= _ALIKE)
        alike = alike[np.argsort(-np.abs(own[alike]))][:_STAND_INS]
        role = (
            REFERENCE if column in references else REQUIRED if column in recipe.series("required") else CHOSEN
        )
        stability = float(np.mean([column in picks for picks in whole.fit.selections]))
        stand_ins = map(
            StandIn, take(dataset.features, alike), take(symbols, alike), own[alike].clip(-1, 1).tolist()
        )
        return Member(dataset.features[column], symbols[column], role, stability, tuple(stand_ins))

    return tuple(map(member, listed.tolist(), correlations))


def size_figures(whole: Fitted, sizes: Sequence[int], progress: Progress) -> tuple[dict[str, float], ...]:
    problem, study, plain = whole.problem, whole.proposal.study, whole.fit.predictor.plain
    outcome, levels = problem.outcome, (study.spec.confidence,)

    def tested(fold: Fold) -> list[Evidence]:
        split, found = fold.splits[0], []
        learner, scaler = _learner(problem, split.fit, progress)
        target = outcome.target(problem.observed[split.fit], problem.patients[split.fit]).fenced()
        ranking = learner.ranking(target, sizes[-1])
        for size in sizes:
            learned = learner.formula(ranking, size, target)
            assert learned.reads is not None
            pipeline = replace(plain.pipeline, main=Stage(scaler.keep(learned.reads), learned.fitted))
            predictor = calibrated(problem, replace(plain, pipeline=pipeline), [split.calibrate])
            found.append(predictor.evidence(outcome, problem.values, fold.test, problem.groups, levels))
        return found

    folds, rows = whole.proposal.splits.evaluations[0], study.labelled
    by_fold = in_parallel(tested, folds, progress, problem.most_fits_at_once)
    by_size = (
        gathered([(fold.test, one) for fold, one in zip(folds, own, strict=True)], rows)
        for own in zip(*by_fold, strict=True)
    )
    return tuple(figures(outcome, study.spec, one, problem, rows).values for one in by_size)


def _full_model(whole: Fitted, progress: Progress) -> dict[str, float]:
    study = replace(whole.proposal.study, spec=without_panel(whole.proposal.study.spec))
    plan, values = make_plan(study), whole.problem.values
    if plan.treatments != whole.proposal.plan.treatments:
        encoding = replace(whole.proposal.encoding, treatments=plan.treatments)
        values = encoding.apply(encoding.match(study.dataset))
    problem, splits = make_problem(study, plan, values), splits_for(study, plan)
    fit = plan.method.fit(problem, replace(splits, evaluations=splits.evaluations[:1]), progress)
    evidence = fit.repeats[0].evidence.take(places(splits.roster.answered, study.labelled))
    return figures(plan.outcome, study.spec, evidence, problem, study.labelled).values
