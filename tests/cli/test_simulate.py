import json

import numpy as np
import pytest

import powerstudy as ps
from powerstudy.cli.main import main

MODEL = "he2009/two_locus_8"


def simulate(folder, *words):
    return main(["simulate", MODEL, *words, "--out", str(folder)])


def test_the_files_hold_the_replicates_of_a_study(tmp_path, capsys):
    words = ["maf=[0.2,0.3]", "design.cases=30", "tags=1", "seed=7", "replicate=4", "replicates=2"]
    assert simulate(tmp_path, *words, "--json") == 0
    last = json.loads(capsys.readouterr().out)["replicates"][-1]
    model = ps.load_model(MODEL, maf=[0.2, 0.3])
    data, truth = ps.simulate(model, seed=7, replicate=5, cases=30, tags=1)
    table = np.loadtxt(last["files"][0], skiprows=1)
    assert np.array_equal(table, np.c_[data.genotypes, data.outcome])
    written = json.loads((tmp_path / "replicate_0005.truth.json").read_text())
    assert written["groups"] == [list(truth.causal)]
    assert written["proxies"] == [proxy._asdict() for proxy in truth.proxies]


def test_existing_replicates_are_replaced_only_on_request(tmp_path, capsys):
    simulate(tmp_path, "replicate=2", "matched=true", "format=bed")
    (tmp_path / "replicate_0002.notes").touch()
    before = sorted(tmp_path.iterdir())
    assert simulate(tmp_path, "replicates=3") == 2
    assert "--force" in capsys.readouterr().err and sorted(tmp_path.iterdir()) == before
    assert simulate(tmp_path, "replicate=2", "--force") == 0
    assert {path.suffix for path in tmp_path.iterdir()} == {".txt", ".json", ".notes"}


@pytest.mark.parametrize(
    ("word", "message"),
    [
        ("heritabilty=0.1", "did you mean 'heritability'"),
        ("format=vcf", "txt, csv, bed"),
        ("maf=0.1,0.2", "takes one value"),
        ("snps=1", "fewer than the 2"),
    ],
)
def test_a_mistake_writes_nothing(tmp_path, capsys, word, message):
    assert simulate(tmp_path / "out", word) == 2
    assert message in capsys.readouterr().err and not list(tmp_path.iterdir())
