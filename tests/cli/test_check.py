import json
from pathlib import Path

from powerstudy.cli.main import main

EXAMPLE = Path(__file__).parents[2] / "examples" / "pair_chi_square.py"
FLAWED = """
calls = 0

def detect(data, rng):
    global calls
    calls += 1
    scores = abs((data.outcome - data.outcome.mean()) @ data.genotypes)
    return {"scores": scores + calls, "p_value": 0.01}
"""


def test_the_python_example_keeps_the_contract(capsys):
    assert main(["check", f"{EXAMPLE}:detect", "options.top=3"]) == 0
    printed = capsys.readouterr().out
    assert "ok     finds a strong effect" in printed and "FAILS" not in printed


def test_the_flaws_of_an_experiments_own_method_are_named(tmp_path, capsys):
    (tmp_path / "flawed.py").write_text(FLAWED)
    (tmp_path / "e.yaml").write_text("methods: {mdr: {}, mine: {function: 'flawed.py:detect'}}")
    assert main(["check", str(tmp_path / "e.yaml"), "--json"]) == 1
    (clauses,) = json.loads(capsys.readouterr().out).values()
    failed = {clause for clause, breach in clauses.items() if breach}
    assert failed == {"repeats with the same seed", "claims nothing from noise"}


def test_a_mistake_in_naming_the_method_exits_with_2(capsys):
    assert main(["check"]) == main(["check", "--command", "sh {data}"]) == 2
    assert "never uses {out}" in capsys.readouterr().err
