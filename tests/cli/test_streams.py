"""Real processes, whose streams are pipes, terminals, full or closed."""

import errno
import io
import os
import subprocess
import sys
from pathlib import Path

import pytest

import treeviz
from tests.support.paths import RELABELLED, TENNIS, WATERMELON
from treeviz.base import notes
from treeviz.cli.console import working
from treeviz.cli.run import run

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's devices")
COMMAND = [sys.executable, "-m", "treeviz"]


@pytest.fixture
def saved():
    treeviz.save(treeviz.build(WATERMELON), "t.json")
    return "t.json"


def shell(line):
    return subprocess.run(["sh", "-c", f'"$@" {line}', "sh", *COMMAND], capture_output=True)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("render t.json -o - >/dev/full", b"standard output: No space left"),
        ("--version >/dev/full", b"standard output: No space left"),
        ("--help >/dev/full", b"No space left"),
        ("render t.json -o - >&-", b"standard output: it is closed"),
        ("render - <&-", b"standard input: it is closed"),
    ],
)
def test_a_stream_that_fails_gets_one_line(saved, line, message):
    done = shell(line)
    assert (done.returncode, len(done.stderr.splitlines())) == (2, 1) and message in done.stderr


@pytest.mark.parametrize("streams", ["<&- >&- 2>&-", "2>/dev/full"])
def test_a_stream_that_is_not_needed_may_fail(saved, streams):
    assert shell(f"render t.json {streams}").returncode == 0
    assert Path("t.svg").read_bytes() == treeviz.draw(saved)


def test_dev_stdout_is_standard_output(saved):
    Path("log").write_bytes(b"before\n")
    assert shell("render t.json -o /dev/stdout >>log").returncode == 0
    assert Path("log").read_bytes() == b"before\n" + treeviz.draw(saved)


@pytest.mark.parametrize("command", [["build"], ["render"], ["explain"], ["predict", TENNIS]])
def test_every_command_writes_to_devices(cli, command):
    piped = cli(*command, TENNIS, "-o", "-")
    assert piped.status == 0 and cli(*command, TENNIS, "-o", "/dev/stdout") == piped
    assert cli(*command, TENNIS, "-o", os.devnull).status == 0 and not Path(os.devnull).is_file()


def test_a_reader_that_has_gone_does_not_change_the_status(saved):
    reader, writer = os.pipe()
    os.close(reader)
    for arguments in (["diff", saved, saved, "--exit-code"], ["--help"]):
        done = subprocess.run([*COMMAND, *arguments], stdout=writer, stderr=subprocess.PIPE)
        assert (done.returncode, done.stderr) == (0, b"")
    os.close(writer)


class WindowsClosedPipe(io.StringIO):
    def write(self, text):
        raise OSError(errno.EINVAL, "Invalid argument")


def test_a_closed_pipe_on_windows_is_the_same(monkeypatch):
    arguments = ["diff", str(WATERMELON), str(RELABELLED)]
    # Everything is imported before the platform changes.
    assert run(arguments) == run(["--help"]) == 0
    monkeypatch.setattr(sys, "stdout", WindowsClosedPipe())
    assert run(arguments) == 2
    monkeypatch.setattr(sys, "platform", "win32")
    assert (run(arguments), run([*arguments, "--exit-code"])) == (0, 1)
    assert run(["render", "--help"]) == run(["render", "-h"]) == 0


@pytest.mark.parametrize("code_page", ["cp1252", "gbk"])
def test_redirected_output_is_utf_8_whatever_the_code_page(table, code_page):
    value = {"cp1252": "café", "gbk": "纹理"}[code_page]
    done = subprocess.run(
        [*COMMAND, "build", table(f"a,{value}\np,{value}\nq,n\n")],
        env=os.environ | {"PYTHONIOENCODING": code_page},
        capture_output=True,
    )
    assert value.encode() in done.stdout and value.encode() in done.stderr


def test_predict_spells_out_escape_codes_on_a_terminal_only(cli, table):
    rows = table("a,y\n" + "q,n\n" * 300 + "x\x1b[31mz,y\n")
    arguments = ["predict", rows, table("a\nx\x1b[31mz\n", "rows.csv"), "-q", "--encoding", "utf-8"]
    screen, terminal = os.openpty()
    subprocess.run([*COMMAND, *arguments], stdout=terminal, check=True)
    shown = os.read(screen, 4096)
    assert b"x\\x1b[31mz,y" in shown and b"\x1b" not in shown
    piped = cli(*arguments).out
    assert piped.startswith("a,prediction,") and "x\x1b[31mz,y" in piped


def test_quiet_hides_notes_but_not_a_warning_of_lost_text(capsys):
    with working(quiet=True):
        notes.warn("a guess")
        notes.warn_of_loss("boxes are drawn")
    assert capsys.readouterr().err == "warning: boxes are drawn\n"
