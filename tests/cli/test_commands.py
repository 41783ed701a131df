import inspect
import re
import subprocess
import sys
from pathlib import Path

import pytest
from rich.cells import cell_len

import treeviz
from tests.support.awkward import awkward_frame
from tests.support.paths import TENNIS, WATERMELON

COMMAND = [sys.executable, "-m", "treeviz"]


def test_render_writes_name_svg_here_with_few_notes(cli):
    result = cli("render", WATERMELON)
    assert (result.status, result.out, len(result.err.splitlines())) == (0, "", 2)
    assert Path("watermelon.svg").read_bytes() == treeviz.draw(WATERMELON)
    assert cli("render", WATERMELON, "--quiet").err == ""


def test_several_outputs_in_one_run(cli):
    openings = {"t.svg": b"<?xml", "t.PNG": b"\x89PNG", "t.pdf": b"%PDF", "t.dot": b"//"}
    assert cli("render", TENNIS, *(part for name in openings for part in ("-o", name))).status == 0
    assert all(Path(name).read_bytes().startswith(opening) for name, opening in openings.items())


def test_standard_input_and_output():
    saved = subprocess.check_output([*COMMAND, "build", "-", "-o", "-"], input=TENNIS.read_bytes())
    drawn = subprocess.check_output(
        [*COMMAND, "render", "-", "-o", "-", "--format", "dot"], input=saved
    )
    assert drawn == treeviz.draw(TENNIS, "dot")


def test_the_terminal_tree_is_aligned_with_chinese(cli):
    lines = [line for line in cli("build", WATERMELON).out.splitlines() if line.startswith("#")]
    assert len(lines) == 14
    assert len({cell_len(line[: line.index(".") - 1]) for line in lines if "." in line}) == 1


def test_the_trace_tells_each_step_and_the_final_partition(cli):
    text = " ".join(cli("build", WATERMELON, "--trace").out.split())
    for step in (
        "Node 2, level 1: 纹理=清晰 9 samples: 1–6, 8, 10, 15 (是: 7, 否: 2) Entropy 0.764",
        "根蒂 0.458 chosen, tie 脐部 0.458 tie 触感 0.458 tie 敲声 0.331 色泽 0.043",
        "the leftmost column wins. Split on 根蒂.",
        "蜷缩 → node 3: 1–5 (是: 5) 稍蜷 → node 4: 6, 8, 15 (是: 2, 否: 1) "
        "硬挺 → node 10: 10 (否: 1)",
        "Leaf 是 (all of one class).",
    ):
        assert step in text
    assert text.endswith("#14 纹理=模糊 否 否: 3 11, 12, 16")


@pytest.mark.parametrize("flags", [[], ["--trace"]])
def test_users_text_cannot_drive_the_terminal(cli, flags):
    awkward_frame("[b]\x1b[2J\x07").to_csv("t.csv", index=False)
    out = cli("build", "t.csv", "--id", "n", "--encoding", "utf-8", *flags).out
    assert "\x1b" not in out and "[b]\\x1b[2J" in out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["render", "kept.cvs", "-o", "kept.svg"], "no file kept.cvs"),
        (["render", ".", "-o", "kept.svg"], "is a folder"),
        (["build", ""], "a file's name is empty"),
        (["render", TENNIS, "-o", ""], "a file's name is empty"),
        (["grade", TENNIS, ""], "a file's name is empty"),
        (["build", TENNIS, "--root", ""], "no attribute"),
        (["render", "empty.csv", "-o", "kept.svg"], "is empty"),
        (["render", TENNIS, "-o", "kept.svg", "--target", "Wnid"], 'Did you mean "Wind"'),
        (["render", "kept.json", "-o", "kept.svg"], "damaged"),
        (["render", TENNIS, "-o", "kept.svg", "-o", "t.bmp"], "format of t.bmp"),
        (["render", TENNIS, "-o", "kept.svg", "-o", "no/t.png"], "folder does not exist"),
        (["render", TENNIS, "-o", "kept.svg", "-o", "t.png", "--cards", "10001"], "to 10,000"),
        (["render", TENNIS, "-o", "kept.svg", "--node", "99"], "from 1 to 8"),
        (["render", TENNIS, "--depth", "x"], "--depth"),
        (["render", TENNIS, "--criterion", "best"], '"gini"'),
        (["render", TENNIS, "--prune", "pre"], "--validation"),
        (["render", TENNIS, "--nonsense"], "--nonsense"),
        (["render", "kept.svg"], "is an input"),
        (["build", TENNIS, "-o", "kept.svg"], "use render"),
        (["predict", TENNIS, "empty.csv", "-o", "./empty.csv"], "is an input"),
    ],
)
def test_bad_input_gets_one_line_and_changes_nothing(cli, table, arguments, message):
    files = {"kept.svg": "old", "kept.json": "{", "empty.csv": ""}
    for name, content in files.items():
        table(content, name)
    result = cli(*arguments)
    assert (result.status, result.out, len(result.err.splitlines())) == (2, "", 1)
    assert result.err.startswith("error: ") and message in result.err
    assert {path.name: path.read_text() for path in Path().iterdir()} == files


