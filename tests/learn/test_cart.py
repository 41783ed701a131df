"""Binary splits and regression."""

import re
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from sklearn.tree import DecisionTreeRegressor

import treeviz
from tests.support.paths import SAMPLES, TENNIS
from tests.support.reference import entropy, gini
from tests.support.tables import learnable, make, outline, thoroughly, with_a_pattern
from treeviz.base import threads
from treeviz.learn.search import blocks, counting

UNPRUNED = {"algorithm": "cart", "prune": "none"}
HOURS = """Outlook,Temp,Humidity,Windy,Hours
Rainy,Hot,High,False,25
Rainy,Hot,High,True,30
Overcast,Hot,High,False,46
Sunny,Mild,High,False,45
Sunny,Cool,Normal,False,52
Sunny,Cool,Normal,True,23
Overcast,Cool,Normal,True,43
Rainy,Mild,High,False,35
Rainy,Cool,Normal,False,38
Sunny,Mild,Normal,False,46
Rainy,Mild,Normal,True,48
Overcast,Mild,High,True,52
Overcast,Hot,Normal,False,44
Sunny,Mild,High,True,30
"""


def scores(node):
    return {each.attribute: each.score for each in node.candidates}


def division(node, name):
    return next(each.division for each in node.candidates if each.attribute == name)


def test_li_hangs_example_5_4():
    root = treeviz.build(SAMPLES / "loan.csv", algorithm="cart").root
    expected = {"年龄": 0.44, "有工作": 0.32, "有自己的房子": 0.27, "信贷情况": 0.32}
    assert (root.split, scores(root)) == ("有自己的房子", approx(expected, abs=0.005))
    assert ("一般",) in division(root, "信贷情况")


def test_han_kamber_and_peis_example_8_3():
    root = treeviz.build(SAMPLES / "buys_computer.csv", algorithm="cart").root
    expected = {"age": 0.357, "income": 0.443, "student": 0.367, "credit_rating": 0.429}
    assert (root.impurity, scores(root)) == (approx(0.459, abs=1e-3), approx(expected, abs=1e-3))
    assert division(root, "income") == (("high",), ("medium", "low"))
    condition = root.children[0].condition
    assert (condition.op, condition.value) == ("in", ("youth", "senior"))
    assert str(condition) == "age in {youth, senior}"


def test_li_hangs_example_8_2():
    root = treeviz.build(SAMPLES / "ten_points.csv", target="y", max_depth=1).root
    assert (root.split, root.threshold) == ("x", 6.5)
    assert [child.mean for child in root.children] == approx([6.24, 8.91], abs=0.005)
    assert 10 * (root.variance - root.gains["x"]) == approx(1.93, abs=0.005)


def test_a_multiway_regression_tree(table):
    root = treeviz.build(table(HOURS), target="Hours", numeric="Hours").root
    expected = {"Outlook": 19.572, "Temp": 7.305, "Humidity": 4.903, "Windy": 3.368}
    assert (root.variance, root.gains) == (approx(86.883, abs=1e-3), approx(expected, abs=1e-3))


def assert_same_as_rpart(node, lines):
    """Takes a subtree's lines, and gives how many splits it compared before any tie."""
    head, depth = lines[0].lstrip("| "), lines[0].count("|")
    assert f"n={node.weight:.0f} " in head
    if mean := re.search(r"mean=(\S+)", head):
        assert node.mean == approx(float(mean[1]), abs=1e-4)
    else:
        assert node.counts[re.search(r"class=(\S+)", head)[1]] == max(node.counts.values())
    named = re.findall(r"(?:split|next) (\S+) (@\S+|\{.*?\}\{.*?\}) ([\d.]+)", head)
    if not named:
        # rpart drops a split that corrects no sample's class, even unpruned.
        assert node.split is None or node.mean is None
        return 0
    falls = {
        each.attribute: each.gain if mean else node.impurity - each.score
        for each in node.candidates
        if each.eligible
    }
    best = sorted(falls.values(), reverse=True)
    for (name, _, fall), ours in zip(named, best, strict=False):
        assert falls[name] == approx(float(fall), abs=1e-5) == ours
    name, test, _ = named[0]
    if node.split != name:
        assert node.candidates[0].tied
        return 0
    if node.threshold is None:
        theirs = {frozenset(values.split(";")) for values in test[1:-1].split("}{")}
        assert set(map(frozenset, division(node, name))) == theirs
    else:
        assert node.threshold == approx(float(test[1:]))
    second = [at for at, line in enumerate(lines) if line.count("|") == depth + 1][1]
    subtrees = [lines[1:second], lines[second:]]
    first = node.children[0]
    answer = f"mean={first.mean:.4f}" if mean else f"class={first.label}"
    is_swapped = f"n={first.weight:.0f} " not in subtrees[0][0] or (
        first.weight == node.weight / 2 and answer not in subtrees[0][0]
    )
    pairs = zip(node.children, subtrees[::-1] if is_swapped else subtrees, strict=True)
    return 1 + sum(assert_same_as_rpart(*pair) for pair in pairs)


