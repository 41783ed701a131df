"""The manual's examples run, and its generated parts are current."""

import re
import runpy
import shlex
import shutil
from pathlib import Path

import pytest

import treeviz
from tests.support.paths import RELABELLED, ROOT, SAMPLES, WATERMELON
from treeviz.tree.model import Reason

PAGES = [
    ROOT / "README.md",
    ROOT / "CHANGELOG.md",
    *sorted((ROOT / "docs").glob("*.md")),
    ROOT / "out" / "README.md",
    SAMPLES / "README.md",
]
# Each example on this page uses the files of those before it.
WALK_THROUGH = ROOT / "docs" / "risk.md"


def read(page):
    return (ROOT / page).read_text("utf-8")


def prose(page):
    return re.sub(r"^(`{3,}).*?^\1$", "", read(page), flags=re.M | re.S)


def examples(language):
    return [
        pytest.param(block, id=f"{page.stem}-{at}")
        for page in PAGES
        if page != WALK_THROUGH
        for at, block in enumerate(
            re.findall(rf"^```{language}\n(.*?)^```", read(page), re.M | re.S)
        )
    ]


@pytest.fixture(autouse=True)
def with_samples(in_scratch_folder):
    shutil.copytree(SAMPLES, "samples")


@pytest.mark.parametrize("block", examples("console"))
def test_commands_print_what_the_manual_shows(cli, block, request, coarse_pictures):
    if "titanic.csv" in block:
        shutil.copy(request.getfixturevalue("shared") / "uci" / "titanic.csv", ".")
    run_commands(cli, block)


def run_commands(cli, block):
    for step in re.split(r"^\$ treeviz ", block, flags=re.M)[1:]:
        command, _, shown = step.partition("\n")
        result = cli(*shlex.split(command))
        assert result.status == ("mistakes" in shown and command.startswith("grade")), result.err
        for passage in shown.split("...\n"):
            assert passage in result.out + result.err


@pytest.mark.parametrize("block", examples("python"))
def test_python_examples_run(block):
    exec(block, {})


def test_the_walk_through_runs_in_order(cli, coarse_pictures):
    for language, block in re.findall(r"^```(\w+)\n(.*?)^```", read(WALK_THROUGH), re.M | re.S):
        if language == "python":
            exec(block, {})
        else:
            run_commands(cli, block)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\(([^)#]+)", prose(page))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def anchors(page):
    """As GitHub names a page's headings: "C4.5 and CART" is c45-and-cart."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_into_a_page_name_one_of_its_headings(page):
    for target, anchor in re.findall(r"\]\(([^)#]*)#([^)]*)\)", read(page)):
        assert anchor in anchors(page.parent / target if target else page)


def test_trees_and_nodes_have_the_attributes_that_the_manual_lists():
    tree = treeviz.build(WATERMELON)
    for heading, owner in (("A tree's", tree), ("A node's", tree.root)):
        table = read("docs/first-figure.md").split(f"| {heading} |")[1].split("\n\n")[0]
        names = re.findall(r"`(\w+)", " ".join(re.findall(r"^\|([^|]*)", table, re.M)))
        assert names
        assert [name for name in names if not hasattr(owner, name)] == []


def test_the_option_reference_is_current():
    assert (
        read("docs/options.md") == runpy.run_path(str(ROOT / "docs/make_options.py"))["reference"]()
    )


@pytest.mark.parametrize("command", runpy.run_path(str(ROOT / "out/make.py"))["commands"]())
def test_the_gallery_is_current(cli, command):
    shutil.copytree(ROOT / "out", "out")
    result = cli(*command, "-q", *["--check"] * (command[0] in ("render", "diff")))
    assert (result.status, result.err) == (0, ""), "run python out/make.py"
    assert Path(command[-1]).read_bytes() == (ROOT / command[-1]).read_bytes()


def test_the_readmes_titanic_figure_is_current(cli, shared):
    shutil.copy(shared / "uci" / "titanic.csv", ".")
    shutil.copy(ROOT / "docs" / "titanic.svg", ".")
    command = re.search(r"^\$ treeviz (render titanic.*)", read("README.md"), re.M)[1]
    assert cli(*shlex.split(command), "--check").status == 0


def test_ci_runs_the_readmes_test_command():
    assert re.search(r"^python3 .*pytest$", read("README.md"), re.M)[0] in read(".ci/run")


def test_every_key_of_both_json_formats_is_documented(cli):
    saved = cli("build", SAMPLES / "watermelon_numeric.csv", "--criterion", "gini", "-o", "-").out
    diff = cli("diff", WATERMELON, RELABELLED, "--json").out
    for page, text, others in (("saved-format", saved, Reason), ("diff", diff, [])):
        names = {*re.findall(r'"([a-z_]+)":', text), *others}
        assert {name for name in names if f"`{name}`" not in read(f"docs/{page}.md")} == set()
