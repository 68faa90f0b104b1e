"""Exact-set power on random models: `python -m benchmarks.bayes_power [seed [models [datasets]]]`.

`bayes` was developed on seed 1, so any other seed is a fair test. "better" takes whichever of MDR
and PLR did better in each scenario.
"""

import sys
from collections import defaultdict

import numpy as np

from benchmarks.bayes_models import scenarios
from powerstudy import detect

METHODS = "bayes", "mdr", "plr"


def main(seed: int = 2, models: int = 20, datasets: int = 20) -> None:
    """Print the mean power for each kind of model, with every method at its defaults."""
    rng = np.random.default_rng(seed)
    powers = defaultdict(list)
    for scenario in scenarios(seed, models):
        draws = (scenario.draw(rng) for _ in range(datasets))
        hits = [
            [set(detect(method, data, seed=1).selected) == causal for method in METHODS]
            for data, causal in draws
        ]
        power = np.mean(hits, axis=0)
        for group in (f"{scenario.kind}, {len(scenario.maf)}", "all"):
            powers[group].append([*power, power[1:].max()])
    print(f"{'kind, loci':12}", *(f"{name:>6}" for name in (*METHODS, "better")))
    for group in sorted(powers, key=lambda group: group == "all"):
        print(f"{group:12}", *(f"{power:6.2f}" for power in np.mean(powers[group], axis=0)))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
