"""MDR, GMDR and QMDR as the papers tell them, one set and one fold at a time, in fractions."""

from collections import Counter, defaultdict
from fractions import Fraction
from itertools import combinations
from math import copysign, sqrt

CODES = {"high": 1, "low": -1, "unclassified": 0}


def class_weights(outcome):
    cases = int(outcome.sum())
    return [Fraction(1, cases) if y else Fraction(-1, len(outcome) - cases) for y in outcome]


def accuracy(labels, values):
    """The share of all weight that lies on the side of its label; half for the unclassified."""
    right = sum(
        abs(value) * (label * value > 0 if label else Fraction(1, 2))
        for label, value in zip(labels, values, strict=True)
    )
    return right / sum(map(abs, values))


def signed_t_squared(labels, values):
    groups = [[v for g, v in zip(labels, values, strict=True) if (g > 0) == h] for h in (1, 0)]
    if not all(groups):
        return 0
    means = [Fraction(sum(group), len(group)) for group in groups]
    within = sum((v - mean) ** 2 for group, mean in zip(groups, means, strict=True) for v in group)
    variance = within / (len(values) - 2) * sum(Fraction(1, len(group)) for group in groups)
    return (means[0] - means[1]) * abs(means[0] - means[1]) / variance


def t_of(squared):
    return copysign(sqrt(abs(squared)), squared)


def train(cells, values, centred, ties, empty):
    """Return a function from a cell to its label."""
    members = defaultdict(list)
    for cell, value in zip(cells, values, strict=True):
        members[cell].append(value)
    threshold = Fraction(sum(values), len(values)) if centred else 0
    labels = {}
    for cell, held in members.items():
        excess = sum(held) - threshold * len(held)
        labels[cell] = CODES["high" if excess > 0 else "low" if excess < 0 else ties]
    return lambda cell: labels.get(cell, CODES[empty])


def one_order(genotypes, values, fold, order, *, centred=False, ties="high", empty="high"):
    """Return the fold winners, and each person's label while held out."""
    fitness = signed_t_squared if centred else accuracy
    winners, held_out = [], [0] * len(values)
    for number in range(max(fold) + 1):
        rows = [row for row in range(len(values)) if fold[row] != number]
        known, best = [values[row] for row in rows], None
        for columns in combinations(range(genotypes.shape[1]), order):
            cells = list(map(tuple, genotypes[:, columns].tolist()))
            label = train([cells[row] for row in rows], known, centred, ties, empty)
            score = fitness([label(cells[row]) for row in rows], known)
            if best is None or score > best[0]:
                best = score, columns, [label(cell) for cell in cells]
        winners.append(best[1])
        for row in set(range(len(values))) - set(rows):
            held_out[row] = best[2][row]
    return winners, held_out


def most_frequent(winners):
    votes = Counter(winners)
    return min(votes, key=lambda columns: (-votes[columns], columns)), max(votes.values())
