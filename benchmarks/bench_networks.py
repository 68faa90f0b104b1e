"""GPNN beside its NumPy twin, the back-propagation network, and the parameter decreasing method."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from benchmarks.harness import Row, cpu_seconds
from powerstudy.dataset import Dataset
from powerstudy.methods import gpnn
from powerstudy.methods._inputs import Inputs
from powerstudy.methods.detector import detect
from tests.methods import gpnn_twin
from tests.support import null_dataset

_UNEVEN = {"cases": 131, "controls": 666, "snps": 13, "missing": 0.05}


def rows() -> Iterator[Row]:
    """Data without association are the slow case: networks grow largest, and none stops early."""
    data = null_dataset(1, snps=10)
    yield Row(
        "GPNN, the paper's settings, 400 × 10",
        _seconds("gpnn", data),
        "NumPy twin",
        _twin_seconds(data),
        target=100,
        note="twin timed on 3 of the 100 demes and scaled up",
    )
    for name, label, designs in (
        ("gpnn", "GPNN", [(1600, 13), (4000, 10), (400, 100)]),
        ("neural_network", "Neural network", [(400, 20), (4000, 20), (400, 200)]),
        ("pdm", "PDM", [(400, 20), (4000, 20)]),
    ):
        for people, snps in designs:
            data = null_dataset(1, people // 2, people // 2, snps)
            yield Row(f"{label}, {people:,} × {snps}", _seconds(name, data))
        uneven = null_dataset(1, **_UNEVEN)
        yield Row(f"{label}, 131 + 666 people × 13, 5% missing", _seconds(name, uneven))


def _seconds(name: str, data: Dataset) -> float:
    detect(name, null_dataset(1, 20, 20, snps=2), seed=1)  # compile
    return cpu_seconds(partial(detect, name, data, seed=1), budget=0.5, warm=False)


def _twin_seconds(data: Dataset) -> float:
    paper, part = gpnn.Options(), gpnn.Options(demes=3)
    train = data.subset(slice(len(data) * 9 // 10))
    values, rng = Inputs.of(train).values(train), np.random.default_rng(1)
    work = partial(gpnn_twin.evolve, values, train.outcome == 1, part, rng)
    share = part.demes / (paper.demes * 10)
    return cpu_seconds(work, budget=0, warm=False) / share
