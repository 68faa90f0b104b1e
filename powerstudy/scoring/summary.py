"""From stored findings to every score of a result. Arrays are (scenarios, methods, replicates)."""

from collections.abc import Mapping

import numpy as np

from powerstudy.scoring.calibration import matched_power
from powerstudy.scoring.comparisons import Arrays, compare_errors, compare_power, rank_methods
from powerstudy.scoring.intervals import mean_and_error, share, wilson
from powerstudy.scoring.rules import Judge, Scoring
from powerstudy.variables import FAILED, NOT_APPLICABLE, OK


def successes(judge: Judge, ok: np.ndarray, failed: np.ndarray) -> np.ndarray:
    """Return 1 or 0 per replicate, a failed fit being a miss; NaN where nothing can be scored."""
    only_misses = ~ok.any(axis=-1) & (failed & ~judge.null).any(axis=-1)
    serves = (judge.scorable() & ok).any(axis=-1) | only_misses
    scored = (ok | failed) & serves[..., None]
    return np.where(scored, judge.success() & ok, np.nan).astype(np.float32)


def summarise(
    stored: Mapping[str, np.ndarray], scoring: Scoring, tests_interaction: np.ndarray, seed: int
) -> Arrays:
    """Return the `SCORES`, `COMPARISONS` and `RANKING` of `variables`, and `status`.

    `tests_interaction` tells, per method, whether its null hypothesis allows main effects.
    """
    status = stored["status"].copy()
    ok, failed = (status == OK) | (status == NOT_APPLICABLE), status == FAILED
    judge = Judge(stored, scoring)
    success = successes(judge, ok, failed)
    status[ok] = OK
    status[ok & np.isnan(success)] = NOT_APPLICABLE
    n = (ok | failed).sum(axis=-1)
    scores = {"status": status, "success": success, "n": n, "failures": failed.sum(axis=-1)}
    scores |= _rate("power", success == 1, np.isfinite(success).sum(axis=-1))
    selects = ok & (judge.count >= 0)
    judged = np.where((selects & ~judge.null).any(axis=-1), n, 0)
    for name, miss in judge.misses().items():
        scores[name] = share((miss & selects).sum(axis=-1), judged)
    scores |= _false_positives(stored, judge, selects, n, tests_interaction)
    scores |= _errors(stored)
    if "null_statistic" in stored:
        scores |= _size_matched(stored, judge, ok, failed, seed)
    scores |= compare_power(success)
    scores |= compare_errors("error", stored["cv_error"])
    scores |= compare_errors("true_error", stored["fresh_error"])
    return scores | rank_methods(success, stored["model_has_effect"])


def _rate(name: str, events: np.ndarray, trials: np.ndarray) -> Arrays:
    count = np.where(trials > 0, events.sum(axis=-1), 0)
    low, high = wilson(count, trials)
    return {name: share(count, trials), f"{name}_low": low, f"{name}_high": high}


def _false_positives(
    stored: Mapping[str, np.ndarray],
    judge: Judge,
    selects: np.ndarray,
    n: np.ndarray,
    tests_interaction: np.ndarray,
) -> Arrays:
    has_p = np.isfinite(stored["p_value"])
    rejects = stored["p_value"] <= judge.scoring.alpha
    # A method without a p-value stands by whatever it selects.
    reports = selects & (rejects | ~has_p)
    additive = ~stored["model_interacts"][:, None]
    null_holds = np.where(tests_interaction, additive, ~stored["model_has_effect"][:, None])
    selecting = n * selects.any(axis=-1)
    noise = judge.noise_selected() * reports
    claims = stored["claims_interaction"] & reports
    return {
        **_rate("false_positive_rate", rejects, n * (null_holds & has_p.any(axis=-1))),
        **_rate("false_interaction_rate", claims, selecting * additive),
        **_rate("noise_rate", noise > 0, selecting),
        "noise_selected": share(noise.sum(axis=-1), selecting),
    }


def _errors(stored: Mapping[str, np.ndarray]) -> Arrays:
    scores = {}
    for name, source in (("prediction_error", "cv_error"), ("true_error", "fresh_error")):
        scores[name], scores[f"{name}_se"], _ = mean_and_error(stored[source])
    for name in ("sensitivity", "specificity", "auc"):
        scores[name] = mean_and_error(stored[f"fresh_{name}"])[0]
    return scores


def _size_matched(
    stored: Mapping[str, np.ndarray], judge: Judge, ok: np.ndarray, failed: np.ndarray, seed: int
) -> Arrays:
    """Where the model has no effect, this is the false-positive rate that the threshold gives."""
    statistic = stored["statistic"]
    found = judge.found() & ok & ~np.isnan(statistic)
    serves = (ok & ~np.isnan(statistic) & (judge.locatable() | judge.null)).any(axis=-1)
    luck: np.ndarray = np.random.default_rng(seed).random(ok.shape[-1:])
    values = np.full((*ok.shape[:2], 4), np.nan)
    for cell in zip(*np.nonzero(serves), strict=True):
        null, done = stored["null_statistic"][cell], ok[cell] | failed[cell]
        if len(null := null[~np.isnan(null)]):
            values[cell] = matched_power(
                found[cell][done], statistic[cell][done], null, judge.scoring.alpha, luck[done]
            )
    names = "matched_power", "matched_power_low", "matched_power_high", "threshold"
    return dict(zip(names, np.moveaxis(values, -1, 0), strict=True))
