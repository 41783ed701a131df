"""Timing side by side, and printing Markdown tables."""

import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

TREEVIZ = str(Path(sys.executable).with_name("treeviz"))


def side_by_side(*works: Callable[[], object], rounds: int = 3) -> list[float]:
    """Each work's median seconds. They take turns, so that a busy moment slows them all."""
    times: list[list[float]] = [[] for _ in works]
    for _ in range(rounds):
        for work, taken in zip(works, times, strict=True):
            start = time.perf_counter()
            work()
            taken.append(time.perf_counter() - start)
    return list(map(median, times))


def process(*command: object) -> Callable[[], object]:
    return lambda: subprocess.run(list(map(str, command)), check=True, capture_output=True)


def heading(*cells: str) -> None:
    print()
    row(*cells)
    print("|" + "---|" * len(cells))


def row(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)
