"""Each command from start to exit, with warm caches of bytecode and kernels."""

import json
from collections.abc import Iterator
from functools import partial
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import Any

from benchmarks import files
from benchmarks.bench_methods import built_in_methods, usual_kind
from benchmarks.bench_study import GRID, STUDY, XOR
from benchmarks.data import MISSING, SIZES, USUAL, Size, dataset
from benchmarks.harness import Cost, Row, command

_CASES = {
    "400 × 20": (USUAL, 100),
    "10 × people": (SIZES[1], 100),
    "10 × SNPs": (SIZES[2], 100),
    "10 × replicates": (USUAL, 1000),
}


def rows() -> Iterator[Row]:
    """Replicates are datasets for `simulate` and `run`, and permutations for `analyze`."""
    jobs = {"`simulate`": _simulate, "`run`, `mdr` and `plr`": _study, "`analyze`, `mdr`": _analyze}
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for work, job in jobs.items():
            job(Path(mkdtemp(dir=folder)), USUAL, 20, MISSING[-1])
            for (case, (size, replicates)), missing in product(_CASES.items(), MISSING):
                cost = job(Path(mkdtemp(dir=folder)), size, replicates, missing)
                yield Row(work, cost, case=case)
        yield from _others(folder)


def run_study(folder: Path, study: dict[str, Any], *arguments: object, **how: Any) -> Cost:
    """`powerstudy run` on this experiment, written to a file in `folder`."""
    (folder / "study.yaml").write_text(json.dumps(study))
    return command("run", "study.yaml", *arguments, folder=folder, **how)


def _design(size: Size, missing: float) -> dict[str, float]:
    return {"cases": size.cases, "controls": size.controls, "snps": size.snps, "missing": missing}


def _simulate(folder: Path, size: Size, replicates: int, missing: float) -> Cost:
    settings = [f"{key}={value}" for key, value in _design(size, missing).items()]
    return command("simulate", XOR, *settings, f"replicates={replicates}", folder=folder)


def _study(folder: Path, size: Size, replicates: int, missing: float) -> Cost:
    changes = {"design": _design(size, missing), "methods": GRID["methods"]}
    return run_study(folder, STUDY | changes | {"replicates": replicates}, "--jobs", 1)


def _analyze(folder: Path, size: Size, permutations: int, missing: float) -> Cost:
    path = files.write(dataset(size, missing), folder, "csv")
    return command("analyze", path, "methods=mdr", f"permutations={permutations}", folder=folder)


def _others(folder: Path) -> Iterator[Row]:
    def twice(*arguments: object) -> Cost:
        return [command(*arguments, folder=folder) for _ in range(2)][-1]

    binary: dict[str, Any] = {m.name: {} for m in built_in_methods() if not usual_kind(m)}
    every = partial(run_study, folder, STUDY | {"methods": binary, "replicates": 1}, "--jobs", 1)
    every("--out", "first")
    yield Row(f"`run`, {USUAL}, {len(binary)} methods, one replicate", every("--out", "all"))
    yield Row("`report` of that study", command("report", "all", folder=folder))
    yield Row(f"`model {XOR}`", twice("model", XOR))
    yield Row(f"`size {XOR} mdr`", command("size", XOR, "mdr", "--jobs", 1, folder=folder))
    yield Row("`list`", twice("list"))
    data = dataset(USUAL, MISSING[-1])
    paths = [files.write(data, folder, suffix) for suffix in files.WRITERS if suffix != "vcf"]
    slowest = max(twice("analyze", path, "methods=mdr", "--dry-run") for path in paths)
    yield Row(f"`analyze --dry-run`, {USUAL}, the slowest of {len(paths)} formats", slowest)
    yield Row(f"`analyze` at its defaults, {USUAL}", command("analyze", paths[0], folder=folder))
