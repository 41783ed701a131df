"""Figures fit their room and can be read, judged by the SVG's geometry."""

import re
from itertools import product

import pandas as pd
import pytest

import treeviz
from tests.support.awkward import AWKWARD
from tests.support.grown import grown
from tests.support.paths import RELABELLED, SAMPLES, WATERMELON
from tests.support.svg import Sheet
from tests.support.tables import make
from treeviz.figure.scene.text import Style

CENTIMETRE = 72 / 2.54
# Width, height and smallest text in points. Paper has margins of an inch, and a slide of half.
ROOMS = {
    None: (1400, 1400, 9),
    "a4": (451.3, 697.9, 7),
    "a4-landscape": (697.9, 451.3, 7),
    "letter": (468, 648, 7),
    "slide": (888, 468, 12),
    "16x10": (16 * CENTIMETRE, 10 * CENTIMETRE, 7),
}
UCI = [
    *("adult", "car", "credit-g", "iris", "lenses", "mushroom", "nursery", "penguins"),
    *("soybean", "tic-tac-toe", "titanic", "vote"),
]
TREES = [
    *product([f"uci/{name}" for name in UCI], ["id3", "c4.5", "cart"]),
    *product(["regression/carseats", "regression/hitters"], ["id3", "cart"]),
]


def fitting(source, page, **options):
    sheet, (width, height, smallest) = Sheet(source, page=page, **options), ROOMS[page]
    assert sheet.width <= width and sheet.height <= height
    assert min(each.size for each in sheet.written) >= smallest - 0.001
    sheet.assert_legible()
    return sheet


@pytest.mark.parametrize(
    ("name", "algorithm", "page"),
    # Each table meets each page, and so does each algorithm.
    [(*tree, [None, "a4", "slide"][(at + at // 3) % 3]) for at, tree in enumerate(TREES)],
)
def test_real_tables_fit_and_can_be_read(shared, name, algorithm, page):
    tree = grown(shared / f"{name}.csv", algorithm)
    assert len(fitting(tree, page).cards) >= min(7 if algorithm == "id3" else 5, len(tree.nodes))


@pytest.mark.parametrize(
    ("page", "options"),
    [
        (None, {"direction": "right", "lang": "zh", "highlight": 302}),
        ("a4-landscape", {"detail": "full", "theme": "print"}),
        ("letter", {"detail": "compact", "direction": "right"}),
        ("16x10", {"lang": "zh", "theme": "dark", "title": "A long title " * 9}),
        ("slide", {"detail": "minimal"}),
    ],
)
def test_other_pages_and_looks_fit_too(shared, page, options):
    assert len(fitting(grown(shared / "uci" / "titanic.csv"), page, **options).cards) >= 5


@pytest.mark.parametrize("page", [None, "a4", "slide"])
def test_a_diff_fits(shared, page):
    rows = pd.read_csv(shared / "uci" / "titanic.csv")
    sheet = fitting(treeviz.diff(rows[:600], rows, target="Survived"), page)
    assert {"before", "after: new split"} <= set(sheet.texts)


@pytest.mark.parametrize("page", [None, "a4", "slide"])
def test_any_text_fits(page):
    values = [*AWKWARD, "W" * 80, "很长的取值" * 12]
    frame = pd.DataFrame(
        {"M" * 70: values * 3, "y": [values[at % 3 - 2] for at in range(len(values))] * 3}
    )
    fitting(frame, page)


@pytest.mark.parametrize("text", ["上海、江苏、浙江、安徽", "{上海，江苏}", "{上海 另 3 个}"])
def test_no_line_begins_with_a_chinese_comma_or_a_closing_brace(text):
    for width in range(25 if "、" in text else 45, 120, 5):
        assert not any(line[0] in "、，}" for line in Style("").wrap(text, width))


def test_a_page_takes_the_fullest_detail_that_shows_the_whole_tree():
    full, compact = Sheet(WATERMELON, page="a4"), Sheet(WATERMELON, page="16x20")
    summary = Sheet(WATERMELON, page="12x12")
    assert [len(sheet.cards) for sheet in (full, compact, summary)] == [14] * 3
    assert "0.006" in full.texts
    assert "0.381" in compact.texts and "0.006" not in compact.texts
    assert "0.381" not in summary.texts and "100% of 5" in summary.texts


def test_a_heading_does_not_widen_a_figure_that_fits_without(shared):
    path = shared / "uci" / "titanic.csv"
    options = {"target": "Survived", "algorithm": "cart", "alpha": 0.01, "detail": "summary"}
    sheet = fitting(path, "a4-landscape", charts=True, **options)
    assert min(card.left for card in sheet.cards) < 5


def test_flags_win_over_the_pages_choices():
    sheet = fitting(WATERMELON, "16x10", detail="compact", direction="down")
    assert "0.381" in sheet.texts and len(sheet.cards) < 14
    assert sheet.cards[0].bottom < sheet.cards[1].top
    assert len(fitting(treeviz.diff(WATERMELON, RELABELLED), "a4", depth=0).cards) == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"page": "2x2"}, "does not fit --page 2x2 with text of at least 7 pt"),
        ({"page": "0x0"}, "from 1 to 200"),
        ({"page": "slide", "depth": 4, "detail": "full"}, "change --depth 4 or --detail full"),
        ({"page": "3x3", "stability": True, "charts": True}, "change --charts or --stability"),
        ({"format": "sql", "depth": 1}, "--depth is for a figure, not for SQL"),
        ({"page": "a5"}, "centimetres such as 16x10"),
        ({"page": "1920x1080"}, "in centimetres"),
        ({"page": "a4", "format": "html"}, "--page is for"),
    ],
)
def test_what_cannot_fit_is_refused(options, message):
    with pytest.raises(treeviz.TreevizError, match=message):
        treeviz.draw(WATERMELON, **options)


