"""A study of a million tiny datasets, in wall time."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import powerstudy as ps
from benchmarks.bench_commands import run_study
from benchmarks.harness import Row, measure

_MILLION = {
    "models": ["he2009/two_locus_1"],
    "design": {"cases": 20, "controls": 20, "snps": 4},
    "grid": {"maf": [0.2, 0.3, 0.4, 0.5]},
    "methods": {"mdr": {"min_order": 2, "max_order": 2, "folds": 1}},
    "fresh": 0,
    "replicates": 250_000,
}


def rows() -> Iterator[Row]:
    """Run it, load it and score it again."""
    with TemporaryDirectory() as scratch:
        out = Path(scratch, "million")
        cost = run_study(Path(scratch), _MILLION, "--jobs", 2, "--out", out, wall=True)
        files = sum(path.is_file() for path in out.rglob("*"))
        yield Row("`run`, a million datasets of 40 × 4, two workers", cost, f"{files} files")
        yield Row("Load that result", measure(lambda: ps.load_result(out), clock=perf_counter))
        result = ps.load_result(out)
        cost = measure(lambda: ps.rescore(result, success="contains"), clock=perf_counter)
        yield Row("Score it again", cost)
