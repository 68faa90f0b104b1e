import sys

import numpy as np
import pytest

from benchmarks import files, tables
from benchmarks.data import Size, dataset
from benchmarks.harness import Cost, Row, measure
from powerstudy.formats.read import read_genotypes


@pytest.mark.parametrize(
    ("times", "words"), [(2083.4, "2,080×"), (3.64, "3.6×"), (0.93, "0.93×"), (0.053, "19× slower")]
)
def test_ratios_are_legible_on_both_sides_of_one(times, words):
    assert tables.ratio(times) == words


def test_a_missed_target_and_an_absent_peer_are_said():
    row = Row("work", Cost(1.0))
    rows = [row.beside("a", 3.0, 2), row.beside("b", 3.0, 4), row.beside("c", None, 4)]
    *_, met, missed, absent = tables.lines(rows)
    assert "missed" not in met + absent
    assert "missed" in missed
    assert "not installed" in absent


def test_rows_of_one_work_and_case_share_a_cell():
    rows = [
        Row("w", Cost(1.0), case="a"),
        Row("w", Cost(0.002), case="a"),
        Row("w", None, case="b"),
    ]
    assert list(tables.lines(rows))[-1] == "| w | 1 s / 2 ms | – |"


@pytest.mark.skipif(sys.platform != "linux", reason="memory is gauged only on Linux")
def test_memory_is_that_of_the_work_and_not_of_an_earlier_peak():
    cost = measure(lambda: np.ones(5_000_000), warm_up=lambda: np.ones(15_000_000), budget=0)
    assert cost.memory == pytest.approx(40e6, rel=0.2)


@pytest.mark.parametrize("suffix", files.WRITERS)
def test_the_files_that_are_timed_hold_the_dataset(tmp_path, suffix):
    data = dataset(Size(20, 21, 5, (0.1, 0.3)), missing=0.05)
    read = read_genotypes(files.write(data, tmp_path, suffix))
    np.testing.assert_array_equal(read.genotypes, data.genotypes)
