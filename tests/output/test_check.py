from pathlib import Path

import pytest

from tests.support.paths import RELABELLED, WATERMELON
from treeviz.output.figure_formats import FIGURE_FORMATS


@pytest.mark.parametrize("name", [f"t.{name}" for name in FIGURE_FORMATS if name != "sql"])
@pytest.mark.parametrize("command", [["render"], ["diff", RELABELLED]])
def test_check_writes_nothing_and_fails_on_a_missing_stale_or_edited_file(cli, command, name):
    arguments = [*command, WATERMELON, "-o", name, "-q"]
    assert cli(*arguments, "--check").status == 1 and not Path(name).exists()
    cli(*arguments)
    written = Path(name).read_bytes()
    assert cli(*arguments, "--check").status == 0
    stale = cli(*arguments, "--check", "--max-depth", "1")
    assert (stale.status, stale.err, Path(name).read_bytes()) == (1, f"stale: {name}\n", written)
    Path(name).write_bytes(written[:200] + written[201:])
    assert cli(*arguments, "--check").status == 1


def test_a_png_is_stale_at_another_resolution(cli):
    arguments = ["render", WATERMELON, "-o", "t.png", "--depth", "0", "-q"]
    cli(*arguments)
    assert cli(*arguments, "--check", "--dpi", "300").status == 1
