"""Results as released versions wrote them. The files here are never made anew."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xarray as xr

import powerstudy as ps
from powerstudy.cli.main import main
from powerstudy.variables import FORMAT_VERSION

FILES = [Path(__file__).with_name(f"format_{n}.nc") for n in range(1, FORMAT_VERSION + 1)]
pytestmark = pytest.mark.parametrize("file", FILES, ids=lambda file: file.stem)


def test_every_stored_variable_and_model_is_still_there(file):
    result = ps.load_result(file)
    with xr.open_dataset(file, engine="h5netcdf") as stored:
        assert len(stored.data_vars) > 70
        xr.testing.assert_equal(result[list(stored.data_vars)], stored.load())
    models = json.loads(result.attrs["record"])["models"].values()
    prevalences = {ps.Model.from_record(tables[0]).prevalence for tables in models}
    assert sorted(prevalences) == pytest.approx(np.unique(result.model_prevalence))


def test_scoring_it_again_gives_the_table_written_with_it(file):
    table = pd.read_csv(file.with_suffix(".csv"))
    result = ps.rescore(ps.load_result(file))
    for name in ("n", "power", "power_low", "matched_power", "true_error", "noise_rate"):
        np.testing.assert_allclose(result[name].values.ravel(), table[name], rtol=1e-8)


def test_it_can_be_reported_and_rerun(file, tmp_path):
    assert main(["report", str(file), "success=top", "--out", str(tmp_path / "report")]) == 0
    again = ps.run(file, out=tmp_path / "again", jobs=1, report=False)
    xr.testing.assert_equal(again.marker_column, ps.load_result(file).marker_column)
