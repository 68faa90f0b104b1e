"""Where tasks run. Every back end is reached through joblib's one generator."""

import os
import warnings
from collections.abc import Generator, Iterable, Mapping
from concurrent.futures import BrokenExecutor
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from powerstudy.errors import InputError, inside
from powerstudy.kernels.threads import allowed_cores
from powerstudy.study.lifeline import follow, interrupts_held
from powerstudy.study.work import Done, Task, analyse

if TYPE_CHECKING:
    from powerstudy.study.cluster import Cluster

Results = Generator[Done, None, None]

_PACKAGES = {"dask": ["distributed"], "slurm": ["distributed", "dask_jobqueue"]}


class Workers:
    """The workers of one run. The settings are checked now; they start when first needed.

    Attributes:
        count: How many tasks run at once.
        optional: Whether small work may stay in this process, to save starting them.
        local: Whether they share this machine's cores and its cache of compiled kernels.
    """

    def __init__(self, backend: Mapping[str, Any], jobs: int | None) -> None:
        self.optional = backend["name"] == "local"
        self._pool = _Processes(jobs) if self.optional else _cluster(backend, jobs)
        self.count, self.local = self._pool.count, self._pool.local

    def map(self, tasks: Iterable[Task]) -> Results:
        """Yield the tasks' results as they finish. Tasks are drawn as workers fall free."""
        results = self._pool.submit(tasks)
        try:
            for done in results:  # noqa: UP028 (`yield from` would close it before we can)
                yield done
        except BrokenExecutor:
            raise ChildProcessError(
                "a worker process died; if the machine ran out of memory, use fewer --jobs"
            ) from None
        finally:
            with warnings.catch_warnings(action="ignore"):  # that tasks were cancelled
                results.close()

    def close(self) -> None:
        """Stop the workers."""
        self._pool.close()


class _Processes:
    """Worker processes on this machine."""

    local = True

    def __init__(self, jobs: int | None) -> None:
        self.count = jobs or allowed_cores()
        self._started = False

    def submit(self, tasks: Iterable[Task]) -> Results:
        from joblib import Parallel, delayed, parallel_config

        self._started = True
        with parallel_config(
            "loky", inner_max_num_threads=1, initializer=follow, initargs=(os.getpid(),)
        ):
            parallel = Parallel(self.count, return_as="generator_unordered", batch_size=1)
        with interrupts_held():
            results: Results = parallel(delayed(analyse)(task) for task in tasks)
        return results

    def close(self) -> None:
        from joblib.externals.loky import get_reusable_executor

        if self._started:  # joblib would keep them for five minutes
            get_reusable_executor(reuse=True).shutdown()


def _cluster(backend: Mapping[str, Any], jobs: int | None) -> "Cluster":
    name, settings = backend["name"], {key: backend[key] for key in backend.keys() - {"name"}}
    if not all(map(find_spec, _PACKAGES[name])):
        raise InputError(
            f"backend={name} needs the cluster extra: in the clone, pip install '.[cluster]'"
        )
    with inside("backend"):
        if name == "slurm":
            from powerstudy.study.slurm import Slurm

            return Slurm(settings, jobs)
        from powerstudy.study.cluster import dask_cluster

        return dask_cluster(settings, jobs)
