"""Each limit is refused without first spending the memory that it guards."""

import subprocess
import sys

import pytest

from tests.support.paths import WATERMELON

CAPPED = """
import resource
resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30))
from treeviz.__main__ import main
main()
"""


def many_values(count):
    return "a,y\n" + "".join(f"v{n},{n % 2}\n" for n in range(count)) * 3


@pytest.mark.skipif(sys.platform != "linux", reason="caps memory as Linux does")
@pytest.mark.parametrize(
    ("content", "flags", "message"),
    [
        (lambda: (",".join(f"c{n}" for n in range(200_000)) + "\n") * 3, [], "limit is 10,000"),
        (lambda: "a,y\n" + "".join(f"p,k{n}\n" for n in range(50_000)) * 3, [], "limit is 1,000"),
        (lambda: many_values(20_000), ["--depth", "1"], "over 10,000 cards"),
        (lambda: many_values(400), ["--cards", "500", "-o", "t.png"], "limit is 32,000"),
        (WATERMELON.read_bytes, ["--dpi", "2400", "-o", "t.png"], "100,000,000 in all"),
    ],
    ids=["columns", "classes", "cards", "pixels", "area"],
)
def test_a_limit_is_refused_under_a_memory_cap(table, content, flags, message):
    command = [sys.executable, "-c", CAPPED, "render", table(content()), *flags]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 2 and message in done.stderr
