"""Charts as they are drawn, read back from the SVG."""

import gc
import re
import weakref

import numpy as np
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeClassifier

import treeviz
from tests.support.awkward import AWKWARD, awkward_frame
from tests.support.grown import grown
from tests.support.paths import SAMPLES
from tests.support.svg import NAMESPACE, Sheet
from treeviz.embed.request import pictures
from treeviz.figure.charts.chart import Chart
from treeviz.figure.charts.plot import Plot
from treeviz.figure.scene.marks import texts_in
from treeviz.figure.themes import THEMES
from treeviz.figure.tree_subject import TreeSubject
from treeviz.options.declarations import FigureOptions
from treeviz.options.option import resolve

MELONS = SAMPLES / "watermelon_numeric.csv"
BLUE, ORANGE = THEMES["default"].classes[:2]


def charted(source, **options):
    sheet = Sheet(source, charts=True, **options)
    sheet.assert_legible()
    return sheet


def bars(sheet, colour):
    """The width and height of each box of a colour on the top card, in the order drawn."""
    sizes = []
    for shape in sheet.root.iterfind(f".//{NAMESPACE}polygon[@fill='{colour}']"):
        corners = np.array(re.findall(r"-?[\d.]+", shape.get("points")), float).reshape(-1, 2)
        area = sheet._area(*corners.min(axis=0), *corners.max(axis=0))
        if sheet.cards[0].left < area[0] < sheet.cards[0].right and area[3] < sheet.cards[0].bottom:
            sizes.append((area[2] - area[0], area[3] - area[1]))
    return np.array(sizes)


def test_bars_are_as_long_as_the_book_s_counts():
    sheet = charted(SAMPLES / "play_tennis.csv", detail="minimal")
    # Sunny has 3 No and 2 Yes, Overcast 4 Yes, and Rain 2 No and 3 Yes.
    lengths = np.concatenate([bars(sheet, ORANGE), bars(sheet, BLUE)])[:, 0]
    assert lengths / lengths[0] * 3 == pytest.approx([3, 2, 2, 4, 3], abs=0.02)


def test_a_histogram_s_bars_are_as_high_as_their_counts():
    x = np.repeat([1, 2, 3, 4], [2, 6, 3, 1])
    frame = pd.DataFrame({"x": x, "y": np.where(x < 3, "low", "high")})
    sheet = charted(frame, numeric="x", detail="minimal")
    heights = np.concatenate([bars(sheet, BLUE), bars(sheet, ORANGE)])[:, 1]
    assert heights / heights[-1] == pytest.approx([2, 6, 3, 1], abs=0.05)
    assert sorted(sheet.cards[0].texts) == ["1", "2.5", "4", "x?"]


def test_a_towering_bar_is_broken_off_and_says_its_weight():
    x = np.append(np.zeros(900), np.repeat(np.arange(1, 21), 5))
    frame = pd.DataFrame({"x": x, "y": x > 10})
    sheet = charted(frame, numeric="x", detail="minimal")
    assert "900" in sheet.cards[0].texts
    assert bars(sheet, ORANGE)[:, 1].min() > 15


@pytest.mark.parametrize(
    ("cells", "texts"),
    [
        (["$5", "$10", "$30", "$40"], {"$5", "$20", "$40"}),
        (["5%", "10%", "30%", "40%"], {"5%", "20%", "40%"}),
        (
            ["2024-01-01", "2024-01-10", "2024-01-12", "2024-01-21"],
            {"2024-01-01", "2024-01-11", "2024-01-21"},
        ),
    ],
)
def test_the_axis_is_in_the_attribute_s_units(cells, texts):
    frame = pd.DataFrame({"x": cells, "y": list("aabb")})
    assert texts <= set(charted(frame, numeric="x", detail="summary").cards[0].texts)


@pytest.mark.parametrize(
    "options",
    [
        {"detail": "full", "theme": "print", "lang": "zh"},
        {"detail": "compact", "direction": "right", "algorithm": "c4.5"},
        {"detail": "summary", "theme": "dark", "algorithm": "cart", "prune": "none"},
        {"highlight": 7},
        {"case": {"密度": 0.5}, "stability": True},
        {"page": "slide"},
    ],
    ids=str,
)
def test_charts_are_legible_in_any_setting(options):
    sheet = charted(SAMPLES / "watermelon_numeric_only.csv", **options)
    assert {"0.04", "0.46"} & set(sheet.texts) or {"0.243", "0.774"} & set(sheet.texts)
    assert min(each.size for each in sheet.written) > (12 if "page" in options else 9) - 0.05


