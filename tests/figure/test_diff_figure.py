import numpy as np
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeClassifier

import treeviz
from tests.support.awkward import AWKWARD, awkward_frame
from tests.support.diffs import frame
from tests.support.paths import RELABELLED, WATERMELON
from tests.support.svg import all_text, cards_of
from tests.support.tables import make


@pytest.fixture
def relabelled():
    return treeviz.diff(WATERMELON, RELABELLED)


def card_with(cards, text):
    return next(card for card in cards if text in card.texts)


def test_a_replaced_subtree_stands_beside_its_replacement(relabelled):
    cards = cards_of(relabelled)
    before, after = card_with(cards, "before"), card_with(cards, "after: pruned")
    assert before.dashed and "触感?" in before.texts and "0.722 → 0.000" in after.texts
    assert before.top == pytest.approx(after.top, abs=1) and before.right < after.left


def test_a_changed_card_has_every_gain_before_and_after(relabelled):
    root = card_with(cards_of(relabelled), "#1")
    befores = [text.split(" → ")[0] for text in root.texts if text.startswith("0.")]
    assert sorted(befores) == ["0.006", "0.108", "0.141", "0.143", "0.289", "0.381", "0.998"]


def test_the_heading_names_both_sides_and_the_marks(relabelled):
    names = "watermelon.csv → watermelon_relabelled.csv"
    assert {names, "changed", "old tree only", "unchanged"} <= set(all_text(relabelled))
    assert {"之前", "之后：剪为叶结点", "信息熵"} <= set(all_text(relabelled, lang="zh"))


def test_a_node_number_finds_both_the_old_and_the_new(relabelled):
    cards = cards_of(relabelled, node=11)
    assert len(cards) == 4 and card_with(cards, "before")


def test_a_large_diff_opens_the_way_to_its_change_and_folds_the_rest():
    rows = pd.DataFrame(make(1, 600, 8, 0, 3, 2).rows)
    deepest = max(treeviz.build(rows).nodes, key=lambda node: (not node.is_empty, node.depth))
    edited = rows.copy()
    edited.loc[int(deepest.ids[0]) - 1, "y"] = "other"
    diff = treeviz.diff(rows, edited)
    cards = cards_of(diff)
    decisions = [change for change in diff.changes if change.kind != "numbers"]
    assert decisions and len(diff.new.nodes) > 500 and len(cards) <= 60
    assert {change.new.number for change in decisions} <= {card.number for card in cards}


@pytest.mark.parametrize("text", AWKWARD)
def test_users_text_stays_text(text):
    rows = awkward_frame(text)
    diff = treeviz.diff(rows, rows.assign(y=["plain", text]), id="n")
    assert f"{text} → plain" in " ".join(all_text(diff))


def test_a_candidate_whose_sets_moved_shows_both():
    old = pd.DataFrame({"a": list("pqrs") * 2, "y": list("uvvv") * 2})
    diff = treeviz.diff(old, old.assign(y=list("uuvv") * 2), splits="binary")
    assert " ".join(all_text(diff)).count("{p} → {p, q}") == 2


def test_a_split_of_the_missing_from_the_known_has_no_threshold_to_show():
    x = np.array([1, 2, 3, 4, np.nan, np.nan])[:, None]
    old, new = (
        treeviz.from_sklearn(DecisionTreeClassifier().fit(x, y), x, y)
        for y in ([0, 0, 1, 1, 1, 1], [0, 0, 0, 0, 1, 1])
    )
    text = " ".join(all_text(treeviz.diff(old, new)))
    assert "is missing" in text and "inf" not in text


def test_a_set_that_stayed_is_not_shown_as_moved():
    old = pd.DataFrame({"a": list("ppqr"), "y": list("uuvv")})
    new = pd.concat([old, pd.DataFrame({"a": ["s"], "y": ["v"]})], ignore_index=True)
    text = " ".join(all_text(treeviz.diff(old, new, splits="binary")))
    assert "{q, r} → {q, r, s}" in text and "{p} → {p}" not in text


def test_a_summary_gives_the_samples_before_and_after_and_counts_only_hidden_changes():
    old = pd.DataFrame({"x": range(1, 13), "y": list("uuuuvvvvuuuu")})
    old, new = (treeviz.build(each, numeric="x") for each in (old, old[:-1].assign(x=old.x + 1)))
    [root] = cards_of(treeviz.diff(old, new), detail="summary", depth=0)
    # Both thresholds moved, and the root shows one of them.
    assert "12 → 11" in root.texts and " ".join(root.texts).endswith(" 1 change")


def test_a_leaf_keeps_who_moved_when_its_reason_goes_to_the_heading():
    rows = "id a y;s p A;t p A;u p B;v q B;w q B;x q A;z {} A"
    diff = treeviz.diff(frame(rows.format("p")), frame(rows.format("q") + ";n q B"), id="id")
    text = all_text(diff)
    assert "entered: z" in text and "left: z" in text
    assert " ".join(text).count("no attribute separates these") == 1
