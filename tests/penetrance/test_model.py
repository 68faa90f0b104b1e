import json
import pickle

import numpy as np
import pytest

from powerstudy import InputError, Model, load_model
from tests.penetrance import twins

TABLE = [[0.02, 0.1, 0.3], [0.2, 0.05, 0.0], [0.4, 0.6, 0.1]]


@pytest.fixture
def model():
    return load_model({"maf": [0.15, 0.4], "penetrance": TABLE})


def test_properties_of_an_asymmetric_table_match_a_count_cell_by_cell(model):
    expected = twins.prevalence_and_heritability(model)
    assert (model.prevalence, model.heritability) == pytest.approx(expected)
    for axes in [(), (0,), (1,), (0, 1)]:
        assert model.best_error(axes) == pytest.approx(twins.best_error(model, axes))
    cases, people = twins.cases_and_people(model, [1])
    assert model.marginals[1] == pytest.approx(cases / people)
    assert model.marginal(["B", "A"]) == pytest.approx(np.transpose(TABLE))


def test_main_effects_of_independent_loci_add_up(model):
    assert model.main_heritability == pytest.approx(model.explained("A") + model.explained("B"))
    assert 0 < model.main_heritability < model.heritability


def test_main_effects_only_is_the_logistic_regression_on_the_whole_population(model):
    import statsmodels.api as sm

    a, b = np.indices((3, 3)).reshape(2, -1)
    design = np.column_stack([np.ones(9), a == 1, a == 2, b == 1, b == 2])
    weights = model.frequencies.ravel()
    fit = sm.GLM(np.ravel(TABLE), design, sm.families.Binomial(), var_weights=weights).fit()
    closest = model.main_effects_only()
    assert closest.penetrance.ravel() == pytest.approx(fit.fittedvalues, abs=1e-7)
    assert model.interacts and closest.has_effect and not closest.interacts


def test_main_effects_only_keeps_a_marginal_of_zero():
    model = load_model({"maf": 0.3, "penetrance": [[0, 0, 0], [0.1, 0.5, 0], [0.4, 0, 0.2]]})
    assert np.allclose(model.main_effects_only().marginals, model.marginals, atol=1e-10)


@pytest.mark.parametrize("name", ["he2009/two_locus_5", "examples/quantitative_xor"])
def test_null_versions_keep_the_mean_and_variance(name):
    model = load_model(name, maf=[0.2, 0.3])
    flat, main = model.without_effect(), model.main_effects_only()
    for null in (flat, main):
        assert (null.prevalence, null.variance) == pytest.approx((model.prevalence, model.variance))
        assert null.maf == model.maf and not null.interacts
    assert not flat.has_effect and flat.heritability == 0 and main.has_effect


def test_a_fixed_pure_table_gains_main_effects_at_another_maf():
    pure = load_model("pure/strict")
    moved = pure.at_maf([0.1, 0.4])
    assert moved.frequencies == pytest.approx(twins.frequencies([0.1, 0.4]))
    assert np.array_equal(moved.penetrance, pure.penetrance)
    assert pure.main_heritability == 0 and moved.main_heritability > 1e-4


@pytest.mark.parametrize("name", ["pure/strict", "examples/gene_by_smoking", "null/no_effect"])
def test_a_record_or_a_pickle_gives_back_the_same_read_only_model(name):
    model = load_model(name)
    record = json.loads(json.dumps(model.record()))
    for copy in (Model.from_record(record), pickle.loads(pickle.dumps(model))):
        assert copy.record() == record and copy.loci == model.loci
        assert not copy.penetrance.flags.writeable and not copy.frequencies.flags.writeable
    assert np.array_equal(load_model(record["settings"]).penetrance, model.penetrance)


def test_an_unknown_locus_is_refused(model):
    with pytest.raises(InputError, match="Valid: A, B"):
        model.best_error(["C"])
