"""What cards say, read back from the SVG."""

import re
import subprocess
import sys
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import treeviz
from tests.support.paths import SAMPLES, TRAIN, VALIDATION, WATERMELON
from tests.support.svg import Sheet, all_text, by_number, cards_of
from tests.support.tables import make
from treeviz.base.digits import fixed, threshold_text
from treeviz.figure.themes import THEMES


def said(card):
    return " ".join(card.texts)


def test_a_card_says_everything_about_its_node():
    assert said(by_number(WATERMELON)[2]) == (
        "根蒂? #2 是: 7 否: 2 entropy 0.764 n = 9 IDs 1–6, 8, 10, 15 candidate gain "
        "根蒂 tie 0.458 脐部 tie 0.458 触感 tie 0.458 敲声 0.331 色泽 0.043"
    )


def test_only_the_empty_leaf_is_dashed():
    assert [card.number for card in cards_of(WATERMELON) if card.dashed] == [9]


@pytest.mark.parametrize(
    ("source", "options", "number", "text"),
    [
        ("play_tennis", {}, 1, "IDs D1–D14"),
        ("watermelon_numeric", {}, 1, "密度 ≤ 0.3815 0.262"),
        ("watermelon_missing", {}, 2, "1–6, 8×0.467, 10×0.467, 15"),
        ("watermelon", {"criterion": "gini"}, 1, "gain Gini index 纹理 0.381 0.277"),
        ("watermelon", {"criterion": "gain-ratio"}, 1, "gain ratio 纹理 0.381 0.263"),
        ("watermelon", {"top": 2}, 1, "脐部 0.289 +4 more, gain ≤ 0.143"),
        ("watermelon", {"top": 1}, 2, "+4 more, 2 tied"),
        ("watermelon", {"prune": "balanced"}, 6, "classes balanced: not split tied majority"),
        ("watermelon", {"depth": 1}, 2, "是 #2 78% of 9 +8 nodes"),
        ("watermelon", {"depth": 0}, 1, "纹理 0.381"),
        ("watermelon", {"max_depth": 1}, 2, "unused: 根蒂 0.458"),
        ("watermelon", {"max_depth": 1, "top": 2}, 2, "candidate gain 根蒂"),
        ("watermelon", {"precision": 5}, 1, "纹理 0.38059"),
        ("watermelon", {"lang": "zh"}, 1, "信息熵 0.998"),
    ],
)
def test_a_card_shows(source, options, number, text):
    assert text in said(by_number(SAMPLES / f"{source}.csv", **options)[number])


def test_a_pruned_card_shows_the_accuracy_before_and_after():
    card = by_number(TRAIN, prefer="脐部", prune="post", validation=VALIDATION)[2]
    assert "post-pruned: 57.1% → 71.4%" in said(card)


def test_a_split_that_changes_no_accuracy_gives_it_once_as_in_zhous_figure_4_6():
    cards = by_number(TRAIN, prefer="脐部", prune="pre", validation=VALIDATION)
    assert "pre-pruned: 71.4% → 57.1%" in said(cards[2])
    assert "pre-pruned: stays 71.4%" in said(cards[3])


def test_zero_has_no_sign():
    assert fixed(-1e-17, 3) == fixed(-0.0004, 3) == "0.000"


@pytest.mark.parametrize(
    ("ids", "shown"),
    [
        (["1", "2", "4", "5", "6"], "1, 2, 4–6"),
        (["008", "009", "010", "11"], "008–010, 11"),
        (["A1", "A2", "B3"], "A1, A2, B3"),
        ([str(n) for n in range(100, 300, 2)], "100, 102 +98 more"),
    ],
)
def test_ids_become_ranges(ids, shown):
    assert said(cards_of(pd.DataFrame({"id": ids, "a": "p", "y": "u"}))[0]).endswith(f"IDs {shown}")


def test_many_columns_fold_by_default():
    assert "+12 more, gain ≤" in said(by_number(make(0, 200, 20, 0, 3, 2).build(), depth=0)[1])


def test_the_depth_limit_is_said_once_and_no_leaf_lists_candidates():
    sheet = Sheet(WATERMELON, max_depth=1)
    assert " ".join(sheet.texts).count("depth limit 1") == 1
    assert not any("depth" in said(card) for card in sheet.cards)
    assert [card.number for card in sheet.cards if "candidate" in card.texts] == [1]


@pytest.mark.parametrize(
    ("threshold", "margin", "text"),
    [
        (26.26875, 0.01875, "26.27"),
        (0.38149999999999995, 0.0215, "0.3815"),
        (1987.5, 0.5, "1987.5"),
        (14.45625, 0.00205, "14.456"),
        (123456.5, 900, "123500"),
        (26.26875, 0, "26.26875"),
    ],
)
def test_a_threshold_is_as_short_as_is_true(threshold, margin, text):
    assert threshold_text(threshold, margin) == text


