import signal
import sys
import time
from contextlib import suppress

import pytest

from powerstudy.study.lifeline import interrupts_deferred
from tests.study.studies import PATIENCE

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="it needs POSIX signals")


@pytest.fixture(autouse=True)
def usual_handler():
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    assert signal.signal(signal.SIGINT, before) is signal.default_int_handler


def test_ctrl_c_lets_a_short_block_end():
    steps = []
    with pytest.raises(KeyboardInterrupt), interrupts_deferred(PATIENCE):
        signal.raise_signal(signal.SIGINT)
        steps.append("ended")
    assert steps == ["ended"]


def test_ctrl_c_cuts_a_long_block_short_and_cannot_be_swallowed():
    steps = []
    with pytest.raises(KeyboardInterrupt), interrupts_deferred(0.01), suppress(KeyboardInterrupt):
        signal.raise_signal(signal.SIGINT)
        time.sleep(PATIENCE)
        steps.append("slept")
    assert not steps
