"""Methods against each other, paired by replicate. Arrays are (scenarios, methods, replicates)."""

import numpy as np

from powerstudy.scoring.intervals import mean_and_error, paired_proportions, share, t_interval
from powerstudy.scoring.significance import cochran, holm, mcnemar, yates

Arrays = dict[str, np.ndarray]


def compare_power(success: np.ndarray) -> Arrays:
    """Differences and tests for each pair of methods, and Cochran's Q for all of them."""
    hit, miss = (success == 1).astype(np.float64), (success == 0).astype(np.float64)
    both, wins, neither = (a @ b.swapaxes(1, 2) for a, b in ((hit, hit), (hit, miss), (miss, miss)))
    losses = wins.swapaxes(1, 2)
    pairs = both + wins + losses + neither
    low, high = paired_proportions(both, wins, losses, pairs)
    tested = (pairs > 0) & ~np.eye(success.shape[1], dtype=bool)
    p = np.where(tested, mcnemar(wins, losses), np.nan)
    first, second = np.triu_indices(success.shape[1], 1)
    adjusted = np.full_like(p, np.nan)
    adjusted[:, first, second] = adjusted[:, second, first] = holm(p[:, first, second])
    q, q_p = cochran(success)
    return {
        "pairs": pairs,
        "wins": wins,
        "losses": losses,
        "power_difference": share(wins - losses, pairs),
        "power_difference_low": np.where(tested, low, np.nan),
        "power_difference_high": np.where(tested, high, np.nan),
        "mcnemar_p": p,
        "mcnemar_holm": adjusted,
        "yates_p": np.where(tested, yates(both + wins, pairs, both + losses, pairs), np.nan),
        "cochran_q": q,
        "cochran_p": q_p,
    }


def compare_errors(name: str, errors: np.ndarray) -> Arrays:
    """Paired differences of an error, over the replicates on which both methods have one."""
    rows = [mean_and_error(errors[:, [method]] - errors) for method in range(errors.shape[1])]
    mean, error, count = (np.stack(part, axis=1) for part in zip(*rows, strict=True))
    low, high = t_interval(mean, error, count)
    return {
        f"{name}_pairs": count,
        f"{name}_difference": mean,
        f"{name}_difference_low": low,
        f"{name}_difference_high": high,
    }


def rank_methods(success: np.ndarray, has_effect: np.ndarray) -> Arrays:
    """Rank the methods that the rule can score, over the scenarios where it scores them all."""
    power, _, n = mean_and_error(success)
    ranked = np.isfinite(power[has_effect]).any(axis=0)
    common = has_effect & np.isfinite(power[:, ranked]).all(axis=1)
    power, n = power[common], n[common, :, None]
    # Scenarios that differ only in a method's options share datasets, so sum within replicates.
    pull = np.nansum(share(success[common] - power[..., None], np.sqrt(n * (n - 1))), axis=0)
    count = np.where(ranked, common.sum(), 0)
    rivals = power[:, None, ranked]
    ranks = (rivals > power[..., None]).sum(axis=-1) + (rivals >= power[..., None]).sum(axis=-1)
    return {
        "mean_power": share(power.sum(axis=0), count),
        "mean_power_se": share(np.sqrt((pull**2).sum(axis=-1)), count),
        "mean_rank": share((ranks + 1).sum(axis=0) / 2, count),
        "ranked_scenarios": count,
    }
