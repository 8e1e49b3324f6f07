"""The part of the blend that needs no outcome: smoothers on the most variable features."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from confomics.arrays import Bools, Floats, Ints, Matrix
from confomics.caching import cached
from confomics.models.fitted import Fitted, LinearFit
from confomics.models.inputs import Inputs
from confomics.models.learners.blend_fit import BlendFit, similarity
from confomics.models.least_squares import KernelRidge, Ridge, Smoother
from confomics.models.recipe import Recipe

JITTER = 1e-3
_FEATURES_PER_ROW_FOR_A_LINE = 0.7
SMALL_BLOCK_LENIENCE = 0.97  # Of many kernels, one would otherwise beat it by chance.
_LEADING_SHARE = 0.8  # Of the kernel, for a block that leads.


class Remembered:
    """Refits favour nearly the same features, so what was worked out for a column is kept."""

    def __init__(self, work: Callable[[Ints], Floats], size: int) -> None:
        self._work, self._size = work, size
        self._known: dict[int, Floats] = {}

    def __call__(self, columns: Ints) -> Floats:
        wanted = columns.ravel().tolist()
        if fresh := [column for column in dict.fromkeys(wanted) if column not in self._known]:
            self._known.update(zip(fresh, self._work(np.array(fresh)).T.copy(), strict=True))
        return np.array([self._known[column] for column in wanted]).reshape(*columns.shape, self._size).mT


class Base:
    """One smoother, on which a line on favoured features can be laid."""

    is_small_block = False

    def __init__(self, standard: Matrix, design: Floats, penalty: Floats, columns: Ints) -> None:
        self.standard, self.design, self.penalty = standard, design, penalty
        self.columns = columns  # Those that it reads.
        self._room = np.full(standard.shape[1], np.nan)

    @cached
    def smoother(self) -> Smoother:
        return Ridge(self.design, self.penalty)

    @cached
    def features(self) -> Remembered:
        standard = self.standard
        return Remembered(lambda fresh: standard[:, fresh].astype(np.float64), len(standard))

    @cached
    def unexplained(self) -> Remembered:
        """What the smoother leaves of some columns."""
        smoother, features = self.smoother, self.features
        return Remembered(lambda fresh: smoother.residuals(features(fresh)), len(self.standard))

    @property
    def lenience(self) -> float:
        return SMALL_BLOCK_LENIENCE if self.is_small_block else 1

    def error(self, aims: Floats) -> float:
        """By leave-one-out, to be compared with a rival's."""
        return self.lenience * float(self.smoother.error(aims))

    def room(self, columns: Ints) -> Floats:
        """The sum of squares of each column that the smoother leaves unexplained."""
        if len(fresh := columns[np.isnan(self._room[columns])]):
            features = self.standard[:, fresh].astype(np.float64)
            self._room[fresh] = np.einsum("ij,ij->j", features, self.smoother.residuals(features))
        return self._room[columns]

    def fitted(self, line: LinearFit, weights: Floats, reads: Ints) -> list[Fitted]:
        """Fits on the columns `reads` that add up to `line` plus the design times `weights`."""
        slopes = line.weights.copy()
        slopes[np.searchsorted(reads, self.columns)] += weights
        return [LinearFit(slopes, line.intercept)]


class _SmallBlock(Base):
    is_small_block = True


@dataclass(frozen=True, eq=False)
class _Block:
    columns: Ints
    landmarks: Matrix
    similarity: Floats  # Of each row to each landmark.


class _KernelBase(Base):
    def __init__(self, background: "Background", shares: Floats, penalty: float) -> None:
        self._blocks = list(zip(shares.tolist(), background.blocks, strict=True))
        design = np.sum([share * block.similarity for share, block in self._blocks], axis=0)
        among_landmarks = design[background.landmark_rows] + JITTER * np.eye(design.shape[1])
        super().__init__(background.inputs.standard, design, penalty * among_landmarks, background.columns)
        self._exact_penalty = penalty if background.is_exact else None

    @cached
    def smoother(self) -> Smoother:
        if self._exact_penalty:
            return KernelRidge(self.design, self._exact_penalty)
        return Ridge(self.design, self.penalty)

    def fitted(self, line: LinearFit, weights: Floats, reads: Ints) -> list[Fitted]:
        flat = LinearFit(np.zeros_like(line.weights), np.zeros_like(line.intercept))
        return [
            BlendFit(
                flat if place else line,
                np.searchsorted(reads, block.columns),
                block.landmarks,
                share * weights,
            )
            for place, (share, block) in enumerate(self._blocks)
        ]


