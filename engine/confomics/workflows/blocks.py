"""Each of several omics alone, and left out, on the folds of the analysis."""

import numpy as np

from confomics.methods.method import Fit
from confomics.methods.problem import Problem
from confomics.planning.proposal import Proposal
from confomics.progress import Progress
from confomics.results.blocks import ALL_BLOCKS, BlockWorth, alone
from confomics.results.model import Model
from confomics.study.encoding import spans
from confomics.study.omics import OMICS, lacking_blocks
from confomics.workflows.lacking import weights
from confomics.workflows.worth import AS_ANALYSED, Entrant, contest

__all__ = ["OMICS", "block_worth"]

_MOST_COMPARED = 6


def block_worth(
    proposal: Proposal, problem: Problem, fit: Fit, model: Model, progress: Progress
) -> BlockWorth | None:
    """Clinical columns stay in every model."""
    blocks = [one.block for one in proposal.plan.treatments]
    if len(blocks) < 2:
        return None
    everything, own = np.arange(problem.values.shape[1]), spans(blocks)
    clinical = everything[own[-1].stop :]
    entrants = {
        alone(block.name): Entrant(np.append(everything[span], clinical))
        for block, span in zip(blocks, own, strict=True)
    }
    others = list(entrants)[::-1]
    if len(blocks) > 2:
        others = [f"Without {block.name}" for block in blocks]
        entrants |= {
            name: Entrant(np.delete(everything, span)) for name, span in zip(others, own, strict=True)
        }
    compared = None
    if len(blocks) <= _MOST_COMPARED:
        pairs = [(ALL_BLOCKS, name) for name in others]
        compared = contest(proposal, problem, fit, entrants | {ALL_BLOCKS: AS_ANALYSED}, pairs, progress)
    # Without the squares, a wide block of noise would gather weight.
    shares = np.bincount(model.encoding.kept, np.square(weights(model)), len(everything))
    total = float(shares.sum()) or 1
    measured = ~lacking_blocks(problem.values, blocks)[proposal.study.drawn]
    return BlockWorth(
        tuple(measured.sum(axis=0).tolist()),
        tuple(float(shares[span].sum()) / total for span in own),
        compared,
    )
