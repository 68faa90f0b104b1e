"""Input past a stated limit is refused before it can cost memory or time."""

import json
import subprocess
import sys

import pytest

RUN = "run he2009_two_locus models=he2009/two_locus_1"
REFUSALS = {
    "model long.yaml": "limit of 4 MB",
    "model many.yaml": "limit of 200,000 values",
    "model shapes/xor loci=1000000000": "1 to 10 factors",
    "model wide.yaml": "100,000",
    "model pure/strict loci=7": "2 to 6 factors",
    "model pure/strict --tables 5000": "1 to 1,000",
    "model shapes/xor maf=range(0,0.5,1e-12)": "limit of 10,000 values",
    "simulate shapes/xor cases=10000000": "limit of 10,000,000",
    "simulate shapes/xor snps=3000000": "<= 2000000",
    "simulate shapes/xor snps=100000 cases=50000": "limit of 4,000,000,000 calls",
    "simulate shapes/xor snps=100000 cases=39000": "out of memory",
    f"{RUN} cases=range(100,1000) snps=range(10,1000)": "limit of 20,000",
    f"{RUN} replicates=100000000": "limit of 20,000,000",
    f"{RUN} fresh=1000000000": "fresh: 1,000,000,000 people",
    f"{RUN} methods=single_snp keep_scores=true snps=10000 replicates=100000": "500,000,000 scores",
    f"{RUN} methods=mdr snps=10000 max_order=5": "would take days",
    f"{RUN} methods=bayes snps=10000 max_order=5": "would take days",
    f"{RUN} methods=lasso snps=1000 max_order=3": "over 2 GB",
    f"{RUN} methods=gpnn cases=100000 snps=1000": "50,000,000 calls",
    f"{RUN} methods=multisurf cases=1000000 snps=3000": "would take days",
    f"{RUN} methods=random_forest cases=2000000": "limit of 1,000,000",
    "analyze vast.bed": "limit",
}

# One process tries them all. The caps end it if a command starts on the work.
SCRIPT = """
import contextlib, io, json, resource, sys
resource.setrlimit(resource.RLIMIT_AS, (3 * 2**30,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (60,) * 2)
from powerstudy.cli.main import main
answers = {}
for command in sys.argv[1:]:
    with contextlib.redirect_stderr(io.StringIO()) as said:
        answers[command] = main(command.split()), said.getvalue()
print(json.dumps(answers))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap on memory")
def test_every_limit_refuses_under_a_cap_on_memory_and_time(tmp_path, monkeypatch):
    exposures = {f"e{number}": [0.1] * 10 for number in range(9)}
    wide = {"loci": 1, "maf": 0.2, "exposures": exposures, "shape": "additive"}
    people, snps = 200_000, 100_001
    files = {
        "long.yaml": "#" * 5_000_000,
        "many.yaml": "penetrance:\n" + "- 1\n" * 900_000,
        "wide.yaml": json.dumps(wide),
        "vast.fam": "".join(f"f {number} 0 0 1 {number % 2 + 1}\n" for number in range(people)),
        "vast.bim": "".join(f"1 rs{number} 0 {number} A G\n" for number in range(snps)),
        "vast.bed": "l\x1b\x01",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    with (tmp_path / "vast.bed").open("ab") as bed:
        bed.truncate(3 + people // 4 * snps)  # a hole, which takes no room
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")  # each thread reserves address space
    command = [sys.executable, "-c", SCRIPT, *REFUSALS]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    answers = json.loads(done.stdout)
    wrong = {
        command: answers[command]
        for command, message in REFUSALS.items()
        if answers[command][0] != 2 or message not in answers[command][1]
    }
    assert not wrong
