"""Folds that are shared among processes."""

import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import loky
import pytest

import treeviz
from tests.support.paths import TENNIS
from tests.support.tables import make, outline, with_a_pattern
from treeviz.base import processes
from treeviz.learn import folds

pytestmark = pytest.mark.skipif(loky.cpu_count() < 2, reason="needs two cores")


@pytest.fixture
def as_if_large(monkeypatch):
    monkeypatch.setattr(processes, "_WORTHWHILE_CELLS", 0)
    monkeypatch.setattr(folds, "_ENTRIES_AT_ONCE", 400)


def process_after_a_pause():
    time.sleep(0.05)
    return os.getpid()


def processes_used():
    return set(processes.shared([process_after_a_pause] * 4, 1, 1))


@pytest.mark.usefixtures("as_if_large")
def test_the_work_is_shared_unless_the_caller_shares_the_cores_itself():
    assert len(processes_used()) > 1
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(processes_used).result() == {os.getpid()}


@pytest.mark.usefixtures("as_if_large")
@pytest.mark.parametrize("algorithm", ["cart", "c4.5"])
def test_any_number_of_cores_gives_the_same_result(algorithm, monkeypatch):
    made = with_a_pattern(make(1, 200, 2, 2, 3, 2, holes=0.05), 0, 3)

    def results():
        result = treeviz.evaluate(made.frame, **made.options, algorithm=algorithm, folds=4)
        return outline(result.tree), result.as_dict(), result.curve.cross_validated.tolist()

    shared = results()
    monkeypatch.setattr(processes, "_spare_cores", lambda: 0)
    assert results() == shared


def die_if_a_worker(first_process, begun):
    if os.getpid() != first_process:
        os.kill(os.getpid(), signal.SIGTERM)
    begun.append(process_after_a_pause())


@pytest.mark.usefixtures("as_if_large")
def test_a_killed_worker_stops_the_work_with_a_clear_error():
    begun = []
    with pytest.raises(treeviz.TreevizError, match="killed, most likely for lack of memory"):
        processes.shared([partial(die_if_a_worker, os.getpid(), begun)] * 400, 1, 1)
    assert len(begun) < 300


WAITING = """
import sys, time
from functools import partial
from treeviz.base import processes
def first():
    time.sleep(float(sys.argv[1]))
    print(flush=True)
try:
    processes.shared([first, *[partial(time.sleep, 60)] * 4], 1, 10**9)
except KeyboardInterrupt:
    print("stopped")
"""


@pytest.mark.skipif(sys.platform == "win32", reason="needs a process group to interrupt")
@pytest.mark.parametrize("seconds", ["0.05", "1"], ids=["as they start", "at work"])
def test_ctrl_c_stops_every_process_quietly(seconds):
    command = [sys.executable, "-c", WAITING, seconds]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, start_new_session=True, **pipes) as run:
        run.stdout.readline()
        os.killpg(run.pid, signal.SIGINT)
        # The pipes close only when the workers, which share them, have gone too.
        assert run.communicate(timeout=20) == ("stopped\n", "")


COMMAND_AS_IF_LARGE = """
from treeviz import __main__
from treeviz.base import processes
processes._WORTHWHILE_CELLS = 0
__main__.main()
"""


def test_a_command_leaves_no_process_behind():
    arguments = ["evaluate", TENNIS, "--algorithm", "cart", "--quiet"]
    command = [sys.executable, "-c", COMMAND_AS_IF_LARGE, *arguments]
    # An idle worker would hold the pipes open for a minute.
    done = subprocess.run(command, capture_output=True, timeout=40)
    assert (done.returncode, done.stderr) == (0, b"")
