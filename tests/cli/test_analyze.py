import json
import runpy
from pathlib import Path

import pytest

from powerstudy.cli.main import main

EXAMPLES = Path(__file__).parents[2] / "examples"
STUDY = [str(EXAMPLES / "genotypes.csv"), "--phenotypes", str(EXAMPLES / "phenotypes.csv")]
QUICK = ["methods=mdr", "methods.mdr.max_order=2", "permutations=19"]


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_example_shows_its_interaction_and_leaves_an_earlier_result(capsys):
    Path("results/genotypes").mkdir(parents=True)
    assert main(["analyze", *STUDY, *QUICK]) == 0
    said = capsys.readouterr()
    assert "Interaction beyond main effects: rs104 × rs117" in said.out
    order = ["minor allele", "rs121", "rs122", "253 models", "Expected time", "Wrote"]
    assert sorted(order, key=said.err.index) == order
    page = Path("results/genotypes_2/report.html").read_text(encoding="utf-8")
    for part in ("after selection", "RERI", "ROC curves", "percent of its entropy"):
        assert part in page
    assert page.count("<img ") == page.count('src="data:image/png') >= 4


def test_json_is_all_that_is_printed_and_names_stay_text(capsys):
    name = "<script>$x$"
    rows = (f"{person % 2},{person % 3},{person // 2 % 3}" for person in range(36))
    Path("x.csv").write_text("\n".join([f"status,{name},rs2", *rows]))
    words = ["snps=*", "methods=single_snp", "permutations=0", "scan_pairs=false", "hwe=0"]
    assert main(["analyze", "x.csv", *words, "--json", "--out", "out"]) == 0
    content = json.loads(capsys.readouterr().out)
    assert content == json.loads(Path("out/analysis.json").read_text())
    assert name in content["groups"][0]["single_snps"]
    page = Path("out/report.html").read_text(encoding="utf-8")
    assert "&lt;script&gt;" in page
    assert "<script>" not in page


def test_a_dry_run_says_the_plan_and_writes_nothing(capsys):
    assert main(["analyze", *STUDY, *QUICK, "by=sex", "permutations=39", "--dry-run"]) == 0
    assert "(sex F)" in capsys.readouterr().err
    assert not list(Path().iterdir())


def test_a_mistake_exits_with_2_and_its_cause(capsys):
    assert main(["analyze", *STUDY, "covariates=aeg"]) == 2
    assert "did you mean 'age'" in capsys.readouterr().err


def test_the_example_files_are_those_that_their_script_writes(tmp_path):
    runpy.run_path(str(EXAMPLES / "make_example.py"))["main"](tmp_path)
    for name in ("genotypes.csv", "phenotypes.csv"):
        assert (tmp_path / name).read_text() == (EXAMPLES / name).read_text()
