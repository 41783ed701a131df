"""A file that the user did not name is replaced or removed only if it is as treeviz left it."""

import shutil
from pathlib import Path

import pytest

import treeviz
from tests.support.paths import TENNIS, WATERMELON

FRAMES = ["render", "--steps", "--depth", "1", "-o"]
PNG = ["x.png", "--dpi", "20"]
# A command, the last side file that it writes, and a command that has no need of that file.
RUNS = [
    (["explain", "-o", "x.md"], "x-tree.svg", ["explain", "-o", "x.md", "--blank"]),
    (["explain", "-o", "x.tex"], "x-tree.pdf", ["explain", "-o", "x.tex", "--node", "1"]),
    ([*FRAMES, "x.svg"], "x-03.svg", ["render", "--steps", "--max-depth", "0", "-o", "x.svg"]),
    ([*FRAMES, *PNG], "x-03.png", ["render", "--steps", "--max-depth", "0", "-o", *PNG]),
]
each_run = pytest.mark.parametrize(("writing", "name", "removing"), RUNS)


def files():
    return {path.name: path.read_bytes() for path in Path().iterdir()}


def edit(path):
    content = bytearray(path.read_bytes())
    content[200] ^= 1
    path.write_bytes(content)


def draw_over(path):
    treeviz.render(WATERMELON, path)


def write_about_treeviz(path):
    path.write_text("<svg><text>Notes on treeviz</text></svg>")


def rename_another(path):
    treeviz.explain(TENNIS, "other.md")
    shutil.move("other-tree.svg", path)


@each_run
def test_an_untouched_side_file_is_replaced_and_then_removed(cli, writing, name, removing):
    cli(*writing, WATERMELON)
    first = files()[name]
    assert cli(*writing, TENNIS).status == 0 and files()[name] != first
    assert cli(*removing, TENNIS).status == 0 and name not in files()
    assert all(each.startswith("x") for each in files())


@each_run
@pytest.mark.parametrize("change", [edit, draw_over, write_about_treeviz, rename_another])
def test_a_users_file_is_neither_replaced_nor_removed(cli, writing, name, removing, change):
    cli(*writing, TENNIS)
    change(Path(name))
    before = files()
    refused = cli(*writing, WATERMELON)
    assert (refused.status, files()) == (2, before) and f"{name} is in the way" in refused.err
    assert cli(*removing, TENNIS).status == 0 and files()[name] == before[name]


def test_windows_line_ends_from_git_are_no_edit():
    treeviz.explain(WATERMELON, "x.md")
    Path("x-tree.svg").write_bytes(files()["x-tree.svg"].replace(b"\n", b"\r\n"))
    treeviz.explain(TENNIS, "x.md")
    assert b"Outlook?" in files()["x-tree.svg"]


def test_an_exercise_warns_of_an_edited_answer_and_leaves_another_documents_figure(notes):
    treeviz.explain(TENNIS, ["x.md", "x.tex"])
    edit(Path("x-tree.svg"))
    treeviz.explain(TENNIS, "x.md", blank=True)
    assert "x-tree.svg may show the answer" in notes.text and "x-tree.pdf" in files()


@pytest.mark.parametrize("held", ["x-tree.svg", "x.md"])
def test_if_a_file_is_open_on_windows_nothing_changes(cli, monkeypatch, held):
    treeviz.explain(TENNIS, "x.md")
    before, replace = files(), Path.replace

    def replace_as_windows_does(source, target):
        if held in (source.name, target.name):
            raise PermissionError
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", replace_as_windows_does)
    result = cli("explain", TENNIS, "-o", "x.md", "--blank")
    assert (result.status, files()) == (2, before) and f"{held}: it is read-only" in result.err
