"""The partitioning methods, beside Java MDR if POWERSTUDY_MDR_CLASSPATH holds its class path."""

import subprocess
import tempfile
from collections.abc import Iterator
from math import comb
from pathlib import Path
from typing import Any

import numpy as np

import powerstudy as ps
from benchmarks.harness import Row, cpu_seconds, find_peer
from powerstudy.kernels.compiler import kernel
from powerstudy.kernels.vectors import LANES, aligned_zeros, filled, popcount, store

# Times Java MDR's search alone: no start-up, reading, garbage collector or list of top models.
_TIMER = """
import java.io.*;
import java.lang.management.ManagementFactory;
import java.util.Random;
import org.epistasis.combinatoric.mdr.Console;
import org.epistasis.combinatoric.mdr.newengine.*;

class Timer {
    public static void main(String[] args) throws Exception {
        int least = Integer.parseInt(args[0]), most = Integer.parseInt(args[1]);
        var clock = ManagementFactory.getThreadMXBean();
        for (int file = 2; file < args.length; file++) {
            Dataset data = new Dataset("", false);
            data.read(new LineNumberReader(new FileReader(args[file])));
            long start = clock.getCurrentThreadCpuTime();
            new ExhaustiveAnalysisThread(data, data.partition(10, new Random(1)), Console.tieStatus,
                Console.scoringMethod, 1, null, null, null, false, 0, false, least, most).run();
            System.out.println((clock.getCurrentThreadCpuTime() - start) / 1e9);
        }
    }
}
"""


def _dataset(cases: int, controls: int, snps: int, kind: str = "") -> ps.Dataset:
    """Null data, on which no set stands out."""
    rng = np.random.default_rng(1)
    people = cases + controls
    calls = rng.binomial(2, 0.5, (people, snps))
    if kind == "missing":
        calls[rng.random(calls.shape) < 0.05] = -1
    if kind == "exposures":
        calls[:, -2:] = rng.integers(10, size=(people, 2))
    return ps.Dataset(
        calls,
        rng.normal(size=people) if kind == "trait" else rng.permutation(people) < cases,
        exposures={f"SNP{snps - 1}": 10, f"SNP{snps}": 10} if kind == "exposures" else None,
        covariates=rng.normal(size=(people, 2)) if kind == "covariates" else None,
    )


def _ours(method: str, data: ps.Dataset, **options: Any) -> float:
    return cpu_seconds(lambda: ps.detect(method, data, seed=1, **options), budget=0.3)


def _java(runs: list[ps.Dataset], min_order: int, max_order: int) -> float | None:
    """Search each dataset in one process; return the least time of those like the last."""
    class_path = find_peer("POWERSTUDY_MDR_CLASSPATH")
    if not class_path:
        return None
    with tempfile.TemporaryDirectory() as folder:
        timer = Path(folder, "Timer.java")
        timer.write_text(_TIMER)
        files = [Path(folder, f"{number}.tsv") for number in range(len(runs))]
        for file, data in zip(files, runs, strict=True):
            table = np.column_stack([data.genotypes, data.outcome])
            np.savetxt(
                file, table, "%d", "\t", header="\t".join([*data.names, "Class"]), comments=""
            )
        command = ["java", "-cp", class_path, timer, str(min_order), str(max_order), *files]
        times = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout.split()
    return min(float(time) for time, data in zip(times, runs, strict=True) if data is runs[-1])


@kernel
def _popcounts(rounds: int) -> np.ndarray:
    """Nothing but popcounts, in eight chains that do not wait for each other."""
    out = aligned_zeros(LANES, np.dtype(np.int32))
    a, b, c, d = filled(out, rounds), filled(out, 2), filled(out, 3), filled(out, 4)
    e, f, g, h = a + a, a + b, a + c, a + d
    b, c, d = a * a, a * f, a * g
    for _ in range(rounds):
        a, b, c, d = popcount(a), popcount(b), popcount(c), popcount(d)
        e, f, g, h = popcount(e), popcount(f), popcount(g), popcount(h)
    store(out, 0, a + b + c + d + e + f + g + h)
    return out


