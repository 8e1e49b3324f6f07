"""One ridge model with two parts: a smooth kernel on many features, and a line on the most relevant.

The kernel finds a faint signal spread over the genome, and the line a strong one in a few genes.
The kernel needs no outcome, so a refit under other labels redoes only the small linear part.
"""

from dataclasses import dataclass

import numpy as np

from confomics.arrays import Floats, Ints, Matrix
from confomics.models.fitted import LinearFit
from confomics.models.learners.blend_fit import BlendFit, similarity
from confomics.models.learners.favouring import largest, most_relevant, standing_out
from confomics.models.learners.learner import SECONDS_PER_PRODUCT, Inputs, Learned, Learner, tuning
from confomics.models.least_squares import Smoother
from confomics.models.recipe import numbered
from confomics.models.targets import ClassTarget, Target


class _Kernel:
    """The part that needs no outcome. Refits favour nearly the same features, so it remembers them."""

    def __init__(self, smoother: Smoother, standard: Matrix) -> None:
        self.smoother = smoother
        self.standard = standard
        self._unexplained: dict[int, Floats] = {}
        self._room = np.full(standard.shape[1], np.nan)

    def error(self, aims: Floats) -> float:
        return float(np.square(self.smoother.left_out(aims) - aims).sum())

    def unexplained(self, columns: Ints) -> Floats:
        if fresh := [column for column in columns.tolist() if column not in self._unexplained]:
            left = self.smoother.residuals(self.standard[:, fresh].astype(np.float64))
            self._unexplained.update(zip(fresh, left.T.copy(), strict=True))
        found = [self._unexplained[column] for column in columns.tolist()]
        return np.array(found).reshape(len(columns), len(self.standard)).T

    def room(self, columns: Ints) -> Floats:
        if len(fresh := columns[np.isnan(self._room[columns])]):
            explained = self.smoother.factor.T @ self.standard[:, fresh]
            self._room[fresh] = len(self.standard) - np.einsum("ij,ij->j", explained, explained)
        return self._room[columns]


@dataclass(frozen=True, eq=False)
class _Joint:
    """The kernel and a line, solved together by the Woodbury identity."""

    kernel: _Kernel
    columns: Ints
    unexplained: Floats
    gain: Floats

    @classmethod
    def of(cls, kernel: _Kernel, columns: Ints, prior: Floats) -> "_Joint":
        left = kernel.unexplained(columns)
        return cls(kernel, columns, left, _gain(kernel.standard[:, columns].T @ left, prior))

    def slopes(self, aims: Floats) -> Floats:
        return self.gain @ (self.unexplained.T @ aims)

    def residuals(self, aims: Floats) -> Floats:
        return self.kernel.smoother.residuals(aims) - self.unexplained @ self.slopes(aims)

    def left_out_residuals(self, aims: Floats) -> Floats:
        slack = self.kernel.smoother.slack - np.einsum(
            "ij,ij->i", self.unexplained @ self.gain, self.unexplained
        )
        return self.residuals(aims) / np.maximum(slack, 1e-12)[:, None]


