"""CSV to SVG as a whole process: time and peak memory as the table grows, under each algorithm."""

import tempfile
import time
from contextlib import chdir, suppress
from pathlib import Path

import psutil
from tables import SHRINK, noisy_table, regression_table, shape
from timing import TREEVIZ, heading, row

PROGRAMS = {
    "ID3": (TREEVIZ, "render"),
    "C4.5": (TREEVIZ, "render", "--algorithm", "c4.5"),
    "CART, with its 10 folds": (TREEVIZ, "render", "--algorithm", "cart"),
    "Regression": (TREEVIZ, "render", "--target", "y"),
}
ID3, C45, CART, REGRESSION = PROGRAMS
# The larger table's shape, where 0 classes are a numeric target, and what is run on it.
CASES = [
    ((1_000_000, 20, 5, 3), [ID3, C45, CART]),
    ((200_000, 16, None, 3), [ID3, C45, CART]),
    ((200_000, 16, None, 0), [REGRESSION]),
]


def peak_memory(*command: object) -> int:
    """The most bytes that a process and its workers held together, looked at every 20 ms."""
    process, peak = psutil.Popen(list(map(str, command))), 0
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(each.memory_info().rss for each in family))
        time.sleep(0.02)
    if process.returncode:
        raise RuntimeError(f"{command} failed")
    return peak


def measure(rows: int, others: list, programs: list[str]) -> list[tuple[float, float]]:
    """Each program's seconds and MiB."""
    table = noisy_table(rows, *others) if others[-1] else regression_table(rows, others[0])
    table.to_csv("table.csv", index=False)
    results = []
    for name in programs:
        Path("table.svg").unlink(missing_ok=True)
        start = time.perf_counter()
        peak = peak_memory(*PROGRAMS[name], "table.csv", "-qo", "table.svg")
        results.append((time.perf_counter() - start, peak / 2**20))
    return results


heading("Table", "Algorithm", "Time", "Against a tenth", "Peak memory", "Against a tenth")
with tempfile.TemporaryDirectory() as folder, chdir(folder):
    for (rows, *others), programs in CASES:
        small, large = (measure(rows // SHRINK // part, others, programs) for part in (10, 1))
        for name, tenth, (seconds, peak) in zip(programs, small, large, strict=True):
            times = f"{seconds:.1f} s", f"{seconds / tenth[0]:.1f}×"
            peaks = f"{peak:,.0f} MiB", f"{peak / tenth[1]:.1f}×"
            row(shape(rows // SHRINK, *others), name, *times, *peaks)
