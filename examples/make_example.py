"""Write the example study: 600 simulated people, as a lab and a clinic would deliver them.

Risk is raised when exactly one of rs104 and rs117 is heterozygous, which leaves neither with an
effect of its own. rs109, smoking and age have plain main effects. Quality control should remove
rs121 (few calls) and rs122 (no heterozygotes). The SNP names are made up.
"""

import csv
from pathlib import Path

import numpy as np

POPULATION, PER_CLASS, SNPS = 5000, 300, 24


def main(folder: Path) -> None:
    """Write genotypes.csv and phenotypes.csv."""
    rng = np.random.default_rng(1)
    names = [f"rs{101 + number}" for number in range(SNPS)]
    first, second, single, patchy, faulty = (number - 101 for number in (104, 117, 109, 121, 122))
    maf = rng.uniform(0.15, 0.45, SNPS)
    maf[[first, second]] = 0.5
    calls = rng.binomial(2, maf, (POPULATION, SNPS))
    age = rng.normal(55, 10, POPULATION).round().astype(int)
    smoker = rng.random(POPULATION) < 0.3
    pair = (calls[:, first] == 1) != (calls[:, second] == 1)
    log_odds = -3 + 1.5 * pair + 0.5 * calls[:, single] + 0.6 * smoker + 0.03 * (age - 55)
    ill = rng.random(POPULATION) < 1 / (1 + np.exp(-log_odds))
    chosen = np.concatenate([np.flatnonzero(group)[:PER_CLASS] for group in (ill, ~ill)])

    calls[calls[:, faulty] == 1, faulty] = 0
    lost = np.where(np.arange(SNPS) == patchy, 0.3, 0.01)
    calls[rng.random(calls.shape) < lost] = -1
    alleles = [rng.choice(list("ACGT"), 2, replace=False) for _ in names]
    spellings = [[a + a, a + b, b + b, "NA"] for a, b in alleles]

    genotypes, phenotypes = [], []
    for number, person in enumerate(rng.permutation(chosen), 1):
        name = f"P{number:03}"
        letters = [spelling[call] for spelling, call in zip(spellings, calls[person], strict=True)]
        genotypes.append([name, *letters])
        status, smoking = "case" if ill[person] else "control", "yes" if smoker[person] else "no"
        phenotypes.append([name, status, rng.choice(["F", "M"]), age[person], smoking])
    phenotypes.sort(key=lambda row: row[1])
    _write(folder / "genotypes.csv", [["id", *names], *genotypes])
    _write(folder / "phenotypes.csv", [["id", "status", "sex", "age", "smoker"], *phenotypes])


def _write(path: Path, rows: list) -> None:
    with path.open("w", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(rows)


if __name__ == "__main__":
    main(Path(__file__).parent)