class Blend(Learner):
    key = "blend"
    label = "Blend of kernel and linear ridge"
    description = (
        "ridge regression that combines a Gaussian kernel on the most variable features with a linear "
        "term on at most 100 selected ones"
    )
    usual_features = 0
    linear_in_outcome = True
    refits_quickly = True
    takes_empty_columns = True
    defaults = (
        {
            "background_features": 5000,
            "landmarks": 400,
            "landmarks_per_feature": 8,
            "favoured_features": 100,
            "plain_line_penalty": 0.01,  # For each feature.
            "screenings": 4,
            "doubt": 8,
            "inner_folds": 5,
            # Transductive refits use these three; an ordinary fit picks from the series below.
            "penalty_for_classes": 0.5,
            "penalty_for_numbers": 1.3,
            "emphasis": 2.0,
        }
        | numbered("penalty", 0.1, 0.5, 2.5)
        | numbered("emphasis", 0.0, 0.1, 0.5, 2.0, 10.0, 100.0)
        | tuning(0.3, 3.0)
    )

    def __init__(self, inputs: Inputs, strength: float = 1.0) -> None:
        super().__init__(inputs, strength)
        self._usable = np.flatnonzero(inputs.deviations)
        self._background = np.sort(
            largest(inputs.deviations, min(self.recipe.whole("background_features"), len(self._usable)))
        )
        context = inputs.standard.take(self._background, axis=1)
        count = min(
            len(context),
            self.recipe.whole("landmarks"),
            self.recipe.whole("landmarks_per_feature") * (context.shape[1] + 2),
        )
        self._landmark_rows = np.arange(count) * len(context) // count
        self._landmarks = context if count == len(context) else context[self._landmark_rows]
        self._similarity = similarity(context, self._landmarks)
        self._kernels: dict[float, _Kernel] = {}
        # With few features, a plain line through all of them competes: the kernel shrinks a clean signal.
        self._plain_line: _Kernel | None = None
        if context.shape[1] <= min(self.recipe.whole("landmarks"), 0.7 * len(context)):
            penalty = (
                strength
                * self.recipe.settings["plain_line_penalty"]
                * context.shape[1]
                * np.eye(context.shape[1])
            )
            self._plain_line = _Kernel(Smoother(context.astype(np.float64), penalty), inputs.standard)

    @classmethod
    def preparing_seconds(cls, patients: int, width: int) -> float:
        landmarks = min(patients, cls.defaults["landmarks"], cls.defaults["landmarks_per_feature"] * width)
        products = patients * landmarks * (min(width, cls.defaults["background_features"]) + 6 * landmarks)
        return super().preparing_seconds(patients, width) + products * SECONDS_PER_PRODUCT

    @classmethod
    def _solving_seconds(cls, patients: int, kept: int, outputs: int, selected: bool) -> float:
        return 2e-4 + 6 * patients * min(kept, cls.defaults["favoured_features"]) ** 2 * SECONDS_PER_PRODUCT

    def own_outputs(self, target: Target) -> Floats:
        columns, prior = most_relevant(
            self.inputs.standard, self._usable, target, self.recipe.whole("favoured_features")
        )
        joint = _Joint.of(
            self._base(self.recipe.settings["penalty_for_classes"], target),
            columns,
            self.recipe.settings["emphasis"] * prior,
        )
        return target.linked(target.aims - joint.left_out_residuals(target.aims))

    def left_out_residuals(self, guide: Target, aims: Floats) -> Floats:
        return self._for_number(
            self._base(self.recipe.settings["penalty_for_numbers"], guide), guide
        ).left_out_residuals(aims)

    def fit(self, target: Target) -> Learned:
        aims = target.aims
        kernels = [
            self._base(penalty, target)
            for penalty in self.inputs.progress.quiet().over(self.recipe.series("penalty"))
        ]
        if isinstance(target, ClassTarget):
            kernel = min(kernels, key=lambda one: one.error(aims))
            errors = self._held_out_errors(kernel.smoother, target)
            best = int(np.square(errors).sum(axis=(1, 2)).argmin())
            columns, prior = most_relevant(
                self.inputs.standard, self._usable, target, self.recipe.whole("favoured_features")
            )
            joint, last = (
                _Joint.of(kernel, columns, self.recipe.series("emphasis")[best] * prior),
                target.link(aims - errors[best]),
            )
        else:
            joints = [self._for_number(kernel, target) for kernel in kernels]
            joint = min(joints, key=lambda one: np.square(one.left_out_residuals(aims)).sum())
            last = target.link(aims)

        slopes = joint.slopes(aims)
        smooth = joint.kernel.smoother.fit(aims - self.inputs.standard[:, joint.columns] @ slopes)
        reads = np.union1d(self._background, joint.columns)
        weights = np.zeros((len(reads), aims.shape[1]))
        weights[np.searchsorted(reads, joint.columns)] = slopes
        background = np.searchsorted(reads, self._background)
        line = LinearFit(weights, smooth.intercept)
        fitted: LinearFit | BlendFit
        if joint.kernel is self._plain_line:
            weights[background] += smooth.weights
            fitted = line.followed_by(last)
        else:
            fitted = BlendFit(
                line.followed_by(last), background, self._landmarks, smooth.weights @ last.weights
            )
        return Learned(fitted, reads, joint.columns if len(joint.columns) < len(self._usable) else None)

    def _kernel(self, penalty: float) -> _Kernel:
        if penalty not in self._kernels:
            among_landmarks = self._similarity[self._landmark_rows] + 1e-3 * np.eye(len(self._landmark_rows))
            smoother = Smoother(self._similarity, self.strength * penalty * among_landmarks)
            self._kernels[penalty] = _Kernel(smoother, self.inputs.standard)
        return self._kernels[penalty]

    def _base(self, penalty: float, target: Target) -> _Kernel:
        kernel, line = self._kernel(penalty), self._plain_line
        return line if line and line.error(target.aims) < kernel.error(target.aims) else kernel

    def _for_number(self, kernel: _Kernel, target: Target) -> _Joint:
        """Screens again and again, since taking out the strongest effects uncovers weaker ones."""
        centred = target.values - target.values.mean()
        priors: dict[int, float] = {}
        joint = _Joint.of(kernel, self._usable[:0], np.zeros(0))
        for _ in range(self.recipe.whole("screenings")):
            columns, more = standing_out(
                kernel.standard,
                self._usable,
                centred,
                joint.residuals(centred),
                kernel.room,
                self.recipe.whole("favoured_features"),
                self.recipe.settings["doubt"],
            )
            if more.sum() <= max(0.1 / len(centred), 0.02 * sum(priors.values())):
                break
            for column, prior in zip(columns.tolist(), more.tolist(), strict=True):
                priors[column] = priors.get(column, 0) + prior
            best = sorted(priors, key=priors.__getitem__, reverse=True)[
                : self.recipe.whole("favoured_features")
            ]
            joint = _Joint.of(kernel, np.array(best), np.array([priors[column] for column in best]))
        return joint

    def _held_out_errors(self, smoother: Smoother, target: Target) -> Floats:
        """Cross-validation errors for each emphasis, with the features favoured anew in each fold."""
        aims = target.aims
        errors = np.zeros((len(self.recipe.series("emphasis")), *aims.shape))
        for held in target.folds(self.recipe.whole("inner_folds")):
            self.inputs.progress.check()
            columns, prior = most_relevant(
                self.inputs.standard, self._usable, target, self.recipe.whole("favoured_features"), ~held
            )
            both, width = np.column_stack([self.inputs.standard[:, columns], aims]), len(columns)
            # What the kernel fitted to the other folds leaves, of the features and the aims alike.
            inside, outside = smoother.factor[~held], smoother.factor[held]
            shared = np.eye(inside.shape[1]) - outside.T @ outside
            left = both - smoother.factor @ np.linalg.solve(shared, inside.T @ both[~held])
            products = both[~held, :width].T @ left[~held]
            for place, emphasis in enumerate(self.recipe.series("emphasis")):
                slopes = _gain(products[:, :width], emphasis * prior) @ products[:, width:]
                errors[place, held] = left[held, width:] - left[held, :width] @ slopes
        return errors


def _gain(products: Floats, prior: Floats) -> Floats:
    """The inverse of (products + 1 / prior), in a form that allows a prior of zero."""
    scale = np.sqrt(np.outer(prior, prior))
    return scale * np.linalg.inv(np.eye(len(prior)) + scale * products)
