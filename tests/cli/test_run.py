import csv
import json
import subprocess
import sys

import pytest
import xarray as xr

import powerstudy as ps
from powerstudy.cli.main import COMMANDS, main

SMALL = ["run", "he2009_two_locus", "models=[he2009/two_locus_8]", "replicates=10", "--jobs", "1"]


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_run_prints_its_table_writes_its_files_and_can_be_scored_again(tmp_path, capsys):
    assert main(SMALL) == 0
    printed, folder = capsys.readouterr(), tmp_path / "results" / "he2009_two_locus"
    result = ps.load_result(folder)
    power = result.power.sel(maf=0.5, detector="mdr").item()
    assert f"0.5  mdr     {power:.3f}" in printed.out
    assert "30 of 30 datasets" in printed.err
    for name in (
        "comparisons.csv",
        "figures/power.png",
        "figures/log_odds.pdf",
        "tables/power.tex",
    ):
        assert (folder / name).stat().st_size > 0
    with (folder / "summary.csv").open() as file:
        assert [
            float(row["power"]) for row in csv.DictReader(file)
        ] == result.power.values.ravel().tolist()

    assert main(["report", str(folder), "success=any", "--json"]) == 0
    rescored = json.loads(capsys.readouterr().out)
    assert [row["power"] for row in rescored["summary"]] == ps.rescore(
        result, success="any"
    ).power.values.ravel().tolist()
    assert ps.load_result(rescored["folder"]).success_rule.startswith("any")
    xr.testing.assert_identical(ps.load_result(folder), result)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["replicats=5"], "did you mean 'replicates'"),
        (["+design.snp=5"], "did you mean 'snps'"),
        (["methods.mdr.fold=5"], "did you mean 'folds'"),
        (["grid.heritabilty=[0.1]"], "did you mean 'heritability'"),
        (["models=[he2009/two_locus8]"], "did you mean 'he2009/two_locus_8'"),
        (["methods=[mrd]"], "did you mean 'mdr'"),
        (["success=exakt"], "did you mean 'exact'"),
        (["backend=dsk"], "did you mean 'dask'"),
        (["models=[{loci:2,maf:0.2,penetrance:[[0,1,0],[0,1],[0,0,0]]}]"], "penetrance"),
        (["models=[{loci:1,maf:0.2,penetrance:[0,0.5,1.2]}]"], "1.2"),
        (["maf=0.2,0.7"], "maf cannot be 0.7"),
        (["snps=1"], "snps"),
        (["cases=5"], "10 folds are more than the 5 cases"),
        (["snps=100000", "methods.mdr.max_order=5"], "would take days"),
        (["replicates=100000000"], "more than the limit"),
        (["replicates=0"], "replicates cannot be 0"),
        (["calibration=5"], "at least 20"),
        (["maf=0.1,0.1"], "lists a value twice"),
        (["cases=[1"], "cannot read"),
        (["--jobs", "0"], "jobs cannot be 0"),
        (["--cases", "50"], "cases=VALUE"),
        (["out=here"], "write --out here"),
        (["~methods.bayes"], "unknown method label 'bayes'"),
        (["mdr.fold=5"], "did you mean 'folds'"),
        (["grid.seed=[1,2]"], "seed cannot vary"),
        (["maf=range(0.1,0.5,0)"], "range(start, stop, step)"),
    ],
)
def test_a_mistake_gets_one_message_before_any_work(words, message, capsys, tmp_path):
    assert main([*SMALL, *words]) == 2
    printed = capsys.readouterr()
    assert (printed.out, printed.err.count("\n")) == ("", 1)
    assert message in printed.err
    assert not list(tmp_path.iterdir())


def test_a_name_means_the_experiment_even_when_a_study_folder_has_it(tmp_path):
    for replicates in (2, 3):
        study = f"{{models: shapes/xor, methods: mdr, replicates: {replicates}}}"
        (tmp_path / "mine.yaml").write_text(study)
        assert ps.run("mine", out="mine", report=False).n.item() == replicates


def test_list_shows_a_users_files_beside_the_built_in_ones(tmp_path, capsys):
    (tmp_path / "models").mkdir()
    (tmp_path / "models" / "broken.yaml").write_text("loci: [")
    assert main(["list", "--json"]) == 0
    lists = json.loads(capsys.readouterr().out)
    names = {kind: {entry["name"]: entry for entry in entries} for kind, entries in lists.items()}
    assert "not valid YAML" in names["models"]["broken"]["description"]
    assert "he2009/three_locus_3_as_printed" in names["models"]
    assert names["methods"]["mdr"]["options"]["folds"] == 10
    assert "he2009_three_locus" in names["experiments"]


def test_help_imports_nothing_heavy():
    script = f"""
import contextlib, sys
from powerstudy.cli.main import main
for command in {list(COMMANDS)}:
    with contextlib.suppress(SystemExit):
        main([command, "--help"])
sys.exit(", ".join({{"numpy", "hydra", "rich"}} & sys.modules.keys()) or 0)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.count("usage: powerstudy") == len(COMMANDS)
