"""Gather stored blocks into arrays shaped (scenarios, methods, replicates, ...)."""

from collections.abc import Sequence

import numpy as np

from powerstudy.study.store import Store
from powerstudy.variables import CONTEXT, FAILED, FINDINGS, INFEASIBLE, NOT_RUN, OK, VARIABLES

Keys = Sequence[Sequence[str | None]]


def gather(keys: Keys, counts: Sequence[int], store: Store) -> dict[str, np.ndarray]:
    """Return the `FINDINGS`, `status`, `reason` and `seconds` of each scenario's first replicates.

    A cell whose key is None is infeasible.
    """
    cells = len(keys), len(keys[0])
    shape = (*cells, max(counts))
    arrays = {name: _empty(name, shape) for name in FINDINGS}
    arrays |= {
        name: np.full(cells, CONTEXT[name].empty, CONTEXT[name].dtype)
        for name in ("reason", "seconds")
    }
    status = np.zeros(shape, np.int8)
    for cell in np.ndindex(cells):
        if (key := keys[cell[0]][cell[1]]) is None:
            status[cell] = 3
        elif (block := store.load(key)) and (used := block["replicate"] < counts[cell[0]]).any():
            block = {name: column[used] for name, column in block.items()}
            rows = (*cell, block["replicate"])
            status[rows] = 1 + block["failed"]
            arrays["seconds"][cell] = _usual(block["seconds"])
            arrays["reason"][cell] = block["message"][block["failed"].argmax()].decode()
            for name in FINDINGS.keys() & block.keys():
                arrays[name] = _widened(name, arrays[name], block[name].shape[1:])
                arrays[name][*rows, *map(slice, block[name].shape[1:])] = block[name]
    if not arrays["scores"].size:
        del arrays["scores"]
    arrays["status"] = np.array([NOT_RUN, OK, FAILED, INFEASIBLE], object)[status]
    return _aligned(arrays)


def gather_null(keys: Keys, count: int, store: Store) -> np.ndarray:
    """Return the calibration statistics. A failed fit rejects nothing; NaN is not yet run."""
    statistics = np.full((len(keys), len(keys[0]), count), np.nan)
    for cell in np.ndindex(statistics.shape[:2]):
        key = keys[cell[0]][cell[1]]
        if key and (block := store.load(key, ["statistic"])):
            used = block["replicate"] < count
            values = block.get("statistic", np.full(len(used), np.nan))[used]
            statistics[*cell, block["replicate"][used]] = np.where(
                np.isnan(values), -np.inf, values
            )
    return statistics


def _usual(seconds: np.ndarray) -> float:
    """The mean, leaving out the few first calls in a process, which load or compile kernels."""
    return float(seconds[seconds <= 10 * np.quantile(seconds, 0.5, method="lower")].mean())


def _empty(name: str, shape: tuple[int, ...]) -> np.ndarray:
    dims, _, dtype, empty = VARIABLES[name]
    width = 0 if name == "scores" else 1  # netCDF takes a dimension of length 0 as unlimited
    return np.full((*shape, *(width for _ in dims[2:])), empty, dtype)


def _widened(name: str, array: np.ndarray, widths: Sequence[int]) -> np.ndarray:
    extra = [max(0, new - old) for old, new in zip(array.shape[3:], widths, strict=True)]
    if not any(extra):
        return array
    padding = [(0, more) for more in (0, 0, 0, *extra)]
    return np.pad(array, padding, constant_values=FINDINGS[name].empty)


def _aligned(arrays: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """Give the variables that share a dimension the same length along it."""
    names = FINDINGS.keys() & arrays.keys()
    size: dict[str, int] = {}
    for name in names:
        for dim, length in zip(FINDINGS[name].dims[2:], arrays[name].shape[3:], strict=True):
            size[dim] = max(size.get(dim, 0), length)
    for name in names:
        arrays[name] = _widened(name, arrays[name], [size[dim] for dim in FINDINGS[name].dims[2:]])
    return arrays
