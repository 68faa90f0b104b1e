"""The rankers, beside ranger and skrebate.

ranger is found through Rscript on the PATH or in POWERSTUDY_RSCRIPT, and skrebate through the
interpreter in POWERSTUDY_SKREBATE_PYTHON.
"""

import subprocess
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from benchmarks.harness import Row, cpu_seconds, find_peer
from powerstudy.dataset import Dataset
from powerstudy.methods.detector import Detector, detect

# Each script reads a table whose last column is the class, and prints its CPU seconds.
_RANGER = """
if (!requireNamespace("ranger", quietly = TRUE)) quit()
table <- as.matrix(read.table(commandArgs(TRUE)[1]))
grow <- function(trees) ranger::ranger(
  x = table[, -ncol(table)], y = factor(table[, ncol(table)]), num.trees = trees,
  importance = "permutation", num.threads = 1, verbose = FALSE)
invisible(grow(5))
cat(median(replicate(if (length(table) < 1e5) 5 else 1, sum(system.time(grow(500))[1:2]))))
"""
_SKREBATE = """
import sys, time, numpy, skrebate
table, method = numpy.loadtxt(sys.argv[1]), getattr(skrebate, sys.argv[2])
method().fit(table[:50, :-1], table[:50, -1])
start = time.process_time()
method().fit(table[:, :-1], table[:, -1])
print(time.process_time() - start)
"""


def rows() -> Iterator[Row]:
    awkward = _dataset(1237, 211, cases=0.1, missing=0.05)
    odd = "one case in ten, 5% missing"

    rscript = find_peer("POWERSTUDY_RSCRIPT", "Rscript")
    for data in (_dataset(400, 20), _dataset(2000, 1000)):
        peer = _peer_seconds(rscript, ["-e", _RANGER.strip().replace("\n  ", " ")], data)
        note = "500 trees; ours also permutes 45 pairs"
        yield Row(*_timed("random_forest", data), "ranger", peer, 5, note)
    yield Row(*_timed("random_forest", _dataset(4000, 20)))
    yield Row(*_timed("random_forest", _dataset(2000, 10_000)))
    yield Row(*_timed("random_forest", awkward), note=odd)

    python = find_peer("POWERSTUDY_SKREBATE_PYTHON")
    data = _dataset(1600, 100)
    for method, name in (("multisurf", "MultiSURF"), ("relieff", "ReliefF")):
        peer = _peer_seconds(python, ["-c", _SKREBATE], data, name)
        yield Row(*_timed(method, data), "skrebate", peer, 100)
        yield Row(*_timed(method, _dataset(16_000, 100)))
        yield Row(*_timed(method, _dataset(1600, 1000)))
        yield Row(*_timed(method, awkward), note=odd)

    wide = _dataset(400, 3000)
    for data in (_dataset(400, 20), wide):
        yield Row(*_timed("set_association", data), note="999 shuffles")
        yield Row(*_timed("set_association", data, score="adjusted"), note="adjusted")
    yield Row(*_timed("set_association", awkward), note=odd)
    for method in ("set_association", "random_forest"):
        yield _one_permutation(method, wide)

    for data in (wide, _dataset(4000, 30_000)):
        yield Row(*_timed("single_snp", data), note="Fisher's exact test")
        age = np.random.default_rng(1).normal(size=(len(data), 1))
        adjusted = data.replace(covariates=age, covariate_names=("age",))
        yield Row(*_timed("single_snp", adjusted), note="trend test with a covariate")
    yield Row(*_timed("single_snp", awkward), note=odd)


def _dataset(people: int, snps: int, *, cases: float = 0.5, missing: float = 0.0) -> Dataset:
    rng = np.random.default_rng(1)
    maf = rng.integers(26, 128, snps, np.uint8)
    alleles = rng.integers(0, 256, (2, people, snps), np.uint8) < maf
    calls = alleles.sum(axis=0, dtype=np.int8)
    liability = (calls[:, :2] > 0).all(axis=1) + rng.logistic(size=people)
    if missing:
        calls[rng.random(calls.shape) < missing] = -1
    return Dataset(calls, liability > np.quantile(liability, 1 - cases))


def _work(method: str, data: Dataset) -> str:
    return f"`{method}`, {len(data):,} × {len(data.names):,}"


def _timed(method: str, data: Dataset, **options: Any) -> tuple[str, float]:
    detect(method, data.subset(slice(200), slice(20)), seed=1, **options)
    seconds = cpu_seconds(lambda: detect(method, data, seed=1, **options), budget=0.5, warm=False)
    return _work(method, data), seconds


def _one_permutation(method: str, data: Dataset) -> Row:
    detector, rng = Detector.named(method, {}), np.random.default_rng(1)
    seconds = cpu_seconds(lambda: detector.statistic(data, rng), budget=0.5)
    return Row(_work(method, data), seconds, note="each of `permutations`")


def _peer_seconds(
    program: str | None, script: list[str], data: Dataset, *extra: str
) -> float | None:
    if program is None:
        return None
    with TemporaryDirectory() as folder:
        path = Path(folder) / "data.txt"
        np.savetxt(path, np.column_stack([data.genotypes, data.outcome]), fmt="%d")
        command = [program, *script, str(path), *extra]
        printed = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    return float(printed) if printed else None
