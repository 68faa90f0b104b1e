"""Worker processes and Dask clusters give the numbers of a serial run."""

import os
import socket
import sys
from dataclasses import replace

import numpy as np
import psutil
import pytest
from distributed import LocalCluster
from threadpoolctl import threadpool_info

import powerstudy as ps
from powerstudy import api
from powerstudy.cli.main import main
from powerstudy.methods import mdr
from powerstudy.study import backends, cluster, scheduler, slurm
from tests.study.studies import STUDY, alive, assert_same, run, wait_for, workers


@pytest.fixture(autouse=True)
def many_short_tasks(monkeypatch):
    monkeypatch.setattr(scheduler, "WORKER_START_SECONDS", 0)
    monkeypatch.setattr(scheduler, "TASK_SECONDS", 0.002)
    monkeypatch.setattr(cluster, "CHECK_SECONDS", 0.05)


@pytest.fixture
def study(monkeypatch):
    """A study with a method that reports where it ran and with how many BLAS threads."""
    method = mdr.METHOD

    def telling(data, options, rng):
        finding = method.run(data, options, rng)
        if options.folds != 3:
            return finding
        threads = max(pool["num_threads"] for pool in threadpool_info())
        return replace(finding, statistic=os.getpid(), prediction_error=threads)

    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "2")
    monkeypatch.setattr(mdr, "METHOD", replace(method, run=telling))
    return STUDY | {"methods": {**STUDY["methods"], "where": {"use": "mdr", "folds": 3}}}


def assert_ran_elsewhere_alike(result, out, study, replicates):
    where = result.sel(detector="where")
    assert (where.statistic != os.getpid()).mean() > 0.5
    assert (where.cv_error == 1).all()
    ranking = [name for name in result.data_vars if "rival" in result[name].dims]
    serial = run(out, study, replicates=replicates)
    assert_same(*(r.drop_vars(ranking).drop_sel(detector="where") for r in (result, serial)))


@pytest.fixture
def running():
    """Somebody's cluster, with a single worker in this process."""
    options = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=1, threads_per_worker=1, processes=False, **options) as theirs:
        yield theirs


def at(address, **more):
    return {"name": "dask", "scheduler": address, **more}


def test_two_workers_match_a_serial_run_and_are_gone_afterwards(tmp_path, study):
    result = run(tmp_path / "two", study, jobs=2, replicates=100)
    assert not workers()
    assert_ran_elsewhere_alike(result, tmp_path / "serial", study, 100)


def test_a_local_dask_cluster_keeps_to_loopback_and_survives_losing_a_worker(tmp_path, study):
    me, listening, family = psutil.Process(), [], []

    def sabotage(state):
        if state.seconds_left and not family:
            wait_for(lambda: len(workers()) == 2)
            family.extend(p for p in me.children(recursive=True) if p not in others)
            for process in (me, *family):
                sockets = process.net_connections()
                listening.extend(one.laddr.ip for one in sockets if one.status == "LISTEN")
            busy = ps.load_result(tmp_path / "dask").statistic.sel(detector="where")
            next(worker for worker in workers() if (busy == worker.pid).any()).kill()
            assert state.total - state.done > 100

    others = me.children(recursive=True)
    backend = {"name": "dask", "workers": 2}
    result = run(tmp_path / "dask", study, backend=backend, replicates=150, progress=sabotage)
    assert len(listening) >= 6
    assert set(listening) == {"127.0.0.1"}
    wait_for(lambda: not alive(family))
    assert_ran_elsewhere_alike(result, tmp_path / "serial", study, 150)


def test_a_given_scheduler_does_the_work_without_the_users_files(tmp_path, running, monkeypatch):
    method = tmp_path / "mine.py"
    method.write_text("def detect(data, rng):\n    return [data.names[rng.integers(8)]]")
    study = STUDY | {"methods": {"mdr": {}, "mine": {"function": f"{method}:detect"}}}
    serial = run(tmp_path / "serial", study)
    plan = api.prepare(study, {"backend": at(running.scheduler_address)})
    method.unlink()
    monkeypatch.setattr(cluster, "SHARED_BYTES", 64)
    monkeypatch.delattr(scheduler, "analyse")
    assert_same(api.execute(plan, tmp_path / "dask", None, None, report=False), serial)
    assert running.workers[0].state.executed_count > 2
    assert running.status.name == "running"


