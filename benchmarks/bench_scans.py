"""`boost`, `pair_logistic` and `bayes` against PLINK 1.9 and fiuncho.

PLINK is `plink1.9` or POWERSTUDY_PLINK; fiuncho is `fiuncho` or POWERSTUDY_FIUNCHO. A peer's time
is that of its scan less that of a run which only starts and reads the same number of calls.
"""

import subprocess
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from bed_reader import to_bed

from benchmarks.harness import Row, cpu_seconds, find_peer
from powerstudy import Dataset, detect

_PLINK_TESTS = {"boost": ["--fast-epistasis", "boost"], "pair_logistic": ["--epistasis"]}


def rows() -> Iterator[Row]:
    """Time each piece of work."""
    pairs, logistic, triples = (
        _data(2000, 2000, 5000),
        _data(1000, 1000, 1000),
        _data(1000, 1000, 300),
    )
    row = _ours("boost", pairs)
    yield _against(row, "fiuncho", _fiuncho(pairs, 2), 2)
    yield _against(row, "PLINK 1.9", _plink("boost", pairs), 4)
    yield _against(_ours("bayes", triples), "fiuncho", _fiuncho(triples, 3), 2)
    for method, data, note, target in [
        ("pair_logistic", logistic, "", 10),
        ("boost", _data(2000, 2000, 5000, missing=0.02), "2% missing", 4),
        ("pair_logistic", _data(1000, 1000, 500, missing=0.02), "2% missing", 10),
        ("pair_logistic", _data(2000, 0, 300), "a trait", None),
    ]:
        yield _against(_ours(method, data, note), "PLINK 1.9", _plink(method, data), target)
    yield _ours("bayes", _data(1000, 1000, 300, missing=0.02), "2% missing")
    for method, snps in [("boost", 1000), ("pair_logistic", 1000), ("bayes", 100)]:
        yield _ours(method, _data(200, 200, 20))
        yield _ours(method, _data(20_000, 20_000, snps))
        yield _ours(method, _data(333, 3001, snps + 7), "1 case to 9 controls")
    yield _ours("boost", _data(200, 200, 10_000))
    for method in _PLINK_TESTS:
        yield _ours(method, _data(1000, 1000, 50, covariates=3), "3 covariates")


def _data(cases: int, controls: int, snps: int, missing: float = 0, covariates: int = 0) -> Dataset:
    """Noise at MAFs from 0.05 to 0.5, cases first as fiuncho needs. No controls means a trait."""
    rng = np.random.default_rng(1)
    shape, maf = (cases + controls, snps), rng.uniform(0.05, 0.5, snps).astype(np.float32)
    calls = (rng.random(shape, np.float32) < maf).astype(np.int8)
    calls += rng.random(shape, np.float32) < maf
    if missing:
        calls[rng.random(shape, np.float32) < missing] = -1
    outcome = np.arange(shape[0]) < cases if controls else rng.normal(size=cases)
    adjusters = rng.normal(size=(shape[0], covariates)) if covariates else None
    return Dataset(calls, outcome, covariates=adjusters)


def _ours(method: str, data: Dataset, note: str = "") -> Row:
    seconds = cpu_seconds(lambda: detect(method, data, seed=1), budget=0.5)
    work = f"{method}, {len(data):,} × {len(data.names):,}"
    return Row(f"{work}, {note}" if note else work, seconds)


def _against(row: Row, peer: str, seconds: float | None, target: float | None) -> Row:
    return Row(row.work, row.seconds, peer, seconds, target)


def _plink(method: str, data: Dataset) -> float | None:
    if not (program := find_peer("POWERSTUDY_PLINK", "plink1.9")):
        return None
    with TemporaryDirectory() as folder:
        stem = Path(folder, "data")
        properties = {
            "pheno": data.outcome if data.quantitative else data.outcome + 1,
            "chromosome": ["1"] * len(data.names),
        }
        calls = np.where(data.genotypes < 0, np.int8(-127), data.genotypes)
        to_bed(stem.with_suffix(".bed"), calls, properties)
        start: list[str | Path] = [
            program,
            "--bfile",
            stem,
            "--out",
            stem,
            "--allow-no-sex",
            "--threads",
            "1",
        ]
        return _seconds([*start, *_PLINK_TESTS[method]]) - _seconds([*start, "--freq"])


def _fiuncho(data: Dataset, order: int) -> float | None:
    if not (program := find_peer("POWERSTUDY_FIUNCHO", "fiuncho")):
        return None
    # This takes as long to read, and at most a tenth as long to search, which favours fiuncho.
    narrow = _data(5 * len(data), 5 * len(data), len(data.names) // 10)
    times = []
    with TemporaryDirectory() as folder:
        source, result = Path(folder, "data.raw"), Path(folder, "result.txt")
        for one in (data, narrow):
            text = np.full((len(one), len(one.names) + 1, 2), ord("\t"), np.uint8)
            text[..., 0] = np.column_stack([one.genotypes, one.outcome]) + ord("0")
            text[:, -1, 1] = ord("\n")
            source.write_bytes("\t".join([*one.names, "Class\n"]).encode() + text.tobytes())
            times.append(_seconds([program, "-t", "1", "-o", str(order), source, result]))
    return times[0] - times[1]


def _seconds(command: list[str | Path]) -> float:
    return cpu_seconds(
        lambda: subprocess.run(command, check=True, capture_output=True), budget=0, warm=False
    )
