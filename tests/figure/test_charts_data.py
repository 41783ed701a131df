"""What charts count, against pandas and plain loops over the same rows."""

from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import treeviz
from treeviz.figure.charts.axis import Axis
from treeviz.figure.charts.branches import BranchPlot
from treeviz.figure.charts.chart import Chart
from treeviz.figure.charts.plot import thinned
from treeviz.figure.charts.threshold import Histogram, Scatter
from treeviz.figure.scene.marks import Box, Group
from treeviz.figure.themes import THEMES
from treeviz.figure.tree_subject import TreeSubject
from treeviz.options.declarations import FigureOptions
from treeviz.options.option import resolve
from treeviz.table.scale import Scale

THEME = THEMES["default"]


def plot(node, **options):
    chart = Chart(node, TreeSubject(node.tree, resolve(FigureOptions, options)).writer)
    kind = BranchPlot if chart.rows else Histogram if node.mean is None else Scatter
    return kind(chart, THEME, 10)


def bar_of(drawn, part):
    """The length of each colour in a bar that is as long as its weight."""
    return {fill: length for _, length, fill in drawn.stacked(part, drawn.weights[part].sum())}


def histogram(drawn):
    """The area of each colour in each bar, from the left, scaled to add up to the node's weight."""
    marks = drawn.samples(400, 100, Group(30, 10).at(405, 100))
    boxes = [mark for mark in marks if isinstance(mark, Box)]
    scale, bars = drawn.node.weight / sum(box.width * box.height for box in boxes), {}
    for box in sorted(boxes):
        bars.setdefault(box.x, {})[box.fill] = scale * box.width * box.height
    return bars


@pytest.fixture
def rows():
    """Weighted, with missing values in both attributes. The first row is of the class "a"."""
    random = np.random.default_rng(3)
    x, kind = random.integers(0, 20, 200).astype(float), random.choice(["p", "q", "r"], 200)
    amount = x // 8 + 2 * (kind == "p") + random.normal(size=200)
    frame = pd.DataFrame({"x": x, "kind": kind, "w": random.integers(1, 5, 200), "amount": amount})
    frame["y"] = np.where((amount > 1.5) == (amount[0] > 1.5), "a", "b")
    frame.loc[::9, "x"] = frame.loc[5::11, "kind"] = None
    return frame


def grown(rows, attributes, target="y", **options):
    numeric = [name for name in ("x", "amount") if name in (*attributes, target)]
    return treeviz.build(
        rows[[*attributes, "w", target]], weight="w", numeric=numeric, max_depth=2, **options
    )


def weights_of(rows):
    return pytest.approx(
        dict(rows.groupby("y").w.sum().rename(dict(zip("ab", THEME.classes, strict=False))))
    )


def test_each_bin_holds_its_value_s_weight_and_the_missing_stand_apart(rows):
    *bars, missing = histogram(plot(grown(rows, ["x"]).root)).values()
    assert bars == [weights_of(group) for _, group in rows.groupby("x")]
    assert missing == weights_of(rows[rows.x.isna()])


def test_a_row_that_came_down_in_part_counts_in_part(rows):
    node = grown(rows, ["kind", "x"], root="kind").root.children[0]
    assert node.split == "x"
    known = rows.dropna(subset="kind")
    share = known.w[known.kind == node.condition.value].sum() / known.w.sum()
    here = rows.assign(
        w=rows.w * np.where(rows.kind.isna(), share, rows.kind == node.condition.value)
    )
    drawn = plot(node)
    bars, cut = histogram(drawn), drawn.threshold_line(400, 0, 1).points[0][0]
    assert sum(sum(bar.values()) for x, bar in bars.items() if x < cut) == pytest.approx(
        here.w[here.x <= node.threshold].sum()
    )
    assert bars[405] == weights_of(here[here.x.isna()])


def mass(rows, measure):
    if measure == "variance":
        return (rows.w * (rows.amount - np.average(rows.amount, weights=rows.w)) ** 2).sum()
    shares = rows.groupby("y").w.sum() / rows.w.sum()
    impurity = 1 - (shares**2).sum() if measure == "gini" else -(shares * np.log2(shares)).sum()
    return rows.w.sum() * impurity


@pytest.mark.parametrize(
    ("measure", "target", "algorithm"),
    [
        ("entropy", "y", "id3"),
        ("entropy", "y", "c4.5"),
        ("gini", "y", "cart"),
        ("variance", "amount", "cart"),
    ],
)
def test_the_curve_scores_every_threshold_and_peaks_at_the_cut(rows, measure, target, algorithm):
    drawn = plot(grown(rows, ["x"], target, algorithm=algorithm, prune="none").root)
    known = rows.dropna(subset="x")
    sides = [
        mass(known[known.x <= at], measure) + mass(known[known.x > at], measure) for at in range(19)
    ]
    decreases = [(mass(known, measure) - both) / rows.w.sum() for both in sides]
    spans, scores, _ = drawn.scores()
    assert scores == pytest.approx(decreases)
    start, end = spans[np.argmax(decreases)]
    assert start <= drawn.axis.position(drawn.node.threshold) < end


def test_thresholds_that_leave_too_few_are_marked(rows):
    *_, is_allowed = plot(grown(rows, ["x"], min_leaf=30).root).scores()
    assert is_allowed.tolist() == [
        min((rows.x <= at).sum(), (rows.x > at).sum()) >= 30 for at in range(19)
    ]


def test_the_dashed_line_is_the_other_attribute_s_fall_in_gini(rows):
    known = rows.dropna(subset="kind")
    left = sum(mass(group, "gini") for _, group in known.groupby("kind"))
    drawn = plot(grown(rows, ["x", "kind"], criterion="gini", root="x").root)
    assert drawn.chart.rival_score == pytest.approx((mass(known, "gini") - left) / rows.w.sum())


