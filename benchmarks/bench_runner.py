"""The cost of the framework, the gain from a second worker, and a study of a million datasets.

The rows on workers are wall times, and need two idle cores.
"""

import json
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import powerstudy as ps
from benchmarks.harness import Row, cpu_seconds
from powerstudy import api

HE = {
    "models": ["he2009/two_locus_8"],
    "design": {"cases": 200, "controls": 200, "snps": 20},
    "methods": {"mdr": {"max_order": 3, "folds": 10}},
}
MILLION = {
    "models": ["he2009/two_locus_1"],
    "design": {"cases": 20, "controls": 20, "snps": 4},
    "grid": {"maf": [0.2, 0.3, 0.4, 0.5]},
    "methods": {"mdr": {"min_order": 2, "max_order": 2, "folds": 1}},
    "fresh": 0,
    "replicates": 250_000,
}
# In a process of its own, whose peak memory is then the study's.
_MEASURED = """
import json, resource, sys
import powerstudy as ps
ps.run(json.loads(sys.argv[1]), out=sys.argv[2], jobs=2)
for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN):
    print(resource.getrusage(who).ru_maxrss)
"""


def rows() -> Iterator[Row]:
    _run(HE, jobs=1, replicates=10)
    yield from _framework()
    yield from _workers()
    yield from _million()


def _run(study: dict[str, Any], **settings: Any) -> Any:
    with TemporaryDirectory() as out:
        return ps.run(study, out=out, report=False, **settings)


def _framework(replicates: int = 20_000) -> Iterator[Row]:
    for fresh, words in ((None, "with the true error on fresh people"), (0, "fresh=0")):
        start = time.process_time()
        result = _run(HE, jobs=1, replicates=replicates, fresh=fresh)
        each, method = (time.process_time() - start) / replicates, result.seconds.item()
        yield Row(
            f"Framework and simulation, a replicate of He's design ({words})",
            each - method,
            note=f"under 0.3 ms is the aim; MDR adds {method * 1000:.2f} ms",
        )


def _workers(replicates: int = 100_000) -> Iterator[Row]:
    plan, walls = api.prepare(HE, {"replicates": replicates}), {}
    for jobs in (1, 2):
        with TemporaryDirectory() as out:
            estimate = api.estimate(plan, Path(out), jobs)["seconds"]
        start = time.perf_counter()
        _run(HE, jobs=jobs, replicates=replicates)
        walls[jobs] = time.perf_counter() - start
    yield Row(
        f"{replicates:,} replicates of He's design on two workers",
        walls[2],
        "one worker",
        walls[1],
        target=1.8,
        note=f"wall time, their start included; --dry-run said {estimate:.0f} s",
    )


def _million() -> Iterator[Row]:
    with TemporaryDirectory() as out:
        start = time.perf_counter()
        command = [sys.executable, "-c", _MEASURED, json.dumps(MILLION), out]
        parent, worker = map(int, subprocess.check_output(command).split())
        wall, unit = time.perf_counter() - start, 1 if sys.platform == "darwin" else 1024
        files = sum(path.is_file() for path in Path(out).rglob("*"))
        yield Row(
            "A million tiny datasets on two workers, with the report",
            wall,
            note=f"wall time; at most {(parent + 2 * worker) * unit / 1e9:.2f} GB in all; "
            f"{files} files",
        )
        yield Row("Load that result", cpu_seconds(lambda: ps.load_result(out)))
        result = ps.load_result(out)
        yield Row("Score it again", cpu_seconds(lambda: ps.rescore(result, success="contains")))
