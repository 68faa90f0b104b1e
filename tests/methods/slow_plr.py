"""Penalised logistic regression the slow, obvious way: dense matrices, one row per person."""

from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy.special import expit


class Model(NamedTuple):
    terms: list
    score: float
    deviance: float
    df: float
    eta: np.ndarray  # of everyone, in training or not


def fit(calls, outcome, training, terms, ridge, cost):
    blocks = [np.ones((len(calls), 1))]
    for term in terms:
        cell = np.unique(calls[:, sorted(term)], axis=0, return_inverse=True)[1]
        blocks.append(np.eye(cell.max() + 1)[cell])
    design = np.hstack(blocks)
    x, y = design[training], outcome[training]
    penalty = np.diag([0] + [2 * ridge] * (x.shape[1] - 1))

    def deviance(beta):
        return 2 * np.logaddexp(0, x @ beta * (1 - 2 * y)).sum()

    def objective(beta):
        return deviance(beta) + beta @ penalty @ beta

    beta, moved = np.zeros(x.shape[1]), np.inf
    while True:
        eta = x @ beta
        information = x.T * (expit(eta) * expit(-eta)) @ x
        if moved < 1e-6:
            break
        step = np.linalg.solve(information + penalty, (y - expit(eta)) @ x - penalty @ beta)
        moved = np.abs(x @ step).max()
        while objective(beta + step) > objective(beta) + 1e-10:
            step /= 2
        beta = beta + step
    df = np.trace(np.linalg.solve(information + penalty, information))
    return Model(terms, deviance(beta) + cost * df, deviance(beta), df, design @ beta)


def candidates(terms, snps):
    found = []
    for snp in snps:
        if {snp} not in terms:
            found += [{snp}] + [term | {snp} for term in terms if snp not in term]
    found += [a | b for a, b in combinations(terms, 2) if 1 in (len(a), len(b)) and not a & b]
    return [term for term in found if term not in terms]


def select(calls, outcome, training, ridge, max_terms, criterion="bic", direction="both"):
    cost = np.log(len(training)) if criterion == "bic" else 2
    tie = 1e-9 + 1e-15 * len(training) / ridge

    def best(choices):
        models = [fit(calls, outcome, training, terms, ridge, cost) for terms in choices]
        least = min(model.score for model in models)
        return next(model for model in models if model.score <= least + tie)

    snps = np.flatnonzero(np.ptp(calls[training], axis=0)).tolist()
    path = [best([[]])]
    for _ in range(min(max_terms, 2 ** len(snps) - 1)):
        terms = path[-1].terms
        path.append(best([*terms, term] for term in candidates(terms, snps)))
    if direction == "both":
        path = path[-1:]
        while terms := path[0].terms:
            removable = [term for term in terms if not any(term < other for other in terms)]
            path.insert(0, best([kept for kept in terms if kept != term] for term in removable))
    least = min(model.score for model in path)
    return next(model for model in path if model.score <= least + 1e-5)
