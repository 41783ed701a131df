"""Odd names and unforeseen errors get their result, or one line and status 2."""

import io
import json
import os
import shutil
import sys
from pathlib import Path

import pytest

import treeviz
from tests.support.paths import TENNIS


def assert_refused(result, message):
    assert (result.status, len(result.err.splitlines())) == (2, 1)
    assert message in result.err and "unexpected" not in result.err


def test_a_name_may_start_with_a_tilde(cli, monkeypatch, tmp_path):
    shutil.copy(TENNIS, "~days.csv")
    assert cli("render", "~days.csv").status == 0 and Path("~days.svg").exists()
    assert cli("render", "~days.csv", "--check").status == 0
    assert_refused(cli("render", "~no-such-user/days.csv"), "there is no file")
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    assert cli("render", "~/~days.csv", "-o", "~/home.svg").status == 0
    assert Path("home.svg").exists()


def test_a_missing_name_is_no_pattern(cli):
    assert_refused(cli("render", "no**.c**"), "no**.c**")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux allows such a name")
def test_a_name_need_not_be_utf_8(cli):
    name = os.fsdecode(b"caf\xe9.csv")
    shutil.copy(TENNIS, name)
    assert json.loads(cli("diff", name, TENNIS, "--json").out)
    assert cli("render", name, "-o", "t.svg", "-o", "t.html").status == 0
    assert cli("build", name, "-o", "t.json").status == 0


def test_a_number_too_large_to_save_is_refused(cli):
    result = cli("build", TENNIS, "--max-depth", "9" * 20, "-o", "t.json")
    assert_refused(result, "--max-depth takes a whole number from 0 to ")


def test_an_unforeseen_error_is_not_mistaken_for_a_difference(cli, monkeypatch):
    monkeypatch.setattr(treeviz, "diff", lambda *_, **__: {}["key"])
    result = cli("diff", TENNIS, TENNIS, "--exit-code")
    assert (result.status, len(result.err.splitlines())) == (2, 1) and "KeyError" in result.err
    monkeypatch.setenv("TREEVIZ_TRACEBACK", "1")
    assert "Traceback" in cli("diff", TENNIS, TENNIS).err


def test_a_file_that_windows_holds_leaves_the_other_outputs_as_they_were(cli, table, monkeypatch):
    files = {"first.dot": "old", "held.svg": "being read"}
    for name, content in files.items():
        table(content, name)
    replace = Path.replace

    def replace_as_windows_does(source, target):
        if "held.svg" in (source.name, target.name):
            raise PermissionError
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", replace_as_windows_does)
    result = cli("render", TENNIS, "-o", "first.dot", "-o", "new.mmd", "-o", "held.svg")
    assert_refused(result, "held.svg: it is read-only, or open in another program")
    assert {path.name: path.read_text() for path in Path().iterdir()} == files
    assert cli("render", TENNIS, "-o", "first.dot", "-o", "new.mmd").status == 0
    assert {path.name for path in Path().iterdir()} == {*files, "new.mmd"}


@pytest.mark.parametrize("command", [[], ["render"]])
def test_the_help_flag_shows_no_value(cli, command):
    text = cli(*command, "--help").out
    assert "--help" in text and "bool" not in text


def test_an_open_file_is_no_output():
    with pytest.raises(treeviz.TreevizError, match=r"by its path.*treeviz\.draw"):
        treeviz.render(TENNIS, io.BytesIO())