@pytest.mark.parametrize(
    ("name", "target", "splits"),
    [
        ("uci/car", "class", 5),
        ("uci/iris", "class", 5),
        ("uci/credit-g", "class", 10),
        ("regression/carseats", "Sales", 13),
        ("regression/hitters", "LogSalary", 12),
    ],
)
def test_it_grows_rparts_tree(shared, name, target, splits):
    limits = {"min_split": 20, "min_leaf": 7, "max_depth": 4}
    path = shared / f"{name}.csv"
    # rpart was given the columns of a few whole numbers as factors, which have no order.
    schema = treeviz.build(path, target=target, max_depth=0).schema
    factors = [each.name for each in schema.attributes if each.is_ordered]
    tree = treeviz.build(path, target=target, categorical=factors, **UNPRUNED, **limits)
    lines = (shared / "rpart" / f"{name.split('/')[1]}.txt").read_text().splitlines()
    assert assert_same_as_rpart(tree.root, lines) >= splits


def mass(rows, measure):
    if not len(rows):
        return 0
    if measure == "variance":
        return rows.w @ (rows.y - np.average(rows.y, weights=rows.w)) ** 2
    return rows.w.sum() * measure(np.bincount(pd.factorize(rows.y)[0], rows.w))


def every_split(cells, is_numeric, is_binary):
    values = sorted(set(cells))
    if is_numeric:
        return [[cells <= value, cells > value] for value in values[:-1]]
    if not is_binary:
        return [[cells == value for value in values]]
    sets = (chosen for size in range(1, len(values)) for chosen in combinations(values[1:], size))
    return [[np.isin(cells, chosen), ~np.isin(cells, chosen)] for chosen in sets]


def assert_best_by_brute_force(made, node, measure, is_binary):
    frame = made.frame.iloc[[int(each) - 1 for each in node.ids]]
    rows = np.rec.fromarrays([frame.y.to_numpy(), node.weights], names="y,w")
    for candidate in node.candidates:
        name = candidate.attribute
        known, cells = rows[frame[name].notna().to_numpy()], frame[name].dropna().to_numpy()
        after = [
            sum(mass(known[branch], measure) for branch in split)
            for split in every_split(cells, name in made.numeric, is_binary)
        ]
        fall = (mass(known, measure) - min(after)) / node.weight if after else 0
        ours = node.impurity - candidate.score if measure is gini else candidate.gain
        assert ours == approx(fall, abs=1e-9)
        if candidate.division:
            first = np.isin(cells, candidate.division[0])
            assert set(cells[~first]) == set(candidate.division[1])
            assert mass(known[first], measure) + mass(known[~first], measure) == approx(min(after))
    assert node.impurity == approx(mass(rows, measure) / node.weight, abs=1e-9)


@thoroughly
@given(learnable(rows=(30, 12, 3)), st.sampled_from([gini, entropy]))
def test_each_division_is_the_best_of_all(made, measure):
    criterion = "gini" if measure is gini else "gain"
    for node in made.build(splits="binary", criterion=criterion, max_depth=2).nodes:
        assert_best_by_brute_force(made, node, measure, True)


@thoroughly
@given(learnable(classes=[0], rows=(30, 12, 3)), st.sampled_from(["binary", "multiway"]))
def test_each_fall_in_variance_is_the_best_of_all(made, splits):
    for node in made.build(splits=splits, max_depth=2).nodes:
        if node.weight:
            assert_best_by_brute_force(made, node, "variance", splits == "binary")
        if node.split:
            assert node.gains[node.split] == approx(max(node.gains.values()))


