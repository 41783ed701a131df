"""CSV to SVG as a whole process: time and peak memory as the table grows, under each algorithm."""

import sys
import tempfile
import time
from contextlib import chdir
from pathlib import Path

from tables import SHRINK, noisy_table, regression_table, shape
from timing import RELEASED, TREEVIZ, heading, output, row

# A child starts out with its parent's peak, so a small process stands between.
PEAK = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""
PROGRAMS = {
    "ID3, the last release": (RELEASED, "render"),
    "ID3": (TREEVIZ, "render"),
    "C4.5": (TREEVIZ, "render", "--algorithm", "c4.5"),
    "CART, with its 10 folds": (TREEVIZ, "render", "--algorithm", "cart"),
    "Regression": (TREEVIZ, "render", "--target", "y"),
}
RELEASE, ID3, C45, CART, REGRESSION = PROGRAMS
# The larger table's shape, where 0 classes are a numeric target, and what is run on it.
CASES = [
    ((1_000_000, 20, 5, 3), [RELEASE, ID3, C45]),
    ((200_000, 20, 5, 2), [RELEASE, CART]),
    ((200_000, 16, None, 3), [RELEASE, ID3, C45, CART]),
    ((200_000, 16, None, 0), [REGRESSION]),
]


def measure(rows: int, others: list, programs: list[str]) -> list[tuple[float, float]]:
    """Each program's seconds and MiB."""
    table = noisy_table(rows, *others) if others[-1] else regression_table(rows, others[0])
    table.to_csv("table.csv", index=False)
    results = []
    for name in programs:
        Path("table.svg").unlink(missing_ok=True)
        start = time.perf_counter()
        peak = output(sys.executable, "-c", PEAK, *PROGRAMS[name], "table.csv", "-qo", "table.svg")
        results.append((time.perf_counter() - start, int(peak) / 2**10))
    return results


heading("Table", "Algorithm", "Time", "Against a tenth", "Peak memory", "Against a tenth")
with tempfile.TemporaryDirectory() as folder, chdir(folder):
    for (rows, *others), programs in CASES:
        small, large = (measure(rows // SHRINK // part, others, programs) for part in (10, 1))
        for name, tenth, (seconds, peak) in zip(programs, small, large, strict=True):
            times = f"{seconds:.1f} s", f"{seconds / tenth[0]:.1f}×"
            peaks = f"{peak:,.0f} MiB", f"{peak / tenth[1]:.1f}×"
            row(shape(rows // SHRINK, *others), name, *times, *peaks)