def test_a_learning_flag_is_not_silently_ignored_for_a_saved_tree(cli):
    cli("build", TENNIS, "-o", "t.json")
    assert "use --depth" in cli("render", "t.json", "--max-depth", "1").err


@pytest.mark.parametrize("arguments", [["--help"], ["render", "t.json"]])
def test_pandas_is_not_imported_without_a_table(arguments):
    treeviz.save(treeviz.build(TENNIS), "t.json")
    done = subprocess.run(
        [sys.executable, "-X", "importtime", *COMMAND[1:], *arguments], capture_output=True
    )
    assert done.returncode == 0 and b"typer" in done.stderr and b"pandas" not in done.stderr


def test_a_run_does_not_wait_for_pydantic():
    """Typer loads it to convert a flag's text, which takes as long as a small job."""
    arguments = [
        "build",
        TENNIS,
        "--max-depth",
        "2",
        "--algorithm",
        "cart",
        "--ignore",
        "Wind",
        "-q",
    ]
    done = subprocess.run(
        [sys.executable, "-X", "importtime", *COMMAND[1:], *arguments], capture_output=True
    )
    assert done.returncode == 0 and b"typer" in done.stderr and b"pydantic" not in done.stderr


def test_keywords_are_spelt_out_and_checked():
    assert {"max_depth", "target", "depth"} <= inspect.signature(treeviz.render).parameters.keys()
    with pytest.raises(treeviz.TreevizError, match='Did you mean "max_depth"'):
        treeviz.build(TENNIS, maxdepth=2)


def test_help_opens_with_the_flags_that_most_people_need(cli):
    first_panel = cli("render", "--help").out.split("Columns")[0]
    assert all(flag in first_panel for flag in ("--output", "--target", "--algorithm", "--page"))
    assert "--encoding" not in first_panel


def test_help_keeps_the_flags_of_a_model_together_and_those_of_files_last(cli):
    sections = re.split(r"^\w.*:$", cli("render", "--help").out, flags=re.M)
    panels = [re.findall(r"^  (--[a-z-]+)", section, re.M) for section in sections]
    assert ["--model", "--tree", "--imitate"] in panels
    assert "--encoding" in panels[-1]


@pytest.mark.parametrize("command", ["render", "rules"])
def test_precision_leaves_sql_as_it_is_with_a_note(cli, command):
    result = cli(command, WATERMELON, "-o", "t.sql", "--precision", "2")
    assert result.status == 0 and result.err.count("--precision is not for SQL") == 1
    assert "--precision" not in cli(command, WATERMELON, "-o", "plain.sql").err
    assert Path("t.sql").read_bytes() == Path("plain.sql").read_bytes()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["build", TENNIS, "other.csv"], "other.csv"),
        (["build"], "DATA"),
        (["grade", TENNIS], "ANSWER"),
    ],
)
def test_an_argument_too_many_or_too_few_is_named(cli, arguments, cause):
    result = cli(*arguments)
    assert (result.status, result.out) == (2, "")
    assert cause in result.err and "--help" in result.err