@given(st.floats(-1e9, 1e9), st.floats(1e-5, 1e6))
def test_a_short_threshold_divides_the_rows_the_same_way(low, step):
    high = low + step
    assert low <= float(threshold_text((low + high) / 2, (high - low) / 2)) < high


def test_a_large_tables_weights_have_one_decimal_in_a_figure_and_all_in_a_report():
    frame = pd.DataFrame({"a": ["p", "q"], "w": [356.244, 7.9333], "y": ["u", "v"]})
    assert {"u: 356.2", "v: 7.9"} <= set(all_text(frame, weight="w"))
    assert "u: 356.244" in treeviz.explain(frame, weight="w")


def test_a_summary_gives_the_question_and_how_sure_each_leaf_is():
    frame = pd.DataFrame({"a": ["p"] * 94 + ["q"] * 400, "y": [1] * 91 + [0] * 402 + [1]})
    cards = cards_of(frame, detail="summary", class_names="0=died,1=survived")
    assert list(map(said, cards)) == ["a? n = 494", "survived 97% of 94", "died >99% of 400"]


def test_too_many_branches_fold_into_one_card():
    values = [f"v{n}" for n in range(100) for _ in range(n + 3)]
    frame = pd.DataFrame({"a": values, "y": [value[-1] for value in values]})
    texts = all_text(frame, cards=12)
    assert [text for text in texts if text in values] == [f"v{n}" for n in range(90, 100)]
    assert "90 more branches" in " ".join(texts)


def test_node_starts_the_figure_lower_down():
    assert sorted(by_number(WATERMELON, node=11)) == [11, 12, 13]
    assert "Where 纹理=稍糊" in all_text(WATERMELON, node=11)
    assert sorted(by_number(WATERMELON, node=9)) == [9]


# Machado, Oliveira and Fernandes (2009): linear RGB as seen without the L, M or S cones.
DICHROMATS = [
    [
        [0.152286, 1.052583, -0.204868],
        [0.114503, 0.786281, 0.099216],
        [-0.003882, -0.048116, 1.051998],
    ],
    [
        [0.367322, 0.860646, -0.227968],
        [0.280085, 0.672501, 0.047413],
        [-0.011820, 0.042940, 0.968881],
    ],
    [
        [1.255528, -0.076749, -0.178779],
        [-0.078411, 0.930809, 0.147602],
        [0.004733, 0.691367, 0.303900],
    ],
]


@pytest.mark.parametrize("vision", DICHROMATS)
def test_class_colours_stay_apart_for_colour_blind_readers(vision):
    def seen(colour):
        linear = (np.array(list(bytes.fromhex(colour[1:]))) / 255) ** 2.2
        return np.clip(np.array(vision) @ linear, 0, 1) ** (1 / 2.2) * 255

    assert (
        min(np.linalg.norm(a - b) for a, b in combinations(map(seen, THEMES["default"].classes), 2))
        > 30
    )


def test_classes_past_the_palette_are_grey_and_still_named():
    frame = pd.DataFrame(
        {"a": [f"v{n}" for n in range(15)] * 3, "y": [f"k{n}" for n in range(15)] * 3}
    )
    texts = all_text(treeviz.build(frame))
    assert "6 others" in texts and {f"k{n}" for n in range(15)} <= set(texts)


def test_a_card_for_more_branches_fades_off_the_highlighted_way():
    values = [f"v{n}" for n in range(20)] * 3
    frame = pd.DataFrame({"a": values, "y": values})
    flowchart = treeviz.draw(frame, "mmd", cards=5, highlight=1).decode()
    rest_look = next(line for line in flowchart.splitlines() if "dasharray" in line)
    assert f"color:{THEMES['default'].muted}" in rest_look


@pytest.mark.parametrize(("depth", "is_cut_short"), [(None, False), (2, True)])
def test_the_heading_says_when_a_highlighted_way_ends_in_a_pile(depth, is_cut_short):
    text = " ".join(all_text(WATERMELON, highlight=8, depth=depth))
    assert "the path of sample 8" in text and ("goes on inside" in text) == is_cut_short


def test_a_plain_figure_imports_only_what_it_uses():
    code = "import sys, treeviz; treeviz.draw(sys.argv[1]); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code, WATERMELON], text=True)
    assert "treeviz.figure.scene.tree" in loaded
    assert not re.findall(r"treeviz\S*\.(?:analyse|charts|steps|outline|workings|report)", loaded)


def test_a_reason_that_only_half_of_the_leaves_have_stays_on_their_cards():
    rows = "amu amv bmu bmu bmv cmu cnv cnv cnu dmv dnu dnu dnv emw"
    rows = pd.DataFrame(map(list, rows.split()), columns=["x", "z", "y"])
    assert "Leaves of mixed" not in " ".join(all_text(rows, root="x", max_depth=1))
