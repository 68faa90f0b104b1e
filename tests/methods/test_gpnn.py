import pickle

import numpy as np
import pytest

from powerstudy.dataset import Dataset
from powerstudy.errors import InputError
from powerstudy.methods.detector import detect
from powerstudy.network import Input, Link, Neuron
from powerstudy.resampling.folds import prediction_error
from tests.methods import gpnn_twin as twin
from tests.methods.two_locus import DIAGONAL, PAIR, XOR, two_locus_dataset
from tests.support import monte_carlo_margin, null_dataset

SMALL = {"demes": 2, "population": 100, "generations": 10, "migration": 5}


def net_input(network, data):
    """Evaluate the printed form of a network, with the coding that `Input` documents."""
    inputs = []

    def tree(source):
        if isinstance(source, Neuron):
            links = [("link", 0, ("weight", w), tree(feed)) for w, feed in source.links]
            return "signal", "+-*/".index(source.operator), *links
        if source is None:
            inputs.append(np.ones(len(data)))
        else:
            call = data.genotypes[:, data.names.index(source.factor)]
            contrasts = {"linear": call - 1, "quadratic": np.where(call == 1, 2, -1)}
            levels = {f"={level}": np.where(call == level, 1, -1) for level in range(1, 10)}
            inputs.append({**contrasts, **levels}[source.contrast].astype(float))
        return "signal", len(inputs) - 1

    return twin.net_input(tree(network), inputs)


@pytest.mark.parametrize("penetrance", [XOR, DIAGONAL])
def test_finds_ritchies_models_with_the_published_settings(penetrance):
    finding = detect("gpnn", two_locus_dataset(penetrance, 1), seed=1)
    assert finding.selected == PAIR
    assert finding.prediction_error < 0.25 + monte_carlo_margin(0.25, 400)


def test_fitness_is_balanced_when_cases_are_few():
    # No genotype holds a majority of cases, so plain error would call everyone a control.
    data = two_locus_dataset(XOR, 2, cases=80, controls=800, snps=5)
    finding = detect("gpnn", data, seed=1, demes=2)
    assert finding.selected == PAIR
    assert finding.predict(data)[data.outcome == 1].mean() > 0.9


@pytest.mark.parametrize("seed", range(3))
def test_the_reported_networks_are_the_ones_that_predict(seed):
    source = null_dataset(seed, 70, 90, snps=4)
    calls = np.column_stack([source.genotypes, np.arange(160) % 5, np.arange(160) % 2])
    data = Dataset(calls, source.outcome, exposures={"SNP5": 5, "SNP6": 2})
    fold = np.arange(160) // 40
    finding = detect("gpnn", data, seed=seed, folds=fold, **SMALL)
    networks = finding.details["fold_networks"]
    called = np.array([net_input(network, data) > 0 for network in networks])
    held_out = prediction_error(data.outcome, called[fold, np.arange(160)])
    training = [prediction_error(data.outcome[fold != k], called[k, fold != k]) for k in range(4)]
    assert finding.prediction_error == pytest.approx(held_out)
    assert finding.statistic == pytest.approx(1 - np.mean(training))
    assert finding.scores.tolist() == [sum(n in str(net) for net in networks) for n in data.names]
    assert (finding.predict(data) == (net_input(finding.details["network"], data) > 0)).all()


def test_held_out_error_is_one_half_without_association():
    errors = [
        detect("gpnn", null_dataset(seed, 50, 100, 6), seed=seed, folds=3, **SMALL).prediction_error
        for seed in range(30)
    ]
    assert abs(np.mean(errors) - 0.5) < 3.5 * np.std(errors) / np.sqrt(30)


def test_consistency_is_a_share_of_all_folds_of_all_repeats():
    data = null_dataset(1)
    finding = detect("gpnn", data, seed=1, folds=5, repeats=2, consistency=0.3, **SMALL)
    assert len(finding.details["fold_networks"]) == 10
    assert finding.selected == tuple(np.array(data.names)[finding.scores >= 3])


def test_a_perfect_network_ends_the_search():
    data = null_dataset(1, snps=3)
    data = Dataset(data.genotypes, data.genotypes[:, 1] == 1)
    finding = detect("gpnn", data, seed=1, folds=1, generations=10**7)
    assert (finding.statistic, finding.prediction_error) == (1, None)


@pytest.mark.parametrize("bias", [True, False])
def test_nothing_is_found_when_nothing_varies(bias):
    finding = detect("gpnn", Dataset(np.zeros((40, 2)), np.arange(40) % 2), bias=bias, **SMALL)
    assert (finding.selected, finding.statistic) == ((), 0.5)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"population": 5}, "at most 5 demes"),
        ({"layers": 5}, "raise it to 12"),
        ({"population": 10**6}, "population × max_size"),
        ({"generations": 10**8}, "would take days"),
        ({"max_size": 6}, "max_size cannot be 6"),
    ],
)
def test_hopeless_options_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        detect("gpnn", null_dataset(1), **options)


def test_a_network_is_a_plain_value_that_prints_as_a_formula():
    hidden = Neuron("/", (Link(0.5, Input("smoker", "=1")), Link(3, None)))
    network = Neuron("-", (Link(-1.23456, Input("rs1", "linear")), Link(2, hidden)))
    formula = "logistic((-1.235*rs1[linear]) - (2*logistic((0.5*smoker[=1]) / (3))))"
    assert (str(network), network.factors) == (formula, {"rs1", "smoker"})
    assert pickle.loads(pickle.dumps(network)) == network
