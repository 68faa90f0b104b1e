"""Kills, interrupts, full disks and damaged files lose nothing finished and change no number."""

import json
import os
import signal
import subprocess
import sys
import time

import numpy as np
import pytest

import powerstudy as ps
from powerstudy.study.store import Store
from tests.study.studies import (
    PATIENCE,
    STUDY,
    alive,
    analysed,
    assert_same,
    run,
    started,
    wait_for,
    workers,
)

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and limits")

KILLS = int(os.environ.get("POWERSTUDY_KILLS", 3))
ENDLESS = "run", "study.yaml", "replicates=1000000", "--out=out", "--jobs=2"


@pytest.fixture(autouse=True)
def experiment(tmp_path):
    (tmp_path / "study.yaml").write_text(json.dumps(STUDY))


def stored(out):
    store = Store(out / "blocks")
    blocks = (store.load(folder.name, ()) for folder in store.folder.glob("*"))
    return sum(len(block["replicate"]) for block in blocks if block)


def at_work(process, out):
    """Wait until workers have handed in results, and return all the processes of the run."""
    wait_for(lambda: len(workers(process)) == 2)
    before = stored(out)
    wait_for(lambda: stored(out) > before + 100)
    return process.children(recursive=True)


def test_a_run_killed_at_random_moments_ends_with_the_same_result(tmp_path):
    replicates, out, rng = 150 * KILLS, tmp_path / "out", np.random.default_rng(1)
    command = "run", "study.yaml", f"replicates={replicates}", "--out=out"
    for kill, share in enumerate(np.sort(rng.random(KILLS))):
        with started(*command, f"--jobs={1 + kill % 2}", cwd=tmp_path) as process:
            goal = max(stored(out) + 1, 0.8 * share * 4 * replicates)
            wait_for(lambda goal=goal: stored(out) >= goal)
            time.sleep(rng.uniform(0, 0.02))
            children, finished = process.children(recursive=True), stored(out)
            process.kill()
            assert process.wait() == -signal.SIGKILL
        wait_for(lambda children=children: not alive(children))
        assert stored(out) >= finished
    result, datasets = analysed(out, replicates=replicates)
    assert datasets < 2 * replicates - finished / 2 + KILLS * 100
    assert_same(result, run(tmp_path / "at_once", replicates=replicates))


@pytest.mark.parametrize("backend", ["local", "dask"])
def test_ctrl_c_leaves_no_workers_and_says_how_to_resume(tmp_path, backend):
    with started(*ENDLESS, f"backend={backend}", cwd=tmp_path) as process:
        children = at_work(process, tmp_path / "out")
        os.killpg(process.pid, signal.SIGINT)
        said = process.communicate(timeout=PATIENCE)[1]
    assert process.returncode == 130
    assert [line for line in said.splitlines() if " datasets" not in line] == [
        "powerstudy: interrupted. Finished work is kept in out; "
        "run the same command again to resume."
    ]
    wait_for(lambda: not alive(children))


def test_dask_workers_do_not_outlive_a_killed_run(tmp_path):
    with started(*ENDLESS, "backend=dask", cwd=tmp_path) as process:
        wait_for(lambda: workers(process))
        children = process.children(recursive=True)
        process.kill()
    wait_for(lambda: not alive(children))


def test_a_worker_that_dies_is_one_clear_message(tmp_path):
    with started(*ENDLESS, cwd=tmp_path) as process:
        children = at_work(process, tmp_path / "out")
        workers(process)[0].kill()
        said = process.communicate(timeout=PATIENCE)[1]
    assert process.returncode == 2
    (message,) = [line for line in said.splitlines() if " datasets" not in line]
    assert "a worker process died" in message
    assert "again to resume" in message
    wait_for(lambda: not alive(children))


@pytest.mark.parametrize(("limit", "file"), [(12_000, r"\.npy"), (60_000, r"result\.nc")])
def test_a_full_disk_loses_nothing(tmp_path, limit, file):
    import resource

    out, usual = tmp_path / "out", resource.getrlimit(resource.RLIMIT_FSIZE)
    earlier = run(out)
    # The limit holds for the whole process, so a fork spares pytest's own files.
    if not (child := os.fork()):
        try:
            resource.setrlimit(resource.RLIMIT_FSIZE, (limit, usual[1]))
            with pytest.raises(OSError, match=f"File too large.*{file}"):
                run(out, replicates=150)
            os._exit(0)
        finally:
            os._exit(1)
    assert os.waitpid(child, 0)[1] == 0
    assert not list(out.rglob("*.part"))
    assert_same(ps.load_result(out / "result.nc"), earlier)
    assert (ps.load_result(out).n >= 20).all()
    assert_same(run(out, replicates=150), run(tmp_path / "at_once", replicates=150))


def test_damaged_blocks_are_done_again(tmp_path, caplog):
    result = run(tmp_path / "out", methods="mdr")
    cut, flipped = (tmp_path / "out").rglob("*.npy")
    cut.write_bytes(cut.read_bytes()[:-1])
    content = bytearray(flipped.read_bytes())
    content[-50] ^= 4
    flipped.write_bytes(content)
    again, datasets = analysed(tmp_path / "out", methods="mdr")
    assert datasets == 40
    assert caplog.text.count("is damaged") == 2
    assert_same(again, result)
    assert len(list((tmp_path / "out").rglob("*.npy"))) == 2


SCRIPT = f"""
import os, sys
import psutil
import powerstudy as ps
from powerstudy.study import scheduler
scheduler.WORKER_START_SECONDS = 0
print("started")

def mine(data, rng):
    return [data.names[rng.integers(2)]]

environment = dict(os.environ)
for backend in sys.argv[1:]:
    study = {STUDY!r}
    study["methods"] = {{"mine": {{"function": mine}}}}
    result = ps.run(study, out=backend, jobs=2, backend=backend, report=False)
    children = psutil.Process().children()
    print(result.n.sum().item(), sum("--process-name" in c.cmdline() for c in children))

assert dict(os.environ) == environment
"""


@pytest.mark.parametrize(
    ("start", "backends"),
    [(["script.py"], ["local", "dask"]), (["-i", "-q", "-"], ["local"])],
    ids=["script", "session"],
)
def test_a_script_without_a_main_guard_and_a_session_end_quietly(tmp_path, start, backends):
    (tmp_path / "script.py").write_text(SCRIPT)
    ended = subprocess.run(
        [sys.executable, *start, *backends],
        input=SCRIPT,
        cwd=tmp_path,
        capture_output=True,
        text=True,
        timeout=PATIENCE,
    )
    assert ended.stdout.splitlines() == ["started", *["40 0"] * len(backends)]
    assert [
        line for line in ended.stderr.splitlines() if line.strip(">. ")[:9] not in ("", "Compiling")
    ] == []
    assert not ps.load_result(tmp_path / backends[-1]).failures.any()
