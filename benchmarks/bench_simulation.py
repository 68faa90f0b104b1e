"""Drawing datasets, and writing them beside GAMETES (set POWERSTUDY_GAMETES_JAR to its jar)."""

import subprocess
import tempfile
from pathlib import Path
from typing import Any

from benchmarks.harness import Row, cpu_seconds, find_peer
from powerstudy.formats.writers import Format, write_dataset, write_truth
from powerstudy.settings import build
from powerstudy.simulation.design import Design
from powerstudy.simulation.simulator import Simulator
from powerstudy.study.catalog import load_model

DATASETS = 100
PEER_DATASETS = 30
MODEL = {"loci": 2, "maf": 0.2, "pure": {}, "heritability": 0.1}
# GAMETES draws each noise SNP's MAF from this range.
WIDE = {"cases": 1000, "controls": 1000, "snps": 1000, "noise_maf": [0.01, 0.5]}


def rows() -> list[Row]:
    small, noise = _simulator(), {"genotyping_error": 0.05, "missing": 0.05}
    draws = {
        "400 × 20": small,
        "4,000 × 20": _simulator(sample_size=4000),
        "400 × 200": _simulator(snps=200),
        "1,003 × 77, 3 controls per case": _simulator(sample_size=1003, control_ratio=3, snps=77),
        "2,000 × 1,000": _simulator(**WIDE),
        "2,000 × 1,000, wrong and missing calls": _simulator(**WIDE, **noise),
        "2,000 × 1,000, LD blocks": _simulator(**WIDE, ld_block=10),
        "2,000 × 1,000, planted in 1,500 given people": Simulator(
            small.model,
            Design(sample_size=2000),
            seed=1,
            pool=_simulator(**WIDE).replicate(0).data.subset(slice(1500)),
        ),
    }
    return [
        *(Row(f"Simulate {what}", _draw(simulator)) for what, simulator in draws.items()),
        Row("Fresh people, 400 × 20", cpu_seconds(small.replicate(0).fresh, budget=0.2)),
        Row(
            f"{DATASETS} datasets of 2,000 × 1,000 written as text",
            _write("txt"),
            "GAMETES 2.2",
            _gametes(),
            target=10,
            note=f"GAMETES: scaled from {PEER_DATASETS} datasets, less a run that writes one",
        ),
        Row(f"{DATASETS} datasets of 2,000 × 1,000 written as PLINK bed", _write("bed")),
    ]


def _simulator(**design: Any) -> Simulator:
    return Simulator(load_model(MODEL), build(Design, design), seed=1)


def _draw(simulator: Simulator) -> float:
    return cpu_seconds(lambda: simulator.replicate(0), budget=0.2)


def _write(format: Format) -> float:
    simulator = _simulator(**WIDE)

    def work() -> None:
        for number in range(DATASETS):
            drawn, stem = simulator.replicate(number), Path(folder, str(number))
            write_dataset(drawn.data, stem, format)
            write_truth(drawn.truth, stem, {})

    with tempfile.TemporaryDirectory() as folder:
        return cpu_seconds(work, budget=0, warm=False)


def _gametes() -> float | None:
    jar = find_peer("POWERSTUDY_GAMETES_JAR")
    if not jar:
        return None

    def seconds(datasets: int) -> float:
        command = ["java", "-jar", str(Path(jar).resolve()), "-r", "1", "-q", "1"]
        command += ["-M", "-h 0.1 -a 0.2 -a 0.2 -o model"]
        command += ["-D", f"-n 0.01 -x 0.5 -a 1000 -s 1000 -w 1000 -r {datasets} -o data"]
        with tempfile.TemporaryDirectory() as folder:
            taken = cpu_seconds(
                lambda: subprocess.run(command, cwd=folder, check=True, capture_output=True),
                budget=0,
                warm=False,
            )
            if (found := len(list(Path(folder).glob("data*/*.txt")))) != datasets:
                raise RuntimeError(f"GAMETES wrote {found} datasets of {datasets}")
        return taken

    return (seconds(PEER_DATASETS + 1) - seconds(1)) * DATASETS / PEER_DATASETS
