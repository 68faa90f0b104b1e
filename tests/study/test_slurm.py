"""The SLURM back end against a real one-node SLURM, such as Debian's slurm-wlm.

Opt in with POWERSTUDY_SLURM=1, as root. The daemons live in network and process namespaces of
their own, so they reach nothing outside and end with the test.
"""

import json
import os
import subprocess
import sys

import pytest

import powerstudy as ps
from tests.study.studies import STUDY, assert_same, run

pytestmark = pytest.mark.skipif(
    not os.environ.get("POWERSTUDY_SLURM"), reason="set POWERSTUDY_SLURM=1 to start a SLURM"
)

TIME_LIMIT = 300
CONFIGURATION = """
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
ReturnToService=2
NodeName=localhost NodeAddr=127.0.0.1 CPUs=4 RealMemory=8000
PartitionName=short Nodes=localhost Default=YES State=UP
"""
# SLURM resolves no name while the only address is 127.0.0.1.
SESSION = """
hostname localhost
ip link set lo up
ip address add 127.0.0.2/8 dev lo
mungekey --create --keyfile munge.key
munged --force --key-file munge.key --socket $PWD/munge.socket --pid-file munge.pid \
    --log-file munge.log --seed-file munge.seed
slurmctld -D 2> slurmctld.log &
slurmd -D 2> slurmd.log &
until sinfo --noheader --format %T | grep -q idle; do sleep 0.5; done

study() {
    name=$1; shift
    "$PYTHON" -m powerstudy run study.yaml backend=slurm backend.interface=lo "$@" \
        --out $name 2> $name.said || echo "exit $?" >> $name.said
}
study refused backend.queue=absent
study broken backend.python=/bin/false backend.workers=1
study good backend.workers=2 backend.cores=2 backend.queue=short backend.walltime=00:05:00 &
good=$!
until [ -d good/blocks ]; do sleep 0.1; done
sleep 1.5
scancel --name=powerstudy
wait $good
until [ -z "$(squeue --noheader --states=PENDING,RUNNING)" ]; do sleep 0.5; done
"""


def test_slurm_gives_the_serial_result_and_sees_to_jobs_that_end(tmp_path):
    (tmp_path / "mine.py").write_text("def detect(data, rng):\n    return rng.random(8)")
    mine = {"function": f"{tmp_path}/mine.py:detect", "select": 2}
    study = STUDY | {"methods": {**STUDY["methods"], "mine": mine}, "replicates": 2000}
    serial = run(tmp_path / "serial", study)
    (tmp_path / "study.yaml").write_text(json.dumps(study))
    (tmp_path / "slurm.conf").write_text(CONFIGURATION.format(folder=tmp_path))
    for name in ("state", "spool"):
        (tmp_path / name).mkdir()
    apart = ["unshare", "--net", "--uts", "--pid", "--mount-proc", "--kill-child"]
    subprocess.run(
        [*apart, "bash", "-e", "-c", SESSION],
        cwd=tmp_path,
        env=os.environ | {"SLURM_CONF": str(tmp_path / "slurm.conf"), "PYTHON": sys.executable},
        timeout=TIME_LIMIT,
        check=True,
    )
    said = {file.stem: file.read_text() for file in tmp_path.glob("*.said")}
    assert not any("Traceback" in text for text in said.values())
    assert "SLURM refuses the job" in said["refused"]
    assert "ended and left no worker" in said["broken"]
    assert "exit" not in said["good"]
    assert len(list(tmp_path.glob("slurm-*.out"))) == 3  # the cancelled job was submitted again
    assert_same(ps.load_result(tmp_path / "good"), serial)
