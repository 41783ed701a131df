"""The numbers of a solution: those of the books, and true as they are printed."""

import re

import pandas as pd
import pytest
from hypothesis import given

import treeviz
from tests.support.paths import SAMPLES, TENNIS, WATERMELON
from tests.support.solutions import equations, every_kind_of_tree, lacking, solved
from treeviz.learn.workings import Thresholds, TriedDivisions


@given(every_kind_of_tree)
def test_every_equation_holds_given_enough_decimals(tree):
    found = list(equations(treeviz.explain(tree, node=1, cards=6, precision=11)))
    assert found
    for value, _, result in found:
        assert value == pytest.approx(float(result), abs=1e-6)


@given(every_kind_of_tree)
def test_equals_is_printed_just_where_the_rounded_terms_give_the_result(tree):
    for value, sign, result in equations(treeviz.explain(tree, node=1, cards=6)):
        last_digits_off = abs(value - float(result)) * 10 ** len(result.partition(".")[2])
        assert last_digits_off < 0.501 if sign == "=" else last_digits_off > 0.499


def test_a_gain_that_the_rounded_terms_miss_is_marked_in_its_formula_and_its_cell():
    steps = ["Gain = 0.940 - 0.694 ≈ 0.247", "0.694 ≈0.247 chosen", "0.911 0.029", "≈ marks"]
    assert lacking(solved(TENNIS), steps) == []


def test_five_of_watermelons_gains_are_marked():
    gains = re.findall(r"\d\.\d{3} +≈?\d\.\d{3} +(≈?)\d\.\d{3}", treeviz.explain(WATERMELON))
    assert gains.count("≈") == 5


@given(every_kind_of_tree)
def test_the_best_threshold_or_division_listed_is_the_one_that_the_learner_scored(tree):
    for candidate in tree.root.candidates:
        has_others = candidate.division or candidate.threshold is not None
        if not has_others or not candidate.eligible or tree.root.origin == "raised":
            continue
        listed = (TriedDivisions if candidate.division else Thresholds)(tree.root, candidate)
        is_gini = tree.criterion.name == "gini"
        fall = (
            tree.root.impurity - candidate.score if is_gini else candidate.gain + candidate.penalty
        )
        assert listed.decreases[listed.taken] == pytest.approx(fall, abs=1e-6)
        assert listed.decreases[listed.is_allowed].max() == pytest.approx(fall, abs=1e-6)


def test_the_squared_error_at_each_cut_is_li_hangs():
    text = treeviz.explain(SAMPLES / "ten_points.csv", target="y", max_depth=1)
    cuts = re.findall(r"^ +(\d\.5) +n = .* (\d+\.\d{3})( +best)?$", text, re.M)
    published = [15.72, 12.07, 8.36, 5.78, 3.91, 1.93, 8.01, 11.73, 15.74]
    # The book works from means rounded to two decimals.
    assert [float(error) for _, error, _ in cuts] == pytest.approx(published, abs=0.015)
    assert [cut for cut, _, best in cuts if best] == ["6.5"]
    assert lacking(text, ["Leaf 6.24", "Leaf 8.91"]) == []


def test_every_division_of_the_loans_has_li_hangs_gini_index():
    text = solved(SAMPLES / "loan.csv", algorithm="cart", node=1, precision=2)
    listed = re.findall(r"(\{[^}]*\} / \{[^}]*\}) [^{]*?(0\.\d\d)", text)
    assert dict(listed) == {  # Example 5.4
        "{青年} / {中年, 老年}": "0.44",
        "{青年, 老年} / {中年}": "0.48",
        "{青年, 中年} / {老年}": "0.44",
        "{一般, 好} / {非常好}": "0.36",
        "{一般, 非常好} / {好}": "0.47",
        "{一般} / {好, 非常好}": "0.32",
    }
    assert lacking(text, ["0.48 0.32 {是}", "0.27 chosen", "Split on 有自己的房子."]) == []


def test_the_gini_indices_of_buys_computer_are_hans():
    text = solved(SAMPLES / "buys_computer.csv", algorithm="cart", node=1)
    assert "Gini(D) = 1 - (5/14)² - (9/14)² = 0.459" in text
    assert re.findall(r"Gini index: [^=≈]+. (\S+)", text) == ["0.357", "0.443", "0.367", "0.429"]
    assert "{youth, senior} / {middle_aged}" in text


def test_multiway_regression_has_the_published_falls_in_variance():
    hours = [25, 30, 46, 45, 52, 23, 43, 35, 38, 46, 48, 52, 44, 30]
    frame = pd.read_csv(TENNIS).assign(PlayTennis=hours)
    text = solved(frame, target="PlayTennis", numeric="PlayTennis", node=1)
    assert "+ …) = 86.883" in text
    falls = re.findall(r"Decrease in variance: [^=≈]+. (\S+)", text)
    assert falls == ["19.572", "7.305", "4.903", "3.368"]


def test_small_targets_keep_their_digits():
    frame = pd.read_csv(SAMPLES / "ten_points.csv")
    text = solved(frame.assign(y=frame.y / 1000), target="y", node=1)
    assert "Decrease in variance: 0.00000191 - 0.00000019 = 0.00000172" in text


@pytest.mark.parametrize("power", [-9, 5, 20])
def test_extreme_targets_get_a_power_of_ten_and_no_false_digits(power):
    """The variance of 1, 2, 4 and 5 is 2.5, and that of each half is 0.25."""
    rows = pd.DataFrame({"x": list("aabb"), "y": [float(f"{y}e{power}") for y in (1, 2, 4, 5)]})
    text = treeviz.explain(rows, target="y", numeric="y", algorithm="cart", alpha=0)
    unit = f"e{2 * power}"
    assert f"Decrease in variance: 2.500{unit} - 0.250{unit} = 2.250{unit}" in text
    assert f"0.250{unit}  chosen" in text and not re.search(r"\d{13}", text.split("The tree")[0])


def test_c45_charges_for_thresholds_and_wants_an_average_gain():
    steps = [
        # 17 distinct values give 16 midpoints, and the outer two leave one sample on a side.
        "among 14 thresholds: 1/17 × log2 14 = 0.224",
        "0.244 否: 1 是: 8, 否: 8 0.056 too few",
        "C4.5 moves 0.3815 down to 0.36",
        "Gain = 0.998 - 0.735 - 0.224",
        "0.006)/8 = 0.154",
        "触感, 密度, 含糖率 can win. For each, its gain is under the average",
    ]
    assert lacking(solved(SAMPLES / "watermelon_numeric.csv", algorithm="c4.5"), steps) == []


def test_c45_tries_no_threshold_between_values_that_it_counts_as_equal():
    frame = pd.DataFrame({"x": [1, 2, 3, 3.000001, 4, 5], "y": list("aaabbb")})
    assert "Of the 4 midpoints" in solved(frame, algorithm="c4.5", no_id=True)


def test_of_very_many_branches_the_lightest_are_left_out():
    values = ["rare"] + [f"v{at}" for at in range(12)] * 3
    frame = pd.DataFrame({"a": values, "y": ["p", "q"] * 18 + ["p"]})
    work = solved(frame, categorical="a", node=1).partition("Choice")[2]
    assert "v11" in work and "rare" not in work
