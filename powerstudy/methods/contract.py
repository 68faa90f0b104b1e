"""What every method must do, as clauses that can be run on any of them."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from powerstudy.dataset import Dataset
from powerstudy.errors import InputError
from powerstudy.finding import Finding
from powerstudy.kernels.threads import limit_threads
from powerstudy.methods.detector import Detector

_PAIR = ("SNP3", "SNP6")
_NULL_DATASETS = 40


class Breach(Exception):
    """A method broke a clause; the message says how."""


def finds_a_strong_effect(detector: Detector) -> None:
    data = _planted(detector, people=400)
    finding = _run(detector, data)
    if finding.scores is not None:
        best = data.names[int(finding.scores.argmax())]
        _require(best in _PAIR, f"it ranks the noise SNP {best} first")
    if "selected" in detector.gives and not finding.details.get("ranks_only"):
        _require(set(finding.selected) & set(_PAIR), f"it selects {finding.selected}, not {_PAIR}")
    if finding.statistic is not None:
        null = _run(detector, data.replace(outcome=np.roll(data.outcome, 1))).statistic
        _require(
            null is None or finding.statistic > null, "its statistic is no larger than by chance"
        )


def repeats_with_the_same_seed(detector: Detector) -> None:
    data = _planted(detector, missing=0.05, effect=0.5)
    with limit_threads(1):
        first = _run(detector, data)
    with limit_threads(2):
        second = _run(detector, data)
    _require(_values(first) == _values(second), "two runs with one seed differ")
    if detector.method.statistic:
        rng = np.random.default_rng(1)
        short = detector.statistic(detector.prepared(data, rng), rng)
        _require(np.isclose(short, first.statistic or 0), "permutations use another statistic")


def handles_unbalanced_classes(detector: Detector) -> None:
    _run(detector, _planted(detector, people=333, baseline=-4.5))


def handles_missing_calls(detector: Detector) -> None:
    _run(detector, _planted(detector, missing=0.15))


def ignores_snps_that_do_not_vary(detector: Detector) -> None:
    data = _planted(detector)
    calls = data.genotypes.copy()
    calls[:, 0], calls[:, 1] = 0, -1
    finding = _run(detector, data.replace(genotypes=calls))
    _require(not {"SNP1", "SNP2"} & set(finding.selected), "it selects a SNP that does not vary")


def handles_what_it_says_it_takes(detector: Detector) -> None:
    takes = detector.method.takes
    if "exposures" in takes:
        _run(detector, _planted(detector, exposures=True))
    if {"binary", "quantitative"} <= takes and not detector.method.external:
        _run(detector, _planted(detector, trait=True))
    if "covariates" in takes and not detector.method.external:
        data = _planted(detector, effect=1.0)
        noise = np.random.default_rng(2).normal(size=len(data))
        covariate = (noise + data.genotypes[:, 2] + data.outcome)[:, None]
        adjusted = data.replace(covariates=covariate, covariate_names=("age",))
        same = _values(_run(detector, data)) == _values(_run(detector, adjusted))
        _require(not same, "it ignores covariates")


CLAUSES: tuple[Callable[[Detector], None], ...] = (
    finds_a_strong_effect,
    repeats_with_the_same_seed,
    handles_unbalanced_classes,
    handles_missing_calls,
    ignores_snps_that_do_not_vary,
    handles_what_it_says_it_takes,
)


def claims_nothing_from_noise(detector: Detector) -> None:
    """Catch a p-value that ignores the search, or an error measured on the training data."""
    findings = []
    for seed in range(_NULL_DATASETS):
        findings.append(_run(detector, _planted(detector, effect=0, baseline=0, seed=seed)))
        if findings[0].p_value is findings[0].prediction_error is None:
            return
    small = sum(found.p_value is not None and found.p_value <= 0.05 for found in findings)
    # An honest p-value is this small 8 times or more in fewer than 1 of 1,000 such checks.
    _require(small < 8, f"its p-value is at most 0.05 on {small} of {len(findings)} null datasets")
    errors = [found.prediction_error for found in findings if found.prediction_error is not None]
    if errors and "binary" in detector.method.takes:
        error = np.mean(errors)
        _require(error > 0.46, f"its prediction error on null datasets is {error:.2f}, not 0.5")


def verdicts(detector: Detector) -> Iterator[tuple[str, str | None]]:
    """Yield each clause in words, with how the method broke it or None."""
    detector.check(_planted(detector).shape)
    # The last clause costs many runs; each built-in method has a sharper test of its own for it.
    for clause in (*CLAUSES, claims_nothing_from_noise):
        breach = None
        try:
            clause(detector)
        except (Breach, InputError) as error:
            breach = str(error)
        yield clause.__name__.replace("_", " ").replace("snps", "SNPs"), breach


def _run(detector: Detector, data: Dataset) -> Finding:
    """Run the detector, and hold its finding to the form that all findings have."""
    detector.check(data.shape)
    finding = detector.run(data, np.random.default_rng(1))
    for names in (finding.selected, *(found.snps for found in finding.interactions)):
        _require(isinstance(names, tuple), f"{names!r} is not a tuple of names")
        _require(len(set(names) & set(data.names)) == len(names), f"{names} are not distinct SNPs")
    if finding.scores is not None:
        _require(finding.scores.shape == (len(data.names),), "there is not one score per SNP")
        _require(np.isfinite(finding.scores).all(), "some scores are not finite")
    if finding.p_value is not None:
        _require(0 <= finding.p_value <= 1, f"the p-value is {finding.p_value}")
    if finding.prediction_error is not None:
        error = finding.prediction_error
        _require(0 <= error <= (np.inf if data.quantitative else 1), f"the error is {error}")
    if finding.predict is not None:
        risks = finding.predict(data.subset(slice(50)))
        _require(risks.shape == (50,) and np.isfinite(risks).all(), "it does not predict everyone")
        _require(data.quantitative or ((risks >= 0) & (risks <= 1)).all(), "risks leave [0, 1]")
    if not detector.method.external:
        _require(finding.statistic is not None and finding.statistic > -np.inf, "no statistic")
        for output in ("scores", "prediction_error", "predict", "p_value"):
            present = getattr(finding, output) is not None
            _require(present == (output in detector.gives), f"{output} is not as declared")
    return finding


def _planted(
    detector: Detector,
    *,
    people: int = 200,
    effect: float = 4.0,
    baseline: float = -2.0,
    missing: float = 0.0,
    exposures: bool = False,
    trait: bool = False,
    seed: int = 0,
) -> Dataset:
    """Eight SNPs, of which a pair acts jointly and each of the two also has a marginal effect."""
    rng = np.random.default_rng(seed)
    calls = rng.binomial(2, 0.4, (people, 8))
    value = baseline + effect * (calls[:, [2, 5]] > 0).all(axis=1) + rng.logistic(size=people)
    if exposures:
        calls[:, 0], calls[:, 7] = rng.integers(2, size=people), rng.integers(5, size=people)
    calls[rng.random(calls.shape) < missing] = -1
    outcome = value if trait or "binary" not in detector.method.takes else value > 0
    levels = {"SNP1": 2, "SNP8": 5} if exposures else None
    data = Dataset(calls, outcome, exposures=levels)
    try:
        detector.check(data.shape)
    except InputError:  # perhaps a method for matched sets
        return Dataset(
            calls, outcome, exposures=levels, strata=np.arange(people) // 4, matched=True
        )
    return data


def _values(finding: Finding) -> tuple[Any, ...]:
    scores = None if finding.scores is None else finding.scores.tolist()
    numbers = finding.statistic, finding.prediction_error, finding.p_value
    return finding.selected, scores, list(finding.interactions), numbers


def _require(condition: object, breach: str) -> None:
    if not condition:
        raise Breach(breach)
