"""How often the pair scans reject a true null: `python -m benchmarks.pair_scan_level [datasets]`.

Each row gives the share of datasets with `p_value` ≤ 0.05, and in brackets the share that
Bonferroni's correction of the best pair's nominal p-value would reject.
"""

import sys
from dataclasses import dataclass

import numpy as np

from powerstudy import Dataset, detect


@dataclass(frozen=True)
class Null:
    """Twenty SNPs without interaction.

    Attributes:
        controls: Zero for a skewed trait, which is measured on `cases` people.
        main: The effect of the first SNP's heterozygote and of carrying the third's minor allele.
        linked: The chance that an allele of the second SNP is copied from the first.
    """

    cases: int
    controls: int
    maf: float
    main: float = 0.0
    linked: float = 0.0

    def draw(self, rng: np.random.Generator) -> Dataset:
        """One dataset."""
        people = self.cases + self.controls
        alleles = rng.random((2, people, 20), np.float32) < self.maf
        copied = rng.random((2, people)) < self.linked
        alleles[..., 1] = np.where(copied, alleles[..., 0], alleles[..., 1])
        calls = alleles.sum(axis=0)
        effect = self.main * ((calls[:, 0] == 1).astype(float) + (calls[:, 2] > 0))
        if not self.controls:
            return Dataset(calls, effect + rng.lognormal(size=people))
        liability = effect + rng.logistic(size=people)
        return Dataset(calls, liability >= np.sort(liability)[self.controls])


NULLS = [
    *(Null(200, 200, maf) for maf in (0.05, 0.1, 0.2, 0.3, 0.5)),
    Null(50, 50, 0.5),
    *(Null(50, 450, maf) for maf in (0.1, 0.5)),
    *(Null(200, 200, maf, main=1.5) for maf in (0.1, 0.4)),
    Null(1000, 1000, 0.4, main=1.0, linked=0.6),
    *(Null(400, 0, maf) for maf in (0.05, 0.3)),
]


def rejections(method: str, null: Null, datasets: int) -> np.ndarray:
    """The share rejected at 0.05 by `p_value`, and by the nominal p-value times the pairs."""
    rng = np.random.default_rng(1)
    findings = (detect(method, null.draw(rng), top=1) for _ in range(datasets))
    p_values = np.array(
        [(f.p_value, f.interactions[0].p_value, f.details["pairs"]) for f in findings]
    )
    return np.mean([p_values[:, 0] <= 0.05, p_values[:, 1] * p_values[:, 2] <= 0.05], axis=1)


def main(datasets: int = 2000) -> None:
    """Print the table."""
    for null in NULLS:
        methods = ["boost", "pair_logistic"] if null.controls else ["pair_logistic"]
        shares = ("{} {:.3f} ({:.3f})".format(m, *rejections(m, null, datasets)) for m in methods)
        print(null, *shares, sep="  ", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
