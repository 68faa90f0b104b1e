"""Every variable of a result, declared once with its meaning.

Each has the scenario's dimensions (`model`, each grid axis, perhaps `table`) and those listed
with it, except for the ranking, which spans all scenarios.
"""

from typing import Any, NamedTuple

import numpy as np

FORMAT_VERSION = 1
STATUSES = OK, FAILED, INFEASIBLE, NOT_APPLICABLE, NOT_RUN = (
    "ok",
    "failed",
    "infeasible",
    "not applicable",
    "not run",
)
LEFT_OUT = "left out"
"""The `reason` of a method that the experiment does not run at some point."""


class Variable(NamedTuple):
    """A result variable. `empty` fills the places that have no value."""

    dims: tuple[str, ...]
    meaning: str
    dtype: Any = np.float64
    empty: Any = np.nan


def _each(meaning: str, *dims: str, dtype: Any = np.float64, empty: Any = np.nan) -> Variable:
    return Variable(("detector", "replicate", *dims), meaning, dtype, empty)


def _cell(meaning: str, dtype: Any = np.float64) -> Variable:
    return Variable(("detector",), meaning, dtype)


def _pair(meaning: str, dtype: Any = np.float64) -> Variable:
    return Variable(("detector", "rival"), meaning, dtype)


def _bounded(name: str, variable: Variable, interval: str) -> dict[str, Variable]:
    return {
        name: variable,
        f"{name}_low": variable._replace(meaning=f"lower end of the 95% {interval} of {name}"),
        f"{name}_high": variable._replace(meaning=f"upper end of the 95% {interval} of {name}"),
    }


_INDEX: dict[str, Any] = {"dtype": np.int32, "empty": -1}
_FLAG: dict[str, Any] = {"dtype": np.bool_, "empty": False}

FINDINGS = {
    "statistic": _each("the method's statistic; larger is stronger"),
    "p_value": _each("p-value allowing for the search; its null is in the coordinate `null`"),
    "cv_error": _each("cross-validated prediction error"),
    "fresh_error": _each("prediction error on fresh people", dtype=np.float32),
    "fresh_sensitivity": _each("share of fresh cases called cases", dtype=np.float32),
    "fresh_specificity": _each("share of fresh controls called controls", dtype=np.float32),
    "fresh_auc": _each("area under the ROC curve on fresh people", dtype=np.float32),
    "selected_count": _each("number of SNPs selected; -1 if the method only ranks", **_INDEX),
    "selected_column": _each("columns of the first 20 selected SNPs, from 0", "slot", **_INDEX),
    "claims_interaction": _each("whether the selected SNPs hold an interaction term", **_FLAG),
    "top_column": _each("columns of the three best interactions", "place", "member", **_INDEX),
    "top_statistic": _each("statistics of those interactions", "place", dtype=np.float32),
    "marker_column": _each(
        "column of each causal SNP, then proxy; -1 if hidden", "marker", **_INDEX
    ),
    "marker_locus": _each("the causal locus that it is or tags", "marker", dtype=np.int8, empty=-1),
    "marker_group": _each("the causal group of that locus", "marker", dtype=np.int8, empty=-1),
    "marker_r2": _each("a proxy's r² with its locus; NaN if causal", "marker", dtype=np.float32),
    "marker_selected": _each("whether the method selected it", "marker", **_FLAG),
    "marker_rank": _each("SNPs that score at least as high as it does", "marker", **_INDEX),
    "scores": _each("the score of every SNP, with keep_scores", "column", dtype=np.float32),
}
"""What is stored of each finding; everything in `SCORES` is computed from these."""

CONTEXT = {
    "status": _each(", ".join(STATUSES), dtype=object, empty=NOT_RUN),
    "reason": Variable(("detector",), "why it is infeasible, or the first failure", object, ""),
    "seconds": _cell("mean CPU time of the method on one dataset"),
    "null_statistic": Variable(("detector", "null_replicate"), "statistic on calibration data"),
    "planned": Variable((), "replicates asked for", np.int64, 0),
    "model_prevalence": Variable((), "share of the population affected, or the trait's mean"),
    "model_heritability": Variable((), "heritability on the observed scale"),
    "model_has_effect": Variable((), "whether any locus has an effect", **_FLAG),
    "model_interacts": Variable((), "whether loci interact on the logit scale", **_FLAG),
    "best_error": Variable((), "least error attainable from the causal loci, without noise"),
}

_WILSON = "Wilson interval"
SCORES = {
    "success": _each("1 if the success rule is met, else 0; NaN if not scored", dtype=np.float32),
    "n": _cell("replicates analysed, failed fits included", np.int64),
    "failures": _cell("fits that failed; each counts as a miss", np.int64),
    **_bounded("power", _cell("share of replicates that meet the success rule"), _WILSON),
    **_bounded("matched_power", _cell("power at a calibrated false-positive rate"), "interval"),
    "threshold": _cell("the statistic that a share alpha of calibration replicates exceeds"),
    "too_few": _cell("share selecting only causal loci, but not all"),
    "extra": _cell("share selecting all causal loci, and others too"),
    "wrong": _cell("share missing causal loci and selecting others"),
    **_bounded("false_positive_rate", _cell("share with p ≤ alpha where its null holds"), _WILSON),
    **_bounded("false_interaction_rate", _cell("share claiming an absent interaction"), _WILSON),
    **_bounded("noise_rate", _cell("share reporting at least one noise SNP"), _WILSON),
    "noise_selected": _cell("mean number of noise SNPs reported"),
    "prediction_error": _cell("mean cross-validated prediction error"),
    "prediction_error_se": _cell("Monte Carlo standard error of prediction_error"),
    "true_error": _cell("mean prediction error on fresh people"),
    "true_error_se": _cell("Monte Carlo standard error of true_error"),
    "sensitivity": _cell("mean sensitivity on fresh people"),
    "specificity": _cell("mean specificity on fresh people"),
    "auc": _cell("mean area under the ROC curve on fresh people"),
}

COMPARISONS = {
    "pairs": _pair("replicates on which both were scored", np.int64),
    "wins": _pair("replicates on which only the detector succeeded", np.int64),
    "losses": _pair("replicates on which only the rival succeeded", np.int64),
    **_bounded("power_difference", _pair("power less the rival's"), "Newcombe paired interval"),
    "mcnemar_p": _pair("exact McNemar p-value; null: equal power"),
    "mcnemar_holm": _pair("mcnemar_p, Holm-adjusted over the method pairs of the scenario"),
    "yates_p": _pair("unpaired χ² p-value with Yates's correction; null: equal power"),
    "error_pairs": _pair("replicates on which both have a cross-validated error", np.int64),
    **_bounded("error_difference", _pair("prediction_error less the rival's"), "paired t interval"),
    "true_error_pairs": _pair("replicates on which both have a true error", np.int64),
    **_bounded("true_error_difference", _pair("true_error less the rival's"), "paired t interval"),
    "cochran_q": Variable((), "Cochran's Q over all scored methods"),
    "cochran_p": Variable((), "p-value of Cochran's Q; null: all have equal power"),
}

RANKING = {
    "mean_power": _cell("power averaged over the scenarios that all ranked methods share"),
    "mean_power_se": _cell("Monte Carlo standard error of mean_power"),
    "mean_rank": _cell("mean rank by power over those scenarios; 1 is best"),
    "ranked_scenarios": _cell("the number of those scenarios", np.int64),
}

VARIABLES = FINDINGS | CONTEXT | SCORES | COMPARISONS | RANKING