class Background:
    """Each block of omics has its own kernel, at its own width, so that the widest does not win.

    If `stepped`, a kernel takes each variance for the nearest power of two, which one more row seldom moves.
    """

    def __init__(self, inputs: Inputs, strength: float, stepped: bool = False) -> None:
        self.inputs, self._strength, self._stepped = inputs, strength, stepped
        self._kernels: dict[float, list[Base]] = {}
        recipe, size = inputs.recipe, len(inputs.standard)
        self._by_block = _columns_by_block(inputs)
        self.columns = np.concatenate(self._by_block)
        count = min(
            size, recipe.whole("landmarks"), recipe.whole("landmarks_per_feature") * (len(self.columns) + 2)
        )
        if stepped and size <= recipe.whole("landmarks"):
            count = size
        self.landmark_rows = spread_over(size, count)
        self.is_exact = count == size and bool(recipe.optional("exact_kernel"))

    @cached
    def blocks(self) -> list[_Block]:
        found = []
        for columns in self._by_block:
            context = self.inputs.standard.take(columns, axis=1)
            if self._stepped:
                variances = np.square(self.inputs.deviations[columns])
                context *= np.sqrt(variances / nearest_step(variances)).astype(np.float32)
            landmarks = context if len(self.landmark_rows) == len(context) else context[self.landmark_rows]
            found.append(_Block(columns, landmarks, similarity(context, landmarks)))
        return found

    @cached
    def nothing(self) -> Base:
        """The mean alone."""
        standard = self.inputs.standard
        return Base(standard, np.zeros((len(standard), 0)), np.zeros((0, 0)), self.columns[:0])

    def best(self, penalty: float, aims: Floats) -> Base:
        rivals = self.rivals(penalty)
        return rivals[0] if len(rivals) == 1 else min(rivals, key=lambda one: one.error(aims))

    def rivals(self, penalty: float) -> list[Base]:
        if penalty not in self._kernels:
            weighings = block_shares(len(self._by_block))
            self._kernels[penalty] = [_KernelBase(self, one, self._strength * penalty) for one in weighings]
        return self._kernels[penalty] + self._plain_line + self._small_blocks

    @cached
    def _plain_line(self) -> list[Base]:
        """With few features, a line through all of them competes: the kernel shrinks a clean signal."""
        standard, settings, width = self.inputs.standard, self.inputs.recipe.settings, len(self.columns)
        if not is_narrow(len(standard), width, self.inputs.recipe):
            return []
        penalty = self._strength * settings["plain_line_penalty"] * width * np.eye(width)
        return [Base(standard, standard[:, self.columns].astype(np.float64), penalty, self.columns)]

    @cached
    def _small_blocks(self) -> list[Base]:
        """A line through a few clinical columns competes too: the omics may add only noise to them."""
        inputs, found = self.inputs, list[Base]()
        for number in () if inputs.block is None or len(self._by_block) < 2 else np.unique(inputs.block):
            width, own = int(np.sum(inputs.block == number)), inputs.block == number
            if is_small(width, inputs.recipe) and len(
                columns := np.flatnonzero(own & (inputs.deviations > 0))
            ):
                penalty = (
                    self._strength * inputs.recipe.settings["small_block_penalty"] * np.eye(len(columns))
                )
                design = inputs.standard[:, columns].astype(np.float64)
                found.append(_SmallBlock(inputs.standard, design, penalty, columns))
        return found


def is_small(width: int, recipe: Recipe) -> bool:
    return width <= recipe.optional("small_block")


def block_shares(count: int) -> list[Floats]:
    """The weighings that compete: all blocks alike, and each in the lead."""
    leading = np.where(np.eye(count), _LEADING_SHARE, (1 - _LEADING_SHARE) / max(1, count - 1))
    return [np.full(count, 1 / count), *(leading if count > 1 else ())]


def is_narrow(size: int, width: int, recipe: Recipe) -> bool:
    return width <= min(recipe.settings["landmarks"], _FEATURES_PER_ROW_FOR_A_LINE * size)


def spread_over(size: int, count: int) -> Ints:
    return np.arange(count) * size // count


def nearest_step(variances: Floats) -> Floats:
    return np.ldexp(0.5, np.frexp(variances * 2**0.5)[1])


def most_variable(spread: Floats, recipe: Recipe) -> Bools:
    """Which features of one block its kernel reads. Ties go to the earlier."""
    if spread.shape[-1] <= (most := recipe.whole("background_features")):
        return spread > 0
    cut = np.partition(spread, -most)[..., -most, None]
    above, tied = spread > cut, spread == cut
    if ((room := most - above.sum(axis=-1, keepdims=True)) < tied.sum(axis=-1, keepdims=True)).any():
        tied &= tied.cumsum(axis=-1) <= room
    return above | (tied & (cut > 0))


def _columns_by_block(inputs: Inputs) -> list[Ints]:
    usable = inputs.usable
    blocks = [usable]
    if inputs.block is not None:
        block = inputs.block[usable]
        blocks = [usable[block == number] for number in np.unique(block)]
    return [own[most_variable(inputs.deviations[own], inputs.recipe)] for own in blocks]
