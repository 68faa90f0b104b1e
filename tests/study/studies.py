"""A small study, and ways to run it, interrupt it and compare its results."""

import os
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import psutil
import xarray as xr

import powerstudy as ps

STUDY = {
    "models": ["he2009/two_locus_8"],
    "design": {"snps": 8},
    "grid": {"maf": [0.3, 0.5]},
    "methods": {"mdr": {"max_order": 2}, "five": {"use": "mdr", "max_order": 2, "folds": 5}},
    "replicates": 20,
}
PATIENCE = 120
"""Seconds after which a test gives up waiting; it is no measure of speed."""

# The command line, but with workers for any amount of work, and many short tasks.
_EAGER = """
import sys
from powerstudy.cli.main import main
from powerstudy.study import scheduler
scheduler.WORKER_START_SECONDS, scheduler.TASK_SECONDS = 0, 0.01
sys.exit(main())
"""


class Stop(Exception):
    """Ends a run from its progress callback."""


def run(out, study=STUDY, **settings):
    return ps.run(study, out=out, **{"jobs": 1, "report": False} | settings)


def analysed(out, study=STUDY, **settings):
    """Run a study, and return its result with the number of datasets that had to be analysed."""
    states = []
    result = run(out, study, progress=states.append, **settings)
    assert states[-1].done == states[-1].total
    return result, states[-1].done


def stop_after(datasets):
    def watch(state):
        if state.done >= datasets:
            raise Stop

    return watch


def assert_same(result, expected):
    """Every variable but the timings is equal, to the last bit."""
    xr.testing.assert_equal(result.drop_vars("seconds"), expected.drop_vars("seconds"))


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return value


@contextmanager
def started(*arguments, cwd):
    """Yield `powerstudy` as a process that leads its own group, as under a shell."""
    process = psutil.Popen(
        [sys.executable, "-c", _EAGER, *map(str, arguments)],
        cwd=cwd,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    )
    try:
        yield process
    finally:
        if process.poll() is None:
            process.kill()
        process.wait()
        process.stderr.close()


def alive(processes):
    living = []
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            if process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                living.append(process)
    return living


def workers(parent=None):
    """The joblib and Dask workers below a process, by default this one."""
    found = []
    for child in (parent or psutil.Process(os.getpid())).children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            if {"--process-name", "--multiprocessing-fork"} & set(child.cmdline()):
                found.append(child)
    return alive(found)
