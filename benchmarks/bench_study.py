"""Whole jobs from Python: running, scoring and reporting a study, an analysis, a sample size."""

import time
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import Any

import powerstudy as ps
from benchmarks.data import MISSING, Size, dataset
from benchmarks.harness import Cost, Row, measure
from powerstudy.report.study import write_report
from powerstudy.study.size.answer import OutOfReach

XOR = "he2009/two_locus_8"
STUDY = {
    "models": [XOR],
    "design": {"cases": 200, "controls": 200, "snps": 20},
    "methods": {"mdr": {"max_order": 3, "folds": 10}},
}
"""He's design. `GRID` gives it three scenarios and two methods."""
GRID = {"grid": {"maf": [0.1, 0.2, 0.5]}, "methods": {"mdr": {}, "plr": {}}}


def rows() -> Iterator[Row]:
    """Everything runs in this process."""
    with TemporaryDirectory() as scratch:
        yield from sorted(_stages(Path(scratch)), key=lambda row: row.work)
        yield from _framework(Path(scratch))
    analyze = partial(ps.analyze, dataset(Size(120, 120, 77)), methods="mdr")
    cost = measure(partial(analyze, permutations=1000), warm_up=partial(analyze, permutations=19))
    yield Row("`analyze` with `mdr`, 240 × 77, orders 1–3, 1,000 permutations", cost)
    yield from _sizes()


def _run(folder: Path, **settings: Any) -> Any:
    return ps.run(STUDY, out=mkdtemp(dir=folder), jobs=1, report=False, **settings)


def _stages(folder: Path) -> Iterator[Row]:
    few = _run(folder, replicates=3, **GRID)
    write_report(few, folder)
    for replicates in (100, 1000):
        for missing in MISSING:
            out, design = Path(mkdtemp(dir=folder)), {"missing": missing}
            settings = {"out": out, "replicates": replicates, "design": design, **GRID}
            run = partial(ps.run, STUDY, jobs=1, report=False, **settings)
            costs = {"1. Run": _once(run), "2. Load": measure(partial(ps.load_result, out))}
            result = ps.load_result(out)
            costs["3. Score again"] = measure(partial(ps.rescore, result, success="contains"))
            costs["4. Write the report"] = _once(partial(write_report, result, out))
            for work, cost in costs.items():
                yield Row(work, cost, case=f"{replicates:,} replicates")


def _once(work: Any) -> Cost:
    return measure(work, warm_up=lambda: None, budget=0)


def _framework(folder: Path, replicates: int = 5000) -> Iterator[Row]:
    """The time that the result gives to the method is taken off."""
    start = time.process_time()
    result = _run(folder, replicates=replicates)
    each = (time.process_time() - start) / replicates - result.seconds.item()
    yield Row(f"A replicate of He's design without its method, of {replicates:,}", Cost(each))


def _sizes() -> Iterator[Row]:
    uneven = {"cases": 333, "controls": 666, "missing": 0.05}
    questions: dict[str, tuple[str, dict[str, Any]]] = {
        "Sample size for `mdr`, 20 SNPs": ("mdr", {}),
        "The same for a tenth of the heritability": ("mdr", {"heritability": 0.0036}),
        "Detectable effect for `mdr`, 333 + 666 people, 5% missing": ("mdr", uneven),
        "Giving up where `mdr` cannot succeed": ("mdr", {"max_order": 1}),
        "Sample size for `boost`, 500,000 SNPs, by formula": (
            "boost",
            {"snps": 500_000, "simulate": False},
        ),
        "The same, checked by simulation": ("boost", {"snps": 500_000}),
    }
    for work, (method, settings) in questions.items():
        quickly = partial(_solve, method, {"replicates": 100})
        yield Row(work, measure(partial(_solve, method, settings), warm_up=quickly))


def _solve(method: str, settings: dict[str, Any]) -> None:
    with suppress(OutOfReach):
        ps.sample_size(XOR, method, jobs=1, **settings)
