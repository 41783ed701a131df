"""What charts count, against pandas and plain loops over the same rows."""

from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import treeviz
from treeviz.figure.charts.axis import Axis
from treeviz.figure.charts.model import weight_of
from treeviz.figure.charts.plots import thinned
from treeviz.figure.charts.writer import plot_of
from treeviz.figure.tree_subject import TreeSubject
from treeviz.options.commands import FigureOptions
from treeviz.options.resolving import resolve


def plot(node):
    return plot_of(node, TreeSubject(node.tree, resolve(FigureOptions, {})).writer)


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
    return {"ab".index(name): weight for name, weight in rows.groupby("y").w.sum().items()}


def test_each_bin_holds_its_value_s_weight_and_the_missing_stand_apart(rows):
    drawn = plot(grown(rows, ["x"]).root)
    assert [dict(each.weights) for each in drawn.samples.bins] == [
        weights_of(group) for _, group in rows.groupby("x")
    ]
    assert dict(drawn.samples.missing.weights) == weights_of(rows[rows.x.isna()])


def test_a_row_that_came_down_in_part_counts_in_part(rows):
    node = grown(rows, ["kind", "x"], root="kind").root.children[0]
    assert node.split == "x"
    known = rows.dropna(subset="kind")
    share = known.w[known.kind == node.condition.value].sum() / known.w.sum()
    here = rows.assign(
        w=rows.w * np.where(rows.kind.isna(), share, rows.kind == node.condition.value)
    )
    drawn = plot(node)
    left = [each for each in drawn.samples.bins if each.span[1] <= drawn.threshold.position]
    assert sum(weight_of(each.weights) for each in left) == pytest.approx(
        here.w[here.x <= node.threshold].sum()
    )
    assert dict(drawn.samples.missing.weights) == pytest.approx(weights_of(here[here.x.isna()]))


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
    assert [step.score for step in drawn.scores] == pytest.approx(decreases)
    start, end = drawn.scores[np.argmax(decreases)].span
    assert start <= drawn.threshold.position < end


def test_thresholds_that_leave_too_few_are_marked(rows):
    steps = plot(grown(rows, ["x"], min_leaf=30).root).scores
    assert [step.is_allowed for step in steps] == [
        min((rows.x <= at).sum(), (rows.x > at).sum()) >= 30 for at in range(19)
    ]


def test_the_dashed_line_is_the_other_attribute_s_fall_in_gini(rows):
    known = rows.dropna(subset="kind")
    left = sum(mass(group, "gini") for _, group in known.groupby("kind"))
    drawn = plot(grown(rows, ["x", "kind"], criterion="gini", root="x").root)
    assert drawn.rival == pytest.approx((mass(known, "gini") - left) / rows.w.sum())


def test_a_thinned_curve_keeps_its_peak():
    x = np.random.default_rng(0).normal(size=3000)
    drawn = plot(treeviz.build(pd.DataFrame({"x": x, "y": x > np.median(x)})).root)
    assert len(drawn.scores) < 130
    assert max(step.score for step in drawn.scores) == pytest.approx(1)


@pytest.mark.parametrize("splits", ["multiway", "binary"])
def test_a_category_has_a_bar_for_each_branch_and_one_for_the_missing(rows, splits):
    *bars, missing = plot(grown(rows, ["kind"], splits=splits).root).bars
    assert len(bars) == (3 if splits == "multiway" else 2)
    for bar in bars:
        assert dict(bar.weights) == weights_of(rows[rows.kind.isin(bar.name.split(", "))])
    assert (missing.name, dict(missing.weights)) == ("missing", weights_of(rows[rows.kind.isna()]))


def test_the_lightest_of_many_branches_share_a_bar():
    values = [(f"v{size}", f"c{size}") for size in range(1, 31) for _ in range(size)]
    bars = plot(treeviz.build(pd.DataFrame(values, columns=["v", "y"])).root).bars
    assert {bar.name: weight_of(bar.weights) for bar in bars} == {
        **{f"v{size}": size for size in range(22, 31)},
        "+21 more": sum(range(22)),
    }


def test_regression_shows_every_one_of_few_points_and_each_side_s_weighted_mean(rows):
    rows = rows.dropna(subset="x")
    root = grown(rows, ["x"], "amount").root
    scatter = plot(root).samples
    low, high = scatter.target_axis.ends
    for side, (_, group) in zip(scatter.sides, rows.groupby(rows.x > root.threshold), strict=True):
        levels = [*(dot.target for dot in side.dots), side.mean.position]
        *amounts, mean = np.interp(
            levels, [low.position, high.position], rows.amount.agg(["min", "max"])
        )
        assert sorted(amounts) == pytest.approx(sorted(group.amount), abs=1e-4)
        assert mean == pytest.approx(np.average(group.amount, weights=group.w), abs=1e-4)
        assert float(side.mean.text) == pytest.approx(mean, abs=0.01)


def test_many_points_are_thinned_but_a_light_side_keeps_its_own():
    x = np.arange(5000.0)
    frame = pd.DataFrame({"x": x / 2, "y": np.sin(x) + 99 * (x >= 4995)})
    left, right = plot(treeviz.build(frame, numeric="y", max_depth=1).root).samples.sides
    assert (len(left.dots), len(right.dots)) == (220, 5)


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
    weights = sorted(weight_of(each.weights) for each in drawn.samples.bins)
    assert sum(weights) == len(frame)
    assert sum(weight > weights[-2] / 10 for weight in weights) >= 10
    assert drawn.axis.ends[1].tail.endswith(f"–{frame[column].max():.5g}"[:6])


def test_evenly_spaced_values_give_even_bars():
    values = np.arange(100) / 10
    for cut in (4.2, 4.25):
        assert len(set(np.bincount(Axis.of(values, cut).bins(values))[1:-1])) == 1


NUMBERS = st.one_of(st.floats(-1e299, 1e299), st.integers(-30, 30).map(float), st.floats(0, 1))


@given(st.lists(NUMBERS, min_size=2, max_size=40, unique=True), st.data())
def test_the_cut_is_an_edge_that_parts_the_values_as_the_split_does(numbers, data):
    values = np.sort(numbers)
    low, high = data.draw(st.sampled_from(list(pairwise(values.tolist()))))
    cut = data.draw(st.floats(low, high, exclude_max=True))
    axis = Axis.of(values, cut)
    assert len(axis.spans) <= 30
    ends = np.array(axis.spans)[axis.bins(values), 1]
    assert ((ends <= axis.position(cut)) == (values <= cut)).all()
    assert np.isfinite(axis.positions(values)).all()


def test_the_positive_class_comes_first_in_a_bar():
    tree = treeviz.build(pd.DataFrame({"x": list("aaabbb"), "y": list("ppnpnn")}))
    writer = TreeSubject(tree, resolve(FigureOptions, {"positive": "p"})).writer
    bars = plot_of(tree.root, writer).bars
    assert [[weight for _, weight in bar.weights] for bar in bars] == [[2, 1], [1, 2]]
