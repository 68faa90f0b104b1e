"""What the benchmarks share: the clock, the peers, and the rows they report."""

import os
import resource
import shutil
import time
from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Row:
    """One piece of work, timed for us and, if it is installed, for a peer."""

    work: str
    seconds: float
    peer: str = ""
    peer_seconds: float | None = None
    target: float | None = None
    note: str = ""


def cpu_seconds(work: Callable[[], object], *, budget: float = 1.0, warm: bool = True) -> float:
    """The median CPU time of `work`, child processes included, over about `budget` seconds."""
    if warm:
        work()
    times: list[float] = []
    deadline = time.perf_counter() + budget
    while not times or time.perf_counter() < deadline:
        start = _clock()
        work()
        times.append(_clock() - start)
    return sorted(times)[len(times) // 2]


def find_peer(variable: str, program: str = "") -> str | None:
    """The installed peer that an environment variable names, or that is on the PATH."""
    return os.environ.get(variable) or (shutil.which(program) if program else None)


def _clock() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime
