"""One new row: its way in a figure, and its answer."""

import re

import pandas as pd
import pytest

import treeviz
from tests.support.grown import grown
from tests.support.paths import SAMPLES, WATERMELON
from tests.support.svg import Sheet
from treeviz.cli.run import run
from treeviz.tree.condition import Condition
from treeviz.wording.wording import Wording

TENNIS = SAMPLES / "play_tennis.csv"
RAINY = "Outlook=Rain, Wind=Weak"


def lit(source, **options):
    return heavily_framed(Sheet(source, **options))


def heavily_framed(sheet):
    cards = sheet.cards
    return [card for card in cards if card.pen > 2 * min(each.pen for each in cards)]


@pytest.mark.parametrize(
    "case",
    [
        RAINY,
        " outlook ＝ rain，wind=WEAK,",
        {"Outlook": "Rain", "Wind": "Weak", "Humidity": None},
        pd.read_csv(TENNIS).iloc[3],
    ],
)
def test_a_case_lights_its_way_in_a_saved_tree(case, tmp_path):
    treeviz.save(treeviz.build(TENNIS), tmp_path / "tree.json")
    cards = lit(tmp_path / "tree.json", case=case)
    assert [card.texts[0] for card in cards] == ["Outlook?", "Wind?", "Yes"]
    assert treeviz.predict(tmp_path / "tree.json", case=case).prediction.tolist() == ["Yes"]


def test_an_attribute_left_out_lights_every_branch():
    cards = lit(TENNIS, case="Outlook=Sunny")
    assert [card.texts[0] for card in cards] == ["Outlook?", "Humidity?", "No", "Yes"]


@pytest.mark.parametrize(
    ("case", "cells"),
    [
        ("Wind=Weak, Humidity=High, Outlook=Rain", "Outlook = Rain, Wind = Weak → Yes"),
        ("Wind=Weak, Outlook=Sunny", "Outlook = Sunny, Humidity is missing → No"),
    ],
)
def test_the_key_lists_the_values_that_the_tree_asks_for(case, cells):
    assert f"the path of {cells}" in " ".join(Sheet(TENNIS, case=case).texts)


def test_a_chart_marks_the_value_on_its_side_of_the_threshold():
    frame = pd.DataFrame({"x": range(10), "y": ["u"] * 5 + ["v"] * 5})
    for value, is_left in ("2.25", True), ("7.25", False):
        sheet = Sheet(frame, numeric="x", case=f"x={value}", charts=True, detail="summary")
        sheet.assert_legible()
        left = {each.text: each.left for each in sheet.written}
        assert (left[value] < left["4.5"]) == is_left


def test_an_empty_branch_is_lit():
    assert lit(WATERMELON, case="纹理=清晰，根蒂=稍蜷，色泽=浅白")[-1].dashed


def test_a_value_may_hold_commas_and_signs():
    frame = pd.DataFrame({"age": ["<=30", ">30, retired"] * 2, "y": ["u", "v"] * 2})
    for value, answer in ("<=30", "u"), (">30, retired", "v"):
        assert treeviz.predict(frame, case=f"age={value}").prediction.item() == answer


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"case": "Outlok=Sunny"}, 'no attribute. Did you mean "Outlook"'),
        ({"case": {"Outlook": "Suny"}}, 'no value "Suny". Did you mean "Sunny"'),
        ({"case": "Sunny"}, 'pairs such as "Outlook=Sunny"'),
        ({"case": "Wind=Weak, wind=Strong"}, "twice"),
        ({"case": {"Wind": ["Weak", "Strong"]}}, "one value"),
        ({"case": {}}, "no attribute"),
        ({"case": 3}, "text, a dict or a Series"),
        ({"case": "Wind=Weak", "highlight": "D1"}, "not both"),
    ],
)
def test_a_bad_case_is_refused(options, message):
    with pytest.raises(treeviz.TreevizError, match=message):
        treeviz.draw(TENNIS, **options)


def test_the_deepest_way_shows_to_its_leaf(shared):
    path = shared / "uci" / "titanic.csv"
    tree, rows = grown(path), pd.read_csv(path).dropna(subset="Age")
    leaves = treeviz.predict(tree, rows).leaf
    deepest = max(leaves.index, key=lambda at: tree.node(leaves[at]).depth)
    leaf, row = tree.node(leaves[deepest]), rows.loc[deepest]
    assert leaf.depth > 12
    for options in {"case": row}, {"highlight": row.PassengerId}:
        assert lit(tree, **options)[-1].number == leaf.number
    for page, room in (None, (1400, 1400)), ("a4", (452, 698)), ("slide", (888, 468)):
        sheet = Sheet(tree, case=row, page=page)
        sheet.assert_legible()
        assert sheet.width <= room[0] and sheet.height <= room[1]
        text, way = " ".join(sheet.texts), heavily_framed(sheet)
        questions = sum(card.texts[0].endswith("?") for card in way)
        assert questions + int(re.search(r"(\d+) more splits", text)[1]) == leaf.depth
        assert way[-1].texts[0] == leaf.label and "goes on" not in text
        hidden = sum(map(int, re.findall(r"\+(\d+) nodes?", text)))
        assert int(re.search(r"Showing (\d+)", text)[1]) + hidden == len(tree.nodes)
    with pytest.raises(treeviz.TreevizError, match=r"does not fit --page 6x4.*--case"):
        treeviz.draw(tree, case=row, page="6x4")


def test_the_middle_of_a_long_way_gives_its_narrowest_conditions():
    # Each split parts the lowest x from the others, so the last row passes them all.
    frame = pd.DataFrame({"x": range(30), "y": ["u", "v"] * 15})
    sheet = Sheet(frame, numeric="x", case="x=29", page="12x12", direction="down")
    way = heavily_framed(sheet)
    [above] = [at for at, card in enumerate(way) if card.texts[0].endswith("more splits")]
    passed = above + int(way[above].texts[0].split()[0])
    assert way[above].texts[1:-1] == [f"x > {passed - 0.5}"]
    assert f"> {passed - 0.5}" not in sheet.texts and f"> {passed + 0.5}" in sheet.texts


def test_both_ends_of_a_span_make_one_condition():
    path = [Condition("x", *test) for test in (("<=", 9), (">", 1), ("<=", 5))]
    assert Wording().by_attribute([*path, Condition("a", "=", "p")]) == ["1 < x ≤ 5", "a=p"]


def test_predict_answers_with_the_rules_and_their_shares(capfd):
    assert not run(["predict", str(TENNIS), "--case", "Outlook=Sunny, Wind=Weak", "-q"])
    answer, shares, _, first, second = capfd.readouterr().out.splitlines()
    assert (answer, shares) == ("PlayTennis: No", "No 60.0%, Yes 40.0%")
    assert "60.0% → #3: If Outlook = Sunny and Humidity = High, then No" in first
    assert "40.0% → #4: If Outlook = Sunny and Humidity = Normal, then Yes" in second


def test_a_rule_joins_the_tests_on_one_number(capfd):
    table = str(SAMPLES / "ten_points.csv")
    assert not run(["predict", table, "--target", "y", "--max-depth", "2", "--case", "x=5", "-q"])
    assert "If 3.5 < x ≤ 6.5, then 6.75" in capfd.readouterr().out


def test_a_blank_cell_of_a_frames_row_is_called_missing():
    rows = pd.DataFrame({"Age": [20, 30, 40, 50, None], "y": list("nnyyn")})
    for case in rows.iloc[4], rows.iloc[[4]]:
        text = " ".join(Sheet(rows, case=case).root.itertext())
        assert "Age is missing" in text and "nan" not in text
