"""The logistic methods, beside stepPlr if POWERSTUDY_R_LIBRARY is the R library that holds it."""

import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

import powerstudy as ps
from benchmarks.harness import Row, cpu_seconds, find_peer

# He's protocol, on the folds in the file's second column. Prints the CPU time, λ and the score.
_STEPPLR = """
given <- commandArgs(trailingOnly = TRUE)
library(stepPlr, lib.loc = given[1])
table <- as.matrix(read.table(given[2]))
y <- table[, 1]
x <- table[, -(1:2)]
level <- rep(list(0:2), ncol(x))
lambdas <- c(1e-6, 1e-4, 0.01, 1, 100, 1e5)
time <- system.time({
  capture.output(cv <- cv.step.plr(x, y, folds = split(seq(y), table[, 2]), lambda = lambdas,
                                   cp = "bic", max.terms = 3, level = level))
  lambda <- lambdas[which.min(cv$error)]
  fit <- step.plr(x, y, level = level, lambda = lambda, max.terms = 3)
})
cat(time[[1]] + time[[2]], lambda, fit$fit$score)
"""


def _dataset(model: str = "two_locus_5", **design: Any) -> ps.Dataset:
    sizes = {"cases": 200, "controls": 200, "snps": 20} | design
    return ps.simulate(ps.load_model(f"he2009/{model}"), seed=1, **sizes)[0]


def _ours(method: str, data: ps.Dataset, **options: Any) -> float:
    return cpu_seconds(lambda: ps.detect(method, data, seed=1, **options), budget=0.3)


def _beside_stepplr(model: str) -> Row:
    data, seconds, note = _dataset(model), None, ""
    if library := find_peer("POWERSTUDY_R_LIBRARY"):
        fold = np.arange(len(data)) % 5
        with tempfile.TemporaryDirectory() as folder:
            script, table = Path(folder, "time.R"), Path(folder, "data.txt")
            script.write_text(_STEPPLR)
            np.savetxt(table, np.c_[data.outcome, fold, data.genotypes], "%d")
            printed = subprocess.check_output(["Rscript", script, library, table], text=True)
        seconds, *theirs = map(float, printed.split())
        ours = ps.detect("plr", data, folds=fold).details
        same = np.allclose([ours["lambda"], ours["score"]], theirs, rtol=2e-6, atol=0)
        note = "same λ and score" if same else "the results differ"
    work = f"plr, He's protocol, 400 × 20, three terms, {model}"
    return Row(work, _ours("plr", data), "R stepPlr", seconds, 2000, note)


def rows() -> Iterator[Row]:
    """He's protocol on three of his models, since stepPlr's time varies with the data."""
    each = [_beside_stepplr(model) for model in ("two_locus_1", "two_locus_5", "two_locus_8")]
    yield from each
    ours, theirs = sum(row.seconds for row in each), sum(row.peer_seconds or 0 for row in each)
    yield Row("plr, those three together", ours, "R stepPlr", theirs or None, 2000)
    usual, odd = _dataset(), _dataset(cases=61, controls=456, snps=23)
    lost = np.random.default_rng(1).random(odd.genotypes.shape) < 0.05
    datasets = {
        "400 × 20": usual,
        "4,000 × 20": _dataset(cases=2000, controls=2000),
        "400 × 200": _dataset(snps=200),
        "517 × 23, 61 cases, 5% missing": ps.Dataset(
            np.where(lost, -1, odd.genotypes), odd.outcome
        ),
    }
    for size, data in datasets.items():
        if data is not usual:
            yield Row(f"plr, {size}, three terms", _ours("plr", data))
        yield Row(f"plr, {size}, four terms", _ours("plr", data, max_terms=4))
    for method in ("stepwise", "lasso", "coupled_logistic"):
        for size, data in datasets.items():
            yield Row(f"{method}, {size}", _ours(method, data))
    yield Row("lasso, 400 × 20, all pairs", _ours("lasso", usual, max_order=2))
    for size, data in datasets.items():
        matched = data.replace(strata=np.arange(len(data)) // 4)
        yield Row(
            f"conditional_logistic, {size}, sets of 4", _ours("conditional_logistic", matched)
        )
