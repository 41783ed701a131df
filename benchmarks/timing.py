"""Timing side by side, and printing Markdown tables."""

import gc
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

_ENVIRONMENTS = Path(__file__).resolve().with_name(".venv")
PYTHON, TREEVIZ = (_ENVIRONMENTS / "plain/bin" / name for name in ("python", "treeviz"))
WEKA = ("java", "-Dfile.encoding=UTF-8", "-cp", "/usr/share/java/weka.jar")
J48 = "weka.classifiers.trees.J48"
# Work is not repeated once it has taken this many seconds in all: long runs vary little.
_ENOUGH_SECONDS = 3
Work = Callable[[], object]


class OwnTime(float):
    """The seconds that a process measured for itself, which leave out its start-up."""


def side_by_side(*works: Work, rounds: int = 3, enough: float = _ENOUGH_SECONDS) -> list[float]:
    """Each work's median seconds. They take turns, so that a busy moment slows them all."""
    times: list[list[float]] = [[] for _ in works]
    for _ in range(rounds):
        for work, taken in zip(works, times, strict=True):
            if sum(taken) < enough:
                # Otherwise one work may pay for collecting what earlier ones left.
                gc.collect()
                start = time.perf_counter()
                result = work()
                taken.append(result if isinstance(result, OwnTime) else time.perf_counter() - start)
    return list(map(median, times))


def output(*command: object) -> bytes:
    done = subprocess.run(list(map(str, command)), capture_output=True, check=False)
    if done.returncode:
        raise RuntimeError(f"{command} failed: {done.stderr.decode(errors='replace')}")
    return done.stdout


def process(*command: object) -> Work:
    return lambda: output(*command)


def self_timed(*command: object) -> Work:
    """A process that prints the seconds of its own work."""
    return lambda: OwnTime(output(*command))


def heading(*cells: str) -> None:
    print()
    row(*cells)
    print("|" + "---|" * len(cells))


def row(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)
