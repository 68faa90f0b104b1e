"""Draw the bootstrap samples of a forest."""

import numpy as np

from powerstudy.kernels.compiler import kernel


@kernel
def draw_bags(
    trees: int, units: np.ndarray, kept: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Draw as many units as there are, with replacement, for each tree.

    Args:
        trees: How many samples to draw.
        units: The unit of each person, numbered from 0.
        kept: The chance that each person, once drawn, stays in the bag; below 1 it thins a class.
        rng: The source of the draws.

    Returns:
        Trees × people counts of draws; the same shape with each row starting with the people
        whose unit was never drawn, in random order; and how many those are.
    """
    people, count = len(units), 0
    for unit in units:
        count = max(count, unit + 1)
    bags, left_out = np.empty((trees, people), np.uint8), np.zeros((trees, people), np.uint32)
    draws, sizes = np.zeros(count, np.uint8), np.empty(trees, np.int64)
    for tree in range(trees):
        for unit in range(count):
            draws[unit] = 0
        for _ in range(count):
            draws[int(rng.random() * count)] += 1
        size = 0
        for person in range(people):
            drawn = draws[units[person]]
            left_out[tree, size] = person
            size += drawn == 0
            # Thinning draws, not people, would leave the larger class more people and more leaves.
            bags[tree, person] = drawn * (kept[person] == 1 or rng.random() < kept[person])
        for place in range(1, size):
            other = int(rng.random() * (place + 1))
            person = left_out[tree, place]
            left_out[tree, place], left_out[tree, other] = left_out[tree, other], person
        sizes[tree] = size
    return bags, left_out, sizes
