"""Cards of unusual nodes: pooled, without a sample, or answering against their samples."""

from dataclasses import replace

import pandas as pd
import pytest

import treeviz
from tests.support.paths import SAMPLES
from treeviz.figure.card.styles import STYLES
from treeviz.figure.tree_subject import TreeSubject
from treeviz.learn.grower import follow
from treeviz.options.declarations import DrawOptions
from treeviz.options.option import resolve


def writer_of(tree, detail):
    return TreeSubject(tree, resolve(DrawOptions, {})).drawn_at(detail).writer


def test_pooled_branches_give_the_mean_and_deviation_of_all_their_samples():
    rows = pd.DataFrame({"x": list("aabbcc"), "y": [1.5, 2.5, 10.5, 12.5, 30.5, 35.5]})
    tree = treeviz.build(rows, splits="multiway", numeric="y")
    writer = TreeSubject(tree, resolve(DrawOptions, {})).writer
    card, pooled = writer.rest(tree.root.children[1:]), rows.y[2:]
    expected = pytest.approx([pooled.mean(), pooled.std(ddof=0)], abs=0.06)
    assert [float(card.mean), float(card.deviation)] == expected


def test_the_candidates_left_out_score_no_better_than_the_card_says():
    root = treeviz.build(SAMPLES / "watermelon.csv", algorithm="cart", alpha=0).root
    card = replace(writer_of(root.tree, "full"), top=2).card(root)
    third = sorted(each.score for each in root.candidates)[2]
    assert card.more_rows == f"+4 more, Gini index ≥ {third:.3f}"


def test_rows_that_stop_at_a_split_are_not_rounded_into_its_branches():
    model = treeviz.build(pd.DataFrame({"x": list("aabb"), "y": list("uuvv")}))
    rows = pd.DataFrame({"x": ["a"] * 50 + ["b"] * 50 + ["?"] + ["new"] * 9, "y": "u"})
    tree = treeviz.build(rows, model=model)
    sizes = [writer_of(tree, "summary").size([child]) for child in tree.root.children]
    assert sorted(sizes) == ["50", "51"]


def test_a_leaf_that_answers_against_its_samples_is_never_right():
    tree = treeviz.build(SAMPLES / "play_tennis.csv")
    tree = replace(tree, stored=replace(tree.stored, label=1 - tree.stored.label))
    overcast = next(node for node in tree.root.children if node.split is None)
    card = writer_of(tree, "summary").card(overcast)
    assert (overcast.counts, card.title, card.share) == ({"Yes": 4}, "No", "0% of 4")
    assert card.colour != card.bar[0].colour


@pytest.mark.parametrize("detail", STYLES)
@pytest.mark.parametrize("targets", [list("abcd"), [1.5, 2.5, 30.5, 40.5]])
def test_a_split_that_no_row_reaches_keeps_its_question_and_claims_no_samples(detail, targets):
    def grown(xs):
        frame = pd.DataFrame({"x": xs, "y": targets})
        return treeviz.build(frame, numeric="x", target="y", algorithm="cart", alpha=0)

    model, table = grown([1, 2, 3, 4]), grown([0, 0, 1, 1]).table
    tree = follow(model, table, None)
    unreached = tree.root.children[1]
    card = writer_of(tree, detail).card(unreached)
    assert (unreached.weight, card.kind, card.title) == (0, "split", "x?")
    assert not (card.bar or card.samples or card.ids or card.rows)
    for layout in "tree", "outline":
        assert b"nan" not in treeviz.draw(tree, "svg", detail=detail, layout=layout)
