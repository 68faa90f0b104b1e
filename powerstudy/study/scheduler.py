"""Cut the missing replicates into tasks of a useful size, run them, and store what comes back."""

import time
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from powerstudy.study.backends import Workers
from powerstudy.study.store import Store
from powerstudy.study.work import Done, Job, Task, analyse

TASK_SECONDS = 0.5
PILOT_SECONDS = 0.02
WORKER_START_SECONDS = 1.5
MAX_TASK_REPLICATES = 5000


class Progress(NamedTuple):
    """Datasets analysed and to analyse in this run, and the seconds left once they are known."""

    done: int
    total: int
    seconds_left: float | None


Watcher = Callable[[Progress], object]


@dataclass
class _Backlog:
    """What one job lacks. `needs` masks `replicates` for each detector."""

    job: Job
    replicates: np.ndarray
    needs: dict[str, np.ndarray]
    cost: float | None
    left: int = 0
    taken: int = 0

    def task(self, number: int, size: int, budget: float = np.inf) -> Task:
        part = slice(self.taken, self.taken + size)
        needs = {key: mask[part] for key, mask in self.needs.items() if mask[part].any()}
        job = replace(self.job, detectors={key: self.job.detectors[key] for key in needs})
        return Task(number, job, self.replicates[part], needs, budget)


class Scheduler:
    """Runs jobs up to given numbers of replicates, doing only what the store lacks.

    Failures in the store are tried again, once.
    """

    def __init__(self, store: Store, workers: Workers, watcher: Watcher | None = None) -> None:
        self.store, self.workers, self.watcher = store, workers, watcher
        self.done = self.total = 0
        self._reached: dict[str, int] = {}
        self._costs: dict[str, float] = {}
        self._compiled: set[str] = set()
        self._backlogs: list[_Backlog] = []
        self._spread = not workers.optional
        self._seconds_left: float | None = None

    def run(self, targets: Mapping[Job, int]) -> None:
        """Bring each job up to its number of replicates."""
        self._pilot(targets)
        tasks = []
        for number, backlog in enumerate(self._backlogs):
            size = int(np.clip(TASK_SECONDS / (backlog.cost or 1e-6), 1, MAX_TASK_REPLICATES))
            while backlog.taken < len(backlog.replicates):
                tasks.append(backlog.task(number, size))
                backlog.taken += size
        started, planned = time.perf_counter(), self._work_left()
        left = planned
        for done in self._results(tasks):
            left -= done.count * (self._backlogs[done.number].cost or 0)
            elapsed = time.perf_counter() - started
            # Trust the pilot at first, and the observed pace as it accumulates.
            pace = (elapsed + 2 / self.workers.count) / (planned - left + 2)
            self._seconds_left = max(left, 0) * pace
            self._keep(done)

    def estimate(self, targets: Mapping[Job, int]) -> tuple[int, float]:
        """Return the datasets that `run` would analyse and its seconds, by timing a few."""
        self._pilot(targets, keep=False)
        return self.total, self._work_left() / self.workers.count

    def _pilot(self, targets: Mapping[Job, int], *, keep: bool = True) -> None:
        """Find what is missing, and time a few replicates of each job."""
        backlogs = (self._backlog(job, count) for job, count in targets.items())
        self._backlogs = [backlog for backlog in backlogs if backlog.left]
        self.total += sum(backlog.left for backlog in self._backlogs)
        self._seconds_left = None
        self._report()

        def note(done: Done) -> None:
            if keep:
                self._backlogs[done.number].taken += done.count
                self._keep(done)

        for number, backlog in enumerate(self._backlogs):
            methods = {backlog.job.detectors[key].method.name for key in backlog.needs}
            if self.workers.local and not methods <= self._compiled:
                self._compiled |= methods  # compile here, once, and not in every worker
                note(analyse(backlog.task(number, 1)._replace(threads=self.workers.count)))
        pilots = [
            backlog.task(number, MAX_TASK_REPLICATES, PILOT_SECONDS)
            for number, backlog in enumerate(self._backlogs)
            if backlog.cost is None and backlog.left
        ]
        for done in self._results(pilots):
            backlog = self._backlogs[done.number]
            backlog.cost = self._costs[backlog.job.simulator.identity] = done.cost
            note(done)

    def _backlog(self, job: Job, count: int) -> _Backlog:
        missing = {}
        for key in job.detectors:
            start = self._reached.get(key, 0)
            missing[key] = np.arange(count) >= start
            if start < count and (stored := self.store.load(key, ())):
                finished = stored["replicate"][~stored["failed"]]
                missing[key][finished[finished < count]] = False
            self._reached[key] = max(start, count)
        replicates = np.flatnonzero(np.any(list(missing.values()), axis=0))
        needs = {key: mask[replicates] for key, mask in missing.items() if mask.any()}
        cost = self._costs.get(job.simulator.identity)
        return _Backlog(job, replicates, needs, cost, left=len(replicates))

    def _results(self, tasks: list[Task]) -> Iterator[Done]:
        queue = deque(tasks)
        while queue and not self._worth_spreading():
            yield analyse(queue.popleft())
        if queue:
            with closing(self.workers.map(queue)) as results:
                yield from results

    def _worth_spreading(self) -> bool:
        if not self._spread and self.workers.count > 1:
            self._spread = self._work_left() > 2 * WORKER_START_SECONDS
        return self._spread

    def _work_left(self) -> float:
        """Seconds on one core, taking jobs that are not yet timed to be like the slowest."""
        slowest = max(self._costs.values(), default=0)
        return sum(backlog.left * (backlog.cost or slowest) for backlog in self._backlogs)

    def _keep(self, done: Done) -> None:
        for key, block in done.blocks.items():
            self.store.add(key, block)
        self._backlogs[done.number].left -= done.count
        self.done += done.count
        self._report()

    def _report(self) -> None:
        if self.watcher:
            self.watcher(Progress(self.done, self.total, self._seconds_left))