@pytest.mark.parametrize("classes", [0, 2, 4])
def test_cutting_the_work_into_blocks_changes_nothing(monkeypatch, classes):
    made = with_a_pattern(make(1, 150, 3, 2, 5, 2, holes=0.05, weighted=True), 0, classes)
    whole = outline(made.build(**UNPRUNED, min_split=6))
    monkeypatch.setattr(blocks, "BLOCK", 32)
    monkeypatch.setattr(threads, "_WORTHWHILE_CELLS", 32)
    monkeypatch.setattr(counting, "TABLE_SIZE", 16)
    monkeypatch.setattr(counting, "CELLS_PER_ENTRY", 0)
    assert outline(made.build(**UNPRUNED, min_split=6)) == whole


@given(learnable(classes=[0]), st.sampled_from(["binary", "multiway"]))
def test_a_large_offset_changes_no_split(made, splits):
    for row in made.rows:
        row["y"] = round(row["y"], 1)
    before = [node.path for node in made.build(splits=splits, min_split=2).nodes]
    for row in made.rows:
        row["y"] += 1e9
    assert [node.path for node in made.build(splits=splits, min_split=2).nodes] == before


@pytest.mark.parametrize("seed", range(3))
def test_regression_agrees_with_scikit_learn(seed):
    random = np.random.default_rng(seed)
    x = random.normal(size=(400, 4)).astype(np.float32).astype(float)
    y, weights = x[:, 0] * x[:, 1] + random.normal(size=400), random.uniform(1, 3, 400)
    model = DecisionTreeRegressor(max_depth=5, min_samples_leaf=20)
    model.fit(x, y, weights)
    frame = pd.DataFrame(x).assign(w=weights, y=y)
    tree = treeviz.build(frame, target="y", weight="w", max_depth=5, min_leaf=20)
    assert [node.mean for node in tree.nodes] == approx(model.tree_.value.ravel())
    assert [node.variance for node in tree.nodes] == approx(model.tree_.impurity)
    assert list(tree.importances.values()) == approx(model.feature_importances_)
    rows = random.normal(size=(100, 4))
    assert treeviz.predict(tree, rows)["prediction"].tolist() == approx(model.predict(rows))


def test_a_category_is_used_again_until_it_has_one_value(table):
    tree = treeviz.build(table("a,b,y\np,u,1\nq,u,2\nr,u,3\nr,v,4\nr,v,4\n"), **UNPRUNED)
    assert [node.split for node in tree.nodes if node.split] == ["b", "a", "a"]
    assert list(tree.nodes[1].gains) == ["a"]


def test_a_value_that_a_node_never_saw_stops_there(table):
    tree = treeviz.build(table("a,b,y\nu,p,x\nu,p,x\nu,q,y\nv,r,z\nv,p,z\nv,q,z\n"), **UNPRUNED)
    row = treeviz.predict(tree, pd.DataFrame({"a": ["u"], "b": ["r"]})).iloc[0]
    assert (row["prediction"], row["leaf"], row["unseen"]) == ("x", 2, "b")


@pytest.mark.parametrize("classes", [2, 30])
def test_thousands_of_values_divide(classes):
    values = np.random.default_rng(0).integers(0, 3000, 12_000)
    frame = pd.DataFrame({"a": values, "y": values % classes})
    tree = treeviz.build(frame, categorical=["a", "y"], **UNPRUNED)
    assert sorted(node.label for node in tree.nodes if not node.split) == sorted(
        map(str, range(classes))
    )