def test_a_worker_with_other_code_does_no_work(tmp_path, running, monkeypatch):
    call = cluster.Cluster._call

    def from_another_release(self, task):
        function, (modules, _, *rest), options = call(self, task)
        return function, (modules, ("other", np.__version__), *rest), options

    monkeypatch.setattr(cluster.Cluster, "_call", from_another_release)
    with pytest.raises(ps.InputError, match="another release"):
        run(tmp_path, backend=at(running.scheduler_address))
    assert not ps.load_result(tmp_path).n.any()


def test_a_cluster_without_workers_is_not_waited_on_for_ever(tmp_path, running):
    running.scale(0)
    wait_for(lambda: not running.scheduler.workers)
    with pytest.raises(TimeoutError, match=r"no worker for 0\.1 s"):
        run(tmp_path, backend=at(running.scheduler_address, wait=0.1))


def test_losing_the_scheduler_ends_the_run_and_keeps_its_work(tmp_path, running):
    def shut(state):
        if state.seconds_left:
            running.close()

    with pytest.raises(ConnectionError, match="scheduler was lost"):
        run(tmp_path, backend=at(running.scheduler_address), replicates=2000, progress=shut)
    assert ps.load_result(tmp_path).n.all()


def test_an_unreachable_scheduler_is_one_message(tmp_path, capfd, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.2)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        words = "backend=dask", f"backend.scheduler={address}", f"--out={tmp_path}"
        assert main(["run", "he2009_two_locus", *words]) == 2
    (message,) = capfd.readouterr().err.splitlines()
    assert f"cannot reach a Dask scheduler at {address}" in message


@pytest.mark.skipif(sys.platform != "linux", reason="needs sh, and an interface called lo")
def test_jobs_that_slurm_does_not_take_end_the_run(tmp_path, monkeypatch, caplog):
    for name, line in {"sbatch": '[ "$1" = --test-only ]', "squeue": "", "scancel": ""}.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{line}\n")
        (tmp_path / name).chmod(0o700)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(slurm, "QUEUE_SECONDS", 0)
    with pytest.raises(ChildProcessError, match="ended and left no worker"):
        run(tmp_path / "out", backend={"name": "slurm", "interface": "lo", "workers": 2})
    assert not [record for record in caplog.records if record.exc_info]


def test_a_missing_extra_says_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setattr(backends, "find_spec", lambda name: None)
    with pytest.raises(ps.InputError, match=r"pip install .*\[cluster\]"):
        run(tmp_path, backend="dask")


@pytest.mark.parametrize(
    ("backend", "words"),
    [
        ({"name": "pbs"}, "unknown backend 'pbs'"),
        ({"name": "dask", "worker": 2}, "did you mean 'workers'"),
        ({"name": "dask", "workers": 0}, "workers cannot be 0"),
        (at("tcp://127.0.0.1:1", workers=2), "not both"),
        (at("pigeon://127.0.0.1:1"), "cannot reach"),
        ({"name": "slurm", "memory": "lots"}, "memory cannot be 'lots'"),
        ({"name": "slurm", "cores": 32}, "250MB for each"),
        ({"name": "slurm", "queue": "two words"}, "queue cannot be"),
        ({"name": "slurm", "interface": "absent0"}, "interface: 'absent0'"),
        ({"name": "slurm"}, "needs sbatch"),
    ],
)
def test_settings_are_checked_before_any_work(tmp_path, monkeypatch, backend, words):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(ps.InputError, match=words):
        run(tmp_path, backend=backend)
    assert {path.name for path in tmp_path.iterdir()} <= {".lock"}
