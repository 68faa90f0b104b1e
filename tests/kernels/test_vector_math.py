import numba
import numpy as np
import pytest

from powerstudy.kernels.vector_math import exp, log
from powerstudy.kernels.vectors import LANES, load, store


@numba.njit
def apply(values, results):
    for start in range(0, len(values), LANES):
        x = load(values, start)
        store(results, start, exp(x))
        store(results, len(values) + start, log(x * x / 2.0))


@pytest.mark.parametrize(
    ("dtype", "reach", "error"), [(np.float64, 300, 1e-13), (np.float32, 80, 1e-5)]
)
def test_exp_and_log_agree_with_numpy(dtype, reach, error):
    values = np.random.default_rng(1).uniform(-reach, reach, 100 * LANES).astype(dtype)
    results = np.empty((2, len(values)), dtype)
    apply(values, results)
    assert np.allclose(results[0], np.exp(values.astype(float)), rtol=error, atol=0)
    assert np.allclose(results[1], np.log(values.astype(float) ** 2 / 2), rtol=0, atol=error)
