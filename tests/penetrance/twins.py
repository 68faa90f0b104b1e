"""Slow, obvious versions of a model's properties, worked out cell by cell."""

import math
from collections import defaultdict
from itertools import product

import numpy as np


def frequencies(mafs):
    table = np.empty((3,) * len(mafs))
    for cell in product(range(3), repeat=len(mafs)):
        table[cell] = math.prod(
            math.comb(2, g) * q**g * (1 - q) ** (2 - g) for g, q in zip(cell, mafs, strict=True)
        )
    return table


def weights(model):
    return model.frequencies if None in model.maf else frequencies(model.maf)


def prevalence_and_heritability(model):
    cells = list(zip(weights(model).flat, model.penetrance.flat, strict=True))
    mean = sum(w * f for w, f in cells)
    return mean, sum(w * (f - mean) ** 2 for w, f in cells) / (mean * (1 - mean))


def cases_and_people(model, axes):
    """For each combination of these axes' levels, the shares affected and in all."""
    cases, people = defaultdict(float), defaultdict(float)
    for cell, weight in np.ndenumerate(weights(model)):
        key = tuple(cell[axis] for axis in axes)
        cases[key] += weight * model.penetrance[cell]
        people[key] += weight
    return np.array(list(cases.values())), np.array(list(people.values()))


def largest_effect(model, axes):
    cases, people = cases_and_people(model, axes)
    return np.abs(cases / people - cases.sum()).max()


def best_error(model, axes):
    """Try every way to call the cells high or low."""
    cases, people = cases_and_people(model, axes)
    controls = people - cases
    calls = np.array(list(product((0, 1), repeat=len(cases))))
    return ((1 - calls) @ cases / cases.sum() + calls @ controls / controls.sum()).min() / 2
