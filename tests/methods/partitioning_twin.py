"""MB-MDR, CPM and RPM on one set, written plainly on people rather than on tables."""

from functools import cache
from itertools import combinations

import numpy as np
from scipy import stats


def cells_of(data, snps):
    columns = data.columns(snps)
    return np.ravel_multi_index(data.genotypes[:, columns].T, data.levels[columns])


def wald(member, outcome, offset):
    """The signed Wald statistic of membership, and its p-value, from statsmodels."""
    import statsmodels.api as sm

    design = np.column_stack([np.ones(len(member)), member])
    if outcome.dtype != np.int8:
        model = sm.OLS(outcome - offset, design).fit()
        return model.tvalues[1], model.pvalues[1]
    weights = np.ones(len(member))
    if len(set(zip(member, outcome, strict=True))) < 4:
        # Half a case and half a control join each side, shared among its people's offsets.
        share = 0.5 / np.where(member, member.sum(), (~member).sum())
        outcome, weights = (outcome + share) / (1 + 2 * share), 1 + 2 * share
    model = sm.GLM(outcome, design, sm.families.Binomial(), offset=offset, var_weights=weights)
    model = model.fit(tol=1e-12)
    return model.tvalues[1], model.pvalues[1]


def mbmdr(cell, outcome, offset, alpha=0.1):
    label = np.zeros(len(cell))
    for number in np.unique(cell):
        z, p = wald(cell == number, outcome, offset)
        label[cell == number] = np.sign(z) * (p <= alpha)
    sides = [label == side for side in (1, -1)]
    return max((wald(side, outcome, offset)[0] ** 2 for side in sides if side.any()), default=0)


def partitions(cells):
    if not cells:
        yield []
        return
    for rest in partitions(cells[1:]):
        yield [cells[:1], *rest]
        for place, group in enumerate(rest):
            yield [*rest[:place], cells[:1] + group, *rest[place + 1 :]]


def cpm(cell, trait, dealt, min_group, min_r2):
    """The best held-out R², or adjusted R² if `dealt` is empty, and the number of partitions."""

    @cache
    def errors(group):
        inside, held_out = np.isin(cell, group), 0.0
        for fold in dealt:
            for number in np.unique(fold):
                known = trait[inside & (fold != number)]
                mean = (known if len(known) else trait[fold != number]).mean()
                held_out += ((trait[inside & (fold == number)] - mean) ** 2).sum() / len(dealt)
        return inside.sum(), trait[inside].var() * inside.sum(), held_out

    people, total, best, count = len(trait), trait.var() * len(trait), 0.0, 0
    for groups in partitions(tuple(np.unique(cell).tolist())):
        sizes, within, held_out = zip(*map(errors, groups), strict=True)
        count += len(groups) > 1
        adjusted = 1 - sum(within) / (people - len(groups)) / (total / (people - 1))
        if len(groups) > 1 and min(sizes) >= min_group and adjusted >= min_r2:
            best = max(best, 1 - sum(held_out) / total if dealt else adjusted)
    return best, count


def games_howell_differs(a, b, groups, alpha):
    if min(len(a), len(b)) == 1:
        return False
    u, v = a.var(ddof=1) / len(a), b.var(ddof=1) / len(b)
    if u + v == 0:
        return a.mean() != b.mean()
    q = abs(a.mean() - b.mean()) * np.sqrt(2 / (u + v))
    df = (u + v) ** 2 / (u**2 / (len(a) - 1) + v**2 / (len(b) - 1))
    single = 2 * stats.t.sf(q / np.sqrt(2), df)
    if single > alpha or single * groups * (groups - 1) / 2 < alpha:  # spares the slow integral
        return single < alpha
    return stats.studentized_range.sf(q, groups, df) < alpha


def rpm(cell, trait, alpha=0.05):
    groups = [trait[cell == number] for number in np.unique(cell)]
    while True:
        pairs = sorted(
            combinations(range(len(groups)), 2),
            key=lambda pair: abs(groups[pair[0]].mean() - groups[pair[1]].mean()),
        )
        for i, j in pairs:
            if not games_howell_differs(groups[i], groups[j], len(groups), alpha):
                groups[i] = np.append(groups[i], groups.pop(j))
                break
        else:
            return 1 - sum(group.var() * len(group) for group in groups) / trait.var() / len(trait)
