"""How near the counting kernels come to the processor's rate of popcounts."""

from math import comb

import numpy as np

from benchmarks.data import Size
from benchmarks.harness import measure
from powerstudy.kernels.compiler import kernel
from powerstudy.kernels.vectors import LANES, aligned_zeros, filled, popcount, store

_ROUNDS = 10**6


def of_limit(seconds: float, size: Size, cells: dict[int, int]) -> str:
    """Compare a whole analysis with popcounts alone, of each person in `cells[order]` of a set."""
    peak = 8 * _ROUNDS * LANES * 32 / measure(lambda: _popcounts(_ROUNDS)).seconds
    tables = sum(comb(size.snps, order) * count for order, count in cells.items())
    return f"{(size.cases + size.controls) * tables / peak / seconds:.0%} of the popcount limit"


@kernel
def _popcounts(rounds: int) -> np.ndarray:
    """Nothing but popcounts, in eight chains that do not wait for each other."""
    out = aligned_zeros(LANES, np.dtype(np.int32))
    a, b, c, d = filled(out, rounds), filled(out, 2), filled(out, 3), filled(out, 4)
    e, f, g, h = a + a, a + b, a + c, a + d
    b, c, d = a * a, a * f, a * g
    for _ in range(rounds):
        a, b, c, d = popcount(a), popcount(b), popcount(c), popcount(d)
        e, f, g, h = popcount(e), popcount(f), popcount(g), popcount(h)
    store(out, 0, a + b + c + d + e + f + g + h)
    return out
