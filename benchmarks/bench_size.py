"""Solving for a sample size or a detectable effect, on one core."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Any

from benchmarks.harness import Row, cpu_seconds
from powerstudy.study.sample_size import sample_size
from powerstudy.study.size_answer import OutOfReach

XOR = "he2009/two_locus_8"


def rows() -> Iterator[Row]:
    questions: dict[str, tuple[str, dict[str, Any]]] = {
        "Sample size for MDR, 20 SNPs": ("mdr", {}),
        "The same for a tenth of the heritability": ("mdr", {"heritability": 0.0036}),
        "Detectable effect for MDR, 333 + 666 people, 5% missing": (
            "mdr",
            {"cases": 333, "controls": 666, "missing": 0.05},
        ),
        "Giving up where MDR cannot succeed (max_order 1)": ("mdr", {"max_order": 1}),
        "Analytic sample size for BOOST, 500,000 SNPs": (
            "boost",
            {"snps": 500_000, "simulate": False},
        ),
        "The same, checked by simulation": ("boost", {"snps": 500_000}),
    }
    for work, (method, settings) in questions.items():
        _solve(method, {"replicates": 100})
        seconds = cpu_seconds(partial(_solve, method, settings), budget=0.1, warm=False)
        yield Row(work, seconds, note="" if settings else "target: under 10 s")


def _solve(method: str, settings: dict[str, Any]) -> None:
    with suppress(OutOfReach):
        sample_size(XOR, method, jobs=1, **settings)
