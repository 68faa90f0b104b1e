import numpy as np
import pytest

from powerstudy import Infeasible, InputError, load_model
from tests.penetrance import twins


def with_exposure(**exposure):
    settings = {"loci": ["A", "diet", "B"], "maf": [0.2, 0.4], "shape": "additive"}
    return load_model(
        settings, exposures={"diet": {"frequencies": [0.4, 0.3, 0.2, 0.1], **exposure}}
    )


@pytest.mark.parametrize("correlation", [-0.4, 0, 0.25])
def test_an_exposure_has_its_correlation_and_every_margin_is_kept(correlation):
    model = with_exposure(correlated_with="B", correlation=correlation)
    assert model.maf == (0.2, None, 0.4)
    assert model.frequencies.sum(axis=1) == pytest.approx(twins.frequencies([0.2, 0.4]))
    assert model.frequencies.sum(axis=(0, 2)) == pytest.approx([0.4, 0.3, 0.2, 0.1])
    covariance = np.cov(np.indices((3, 4, 3)).reshape(3, -1), aweights=model.frequencies.ravel())
    spread = np.sqrt(np.diag(covariance))
    assert covariance[1] / spread / spread[1] == pytest.approx([0, 1, correlation])


def test_one_number_is_the_share_exposed_and_the_exposure_follows_the_snps():
    model = load_model({"maf": 0.5, "exposures": {"sex": 0.4}, "penetrance": [[0.1, 0.2]] * 3})
    assert model.loci == ("A", "sex") and model.prevalence == pytest.approx(0.14)


def test_an_impossible_correlation_gives_the_range():
    with pytest.raises(Infeasible, match=r"between -0\.\d+ and 0\.\d+"):
        with_exposure(correlated_with="A", correlation=0.99)


@pytest.mark.parametrize(
    ("exposure", "message"),
    [
        ({"frequencies": [0.5, 0.4]}, "add up to 1"),
        ({"correlation": 0.1}, "both correlated_with and correlation"),
        ({"correlated_with": "Z", "correlation": 0.1}, "unknown SNP"),
        ({"levels": ["low", "high"]}, "4 different names"),
        ({"corelation": 0.1}, "did you mean 'correlation'"),
    ],
)
def test_mistakes_in_an_exposure_are_named(exposure, message):
    with pytest.raises(InputError, match=f"exposures.diet: .*{message}"):
        with_exposure(**exposure)
