import numba
import numpy as np

from powerstudy.kernels import vectors as v


@numba.njit
def apply_all(whole, real, whole_out, real_out):
    a, b, x = v.load(whole, 1), v.load(whole, 17), v.load(real, 0)
    v.store(whole_out, 0, v.popcount(a & b) + (a | v.broadcast(whole, 0)) * b)
    v.store(whole_out, 16, v.maximum(a, b) - v.minimum(v.lane_numbers(a), v.filled(whole, 7)))
    v.store(real_out, 0, v.where_greater(a, b, x * v.widen(a, real), v.maximum(x, x - x)))
    return v.any_at_least(a, v.filled(a, 999)), v.any_at_least(a, v.filled(a, 1000))


def test_vectors_compute_what_numpy_does():
    rng = np.random.default_rng(1)
    whole, real = rng.integers(-999, 999, 33, np.int32), rng.normal(size=16)
    whole[9] = 999
    a, b = whole[1:17], whole[17:]
    whole_out, real_out = np.empty((2, 16), np.int32), np.empty(16)
    assert apply_all(whole, real, whole_out, real_out) == (True, False)
    assert (whole_out[0] == np.bitwise_count((a & b).view(np.uint32)) + (a | whole[0]) * b).all()
    assert (whole_out[1] == np.maximum(a, b) - np.minimum(np.arange(16), 7)).all()
    assert (real_out == np.where(a > b, real * a, np.maximum(real, 0))).all()


def test_aligned_zeros_start_on_a_cache_line():
    for size in range(1, 20):
        array = v.aligned_zeros(size, np.dtype(np.int32))
        assert array.ctypes.data % 64 == 0
        assert array.tolist() == [0] * size
