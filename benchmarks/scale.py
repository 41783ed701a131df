"""CSV to SVG as a whole process: time and peak memory as the table grows."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tables import noisy_table, shape
from timing import TREEVIZ, heading, row

SHAPES = [
    (100_000, 20, 5, 3),
    (1_000_000, 20, 5, 3),
    (10_000_000, 20, 5, 3),
    (100_000, 20, 400, 100),
    (100_000, 20, None, 3),
    (1_000_000, 20, None, 3),
]
# A child starts out with its parent's peak, so a small process stands between.
PEAK = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""

heading("Table", "CSV", "Time", "Against a tenth of the rows", "Peak memory")
seconds = {}
with tempfile.TemporaryDirectory() as folder:
    csv = Path(folder, "table.csv")
    for rows, *others in SHAPES:
        noisy_table(rows, *others).to_csv(csv, index=False)
        command = [
            sys.executable,
            "-c",
            PEAK,
            TREEVIZ,
            "render",
            csv,
            "-qo",
            csv.with_suffix(".svg"),
        ]
        start = time.perf_counter()
        peak = int(subprocess.check_output(command))
        seconds[rows, *others] = taken = time.perf_counter() - start
        tenth = seconds.get((rows // 10, *others))
        row(
            shape(rows, *others),
            f"{csv.stat().st_size / 2**20:,.0f} MiB",
            f"{taken:.1f} s",
            f"{taken / tenth:.1f}×" if tenth else "",
            f"{peak / 2**10:,.0f} MiB",
        )
