import numpy as np

from powerstudy.dataset import Dataset
from powerstudy.kernels.cells import cell_counts, cell_numbers


def test_cells_follow_numpy_order_and_leave_out_missing_calls():
    rng = np.random.default_rng(1)
    calls = rng.integers(-1, [3, 10, 3, 2], (500, 4))
    data = Dataset(calls, rng.integers(2, size=500), exposures={"SNP2": 10, "SNP4": 2})
    columns = np.array([0, 1, 3])
    complete = (calls[:, columns] >= 0).all(axis=1)
    expected = np.full(500, -1)
    expected[complete] = np.ravel_multi_index(calls[complete][:, columns].T, (3, 10, 2))
    assert cell_numbers(data.genotypes, data.levels, columns).tolist() == expected.tolist()
    counts = cell_counts(data.genotypes, data.levels, columns, data.outcome)
    for status in (0, 1):
        among = expected[complete & (data.outcome == status)]
        assert counts[:, status].tolist() == np.bincount(among, minlength=60).tolist()
