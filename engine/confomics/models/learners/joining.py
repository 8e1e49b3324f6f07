"""Refits of the blend for many new samples. Each bag differs from the known rows by one row.

So means, variances and ranks are updated, and a kernel is redone only in the few features whose variance
crosses a step. The result is that of a refit from nothing, up to rounding.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from confomics.arrays import Bools, Floats, Ints, Matrix
from confomics.models.fitted import softmax
from confomics.models.learners.background import (
    block_shares,
    is_narrow,
    is_small,
    most_variable,
    nearest_step,
)
from confomics.models.learners.blend_fit import gaussian, squares
from confomics.models.learners.blend_refits import guided, refitted
from confomics.models.learners.curves import centred_ranks
from confomics.models.learners.learner import Updated
from confomics.models.least_squares import KernelRidge, Ridge, Smoother, diagonal
from confomics.models.recipe import Recipe
from confomics.models.scaling import block_edges, standardise
from confomics.models.targets import Target
from confomics.parallel import blocks

_FARTHEST = 1e4  # Standard deviations. Beyond this, an update would lose its digits.
_VALUES_AT_ONCE = 700_000
_ROWS_TURNED_AT_ONCE = 16


class KnownRows:
    """In units of each feature's deviation among them. `table` has the features in rows."""

    @classmethod
    def of(cls, recipe: Recipe, values: Matrix, rows: Ints, penalty: float) -> "KnownRows | None":
        """None where one more row changes too much: what fills a gap, is selected or is tuned."""
        if recipe.features or recipe.tune or not values.size:
            return None
        if len(values) >= recipe.whole("landmarks"):
            return None
        if not -1e18 < values.min() <= values.max() < 1e18:  # A gap fails this too.
            return None
        known = cls(recipe, values, rows, penalty)
        return known if all(known.variances[span].any() for span in known.spans) else None

    def __init__(self, recipe: Recipe, values: Matrix, rows: Ints, penalty: float) -> None:
        self.recipe, self.size, self.penalty = recipe, len(rows), penalty
        scaler = standardise(values, rows)[1]
        self._centres = scaler.mean.astype(np.float32)
        self._units = np.where(scaler.deviation > 1e-18, scaler.deviation, 1).astype(np.float32)
        self._unit_squares = np.square(self._units.astype(np.float64))
        self.means = (scaler.mean - self._centres) / self._units
        self.variances = np.square(scaler.deviation) / self._unit_squares
        self.table = np.empty((values.shape[1], self.size), np.float32)
        for part in blocks(self.size, _ROWS_TURNED_AT_ONCE):
            self.table[:, part] = self.scaled(values[rows[part]]).T
        self.spans = [slice(*ends) for ends in pairwise(block_edges(recipe.blocks, values.shape[1]).tolist())]
        self.weights, counts = self.kernel_weights(self.variances)
        self.narrow = is_narrow(self.size + 1, int(sum(counts)), recipe)
        self.products = [self.weighted_products(self.weights, span) for span in self.spans]
        self._ranks = np.zeros((len(self.table), self.size + 1), np.float32)
        self._ranked = np.zeros(len(self.table), bool)

    def scaled(self, values: Matrix) -> Matrix:
        return (values - self._centres) / self._units

    def kernel_weights(self, variances: Floats) -> tuple[Matrix, list[Ints]]:
        """Of each feature, and how many have one in each block."""
        own = variances * self._unit_squares
        read = [most_variable(own[..., span], self.recipe) for span in self.spans]
        weights = (self._unit_squares / nearest_step(own)).astype(np.float32) * np.concatenate(read, axis=-1)
        return weights, [one.sum(axis=-1) for one in read]

    def weighted_products(self, weights: Matrix, span: slice) -> Matrix:
        columns = span.start + np.flatnonzero(weights[span] != 0)
        part = self.table[columns]
        return part.T @ (part * weights[columns, None])

    def ranks(self, columns: Ints) -> Matrix:
        """With room for one more sample."""
        if len(fresh := np.unique(columns[~self._ranked[columns]])):
            self._ranks[fresh, :-1] = centred_ranks(self.table[fresh])
            self._ranked[fresh] = True
        return self._ranks.take(columns, axis=0)

    def at_once(self, classes: int) -> int:
        largest = max(
            self.size * max(self.size, self.recipe.whole("ranked_features")), classes * len(self.table)
        )
        return max(1, _VALUES_AT_ONCE // (classes * largest))

    def takes(self, samples: Matrix) -> Bools:
        with np.errstate(over="ignore"):
            scaled = np.abs(self.scaled(samples))
        fits = scaled.max(axis=1) < _FARTHEST  # A gap fails this too.
        # Whether a plain line competes depends on how many features vary.
        return fits & ~scaled[:, self.variances == 0].any(axis=1) if self.narrow else fits

    def probabilities(self, samples: Matrix, places: Ints, members: Floats) -> Floats:
        stack = np.broadcast_to(members.astype(np.float32), (len(samples), *members.shape))
        return softmax(refitted(_Joined(self, self.scaled(samples), places), stack, self.recipe))

    def with_one_more(self, sample: Matrix) -> Updated:
        bag = _Joined(self, self.scaled(sample), np.array([self.size]))

        def residuals(guides: Sequence[Target], aims: Floats) -> Floats | None:
            errors, sparse = guided(bag, guides, aims, self.recipe)
            return None if sparse else errors

        return residuals


class _Joined:
    """A bag for each new sample, which is its last row. The second axis of a stack is for the labellings."""

    def __init__(self, known: KnownRows, new: Matrix, places: Ints) -> None:
        self._known, self._new, self._places = known, new, places[:, None, None]
        self._samples, self.width = np.arange(len(new))[:, None, None], len(known.table)
        size, recipe = known.size + 1, known.recipe
        variances = (known.variances + np.square(new - known.means) / size) * (known.size / size)
        self._precisions = (1 / np.where(variances > 0, variances, np.inf)).astype(np.float32)
        kernels = self._kernels(variances)
        mixes = (
            kernels
            if len(kernels) == 1
            else [
                np.tensordot(shares.astype(np.float32), kernels, 1) for shares in block_shares(len(kernels))
            ]
        )
        self.smoothers: list[Smoother] = [KernelRidge(mix[:, None], known.penalty) for mix in mixes]
        if known.narrow:
            columns = np.flatnonzero(known.variances)
            ridge = recipe.settings["plain_line_penalty"] * len(columns)
            self.smoothers.append(self._line(columns, ridge))
        by_block = [np.arange(span.start, span.stop) for span in known.spans] if len(known.spans) > 1 else []
        small = [columns for columns in by_block if is_small(len(columns), recipe)]
        self.smoothers += [self._line(columns, recipe.settings["small_block_penalty"]) for columns in small]
        self.small_blocks = len(small)

    def _line(self, columns: Ints, penalty: float) -> Smoother:
        return Ridge(self.standard(np.tile(columns, (len(self._new), 1, 1))), penalty * np.eye(len(columns)))

    def _kernels(self, variances: Floats) -> list[Floats]:
        known, size, kernels = self._known, self._known.size + 1, []
        weights, counts = known.kernel_weights(variances)
        changes, weighted = weights - known.weights, weights * self._new
        for span, before, count in zip(known.spans, known.products, counts, strict=True):
            products = np.empty((len(weights), size, size), np.float32)
            for own, change in zip(products, changes, strict=True):
                np.add(before, known.weighted_products(change, span), out=own[:-1, :-1])
            products[:, -1, :-1] = products[:, :-1, -1] = (weighted[:, None, span] @ known.table[span])[:, 0]
            products[:, -1, -1] = np.vecdot(weighted[:, span], self._new[:, span])
            products /= count.astype(np.float32)[:, None, None]
            lengths = diagonal(products).copy()
            kernels.append(gaussian(products, lengths, lengths))
        return kernels

    def pulls(self, vectors: Floats) -> Matrix:
        samples, labellings, size, classes = vectors.shape
        flat = vectors.mT.reshape(samples, -1, size).astype(np.float32)
        # A product for each sample, so that not even its rounding depends on the batch.
        products = flat[..., :-1] @ self._known.table.T
        products += flat[..., -1:] * self._new[:, None]
        return squares(products.reshape(samples, labellings, classes, -1).mT) * self._precisions[:, None]

    def standard(self, columns: Ints) -> Matrix:
        known, new = self._known, self._new[self._samples, columns]
        values = np.concatenate([known.table.take(columns, axis=0), new[..., None]], axis=-1)
        values -= ((known.size * known.means[columns] + new) / (known.size + 1)).astype(np.float32)[..., None]
        values *= np.sqrt(self._precisions[self._samples, columns])[..., None]
        return values.mT

    def features(self, columns: Ints, smoother: int) -> tuple[Floats, Floats]:
        features = self.standard(columns)
        return features, self.smoothers[smoother].residuals(features)

    def ranks(self, columns: Ints) -> Matrix:
        known = self._known
        # The labellings of one sample favour nearly the same features.
        cells, places = np.unique(self._samples * len(known.table) + columns, return_inverse=True)
        wanted, new = cells % len(known.table), self._new.take(cells)[:, None]
        values, ranks = known.table.take(wanted, axis=0), known.ranks(wanted)
        ranks[:, :-1] += (values > new).view(np.int8) - (values < new).view(np.int8)
        ranks[:, -1] = ranks @ np.full(known.size + 1, -1, np.float32)
        return ranks.take(places.reshape(columns.shape), axis=0).mT

    def rows_at(self, places: Ints) -> Ints:
        return np.where(places == self._places, self._known.size, places - (places > self._places))
