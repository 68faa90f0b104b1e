import csv
import re

import pytest

import powerstudy as ps
from powerstudy.report.study import terminal_report
from powerstudy.report.study_figures import study_figures
from powerstudy.report.style import styled
from powerstudy.report.tables import Table
from powerstudy.report.view import View

NAMES = ["<b>x</b>", "=SUM(A1)", r"50%_of $\alpha{$"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    out = tmp_path_factory.mktemp("report")
    models = [
        {
            "name": name,
            "loci": 2,
            "maf": 0.3,
            "shape": "xor",
            "heritability": 0.05,
            "prevalence": 0.2,
        }
        for name in NAMES
    ]
    study = {"models": models, "methods": {"@mine": {"use": "mdr"}, "boost": {}}, "replicates": 5}
    ps.run(study | {"description": "<script>1</script>"}, out=out, jobs=1)
    return out


def test_the_page_shows_names_as_text_and_needs_no_other_file(folder):
    page = (folder / "report.html").read_text(encoding="utf-8")
    assert "&lt;b&gt;x&lt;/b&gt;" in page
    assert not re.search("<b>|<script|<link", page)
    assert set(re.findall(r'(?:src|href)="(\w+)', page)) == {"data"}
    assert "Ritchie" in page


@pytest.mark.parametrize("name", ["summary.csv", "comparisons.csv", "tables/power.csv"])
def test_a_spreadsheet_finds_no_formula(folder, name):
    with (folder / name).open(encoding="utf-8", newline="") as file:
        cells = {cell for row in csv.reader(file) for cell in row}
    assert {"'=SUM(A1)", "'@mine"} <= cells
    assert not any(cell.startswith(("=", "@")) for cell in cells)


def test_latex_and_markdown_escape_their_own_syntax():
    table = Table("T", ["name", "p"], [[NAMES[2], "<0.0001"], ["[a|b] <i>\n_c_", "-0.5"]])
    assert r"50\%\_of \$\textbackslash{}alpha\{\$ & \textless{}0.0001 \\" in table.latex()
    assert r"| \[a\|b\] \<i> \_c\_ | -0.5 |" in table.markdown()
    assert table.csv().endswith(",-0.5\n")


@pytest.mark.parametrize(
    ("settings", "kinds"),
    [
        ({}, ["power", "log_odds"]),
        ({"grid": {"cases": [50, 80]}}, ["power", "error", "log_odds"]),
        (
            {"grid": {"maf": [0.2, 0.3], "heritability": [0.02, 0.99]}, "tables": 2},
            ["power", "heat_map", "error", "log_odds"],
        ),
        (
            {
                "methods": {f"m{k}": {"use": "mdr", "folds": k} for k in range(2, 10)},
                "grid": {"cases": [50, 80]},
            },
            ["overview", "log_odds"],
        ),
    ],
)
def test_the_figures_suit_the_sweep(tmp_path, settings, kinds):
    study = {"models": ["pure/strict"], "methods": ["mdr"], "replicates": 3} | settings
    result = ps.run(study, out=tmp_path, jobs=1, report=False)
    with styled():
        drawings = list(study_figures(View(result)))
    assert [drawing.kind for drawing in drawings] == kinds
    if "heat_map" in kinds:
        shown = [text.get_text() for text in drawings[1].figure.axes[0].texts]
        assert shown[::2] == [f"{p:.2f}" for p in result.power.mean("table").values.ravel()[::2]]
        assert shown[1::2] == ["–", "–"]
        assert "Infeasible at pure/strict, maf 0.2, heritability 0.99, table 0" in terminal_report(
            result
        )


def test_a_large_study_prints_a_line_per_scenario_and_each_trouble_once(tmp_path):
    methods = {f"m{k}": {"use": "mdr", "max_order": 1, "folds": k} for k in (2, 3, 4, 60)}
    conditions = {"small": {"cases": 50, "methods": {"m2": None}}, "large": {}}
    study = {"models": "he2009/*", "methods": methods, "conditions": conditions, "replicates": 1}
    lines = terminal_report(ps.run(study, out=tmp_path, jobs=1, report=False)).splitlines()
    assert lines[2].split() == ["model", "condition", *methods]
    (notice,) = (line for line in lines if line.startswith("Infeasible"))
    assert "and 16 other points: mdr: 60 folds are more than the 50 cases" in notice
