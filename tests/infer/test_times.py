"""Years of two digits, times of day and durations."""

from datetime import date, time, timedelta

import pandas as pd
import pytest

import treeviz
from treeviz import TreevizError


def halves(cells):
    """The first half of the cells are of the class early, and the rest late."""
    rows = (
        f"{cell};p;{'early' if 2 * at < len(cells) else 'late'}" for at, cell in enumerate(cells)
    )
    return "when;a;y|" + "|".join(rows)


def cut(tree):
    assert tree.root.gains["when"] == 1
    return next(each.threshold_text for each in tree.root.candidates if each.attribute == "when")


@pytest.mark.parametrize(
    "form",
    ["{m}/{d}/{y}", "{d:02}/{m:02}/{y}", "{d:02}.{m:02}.{y}", "{d}-{t:%b}-{y}", "{y}年{m}月{d}日"],
)
def test_a_year_may_have_two_digits(grow, predict, form):
    days = [
        (2023, 11, 3),
        (2023, 12, 28),
        (2024, 1, 10),
        (2024, 1, 20),
        (2024, 2, 5),
        (2024, 10, 1),
    ]
    cells = [form.format(y=y % 100, m=m, d=d, t=date(y, m, d)) for y, m, d in days]
    tree = grow(halves(cells))
    assert cut(tree) == "2024-01-15"
    assert predict(tree, f"when;a|{cells[0]};p|{cells[4]};p") == ["early", "late"]


def test_short_years_run_on_from_the_last_century(grow):
    assert cut(grow(halves(["5/20/68", "12/30/99", "1/3/00", "7/4/05"]))) == "2000-01-01"


@pytest.mark.parametrize(
    ("cells", "doubt"),
    [
        (["24/01/15", "24/02/03", "24/02/20", "25/01/09"], "day, month and year"),
        (["21/01/01", "22/06/01", "23/03/01", "24/09/01"], "day, month and year"),
        (["1/20/25", "1/20/28", "1/20/31", "1/20/35"], "century"),
        (["58:10", "59:30", "1:02:10", "1:05:00"], "hours or minutes"),
        (["3:20.5", "3:21", "3:25.1", "3:40"], "hours or minutes"),
    ],
)
def test_what_could_be_ordered_in_two_ways_asks(grow, cells, doubt):
    with pytest.raises(TreevizError, match=doubt):
        grow(halves(cells))


@pytest.mark.parametrize("cells", [["1.2.10", "1.3.12"], ["20-20-20", "15-30-15"], ["4:3", "16:9"]])
def test_versions_and_ratios_are_categories(grow, cells):
    assert grow(halves(cells)).schema.attributes[0].values == tuple(cells)


@pytest.mark.parametrize(
    ("cells", "threshold"),
    [
        (["0:05", "9:00", "10:30", "23:59"], "09:45"),
        (["12:15 AM", "11am", "12:00 PM", "9:30 p.m."], "11:30"),
        (["上午9:00", "上午11:00", "下午1:00", "下午3:00"], "12:00"),
        (["3:05", "3:20", "3:21", "12:00"], "03:20"),
        (["0:59:00", "9:00:10", "9:00:20", "26:00:00"], "9:00:15"),
        (["0:58.2", "0:59.9", "1:00.3", "1:10.0"], "00:01:00"),
        (["45m", "1h 30m", "2h", "1d 2h"], "1:45"),
        (["45分钟", "1小时30分钟", "2小时", "10小时"], "1:45"),
        (["-2:00", "-1:00", "0:00", "1:00"], "-0:30"),
    ],
)
def test_times_of_day_and_durations_are_ordered(grow, predict, cells, threshold):
    treeviz.save(grow(halves(cells)), "tree.json")
    tree = treeviz.load("tree.json")
    assert cut(tree) == threshold
    assert predict(tree, f"when;a|{cells[1]};p|{cells[2]};p") == ["early", "late"]


@pytest.mark.parametrize(
    ("cells", "seconds"),
    [
        ([time(9), time(10, 30)], 9.75 * 3600),
        ([timedelta(hours=-1), timedelta(hours=27)], 13 * 3600),
    ],
)
def test_times_in_a_dataframe_are_ordered(cells, seconds):
    assert treeviz.build(pd.DataFrame({"when": cells, "y": ["u", "v"]})).root.threshold == seconds


def test_times_in_a_workbook_are_ordered():
    book = pytest.importorskip("openpyxl").Workbook()
    book.active.append(["at", "took", "y"])
    book.active.append([time(9), timedelta(hours=3), "u"])
    book.active.append([time(10, 30), timedelta(hours=27), "v"])
    book.save("times.xlsx")
    assert treeviz.build("times.xlsx", attributes="at").root.threshold == 9.75 * 3600
    assert treeviz.build("times.xlsx", attributes="took").root.threshold == 15 * 3600


@pytest.mark.parametrize("cell", ["930", "2025-04-30"])
def test_a_row_to_predict_must_hold_a_time(grow, predict, cell):
    with pytest.raises(TreevizError, match="is not a time"):
        predict(grow(halves(["9:00", "10:30"])), f"when;a|{cell};p")


@pytest.mark.parametrize(
    ("morning", "evening"),
    [
        ("4/14/2025, 9:00:00\u202fAM", "4/14/2025, 9:00:00\u202fPM"),
        ("2025/4/14 上午9:00", "2025/4/14 下午 9:00"),
        ("14 Apr 2025 9:00 a.m.", "14 Apr 2025 9:00 p.m."),
        ("2025-04-14 09:00:00 UTC", "2025-04-14 21:00:00 UTC"),
    ],
)
def test_a_date_takes_a_time_as_forms_and_warehouses_write_it(grow, morning, evening):
    assert cut(grow(halves([morning, evening]))) == "2025-04-14 15:00"
