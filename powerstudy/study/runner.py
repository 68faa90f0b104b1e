"""Run a planned study into a folder, for a fixed number of replicates or to a precision."""

import math
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from powerstudy.scoring.intervals import wilson
from powerstudy.scoring.rules import Judge
from powerstudy.scoring.summary import successes
from powerstudy.study.backends import Workers
from powerstudy.study.collect import gather
from powerstudy.study.experiment import Experiment
from powerstudy.study.folder import Folder
from powerstudy.study.plan import Plan
from powerstudy.study.result import assemble
from powerstudy.study.scheduler import Scheduler, Watcher
from powerstudy.study.store import Store
from powerstudy.study.work import Job
from powerstudy.variables import FAILED, OK

if TYPE_CHECKING:
    import xarray as xr


def run_plan(plan: Plan, folder: Folder, jobs: int | None, watcher: Watcher | None) -> "xr.Dataset":
    """Do what the folder lacks of a study, and return its result. The caller holds the folder."""
    experiment, store = plan.experiment, folder.store
    counts = plan.record["replicates"] = {}
    with closing(Workers(experiment.backend, jobs)) as workers:
        scheduler = Scheduler(store, workers, watcher)
        unsettled = dict(plan.jobs)
        for count in checkpoints(experiment):
            counts |= dict.fromkeys(unsettled, count)
            folder.begin(plan.record | {"finished": False})
            scheduler.run(dict.fromkeys(unsettled.values(), count) | _calibration(plan))
            if experiment.precision:
                unsettled = {
                    data: job
                    for data, job in unsettled.items()
                    if half_width(job, count, store, experiment) > experiment.precision
                }
            if not unsettled:
                break
    return assemble(plan.record | {"finished": True}, store)


def estimate_plan(plan: Plan, out: Path, jobs: int | None) -> dict[str, float]:
    """Time a few replicates, storing nothing, and return the size of the work that is left.

    With `precision` this is the most that can be needed, which is when power is near one half.
    """
    *_, count = checkpoints(plan.experiment)
    targets = dict.fromkeys(plan.jobs.values(), count) | _calibration(plan)
    with closing(Workers(plan.experiment.backend, jobs)) as workers:
        datasets, seconds = Scheduler(Folder(out).store, workers).estimate(targets)
    return {
        "scenarios": len(plan.record["scenarios"]),
        "methods": len(plan.experiment.methods),
        "datasets": sum(targets.values()),
        "datasets_left": datasets,
        "jobs": workers.count,
        "seconds": seconds,
    }


def checkpoints(experiment: Experiment) -> Iterator[int]:
    """The replicate counts at which precision is checked; they never depend on the results."""
    if not experiment.precision:
        yield experiment.replicates
        return
    count = experiment.min_replicates
    while count < experiment.max_replicates:
        yield count
        if wilson(count / 2, count)[1] - 0.5 <= experiment.precision:
            return  # no power can need more
        count = 10 * math.ceil(count / 8)
    yield experiment.max_replicates


def half_width(job: Job, count: int, store: Store, experiment: Experiment) -> float:
    """The widest Wilson half-width among a job's methods over the first `count` replicates.

    Where there is no power to measure, it is that of the rate of rejections or of noise SNPs.
    """
    stored = gather([list(job.detectors)], [count], store)
    ok, failed = stored["status"] == OK, stored["status"] == FAILED
    judge = Judge(stored, experiment)
    events = successes(judge, ok, failed)
    if np.isnan(events).all():
        has_p = np.isfinite(judge.p_value)
        events = np.where(has_p, judge.p_value <= experiment.alpha, judge.noise_selected() > 0)
    low, high = wilson((events == 1).sum(axis=-1), np.isfinite(events).sum(axis=-1))
    return float(np.nanmax(high - low) / 2)


def _calibration(plan: Plan) -> dict[Job, int]:
    return dict.fromkeys(plan.calibration.values(), plan.experiment.calibration)
