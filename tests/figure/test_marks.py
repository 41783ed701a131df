"""Marks that carry a number by their place, width or shade."""

import pandas as pd
import pytest

from tests.support.paths import TENNIS
from tests.support.svg import Sheet
from treeviz.figure.scene.text import Style
from treeviz.figure.themes import THEMES

THEME = THEMES["default"]


def test_a_point_with_a_higher_target_stands_higher():
    frame = pd.DataFrame({"x": [1, 2, 3, 4], "y": [1.5, 2.5, 8.5, 9.5]})
    sheet = Sheet(frame, numeric=["x", "y"], max_depth=1, charts=True, detail="minimal")
    dots = [sheet.points(each)[0] for each in sheet.shapes("path[@fill-opacity]")]
    heights = [-y for _, y in sorted(dots)]
    assert len(heights) == 4 and heights == sorted(heights)


def test_the_curve_of_gains_peaks_at_the_threshold():
    frame = pd.DataFrame({"x": range(10), "y": list("uuuvvvvvvv")})
    sheet = Sheet(frame, numeric="x", charts=True, detail="minimal")
    curve = max(map(sheet.points, sheet.shapes("polygon")), key=len)[1:-2]
    cut = sheet.points(sheet.shapes(f"polyline[@stroke='{THEME.ink}']")[-1])[0][0]
    top = min(y for _, y in curve)
    peak = [x for x, y in curve if y == top]
    assert len(peak) == 2 and peak[0] < cut < peak[1]


def test_the_dashes_of_a_rival_with_the_same_score_touch_the_peak_of_the_curve():
    frame = pd.DataFrame({"x": range(10), "z": list("pppqqqqqqq"), "y": list("uuuvvvvvvv")})
    sheet = Sheet(frame, numeric="x", charts=True, detail="minimal")
    curve = max(map(sheet.points, sheet.shapes("polygon")), key=len)
    [(_, y), _] = sheet.points(sheet.shapes("polyline[@stroke-dasharray]")[0])
    assert y == pytest.approx(min(y for _, y in curve), abs=0.2)


def test_the_curve_is_filled_only_where_both_sides_are_large_enough():
    frame = pd.DataFrame({"x": range(10), "y": list("uuuvvvvvvv")})
    sheet = Sheet(frame, numeric="x", min_leaf=3, charts=True, detail="minimal")
    [filled] = sheet.shapes(f"polygon[@stroke='{THEME.muted}']")
    # The thresholds with 3 to 7 samples below them are five steps, which have six ends.
    assert len({x for x, _ in sheet.points(filled)}) == 6


def test_a_ribbon_is_as_wide_as_its_share_of_the_samples():
    sheet = Sheet(TENNIS, detail="summary", depth=1)
    widths = [float(each.get("stroke-width")) for each in sheet.shapes("path[@fill='none']")]
    # Sunny has 5 days, Overcast 4 and Rain 5.
    assert [5 * width / widths[0] for width in widths] == pytest.approx([5, 4, 5], abs=0.02)


def test_an_outline_shades_a_higher_gain_darker():
    sheet = Sheet(TENNIS, layout="outline", depth=0)
    lightness = []
    for gain in "0.247", "0.152", "0.048", "0.029":
        text = sheet.written[sheet.texts.index(gain)]
        [chip] = [each for each in sheet.shapes("path") if sheet.around(each).overlaps(text)]
        lightness.append(sum(bytes.fromhex(chip.get("fill")[1:])))
    assert lightness == sorted(set(lightness))


def test_a_line_breaks_within_a_condition_only_if_it_must_and_then_at_a_space():
    for width in range(60, 200, 5):
        lines = Style("").wrap("the path of Sex = male, Age = 30", width + 10)
        assert any("Age = 30" in line for line in lines)
    assert Style("").wrap("Temperature = Mild", 80) == [
        "Temperature =",
        "Mild",
    ]
