"""How long a user waits before anything happens, in wall time."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from time import perf_counter
from typing import Any

from benchmarks.bench_commands import run_study
from benchmarks.bench_study import GRID, STUDY
from benchmarks.data import USUAL, dataset
from benchmarks.harness import Cost, Row, command, measure
from powerstudy.methods.detector import detect

_TINY = STUDY | {"methods": GRID["methods"], "replicates": 10}
_OWN: dict[str, dict[str, Any]] = {
    "python": {"function": lambda data, rng: data.names[:1]},
    "command": {"command": ["sh", "-c", 'printf "snp\\nSNP1\\n" > "$0"', "{out}", "{data}"]},
    "sklearn": {"estimator": "sklearn.tree.DecisionTreeClassifier", "options": {"max_depth": 1}},
}


def rows() -> Iterator[Row]:
    """Each is the median of several runs, except compilation."""
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)

        def tiny(**environment: str) -> Cost:
            return run_study(Path(mkdtemp(dir=folder)), _TINY, wall=True, environment=environment)

        tiny()
        helps = sorted(command("--help", folder=folder, wall=True) for _ in range(5))
        yield Row("`powerstudy --help`", helps[2], "target: under 0.3 s")
        work = "`run`, ten replicates of `mdr` and `plr`, with the report"
        yield Row(work, sorted(tiny() for _ in range(3))[1], "target: under 3 s")
        cold = tiny(NUMBA_CACHE_DIR=str(folder / "kernels"))
        yield Row("The same on first use, which compiles both", cold, "target: under 30 s")
    for name, options in _OWN.items():
        call = partial(detect, name, dataset(USUAL), seed=1, **options)
        cost = Cost(measure(call, budget=0.5, clock=perf_counter).seconds)
        yield Row(f"A user's `{name}` method that does next to nothing, {USUAL}", cost)
