import numba
import numpy as np

from powerstudy.kernels.bits import bit_planes, popcount
from tests.support import null_dataset


def test_popcount_counts_the_set_bits():
    count = numba.njit(lambda word: popcount(word))
    for word in [0, 1, 2**63, 2**64 - 1, 0x0123456789ABCDEF]:
        assert count(np.uint64(word)) == word.bit_count()


def test_planes_hold_the_chosen_rows_and_no_missing_call():
    calls = null_dataset(1, snps=11, missing=0.1).genotypes
    rows = np.random.default_rng(1).permutation(len(calls))[:131]
    planes = bit_planes(calls, rows, 3)
    places = np.arange(192)
    bits = (planes[:, places // 64] >> (places % 64).astype(np.uint64)[:, None]) & 1
    assert np.array_equal(bits[:, :131], calls[rows] == np.arange(3)[:, None, None])
    assert not bits[:, 131:].any()
