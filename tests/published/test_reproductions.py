"""The committed reproductions are what today's code gives, and their pages quote them rightly."""

import pytest

import powerstudy as ps
from powerstudy.study.experiment import read_experiment
from powerstudy.study.overrides import parse_overrides
from results.published.runs import FIRST, RUNS, successes_as_text
from results.published.update import PAGES, filled

# Rounding steers evolution and training, so another processor ends at other networks.
CHAOTIC = {"gpnn", "neural_network", "pdm"}

SLICES = {
    ("he2009_two_locus", "summary"): {"model": "he2009/two_locus_7", "maf": 0.5},
    ("he2009_two_locus", "shuffled"): {"model": "he2009/two_locus_5", "maf": 0.5},
    ("he2009_two_locus", "misprint"): {"model": "he2009/two_locus_9_as_printed", "maf": 0.5},
    ("he2009_two_locus", "bayes"): {"model": "he2009/two_locus_6", "maf": 0.5},
    ("he2009_three_locus", "summary"): {"model": "he2009/three_locus_6", "maf": 0.2},
    ("he2009_three_locus", "shuffled"): {"model": "he2009/three_locus_3", "maf": 0.5},
    ("he2009_three_locus", "misprint"): {"model": "he2009/three_locus_3_as_printed", "maf": 0.5},
    ("he2009_three_locus", "bayes"): {"model": "he2009/three_locus_3", "maf": 0.5},
    ("he2009_three_locus", "bayes_order_4"): {"model": "he2009/three_locus_1", "maf": 0.2},
    ("motsinger2006", "summary"): {
        "condition": "three_loci",
        "sample_size": 400,
        "maf": 0.2,
        "heritability": 0.015,
    },
    ("motsinger2006", "small_networks"): {"heritability": 0.01},
    ("motsinger2006", "prevalence"): {
        "sample_size": 400,
        "maf": 0.4,
        "heritability": 0.03,
        "prevalence": 0.3,
    },
    ("ritchie2003_noise", "summary"): {
        "model": "ritchie2003/p1",
        "heterogeneity": 0.5,
        "phenocopy": 0,
        "genotyping_error": 0.05,
        "missing": 0.05,
    },
    ("ritchie2003_noise", "both_pairs"): {"model": "ritchie2003/diagonal", "phenocopy": 0},
    ("ritchie2003_gpnn", "summary"): {"model": "ritchie2003/diagonal"},
    ("velez2007", "summary"): {
        "model": "velez2007/maf20_h050_1",
        "sample_size": 400,
        "control_ratio": 2,
    },
    ("heidema2006", "summary"): {"model": "threshold", "condition": "correlated"},
}
CASES = [
    *SLICES.items(),
    (("heidema2006", "summary"), {"model": "xor_trait", "condition": "phenocopy"}),
]


def rerun(run, place, methods, replicates, out):
    """Run the committed command on one scenario."""
    overrides = parse_overrides(run.overrides.split())
    axes, settings = dict(place), read_experiment(run.experiment)[1]
    if model := axes.pop("model", None):
        written = {entry["name"]: entry for entry in settings["models"] if isinstance(entry, dict)}
        overrides["models"] = [written.get(model, model)]
    if condition := axes.pop("condition", None):
        overrides["conditions"] = condition
    options = overrides["methods"] if isinstance(overrides.get("methods"), dict) else {}
    chosen = dict.fromkeys(settings["methods"]) | {name: options.get(name, {}) for name in methods}
    overrides |= axes | {"methods": chosen, "replicates": replicates}
    return ps.run(run.experiment, out=out, jobs=1, report=False, **overrides)


def committed(run, place):
    rows = run.read()
    for column, value in place.items():
        rows = rows[rows[column] == value]
    assert rows.detector.is_unique and len(rows)
    return rows


def first_statistics(result):
    return result.statistic.isel(replicate=0).values.ravel().tolist()


@pytest.mark.parametrize(("key", "place"), CASES, ids=["/".join(key) for key, _ in CASES])
def test_a_slice_repeats_the_committed_replicates(key, place, tmp_path):
    rows = committed(RUNS[key], place)
    chaotic, steady = rows[rows.detector.isin(CHAOTIC)], rows[~rows.detector.isin(CHAOTIC)]
    if len(steady):
        result = rerun(RUNS[key], place, list(steady.detector), FIRST, tmp_path / "steady")
        ours = "".join(successes_as_text(result.success.values))
        changed = sum(a != b for a, b in zip(ours, "".join(steady.first_successes), strict=True))
        assert changed <= 1 + len(steady) // 10  # rounding can tip a near tie
        assert first_statistics(result) == pytest.approx(list(steady.first_statistic), rel=1e-3)
    if len(chaotic):
        result = rerun(RUNS[key], place, list(chaotic.detector), 1, tmp_path / "chaotic")
        assert first_statistics(result) == pytest.approx(list(chaotic.first_statistic), abs=0.03)


def test_every_run_has_a_slice():
    assert SLICES.keys() == RUNS.keys()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.parent.name)
def test_the_tables_of_a_page_are_those_of_the_committed_results(page):
    assert page.read_text(encoding="utf-8") == filled(page)
