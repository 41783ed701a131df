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
        "No Yes entropy weighted entropy gain Outlook Sunny _____ _____ _____ _____ _____ Overcast",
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
    assert [line for line in first[0].splitlines() if line[:1] not in ("", "|")] == ["# 好瓜"]


def test_it_has_no_figure_beside_it_or_in_a_notebook(tmp_path):
    text = treeviz.explain(TENNIS, tmp_path / "exercise.md", blank=True)
    assert [path.name for path in tmp_path.iterdir()] == ["exercise.md"]
    assert "![" not in text._repr_markdown_()


def test_one_node_is_set_on_its_own_rows():
    text = solved(TENNIS, blank=True, node=2)
    assert "Node: Outlook=Sunny" in text and "D11" in text and "D12" not in text
    assert text.count("Split on:") == 1
