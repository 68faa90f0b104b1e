import json

import pytest

from powerstudy import load_model
from powerstudy.cli.main import main


@pytest.fixture
def run(capsys):
    def run(*words):
        assert main(["model", *map(str, words)]) == 0
        text = capsys.readouterr().out
        return json.loads(text) if "--json" in words else text

    return run


def test_one_model_is_described_in_full(run):
    text = run("he2009/two_locus_8")
    for part in ("0.1941", "0.03584", "Odds ratios", "2.718", "EDM", "0.3803", "other MAFs"):
        assert part in text


def test_a_list_is_one_maf_for_each_locus_and_infinite_odds_are_null(run):
    found = run("ritchie2003/xor", "maf=[0.1,0.4]", "prevalence=0.9", "--json")
    assert found["maf"] == [0.1, 0.4] and found["odds_ratios"][0] == [1, None, pytest.approx(1)]
    parts = found["main_heritability"] + found["interaction_heritability"]
    assert parts == pytest.approx(found["heritability"]) and len(found["subsets"]) == 3


def test_a_sweep_redraws_a_pure_table_unless_it_is_fixed(run):
    for flags, induced in [((), [False] * 3), (("--fixed-table",), [True, False, True])]:
        rows = run("pure/strict", "maf=0.1,0.2,0.4", "--json", *flags)
        assert [row["point"]["maf"] for row in rows] == [0.1, 0.2, 0.4]
        assert [row["main_heritability"] > 1e-6 for row in rows] == induced


def test_an_infeasible_point_is_marked_and_the_rest_are_shown(run):
    _, first, second = run("shapes/xor", "heritability=0.9,0.05").splitlines()
    assert "infeasible: heritability 0.9 is out of reach" in first and "infeasible" not in second


def test_tables_are_written_and_drawn(run, tmp_path):
    tables, figure = tmp_path / "Models.txt", tmp_path / "new" / "bars.svg"
    rows = run("pure/strict", "--tables", 2, "--gametes", tables, "--plot", figure, "--json")
    assert load_model(f"{tables}#2").penetrance.tolist() == rows[1]["penetrance"]
    assert "table=2" in figure.read_text()


def test_text_from_a_file_cannot_steer_the_terminal(run, tmp_path):
    (path := tmp_path / "m.yaml").write_text('description: "a\\e[2Jb"\nmaf: [0.2]\nshape: xor')
    assert "a [2Jb" in run(path)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["shapes/xor", "heritability=0.9"], "allows at most 0.111"),
        (["shapes/xor", "--plot", "figure.doc"], ".png, .pdf or .svg"),
        (["shapes/xor", "--fixed-table"], "needs the MAF"),
        (["pure/strict", "--tables", "0"], "from 1 to"),
    ],
)
def test_a_mistake_exits_with_one_message(capsys, words, message):
    assert main(["model", *words]) == 2
    assert message in capsys.readouterr().err
