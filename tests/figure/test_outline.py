import re

import pandas as pd
import pytest

import treeviz
from tests.support.grown import grown
from tests.support.paths import RELABELLED, SAMPLES, TENNIS, WATERMELON
from tests.support.svg import Sheet


def outline(source, **options):
    return Sheet(source, layout="outline", **options)


def row_of(sheet, condition):
    y = next(each.bottom for each in sheet.written if each.text == condition)
    return [each for each in sheet.written if abs(each.bottom - y) < 1]


def scores_under(sheet, condition, names):
    centres = {each.text: each.centre for each in sheet.written if each.text in names}
    return {
        name: each.text
        for each in row_of(sheet, condition)
        for name, centre in centres.items()
        if abs(each.centre - centre) < 1
    }


def test_mitchells_gains_stand_under_their_attributes_and_the_winners_are_outlined():
    sheet, names = outline(TENNIS), ["Outlook", "Temperature", "Humidity", "Wind"]
    expected = dict(zip(names, ["0.247", "0.029", "0.152", "0.048"], strict=True))
    assert scores_under(sheet, "all", names) == expected
    sunny = dict(zip(names[1:], ["0.571", "0.971", "0.020"], strict=True))
    assert scores_under(sheet, "Outlook = Sunny", names) == sunny
    assert [card.texts for card in sheet.cards] == [["0.247"], ["0.971"], ["0.971"]]
    leaf = [each.text for each in row_of(sheet, "Outlook = Overcast")]
    assert leaf[:5] == ["5", "Outlook = Overcast", "Yes", "4", "0.000"]


def test_it_shows_the_deciding_score():
    sheet = outline(SAMPLES / "buys_computer.csv", algorithm="cart")
    assert scores_under(sheet, "all", ["age", "income"]) == {"age": "0.357", "income": "0.443"}
    assert "(0.019)" in outline(TENNIS, criterion="gain-ratio").texts


def test_with_few_columns_the_winner_is_still_outlined():
    sheet = outline(WATERMELON, top=1, lang="zh")
    assert "6 个属性中，只列出最重要的 1 个" in sheet.texts
    winners = [card.texts[0] for card in sheet.cards if not card.dashed]
    assert winners == ["0.381", "0.458", "0.252", "1.000", "0.722"]


@pytest.mark.parametrize(
    ("name", "algorithm", "options"),
    [
        ("uci/car", "id3", {"page": "a4"}),
        ("uci/credit-g", "c4.5", {"page": "a4"}),
        ("uci/soybean", "c4.5", {"page": "slide", "lang": "zh"}),
        ("uci/mushroom", "id3", {"detail": "summary"}),
        ("uci/titanic", "cart", {"theme": "print"}),
        ("regression/carseats", "id3", {"page": "letter"}),
    ],
)
def test_real_tables_fit_and_can_be_read(shared, name, algorithm, options):
    sheet = outline(grown(shared / f"{name}.csv", algorithm), **options)
    sheet.assert_legible()
    room = {"a4": (452, 698), "letter": (468, 648), "slide": (888, 468), None: (1400, 1400)}
    width, height = room[options.get("page")]
    assert sheet.width <= width and sheet.height <= height
    assert min(each.size for each in sheet.written) > (11.99 if width == 888 else 6.99)


def test_long_names_stay_in_their_columns(table):
    long = "<b>&" + "w" * 70
    sheet = outline(table(f"{long}a,b,y\n{long}1,p,{long}\n{long}2,p,n\n"), page="a4", no_id=True)
    sheet.assert_legible()
    assert any("<b>&" in text for text in sheet.texts)


def test_its_dot_is_a_graph_of_the_rows():
    dot = treeviz.draw(TENNIS, "dot", layout="outline").decode()
    assert len(re.findall(r"n\d+ -> n\d+", dot)) == 7


def test_what_it_cannot_draw_is_refused():
    for source, options, message in (
        (treeviz.diff(WATERMELON, RELABELLED), {}, "not a diff"),
        (TENNIS, {"format": "html"}, "outline is for an .svg"),
        (TENNIS, {"page": "3x3"}, "does not fit"),
    ):
        with pytest.raises(treeviz.TreevizError, match=message):
            treeviz.draw(source, layout="outline", **options)


def test_stability_stands_under_each_score():
    sheet = outline(WATERMELON, stability=True, page="a4")
    sheet.assert_legible()
    score = next(each for each in sheet.written if each.text == "0.381")
    under = [e for e in sheet.written if abs(e.centre - score.centre) < 1 and e.top > score.top]
    assert under[0].text == f"{treeviz.stability(WATERMELON)[1]['纹理']:.0%}"


def test_a_rare_winner_is_not_said_never_to_win():
    assert 0 < min(filter(None, treeviz.stability(WATERMELON, seed=36)[1].values())) <= 0.005
    sheet = outline(WATERMELON, stability=True, seed=36, depth=0)
    assert "<1%" in [each.text for each in sheet.written]


def test_the_last_name_is_centred_over_its_score_whatever_the_rounding():
    sheet = outline(SAMPLES / "watermelon_missing.csv", algorithm="c4.5", lang="zh")
    assert scores_under(sheet, "全部", ["触感"]) == {"触感": "(0.004)"}


def test_a_long_set_of_values_is_listed_without_cutting_into_any():
    towns = [f"Little_{name}ton" for name in "abcdefghijkl"]
    rows = pd.DataFrame({"town": towns * 3, "y": (["u"] * 6 + ["v"] * 6) * 3})
    text = " ".join(outline(rows, splits="binary").texts)
    assert all(town in text for town in towns)


def test_a_folded_row_counts_the_nodes_below_it():
    assert row_of(outline(TENNIS, depth=1), "Outlook = Sunny")[-1].text == "+2"


def test_the_only_column_goes_to_the_attribute_that_removes_most():
    assert {"纹理", "根蒂", "色泽", "触感"} & set(outline(WATERMELON, top=1).texts) == {"纹理"}