@pytest.mark.parametrize(
    ("name", "algorithm", "lang"),
    [
        ("uci/titanic", "c4.5", "en"),
        ("uci/soybean", "id3", "en"),
        ("regression/carseats", "cart", "zh"),
    ],
)
def test_real_tables_fit_a_page(shared, name, algorithm, lang):
    sheet = charted(grown(shared / f"{name}.csv", algorithm), page="a4", lang=lang)
    assert sheet.width <= 452
    assert sheet.height <= 698
    assert min(each.size for each in sheet.written) > 6.95


def test_three_levels_take_less_room_than_in_dtreeviz(shared):
    rows = pd.read_csv(shared / "uci" / "titanic.csv")
    rows = rows.assign(Sex=(rows.Sex == "male").astype(int), Age=rows.Age.fillna(rows.Age.mean()))
    x, y = rows[["Pclass", "Sex", "Age", "SibSp", "Parch", "Fare"]], rows.Survived
    tree = treeviz.from_sklearn(DecisionTreeClassifier(max_depth=3).fit(x, y), x, y)
    sheet = charted(tree, detail="summary", class_names="0=died,1=survived")
    # dtreeviz draws this model in 682 x 403 points, with text of 8.
    assert len(sheet.cards) == 15 and sheet.width < 682 and sheet.height <= 403
    assert min(each.size for each in sheet.written) > 8.95


def test_a_heading_takes_the_right_corner_where_only_that_is_free(shared):
    sheet = charted(shared / "uci" / "iris.csv", detail="summary", max_depth=3, title="Irises")
    title, root = sheet.written[sheet.texts.index("Irises")], sheet.cards[0]
    assert root.right < title.left and root.top < title.bottom


@pytest.mark.parametrize("text", [*AWKWARD[:6], "长" * 70, "W" * 70])
def test_any_text_stays_in_its_card(text):
    assert "plain" in charted(awkward_frame(text), id="n", detail="summary").cards[0].texts


def test_a_model_s_missing_values_are_shown_wherever_it_sends_them():
    x = np.array([1, 2, 3, 4, np.nan, np.nan, np.nan])[:, None]
    for y, shown in (([0, 0, 1, 1, 0, 0, 0], "n/a"), ([0, 0, 0, 0, 1, 1, 1], "missing")):
        tree = treeviz.from_sklearn(DecisionTreeClassifier().fit(x, y), x, y)
        assert {shown, "3"} <= set(charted(tree, detail="summary").cards[0].texts)


def test_a_diff_has_the_charts_of_both_trees():
    old = pd.DataFrame({"a": list("ppqq"), "b": list("rsrs"), "y": list("0011")})
    sheet = charted(treeviz.diff(old, old.assign(y=list("0101"))), detail="summary")
    texts = {text: set(card.texts) for card in sheet.cards for text in card.texts}
    assert {"p", "q"} <= texts["a?"]
    assert {"r", "s"} <= texts["b?"]


def test_only_the_cards_shown_are_plotted(shared, monkeypatch):
    plotted, start = [], Plot.__init__
    monkeypatch.setattr(Plot, "__init__", lambda *given: plotted.append(1) or start(*given))
    sheet = charted(grown(shared / "uci" / "credit-g.csv"), page="a4")
    assert len(plotted) == sum(text.endswith("?") for text in sheet.texts) > 1


def test_a_page_of_docs_can_ask_for_charts():
    picture = pictures({"charts": ""}, {"data": MELONS}, "svg")["svg"]
    assert ">0.774<" in picture.content().decode()


def test_one_node_s_chart_takes_the_width_given():
    tree = treeviz.build(MELONS)
    words = TreeSubject(tree, resolve(FigureOptions, {})).writer
    chart = Chart(tree.node(2), words).drawn(300, THEMES["dark"])
    assert chart.width == 300
    assert {"0.243", "0.3815", "0.774"} <= {each.text for each in texts_in([chart])}


def test_a_drawn_chart_does_not_keep_its_table_in_memory():
    tree = treeviz.build(MELONS)
    treeviz.draw(tree, "dot", charts=True)
    tree = weakref.ref(tree)
    gc.collect()
    assert tree() is None


def test_a_saved_tree_has_no_table_to_chart():
    treeviz.save(treeviz.build(MELONS), "tree.json")
    with pytest.raises(treeviz.TreevizError, match="--charts needs the table"):
        treeviz.draw("tree.json", charts=True)


@pytest.mark.parametrize("options", [{"format": "mmd"}, {"layout": "outline"}], ids=str)
def test_what_cannot_hold_a_chart_says_so(options):
    with pytest.raises(treeviz.TreevizError, match="--charts is for"):
        treeviz.draw(MELONS, charts=True, **options)


def test_a_mean_in_millions_is_written_whole_beside_a_short_name():
    rows = pd.DataFrame({"x": list("ab") * 10, "y": np.tile([-31e6, -52e6], 10) + range(20)})
    texts = charted(rows, numeric="y", detail="minimal").cards[0].texts
    assert {"-30,999,991", "-51,999,990"} <= set(texts)
