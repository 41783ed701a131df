"""treeviz leaves alone what belongs to the caller's whole process."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

from tests.support.paths import WATERMELON
from treeviz.base.notes import held, note

CALLER = """
import csv, os, sys, threading, warnings
from concurrent.futures import ThreadPoolExecutor

import numpy, pandas, pygraphviz  # These add warning filters of their own.

def state():
    return list(warnings.filters), csv.field_size_limit(), dict(os.environ)

before = state()
import treeviz

def work(turn):
    return treeviz.draw(treeviz.build(sys.argv[1]), "svg" if turn % 4 else "pdf")

sys.setswitchinterval(1e-5)
with ThreadPoolExecutor(4) as pool:
    jobs = [pool.submit(work, turn) for turn in range(8)]
    written = 0
    while not all(job.done() for job in jobs):
        os.write(2, b"Error: the caller's own\\n")
        written += 1
        assert state() == before
        threading.Event().wait(0.001)
assert len({job.result() for turn, job in enumerate(jobs) if turn % 4}) == 1
assert all(job.result().startswith(b"%PDF") for job in jobs[::4])
assert state() == before
print(written)
"""


def test_four_threads_leave_warnings_standard_error_and_csvs_limit_alone():
    done = subprocess.run(
        [sys.executable, "-c", CALLER, WATERMELON], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr[-600:]
    assert done.stderr == "Error: the caller's own\n" * int(done.stdout) != ""


def test_one_thread_holds_back_only_its_own_notes(notes):
    with held() as records, ThreadPoolExecutor(1) as pool:
        note("dropped")
        pool.submit(note, "another thread's").result()
        records.clear()
        note("kept")
        assert notes.messages == ["another thread's"]
    assert notes.messages == ["another thread's", "kept"]
