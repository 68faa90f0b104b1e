"""What goes wrong in the laboratory: wrong calls and missing calls, whatever the outcome."""

import numpy as np

from powerstudy.dataset import MISSING
from powerstudy.simulation.design import Design
from powerstudy.simulation.genotypes import cutoff, slabs, tickets


def spoil(calls: np.ndarray, design: Design, rng: np.random.Generator) -> None:
    """Add the design's genotyping errors, then its missing calls, to people × SNPs in place."""
    if design.genotyping_error:
        miscall = _towards_minor if design.error_model == "directed" else _either_way
        miscall(calls, design.genotyping_error, rng)
    if design.missing:
        limit = cutoff(design.missing)
        for slab in slabs(calls):
            slab[tickets(slab.shape, rng) < limit] = MISSING


def _towards_minor(calls: np.ndarray, rate: float, rng: np.random.Generator) -> None:
    # A minor homozygote cannot move, so the others move more often to keep the rate as asked.
    called, stuck = np.zeros((2, calls.shape[1]))
    for slab in slabs(calls):
        called += (slab != MISSING).sum(axis=0)
        stuck += (slab == 2).sum(axis=0)
    limit = cutoff(rate * called / np.maximum(called - stuck, 1))
    for slab in slabs(calls):
        slab += (tickets(slab.shape, rng) < limit) & (slab != MISSING) & (slab != 2)


def _either_way(calls: np.ndarray, rate: float, rng: np.random.Generator) -> None:
    limit = cutoff(rate)
    for slab in slabs(calls):
        wrong = (tickets(slab.shape, rng) < limit) & (slab != MISSING)
        true = slab[wrong]
        slab[wrong] = np.where(true == 1, 2 * rng.integers(2, size=len(true)), 1)
