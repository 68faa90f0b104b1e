import json
from pathlib import Path

import pytest

from powerstudy.cli.main import main

XOR = "he2009/two_locus_8"


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_paragraph_is_printed_and_written_beside_the_curve(capsys):
    assert main(["size", XOR, "boost", "replicates=100", "--jobs", "1", "--out", "grant"]) == 0
    out, err = capsys.readouterr()
    assert Path("grant/paragraph.txt").read_text("utf-8").strip() in " ".join(out.split())
    assert err.index("By formula: 225 cases") < err.index("datasets")
    assert Path("grant/power_curve.png").read_bytes().startswith(b"\x89PNG")
    assert Path("grant/power_curve.pdf").read_bytes().startswith(b"%PDF")
    assert Path("grant/power_curve.csv").read_text().startswith("source,cases,power")


def test_json_holds_the_answer_and_names_its_folder(capsys):
    words = ["examples/quantitative_xor", "method=interaction_lrt", "simulate=false", "--json"]
    assert main(["size", *words]) == 0
    answer = json.loads(capsys.readouterr().out)
    assert (answer["cases"], answer["alpha"], answer["analytic"]["tests"]) == (None, 0.05, 190)
    assert json.loads(Path(answer["folder"], "size.json").read_text())["people"] == answer["value"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["null/no_effect"], "out of reach"),
        ([XOR, "mdr", "boost"], "name one method"),
        ([XOR, "maf=0.1,0.2"], "maf takes one value"),
        ([XOR, "jobs=2"], "--help"),
        ([XOR, "design.snps=0"], "snps cannot be 0"),
        ([XOR, "methods.mdr.folds=0"], "folds cannot be 0"),
    ],
)
def test_a_failure_is_one_message_and_leaves_nothing(capsys, words, message):
    assert main(["size", *words]) == 2
    out, err = capsys.readouterr()
    assert (out, err.count("\n"), list(Path().iterdir())) == ("", 1, [])
    assert message in err
