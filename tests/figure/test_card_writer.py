"""Cards of nodes that hold no sample, or that answer against their samples."""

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
