"""GPNN the slow, obvious way: nested tuples, and NumPy over all the people for every node.

A tree is `(family, label, *children)`. The label is an operator, a constant or an input's row.
"""

import operator
from functools import reduce

import numpy as np

OPERATORS = (operator.add, operator.sub, operator.mul, operator.truediv)


def weight(tree):
    _, label, *children = tree
    if not children:
        return label
    left, right = map(weight, children)
    return 1.0 if label == 3 and right == 0 else OPERATORS[label](left, right)


def net_input(neuron, inputs):
    """What a neuron passes to the logistic function; infinite where it divides by zero."""
    _, label, *links = neuron
    terms = [weight(factor) * signal(source, inputs) for _, _, factor, source in links]
    if label != 3:
        return reduce(OPERATORS[label], terms)
    with np.errstate(all="ignore"):
        undefined = reduce(operator.or_, [term == 0 for term in terms[1:]])
        return np.where(undefined, np.inf, reduce(operator.truediv, terms))


def signal(tree, inputs):
    if len(tree) == 2:
        return inputs[tree[1]]
    z = net_input(tree, inputs)
    return np.where(z == np.inf, 1.0, 1 / (1 + np.exp(-np.clip(z, -16, 16))))


def error(tree, inputs, is_case):
    """Balanced error, in people."""
    called = net_input(tree, inputs) > 0
    return len(is_case) / 2 * (1 - called[is_case].mean() + called[~is_case].mean())


def walk(tree, path=()):
    """Yield the path to each subtree, and the subtree, in prefix order."""
    yield path, tree
    for place in range(2, len(tree)):
        yield from walk(tree[place], (*path, place))


def replaced(tree, path, scion):
    if not path:
        return scion
    return (*tree[: path[0]], replaced(tree[path[0]], path[1:], scion), *tree[path[0] + 1 :])


def allowed(tree, options):
    depths = [len(path) for path, _ in walk(tree)]
    return 1 < len(depths) <= options.max_size and max(depths) <= options.max_depth


def random_tree(inputs, full, options, rng):
    def branches(levels):
        return levels > 0 and (full or rng.random() < 0.5)

    def expression(levels):
        if branches(levels):
            return "weight", int(rng.integers(4)), expression(levels - 1), expression(levels - 1)
        return "weight", rng.uniform(-options.max_constant, options.max_constant)

    def source(levels):
        return neuron(levels) if branches(levels) else ("signal", int(rng.integers(inputs)))

    def neuron(levels):
        count = rng.integers(2, options.max_inputs + 1)
        links = [("link", 0, expression(depth), source(levels - 1)) for _ in range(count)]
        return "signal", int(rng.integers(4)), *links

    while True:
        depth = rng.integers(options.weight_depth + 1)
        tree = neuron(rng.integers(1, options.layers + 1))
        if allowed(tree, options):
            return tree


def crossed(mother, father, options, rng):
    points = list(walk(mother))
    cut, given = points[rng.integers(len(points))]
    points = [point for point in walk(father) if point[1][0] == given[0]]
    other_cut, taken = points[rng.integers(len(points))]
    children = replaced(mother, cut, taken), replaced(father, other_cut, given)
    return [
        child if allowed(child, options) else parent
        for child, parent in zip(children, (mother, father), strict=True)
    ]


def evolve(values, is_case, options, rng):
    """Return the least error reached, in people, with a bias input, elitism and parsimony."""
    inputs = np.vstack([np.ones(len(is_case)), values])
    size = options.population

    def judged(tree):
        return round(error(tree, inputs, is_case), 9), sum(1 for _ in walk(tree)), tree

    def ranked(deme):
        return sorted(deme, key=lambda member: member[:2])

    def bred(deme):
        errors = np.array([member[0] for member in deme])
        chances = errors.max() - errors + options.roulette_floor
        parents = [deme[at] for at in rng.choice(size, size, p=chances / chances.sum())]
        copies = size - round(options.crossover * size) // 2 * 2
        young = [deme[0], *parents[1:copies]]
        for mother, father in zip(parents[copies::2], parents[copies + 1 :: 2], strict=True):
            young += map(judged, crossed(mother[2], father[2], options, rng))
        return ranked(young)

    full = np.arange(size) < options.full * size
    demes = [
        ranked(judged(random_tree(len(inputs), kind, options, rng)) for kind in full)
        for _ in range(options.demes)
    ]
    for generation in range(1, options.generations + 1):
        demes = [bred(deme) for deme in demes]
        if generation % options.migration == 0:
            best = [deme[0] for deme in demes]
            demes = [
                ranked(deme[: size - len(best) + 1] + best[:home] + best[home + 1 :])
                for home, deme in enumerate(demes)
            ]
    return min(deme[0][0] for deme in demes)