def _of_limit(seconds: float, people: int, snps: int, orders: range) -> str:
    """Compare with counting every person once in two thirds of the cells, at the peak rate."""
    peak = 8 * 10**6 * LANES * 32 / cpu_seconds(lambda: _popcounts(10**6), budget=0.1)
    bits = people * sum(comb(snps, order) * 2 * 3 ** (order - 1) for order in orders)
    return f"{bits / peak / seconds:.0%} of the popcount limit"


def _against_java() -> Iterator[Row]:
    data = _dataset(200, 200, 20)
    seconds = _ours("mdr", data, max_order=4)
    work, note = "MDR, 400 × 20, orders 1–4, ten folds", _of_limit(seconds, 400, 20, range(1, 5))
    yield Row(work, seconds, "Java MDR", _java([data] * 6, 1, 4), 1000, note)

    data = _dataset(1000, 1000, 1000)
    seconds = _ours("mdr", data, min_order=2, max_order=2)
    java = _java([data.subset(snps=slice(60)), data.subset(snps=slice(250))], 2, 2)
    note = _of_limit(seconds, 2000, 1000, range(2, 3))
    if java is not None:
        java *= comb(1000, 2) / comb(250, 2)
        note += "; Java's time is scaled by the number of pairs from the first 250 SNPs"
    yield Row("MDR, 2,000 × 1,000, pairs, ten folds", seconds, "Java MDR", java, 1000, note)


def rows() -> Iterator[Row]:
    yield from _against_java()
    four, pairs = {"max_order": 4}, {"min_order": 2, "max_order": 2}
    others: list[tuple[str, str, tuple[Any, ...], dict[str, Any]]] = [
        ("MDR, 4,000 × 20, orders 1–4", "mdr", (2000, 2000, 20), four),
        ("MDR, 400 × 200, orders 1–3", "mdr", (200, 200, 200), {}),
        ("MDR, 333 + 374 people × 21, orders 1–4", "mdr", (333, 374, 21), four),
        ("MDR, 40 + 360 people × 20, orders 1–4", "mdr", (40, 360, 20), four),
        ("MDR, 400 × 20, orders 1–4, 5 folds", "mdr", (200, 200, 20), {**four, "folds": 5}),
        ("MDR, 400 × 20, orders 1–4, 20 folds", "mdr", (200, 200, 20), {**four, "folds": 20}),
        ("MDR, 400 × 20, orders 1–4, 5% missing", "mdr", (200, 200, 20, "missing"), four),
        ("The same with two 10-level exposures", "mdr", (200, 200, 20, "exposures"), four),
        ("MDR, 20,000 × 1,000, pairs", "mdr", (10000, 10000, 1000), pairs),
        ("MDR, 2,000 × 10,000, pairs", "mdr", (1000, 1000, 10000), pairs),
        (
            "MDR, 240 × 77, orders 1–3, 1,000 permutations",
            "mdr",
            (120, 120, 77),
            {"permutations": 1000},
        ),
        ("QMDR, 400 × 20, orders 1–3", "mdr", (200, 200, 20, "trait"), {}),
        ("QMDR, 2,000 × 1,000, pairs", "mdr", (1000, 1000, 1000, "trait"), pairs),
        ("GMDR, 400 × 20, orders 1–3", "mdr", (200, 200, 20, "covariates"), {}),
        ("MB-MDR, 400 × 20", "mbmdr", (200, 200, 20), {}),
        ("MB-MDR, 400 × 20, covariates", "mbmdr", (200, 200, 20, "covariates"), {}),
        ("MB-MDR, 400 × 20, main effects", "mbmdr", (200, 200, 20), {"main_effects": True}),
        ("MB-MDR, 2,000 × 1,000", "mbmdr", (1000, 1000, 1000), {}),
        ("CPM, 400 × 20", "cpm", (200, 200, 20, "trait"), {}),
        ("CPM, 2,000 × 1,000", "cpm", (1000, 1000, 1000, "trait"), {}),
        ("RPM, 400 × 20", "rpm", (200, 200, 20, "trait"), {}),
        ("RPM, 2,000 × 1,000", "rpm", (1000, 1000, 1000, "trait"), {}),
    ]
    for work, method, sizes, options in others:
        yield Row(work, _ours(method, _dataset(*sizes), **options))
