"""Dask workers in SLURM jobs, through dask-jobqueue."""

import math
import shlex
import shutil
import subprocess
import sys
import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any

from dask.utils import parse_bytes
from dask_jobqueue import SLURMCluster
from distributed import Client
from distributed.utils import get_ip_interface
from msgspec import Meta

from powerstudy.errors import InputError
from powerstudy.settings import Count, Positive, build, plain
from powerstudy.study.cluster import LOOPBACK, Cluster, WorkerCount

DEFAULT_WORKERS = 8
QUEUE_SECONDS = 10
"""How often SLURM is asked about the jobs while there is no worker."""

Word = Annotated[str, Meta(pattern=r"^\S+\Z")]


@dataclass(frozen=True)
class SlurmSettings:
    """See `conf/backend/slurm.yaml`. But for `workers` and `wait`, these are `SLURMCluster`'s."""

    workers: WorkerCount | None
    cores: WorkerCount
    memory: str
    walltime: Count | Word | None
    queue: Word | None
    account: Word | int | None
    interface: Word | None
    python: str | None
    log_directory: Word | None
    job_script_prologue: list[str] | None
    job_extra_directives: list[str] | None
    wait: Positive

    def __post_init__(self) -> None:
        try:
            enough = parse_bytes(self.memory) >= self.cores * 250 * 10**6
        except ValueError:
            enough = False
        if not enough:
            raise InputError(
                f"memory cannot be {self.memory!r}: expected a size such as 4GB, "
                "with at least 250MB for each of a job's cores"
            )
        try:
            if self.interface:
                get_ip_interface(self.interface)
        except ValueError as error:
            raise InputError(f"interface: {error}") from None


class Slurm(Cluster):
    """A scheduler in this process. Jobs that reach their time limit are submitted again."""

    def __init__(self, given: Mapping[str, Any], jobs: int | None) -> None:
        self.settings = settings = build(SlurmSettings, given)
        if not shutil.which("sbatch"):
            raise InputError("slurm needs sbatch on the PATH; run this on the cluster's login node")
        self._jobs = math.ceil((settings.workers or jobs or DEFAULT_WORKERS) / settings.cores)
        self._asked = 0.0
        super().__init__(self._jobs * settings.cores, settings.wait)

    def start(self) -> Client:
        options = plain(self.settings)
        del options["workers"], options["wait"]
        options["python"] = shlex.quote(options["python"] or sys.executable)
        self._cluster = cluster = SLURMCluster(
            **options,
            processes=self.settings.cores,
            job_name="powerstudy",
            silence_logs=False,
            scheduler_options={"dashboard": False, "dashboard_address": f"{LOOPBACK}:0"},
            # SLURM enforces the memory; a worker that Dask paused would stall without a word.
            worker_extra_args=[
                "--no-dashboard",
                f"--dashboard-address={LOOPBACK}:0",
                "--memory-limit=0",
            ],
        )
        self.resources.callback(cluster.close)
        trial = _slurm("sbatch", "--test-only", script=cluster.job_script())
        if trial.returncode:  # dask-jobqueue would only log this
            raise InputError(f"backend: SLURM refuses the job: {' '.join(trial.stderr.split())}")
        cluster.adapt(minimum_jobs=self._jobs, maximum_jobs=self._jobs)
        return self.connect(cluster)

    def hopeless(self) -> str | None:
        ids = [job.job_id for job in list(self._cluster.workers.values())]
        if not ids or not all(ids) or time.monotonic() - self._asked < QUEUE_SECONDS:
            return None
        self._asked = time.monotonic()
        queue = _slurm(
            "squeue", "--noheader", "--states=all", "--format=%T", f"--jobs={','.join(ids)}"
        )
        states = set(queue.stdout.split())
        if not states or not states <= {"FAILED", "COMPLETED", "OUT_OF_MEMORY"}:
            return None
        return (
            f"the SLURM jobs ({', '.join(ids)}) ended and left no worker; their logs are in "
            f"{self.settings.log_directory or 'slurm-<job>.out'}"
        )


def _slurm(*command: str, script: str = "") -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, input=script, capture_output=True, text=True)
