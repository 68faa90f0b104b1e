"""Making models: strict tables beside GAMETES (POWERSTUDY_GAMETES_JAR), and the rest alone."""

import subprocess
import tempfile
from collections.abc import Iterator
from functools import partial
from itertools import count, product
from pathlib import Path

from benchmarks.harness import Row, cpu_seconds, find_peer
from powerstudy.study.catalog import load_model

PEER = "GAMETES 2.2"

_seeds = count()


def rows() -> Iterator[Row]:
    jar = find_peer("POWERSTUDY_GAMETES_JAR")
    start_up = _gametes(jar, 2, 0.4, 0.01)[0] if jar else 0.0
    for loci, maf in [(4, 0.2), (5, 0.4), (5, 0.2)]:
        work = f"A strict table, {loci} loci, MAF {maf}, h² 0.03"
        seconds = cpu_seconds(partial(_strict, loci, maf, 0.03), budget=0.3)
        theirs, found = _gametes(jar, loci, maf, 0.03) if jar else (None, True)
        note = "" if found else "GAMETES gives up after 100,000 attempts"
        yield Row(work, seconds, PEER, theirs and max(theirs - start_up, 0.0), 10, note)
    cells = product((2, 3, 4, 5), (0.2, 0.4), (0.005, 0.01, 0.015, 0.02, 0.03))
    slowest = max(cpu_seconds(partial(_strict, *cell), budget=0.02) for cell in cells)
    yield Row("The slowest of Motsinger's 40 cells, strict", slowest, note="target: under 1 s")
    others = {
        "A strict table, 6 loci, MAF 0.2, h² 0.03": partial(_strict, 6, 0.2, 0.03),
        "Both targets on a logit model": partial(
            load_model, "he2009/three_locus_3", heritability=0.05, prevalence=0.1
        ),
        "Both targets on a shape of 10 loci": partial(
            load_model, "null/main_effects", loci=10, heritability=0.05
        ),
    }
    for work, make in others.items():
        yield Row(work, cpu_seconds(make, budget=0.3))


def _strict(loci: int, maf: float, heritability: float) -> None:
    """A new seed each time, so that the median is not one lucky table's."""
    pure = {"seed": next(_seeds)}
    load_model("pure/strict", loci=loci, maf=maf, heritability=heritability, pure=pure)


def _gametes(jar: str, loci: int, maf: float, heritability: float) -> tuple[float, bool]:
    """GAMETES's time to find one table at prevalence 0.3, and whether it did."""
    model = f"-h {heritability} -p 0.3 {f'-a {maf} ' * loci}-o strict"
    command = ["java", "-jar", str(Path(jar).resolve()), "-M", model]
    command += ["-q", "1", "-p", "1", "-t", "100000"]
    seeds = count(1)
    with tempfile.TemporaryDirectory() as folder:

        def run() -> None:
            seeded = [*command, "-r", str(next(seeds))]
            subprocess.run(seeded, cwd=folder, capture_output=True, check=True)

        seconds = cpu_seconds(run, budget=3, warm=False)
        return seconds, Path(folder, "strict_Models.txt").exists()