def test_a_thinned_curve_keeps_its_peak():
    x = np.random.default_rng(0).normal(size=3000)
    drawn = plot(treeviz.build(pd.DataFrame({"x": x, "y": x > np.median(x)})).root)
    _, scores, _ = drawn.scores()
    assert len(scores) < 130
    assert scores.max() == pytest.approx(1)


@pytest.mark.parametrize("splits", ["multiway", "binary"])
def test_a_category_has_a_bar_for_each_branch_and_one_for_the_missing(rows, splits):
    drawn = plot(grown(rows, ["kind"], splits=splits).root)
    bars = {row.name: bar_of(drawn, row.part) for row in drawn.rows}
    assert bars.pop("missing") == weights_of(rows[rows.kind.isna()])
    assert len(bars) == (3 if splits == "multiway" else 2)
    for name, bar in bars.items():
        assert bar == weights_of(rows[rows.kind.isin(name.split(", "))])


def test_the_lightest_of_many_branches_share_a_bar():
    values = [(f"v{size}", f"c{size}") for size in range(1, 31) for _ in range(size)]
    drawn = plot(treeviz.build(pd.DataFrame(values, columns=["v", "y"])).root)
    assert {row.name: sum(row.part) for row in drawn.rows} == {
        **{f"v{size}": size for size in range(22, 31)},
        "+21 more": sum(range(22)),
    }


def test_regression_shows_every_one_of_few_points_and_each_side_s_weighted_mean(rows):
    rows = rows.dropna(subset="x")
    root = grown(rows, ["x"], "amount").root
    drawn = plot(root)
    ends = [position for position, _, _ in drawn.target_axis.ends()]
    for branch, (side, group) in zip(
        root.children, rows.groupby(rows.x > root.threshold), strict=True
    ):
        dots, (position, text) = (
            drawn.dots((drawn.values > root.threshold) == side),
            drawn.mean_of(branch),
        )
        levels = [*(target for _, target, _ in dots), position]
        *amounts, mean = np.interp(levels, ends, rows.amount.agg(["min", "max"]))
        assert sorted(amounts) == pytest.approx(sorted(group.amount), abs=1e-4)
        assert mean == pytest.approx(np.average(group.amount, weights=group.w), abs=1e-4)
        assert float(text) == pytest.approx(mean, abs=0.01)


def test_many_points_are_thinned_but_a_light_side_keeps_its_own():
    x = np.arange(5000.0)
    frame = pd.DataFrame({"x": x / 2, "y": np.sin(x) + 99 * (x >= 4995)})
    drawn = plot(treeviz.build(frame, numeric="y", max_depth=1).root)
    fills = [
        mark.fill
        for mark in drawn.samples(400, 100, Group(0, 0))
        if getattr(mark, "is_curved", False)
    ]
    assert [fills.count(fill) for fill in dict.fromkeys(fills)] == [220, 5]


def test_thinning_goes_by_weight():
    kept, _ = thinned(np.repeat([3.0, 1.0], 500), 100)
    assert (kept < 500).sum() == 75


@pytest.mark.parametrize(
    ("name", "column", "target"),
    [("titanic", "Fare", "Survived"), ("adult", "capital-gain", "income")],
)
def test_a_long_tail_leaves_the_rest_many_bars(shared, name, column, target):
    frame = pd.read_csv(shared / "uci" / f"{name}.csv", usecols=[column, target])
    drawn = plot(treeviz.build(frame, target=target, max_depth=1).root)
    weights = sorted(np.bincount(drawn.axis.bins(drawn.values)))
    assert sum(weights) == len(frame)
    assert sum(weight > weights[-2] / 10 for weight in weights) >= 10
    assert list(drawn.axis.ends())[1][2].endswith(f"–{frame[column].max():.5g}"[:6])


def test_evenly_spaced_values_give_even_bars():
    values = np.arange(100) / 10
    for cut in (4.2, 4.25):
        assert len(set(np.bincount(Axis(values, Scale(), cut).bins(values))[1:-1])) == 1


NUMBERS = st.one_of(st.floats(-1e299, 1e299), st.integers(-30, 30).map(float), st.floats(0, 1))


@given(st.lists(NUMBERS, min_size=2, max_size=40, unique=True), st.data())
def test_the_cut_is_an_edge_that_parts_the_values_as_the_split_does(numbers, data):
    values = np.sort(numbers)
    low, high = data.draw(st.sampled_from(list(pairwise(values.tolist()))))
    cut = data.draw(st.floats(low, high, exclude_max=True))
    axis = Axis(values, Scale(), cut)
    assert len(axis.spans) <= 30
    ends = np.array(axis.spans)[axis.bins(values), 1]
    assert ((ends <= axis.position(cut)) == (values <= cut)).all()
    assert np.isfinite(axis.positions(values)).all()


def test_the_positive_class_comes_first_in_a_bar():
    tree = treeviz.build(pd.DataFrame({"x": list("aaabbb"), "y": list("ppnpnn")}))
    drawn = plot(tree.root, positive="p")
    assert [list(bar_of(drawn, row.part).values()) for row in drawn.rows] == [[2, 1], [1, 2]]


def test_a_thinned_curve_keeps_the_long_step_across_a_gap_in_the_values():
    x = np.append(np.linspace(0, 1, 900), np.linspace(1.5, 2, 900))
    tree = treeviz.build(pd.DataFrame({"x": x, "y": np.where(x < 0.3, "a", "b")}), max_depth=1)
    spans, _, _ = plot(tree.root).scores()
    assert len(spans) < 130 and max(spans[1:, 0] - spans[:-1, 1]) < 0.02