def test_a_summary_explains_a_count_that_is_not_whole():
    key = "Missing values: counts are rounded"
    assert key in " ".join(Sheet(SAMPLES / "watermelon_missing.csv", detail="summary").texts)
    assert key not in " ".join(Sheet(WATERMELON, detail="summary").texts)


def test_cards_or_depth_lift_the_limit():
    tree = make(0, 500, 6, 0, 3, 3).build()
    assert Sheet(tree).width <= 1400 < min(Sheet(tree, cards=60).width, Sheet(tree, depth=3).width)


def test_a_folded_figure_accounts_for_every_node(shared):
    tree = grown(shared / "uci" / "titanic.csv")
    sheet = Sheet(tree)
    shown = int(re.search(r"Showing (\d+) of", " ".join(sheet.texts))[1])
    hidden = re.findall(r"\+(\d+) nodes?", " ".join(sheet.texts))
    assert shown + sum(map(int, hidden)) == len(tree.nodes)


def test_the_split_that_removes_more_impurity_opens_before_the_heavier_one():
    heavy = [("big", "p", "u")] * 100 + [("big", "q", "u")] * 99 + [("big", "q", "v")]
    light = [("small", "p", "w")] * 10 + [("small", "q", "x")] * 10
    sheet = Sheet(pd.DataFrame(heavy + light, columns=["a", "b", "y"]), cards=5)
    assert [card.texts[0] for card in sheet.cards] == ["a?", "u", "b?", "w", "x"]


def test_a_page_is_not_filled_with_a_chain_of_splits_that_peel_off_a_few_samples(shared):
    tree = grown(shared / "uci" / "titanic.csv")
    sizes = {int(c.texts[-1]) for c in Sheet(tree, page="a4").cards if c.texts[0].endswith("?")}
    # Fare parts 82 men of the first class usefully, and then 70, 65 and 57 of them by chance.
    assert {891, 577, 314, 144, 82} <= sizes and not {70, 65, 57} & sizes


def test_no_room_goes_to_splits_of_a_sliver_of_a_sample(shared):
    tree = grown(shared / "uci" / "penguins.csv")
    for card in Sheet(tree).cards:
        if "candidate" in card.texts:
            node = tree.node(card.number)
            assert node.weight - max(node.counts.values()) > 0.5


def test_a_compact_leaf_of_many_samples_gives_their_number():
    frame = pd.DataFrame({"a": list("p" * 40 + "qq"), "y": list("u" * 40 + "vv")})
    _, large, small = Sheet(frame, detail="compact").cards
    assert "n = 40" in " ".join(large.texts) and "n =" not in small.texts


@pytest.mark.parametrize(("first", "text"), [("u", "varies n = 20"), ("w", "w 100% of 20")])
def test_the_card_for_other_branches_gives_only_an_answer_that_all_share(first, text):
    rows = [("big", "u")] * 20 + [(f"v{n}", "w" if n else first) for n in range(10)] * 2
    sheet = Sheet(pd.DataFrame(rows, columns=["a", "y"]), cards=3)
    assert " ".join(sheet.cards[-1].texts) == text and "10 more branches" in " ".join(sheet.texts)


