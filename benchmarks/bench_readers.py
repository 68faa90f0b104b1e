"""Reading real data, and the permutation test of an analysis."""

import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.harness import Row, cpu_seconds, find_peer
from powerstudy.dataset import Dataset
from powerstudy.formats.read import read_genotypes
from powerstudy.kernels.threads import limit_threads
from powerstudy.study.analysis.plan import Plan

_READ_AND_FILTER = """
import resource, sys, time
from powerstudy.kernels.threads import limit_threads
from powerstudy.study.analysis.plan import Plan
with limit_threads(1):
    Plan(sys.argv[1], {"methods": "mdr", "filter": 100, "snps": "rs1*"})
    start = time.process_time()
    Plan(sys.argv[1], {"methods": "mdr", "filter": 100})
print(time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
"""


def rows() -> Iterator[Row]:
    """Text formats at two sizes, a large bed file, and MDR with permutations."""
    with TemporaryDirectory() as scratch, limit_threads(1):
        for people, snps in ((2000, 1000), (2003, 10_001)):
            yield from _text_rows(Path(scratch), people, snps)
        yield _bed_row(Path(scratch), 5000, 100_000)
        rng = np.random.default_rng(1)
        data = Dataset(rng.binomial(2, 0.3, (240, 77)), np.arange(240) % 2)
        plan = Plan(data, {"methods": "mdr", "permutations": 1000})
        work = "analyze: MDR, 240 × 77, orders 1–3, 1,000 permutations"
        yield Row(work, cpu_seconds(plan.run), note="target: under 10 s")


def _text_rows(folder: Path, people: int, snps: int) -> Iterator[Row]:
    rng = np.random.default_rng(1)
    calls = rng.choice(4, (people, snps), p=[0.48, 0.41, 0.09, 0.02])
    ids, names = [f"P{i}" for i in range(people)], [f"rs{j}" for j in range(snps)]
    size = f"{people:,} × {snps:,}, 2% missing"

    csv = folder / "study.csv"
    letters = np.array(["AA", "AG", "GG", "NA"], object)[calls]
    lines = (",".join([name, *row]) for name, row in zip(ids, letters, strict=True))
    csv.write_text("\n".join([",".join(["id", *names]), *lines, ""]))
    yield Row(f"Read CSV in letters, {size}", cpu_seconds(partial(read_genotypes, csv), warm=False))

    vcf = folder / "study.vcf"
    header = "#CHROM POS ID REF ALT QUAL FILTER INFO FORMAT".replace(" ", "\t")
    spelt = np.array(["0/0", "0/1", "1/1", "./."], object)[calls.T]
    lines = ("\t".join([f"1\t{j}\trs{j}\tA\tG\t.\t.\t.\tGT", *row]) for j, row in enumerate(spelt))
    meta = '##contig=<ID=1>\n##FORMAT=<ID=GT,Number=1,Type=String,Description="Genotype">'
    vcf.write_text("\n".join(["##fileformat=VCFv4.2", meta, "\t".join([header, *ids]), *lines, ""]))
    work, seconds = f"Read VCF, {size}", cpu_seconds(partial(read_genotypes, vcf))
    if find_spec("cyvcf2") is None:
        yield Row(work, seconds, "cyvcf2")
    else:
        yield Row(work, seconds, "cyvcf2", cpu_seconds(partial(_with_cyvcf2, vcf)))


def _with_cyvcf2(path: Path) -> np.ndarray:
    from cyvcf2 import VCF

    return np.array([v.gt_types.astype(np.int8) for v in VCF(path, gts012=True, strict_gt=True)])


def _bed_row(folder: Path, people: int, snps: int) -> Row:
    """Timed in a process of its own, for the sake of its peak memory."""
    rng, stem = np.random.default_rng(1), folder / "large"
    # Every hundredth person has no status, and every tenth SNP fails a filter.
    status = np.where(np.arange(people) % 100, np.arange(people) % 2 + 1, -9)
    stem.with_suffix(".fam").write_text(
        "".join(f"F P{i} 0 0 1 {s}\n" for i, s in enumerate(status))
    )
    stem.with_suffix(".bim").write_text("".join(f"1 rs{j} 0 {j} G A\n" for j in range(snps)))
    codes = rng.choice(4, (1000, people), p=[0.09, 0.02, 0.41, 0.48])
    codes[::10] = 3
    block = (codes.reshape(-1, 4) @ [1, 4, 16, 64]).astype(np.uint8).tobytes()
    stem.with_suffix(".bed").write_bytes(b"\x6c\x1b\x01" + block * (snps // 1000))
    command = [sys.executable, "-c", _READ_AND_FILTER, f"{stem}.bed"]
    seconds, peak = map(float, subprocess.check_output(command).split())
    gigabytes = peak / 1e9 * (1 if sys.platform == "darwin" else 1024)
    peer_seconds = None
    if plink := find_peer("POWERSTUDY_PLINK", "plink1.9"):
        options = "--geno 0.2 --maf 0.01 --hwe 1e-6 include-nonctrl --make-bed --threads 1 --silent"
        command = [plink, "--bfile", str(stem), "--out", str(folder / "kept"), *options.split()]
        peer_seconds = cpu_seconds(partial(subprocess.run, command, check=True), warm=False)
    work = f"Read and filter bed, {people:,} × {snps:,}"
    note = f"peak memory {gigabytes:.2f} GB; target: under 2 GB"
    return Row(work, seconds, "PLINK 1.9", peer_seconds, note=note)
