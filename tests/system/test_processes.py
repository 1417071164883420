import signal
import sys

import pytest

from harness.model import HarnessError
from harness.system.processes import Limits, ProcessStopped, run, signals_deferred


def test_output_and_status_come_back():
    assert run([sys.executable, "-c", "print('a; b $HOME'); exit(3)"])[:2] == (3, "a; b $HOME\n")


@pytest.mark.skipif(sys.platform == "win32", reason="arguments are not encoded on Windows")
@pytest.mark.parametrize(("argument", "cause"), [("a\0b", "null byte"), ("a\ud800", "can't encode")])
def test_an_argument_that_cannot_be_passed_gets_a_message(argument, cause):
    with pytest.raises(HarnessError, match=f"cannot pass an argument to .*{cause}"):
        run([sys.executable, "-c", "", argument])


def test_endless_output_is_stopped():
    with pytest.raises(ProcessStopped, match="wrote more than the limit of 1 MB"):
        run([sys.executable, "-c", "while True: print('x' * 100)"], limits=Limits(output_bytes=2**20))


@pytest.mark.skipif(sys.platform != "linux", reason="memory is watched on Linux only")
def test_growing_memory_is_stopped():
    with pytest.raises(ProcessStopped, match="more than the limit of 50 MB of memory"):
        run(
            [sys.executable, "-c", "import time; a = b'x' * 2**27; time.sleep(60)"],
            limits=Limits(memory_bytes=50 * 2**20),
        )


def test_ctrl_c_waits_for_the_end_of_a_deferring_block():
    done = []
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt), signals_deferred():
        signal.raise_signal(signal.SIGINT)
        done.append("the block")
    assert (done, signal.signal(signal.SIGINT, previous)) == (["the block"], signal.default_int_handler)
