import re

import pandas as pd
import pytest

import treeviz
from tests.support.paths import SAMPLES, TENNIS
from tests.support.solutions import lacking, solved


def test_it_has_the_table_the_task_the_tie_rule_and_empty_cells(cli):
    text = " ".join(cli("explain", TENNIS, "--blank").out.split())
    steps = [
        "D14 Rain Mild High Strong No",
        "Grow a decision tree that predicts PlayTennis.",
        "the leftmost column wins",
        "No Yes entropy weighted entropy gain Outlook Sunny _____ _____ _____ _____ _____",
        "Overcast _____ _____ _____ Rain",
    ]
    assert lacking(text, steps) == []


@pytest.mark.parametrize("lang", ["en", "zh"])
@pytest.mark.parametrize("algorithm", ["id3", "c4.5", "cart"])
def test_below_the_table_it_is_the_same_whatever_the_answer(algorithm, lang):
    frame = pd.read_csv(SAMPLES / "watermelon_numeric.csv")
    other = frame.assign(好瓜=["是" if touch == "硬滑" else "否" for touch in frame["触感"]])
    one, two = (treeviz.build(each, algorithm=algorithm) for each in (frame, other))
    assert one.root.split != two.root.split and len(one.nodes) != len(two.nodes)
    first, second = (
        treeviz.explain(tree, blank=True, lang=lang, top=1, format="md").split("\n## ", 1)
        for tree in (one, two)
    )
    assert first[1] == second[1]
    title, name = (line for line in first[0].splitlines() if line[:1] not in ("", "|"))
    assert title == "# 好瓜" and name.startswith(("Name: ", "姓名："))


@pytest.mark.parametrize("blank", [True, False])
def test_a_title_replaces_the_targets_name(blank):
    text = treeviz.explain(TENNIS, blank=blank, title="Week 3: *trees*", format="md")
    assert text.startswith("# Week 3: \\*trees\\*\n") and "# PlayTennis" not in text


def test_it_has_no_figure_beside_it_or_in_a_notebook(tmp_path):
    text = treeviz.explain(TENNIS, tmp_path / "exercise.md", blank=True)
    assert [path.name for path in tmp_path.iterdir()] == ["exercise.md"]
    assert "![" not in text._repr_markdown_()


def test_one_node_is_set_on_its_own_rows():
    text = solved(TENNIS, blank=True, node=2)
    assert "Node: Outlook=Sunny" in text and "D11" in text and "D12" not in text
    assert text.count("Split on:") == 1


def root_table(markdown):
    """The cells of the first table that has a row for each value."""
    lines = re.search(r"^\| attribute \|.*?\n\n", markdown, re.M | re.S)[0].strip().splitlines()
    return [line.replace("**", "")[2:-2].split(" | ") for line in [lines[0], *lines[2:]]]


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("play_tennis", {}),
        ("watermelon_missing", {}),
        ("watermelon_missing", {"algorithm": "cart"}),
        ("watermelon_numeric", {"algorithm": "c4.5"}),
        ("ten_points", {"target": "y"}),
    ],
)
def test_the_answer_key_fills_just_the_cells_of_the_form(name, options):
    tree = treeviz.build(SAMPLES / f"{name}.csv", **options)
    form, key = (
        root_table(treeviz.explain(tree, blank=blank, format="md")) for blank in (True, False)
    )
    for asked, answered in zip(form, key, strict=True):
        # The key has one more column, which marks the winner.
        for cell, answer in zip(asked, answered[:-1], strict=True):
            assert answer if cell.startswith(r"\_") else answer.split()[:1] == cell.split()[:1]


def test_a_table_too_large_to_print_is_to_be_handed_out_as_a_file(table, cli):
    rows = table("wind,remark,y\n" + "weak,a,yes\nstrong,b,no\n" * 21)
    result = cli("explain", rows, "--blank", "--ignore", "remark")
    assert "file that comes with this sheet: 42 samples, and the attributes wind." in result.out
    assert "hand out its file" in result.err


def test_the_task_says_where_a_shallow_key_stops():
    assert "only the nodes down to level 1." in solved(TENNIS, blank=True, depth=1)


def test_a_nodes_form_leaves_out_the_attribute_that_led_to_it(cli):
    form = cli("explain", TENNIS, "--blank", "--node", 2).out.split("Outlook=Sunny")[-1]
    assert "Humidity" in form and "Outlook" not in form


@pytest.mark.parametrize("splits", ["multiway", "binary"])
def test_the_example_of_an_answer_is_one_that_grade_reads(tmp_path, splits):
    example = treeviz.explain(TENNIS, blank=True, splits=splits).split("meaning\n")[1]
    lines = [line.strip().split("  ")[0] for line in example.splitlines()[:4]]
    (tmp_path / "answer.txt").write_text("\n".join(lines))
    rest = ["a2", "a3", "a3"] if splits == "binary" else ["a1", "a2", "a2"]
    columns = {"A": ["a1", *rest], "B": [1.5, 3.5, 1.5, 3.5]}
    frame = pd.DataFrame(columns | {"y": ["class1", "class2", "class2", "class2"]})
    marks = treeviz.grade(frame, tmp_path / "answer.txt", splits=splits)
    assert not {"missing", "answer", "early", "late"} & {each.kind for each in marks.mistakes}