@pytest.mark.parametrize("algorithm", ["id3", "c4.5"])
def test_a_page_opens_large_nodes_before_splits_of_a_few_samples(shared, algorithm):
    sheet = Sheet(grown(shared / "uci" / "credit-g.csv", algorithm), page="a4")
    sizes = [int(card.texts[-1]) for card in sheet.cards if card.texts[0].endswith("?")]
    assert min(sizes) > 40 and (algorithm == "id3" or 148 in sizes)


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_what_a_heading_has_no_room_for_goes_under_the_tree(lang):
    model = treeviz.build(SAMPLES / "watermelon_train.csv")
    tree = treeviz.build(SAMPLES / "watermelon_validation.csv", model=model)
    sheet = Sheet(tree, detail="summary", lang=lang, positive=model.schema.classes[0])
    sheet.assert_legible()
    root, foot = sheet.cards[0], max(card.bottom for card in sheet.cards)
    notes = [each for each in sheet.written if "watermelon_" in each.text]
    assert notes and all(note.top > foot for note in notes)
    assert root.top - min(each.top for each in sheet.written) < root.bottom - root.top


def test_leaves_of_one_class_share_a_card_only_where_room_is_short():
    values = [f"v{n}" for n in range(30)]
    frame = pd.DataFrame({"a": values * 3, "y": (["u"] * 2 + ["w"] * 28) * 3})
    sheet = Sheet(frame)
    assert len(sheet.cards) == 3 and "v0, v1" in sheet.texts
    assert "u: 6 IDs 1, 2, 31, 32, 61, 62" in " ".join(sheet.cards[1].texts)
    assert len(Sheet(SAMPLES / "restaurant.csv").cards) == len(
        grown(SAMPLES / "restaurant.csv").nodes
    )


@pytest.mark.parametrize("page", [None, "a4", "slide"])
def test_win_rates_and_a_colour_scale_fit(shared, page):
    tree = grown(shared / "regression" / "carseats.csv", "cart")
    assert "win rate" in fitting(tree, page, stability=True, lang="en", theme="dark").texts
    assert "均值" in fitting(tree, page, lang="zh", theme="print").texts


def test_a_minus_sign_stays_on_the_line_of_its_digits():
    assert Style("").wrap("balance ≤ -4.25e-08", 70) == ["balance ≤", "-4.25e-08"]


def test_the_card_for_other_branches_counts_the_answers_of_empty_ones_too():
    rows = [("big", "u")] * 20 + [("a", "w"), ("b", "w"), ("c", "u")] * 2
    rows = pd.DataFrame(rows, columns=["x", "y"])
    tree = treeviz.build(rows[rows.x != "c"], model=treeviz.build(rows))
    assert Sheet(tree, cards=3).cards[-1].texts[0] == "varies"


def test_a_text_that_is_cut_short_keeps_or_loses_each_number_whole():
    text = "from -1,250.75 up to 3.5e-07"
    cuts = {Style("").elided(text, width) for width in range(12, 150)}
    numbers = {number for cut in cuts for number in re.findall(r"-?\d[\d.,e-]*", cut)}
    assert text in cuts and len(cuts) > 4 and numbers == {"-1,250.75", "3.5e-07"}
    assert Style("").elided("petallength?", 50).startswith("petall")


def test_a_split_that_gains_nothing_opens_for_the_strong_ones_below_it():
    # Under a = p, the class is b xor c. The many values of a make the figure fold.
    xor = [("p", b, c, "uv"[b == c]) for b in "01" for c in "01"] * 30
    rows = pd.DataFrame(xor + [(f"v{n}", "0", "0", "w") for n in range(200)] * 2, columns=[*"abcy"])
    titles = [card.texts[0] for card in Sheet(treeviz.build(rows, categorical=[*"abc"])).cards]
    assert titles.count("c?") == 2


def test_a_kept_split_that_has_lost_its_worth_opens_before_a_weak_one():
    def rows(text):
        return pd.DataFrame(map(list, text.split()), columns=[*"abcy"])

    model = treeviz.build(rows("pmsu pnsv pmtu pntv qmsw qnsx qmtw qntx"), root="a")
    tree = treeviz.build(rows("pmsu pnsu pmtv pntv " * 5 + "qmsw qnsx"), model=model)
    assert [card.number for card in Sheet(tree, cards=5).cards] == [1, 2, 3, 4, 5]