def test_a_forced_root_is_marked_and_survives_pruning():
    root = treeviz.build(TENNIS, root="humidity").root
    assert (root.split, root.is_forced, root.candidates[0].attribute) == (
        "Humidity",
        True,
        "Outlook",
    )
    assert not root.children[0].is_forced
    for options in ({"algorithm": "c4.5"}, {"algorithm": "cart", "alpha": 5}):
        assert treeviz.build(TENNIS, root="Temperature", **options).root.split == "Temperature"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"criterion": "gain-ratio"}, "gain-ratio is for classes"),
        ({"algorithm": "c4.5"}, "c4.5 is for classes"),
        ({"prune": "errors"}, "errors is for classes"),
        ({"alpha": 0.1}, "--alpha is for cost pruning"),
        ({"algorithm": "cart", "confidence": 0.1}, "--confidence is for"),
        ({"prune": "errors", "confidence": 0.6}, "to 0.5"),
        ({"root": "z"}, "no attribute"),
        ({"root": "x", "min_leaf": 6}, "--min-leaf"),
        ({"root": "x", "max_depth": 0}, "--max-depth"),
    ],
)
def test_a_bad_combination_gets_one_line(options, message):
    with pytest.raises(treeviz.TreevizError, match=message):
        treeviz.build(SAMPLES / "ten_points.csv", target="y", **options)


def test_twelve_values_are_divided_in_every_way():
    # Every value has the same share of the majority, so no order of them helps.
    rows = [(f"v{v}", y) for v in range(12) for y in ("most", "most", ("even", "odd")[v % 2])]
    root = treeviz.build(pd.DataFrame(rows, columns=["a", "y"]), **UNPRUNED).root
    assert division(root, "a")[1] == tuple(f"v{v}" for v in range(1, 12, 2))


@pytest.mark.parametrize("first", np.arange(1, 8) / 10)
def test_a_tie_survives_the_rounding_of_a_large_offset(first):
    frame = pd.DataFrame({"x": [1.5, 2.5, 3.5], "y": 1e9 + (first + np.arange(3) / 10)})
    assert treeviz.build(frame, target="y").root.threshold == 2


@pytest.mark.parametrize("prune", ["pre", "post"])
def test_pruning_a_regression_tree_reports_the_rmse_that_predicting_gives(prune):
    made = with_a_pattern(make(2, 160, 2, 1, 3, 2), 0, 0)
    train, validation = made.frame[:100], made.frame[100:]
    tree = treeviz.build(train, **made.options, prune=prune, validation=validation)
    errors = treeviz.predict(tree, validation)["prediction"] - validation["y"]
    least = min(min(node.verdict[:2]) for node in tree.nodes if node.verdict)
    assert least == approx(np.sqrt(np.mean(errors**2))) and tree.root.split


@pytest.mark.parametrize(("size", "refused"), [(1e-70, 1e-71), (1e50, 1e51)])
def test_a_target_at_the_limit_grows_the_usual_tree_and_one_past_it_is_refused(size, refused):
    rows = pd.DataFrame({"x": [1.5, 2.5, 3.5, 4.5], "y": [0.25, 0.25, 1, 1]})
    assert treeviz.build(rows.assign(y=rows.y * size), numeric="y").root.threshold == 3
    with pytest.raises(treeviz.TreevizError, match="Rescale"):
        treeviz.build(rows.assign(y=rows.y * refused), numeric="y")


def test_a_light_row_beside_a_large_offset_has_its_exact_gain():
    targets, weights = 1e6 + np.array([1, 2, 4, 3]) * 1e-7, np.array([1e6, 3e5, 7e5, 1e-6])
    rows = pd.DataFrame({"x": [1.5, 2.5, 3.5, 4.5], "w": weights, "y": targets})
    root = treeviz.build(rows, numeric="y", weight="w", max_depth=1).root
    above, shares = targets - 1e6, weights / weights.sum()
    means = [np.average(above[side], weights=weights[side]) for side in (slice(2), slice(2, 4))]
    expected = shares[:2].sum() * shares[2:].sum() * (means[0] - means[1]) ** 2
    assert (root.threshold, root.gains["x"] / expected) == (3, approx(1))


def test_an_ordered_category_keeps_its_order_beside_a_free_one_with_as_many_values():
    sizes = ["small", "medium", "large"]
    rows = pd.DataFrame(
        {
            "size": pd.Categorical(sizes * 6, sizes, ordered=True),
            "colour": np.repeat(["red", "green", "blue"], 6),
            "y": [*"ABA" * 5, *"ACA"],
        }
    )
    root = treeviz.build(rows, splits="binary", max_depth=1).root
    division = next(each.division for each in root.candidates if each.attribute == "size")
    assert [*division[0], *division[1]] == sizes
