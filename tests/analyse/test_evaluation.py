import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn import metrics

import treeviz
from tests.support.paths import SAMPLES, TENNIS, TRAIN, VALIDATION, WATERMELON
from tests.support.reference import gini
from tests.support.tables import make, with_a_pattern
from treeviz.learn.learner import learn
from treeviz.tree.predict import predict_rows


def grown_without(result, growth, *folds):
    table, held_out = result.tree.table, result.folds.held_out
    held, samples = held_out.take(np.isin(held_out.node, folds)), table.samples
    weights = samples.weights - np.bincount(held.row, held.weight, len(samples))
    train = replace(table, samples=replace(samples, weights=weights, counts=weights))
    return learn(train.take(np.flatnonzero(weights)), growth)


def alpha_by_the_other_folds(result, fold):
    """The rule of one standard error, with a whole tree grown for each alpha and inner fold."""
    table, held_out = result.tree.table, result.folds.held_out
    growth = replace(result.tree.growth, folds=None, alpha=0.0)
    starts = grown_without(result, growth, fold).cost_path.alpha
    means, errors = [], []
    for alpha in [*np.sqrt(starts[:-1] * starts[1:]), 1e9]:
        losses = []
        for inner in set(range(result.folds.count)) - {fold}:
            test = held_out.take(held_out.node == inner)
            tree = grown_without(result, replace(growth, alpha=alpha), fold, inner)
            said, rows = predict_rows(tree, table.take(test.row)), table.samples.take(test.row)
            if rows.targets is None:
                loss = ((said.shares - np.eye(len(table.schema.classes))[rows.classes]) ** 2).sum(1)
            else:
                loss = (said.values - rows.targets) ** 2
            losses += np.repeat(loss, test.weight.astype(int)).tolist()
        means.append(np.mean(losses))
        errors.append(np.std(losses) / len(losses) ** 0.5)
    best = np.argmin(means)
    return starts[np.flatnonzero(np.array(means) <= means[best] + errors[best] + 1e-12)[-1]]


def plain_loop(result, growth):
    """Actual, predicted and weight of every held-out row, from a whole tree for each fold."""
    table, held_out, parts = result.tree.table, result.folds.held_out, []
    samples = table.samples
    for fold in range(result.folds.count):
        test, own = held_out.take(held_out.node == fold), growth
        if growth.folds:
            own = replace(growth, folds=None, alpha=alpha_by_the_other_folds(result, fold))
        tree = grown_without(result, own, fold)
        said = predict_rows(tree, table.take(test.row))
        if samples.targets is None:
            parts.append((samples.classes[test.row], said.labels, test.weight))
        else:
            parts.append((samples.targets[test.row], said.values, test.weight))
    return map(np.concatenate, zip(*parts, strict=True))


# The plain loop grows a tree for every alpha and every pair of folds.
FEW_AND_SMALL = {"folds": 3, "seed": 2, "max_depth": 3, "min_split": 5}


def made_table(classes, holes, weighted):
    return with_a_pattern(make(5, 110, 2, 2, 3, 2, holes, weighted), 3, classes)


@pytest.mark.parametrize("algorithm", ["id3", "c4.5", "cart"])
@pytest.mark.parametrize(("holes", "weighted"), [(0, False), (0.1, True)])
def test_accuracy_equals_a_plain_loop(algorithm, holes, weighted):
    made = made_table(3, holes, weighted)
    result = treeviz.evaluate(made.frame, **made.options, algorithm=algorithm, **FEW_AND_SMALL)
    actual, predicted, weights = plain_loop(result, result.tree.growth)
    assert result.accuracy == approx(
        metrics.accuracy_score(actual, predicted, sample_weight=weights)
    )
    confusion = [list(row.values()) for row in result.confusion.values()]
    assert confusion == metrics.confusion_matrix(actual, predicted, sample_weight=weights).tolist()
    expected = metrics.precision_recall_fscore_support(
        actual, predicted, sample_weight=weights, zero_division=0
    )
    assert [each or 0 for each in result.precision.values()] == approx(expected[0])
    assert list(result.recall.values()) == approx(expected[1])
    assert result.standard_error == approx(
        np.sqrt(result.accuracy * (1 - result.accuracy) / weights.sum())
    )
    assert result.baseline == approx(np.bincount(actual, weights).max() / weights.sum())
    is_right = treeviz.predict(result.tree, made.frame)["prediction"] == made.frame["y"]
    assert result.training_accuracy == approx(np.average(is_right, weights=made.frame.get("w")))


@pytest.mark.parametrize("algorithm", ["id3", "cart"])
def test_rmse_equals_a_plain_loop(algorithm):
    made = made_table(0, 0.1, True)
    result = treeviz.evaluate(made.frame, **made.options, algorithm=algorithm, **FEW_AND_SMALL)
    actual, predicted, weights = plain_loop(result, result.tree.growth)
    assert result.rmse == approx(
        metrics.root_mean_squared_error(actual, predicted, sample_weight=weights)
    )
    assert result.r2 == approx(metrics.r2_score(actual, predicted, sample_weight=weights))
    assert result.accuracy is None and result.baseline == approx(result.tree.root.variance**0.5)


@pytest.mark.parametrize("algorithm", ["id3", "c4.5", "cart"])
def test_random_labels_are_at_chance(algorithm):
    accuracies = []
    for seed in range(5):
        random = np.random.default_rng(seed)
        frame = pd.DataFrame(random.normal(size=(120, 4))).assign(y=["a", "b"] * 60)
        accuracies.append(treeviz.evaluate(frame, algorithm=algorithm, folds=3).accuracy)
    # Three standard errors of 600 tosses.
    assert np.mean(accuracies) == approx(0.5, abs=0.062)


def test_the_curve_runs_from_the_full_tree_to_one_leaf():
    made = made_table(2, 0, False)
    result = treeviz.evaluate(made.frame, **made.options, splits="binary", folds=3)
    curve = result.curve
    assert (curve.leaves[0], curve.leaves[-1]) == (result.leaves, 1)
    # On its own rows, a tree's Brier score is the mean Gini value of its leaves.
    leaves = [node for node in result.tree.nodes if node.split is None and node.weight]
    ginis = [gini(node.counts.values()) for node in (*leaves, result.tree.root)]
    mean = np.average(ginis[:-1], weights=[leaf.weight for leaf in leaves])
    assert curve.training[[0, -1]] == approx([mean, ginis[-1]])
    assert curve.cross_validated[-1] == approx(ginis[-1], abs=0.02)
    assert (np.diff(curve.training) >= -1e-12).all()


def test_an_unpruned_tree_that_loses_to_the_majority_is_told_so(cli, shared):
    path = shared / "uci" / "credit-g.csv"
    out = cli("evaluate", path, "--folds", 3, "-o", "e.txt").out
    # A terminal wraps the rules and the importances, but not the tables.
    lines = [line for line in out.splitlines() if " and " not in line and "%, " not in line]
    assert len(out.splitlines()) <= 34 and max(map(len, lines)) <= 80
    assert "job" not in out.split("Importance")[1]
    assert "job" in Path("e.txt").read_text("utf-8").split("Importance")[1]
    assert "Always predicting good" in out and "70.0%" in out
    assert "better than always predicting good" in out and "--algorithm cart" in out
    assert "better than always" not in cli("evaluate", shared / "uci" / "iris.csv").out


@pytest.mark.parametrize(
    ("name", "target", "lang"),
    [("titanic", "Survived", "en"), ("titanic", "Survived", "zh"), ("adult", "income", "en")],
)
def test_the_screen_holds_thirty_lines_and_no_idle_attribute(cli, shared, name, target, lang):
    flags = "--target", target, "--algorithm", "cart", "--max-depth", 3, "--folds", 3
    out = cli("evaluate", shared / "uci" / f"{name}.csv", *flags, "--lang", lang, "-o", "e.txt").out
    assert len(out.splitlines()) <= 30
    report = Path("e.txt").read_text("utf-8")
    assert "█" in report and " 0.0%" not in out + report[report.index("█") :]


def test_errors_are_in_the_targets_unit_and_flush_right(cli, table):
    prices = table("size,price\n" + 'small,"$100,000.50"\nlarge,"$300,000.50"\n' * 10)
    lines = cli("evaluate", prices, "--target", "price", "--title", "Houses").out.splitlines()
    assert lines[0] == "Houses" and "Always predicting $200,00" in lines[7]
    assert lines[4].index("RMSE") + 4 == lines[6].index(" 0 ") + 2 == lines[7].index("$100,000") + 8


def test_a_flag_of_the_curve_needs_one(cli):
    assert "--theme is for a picture" in cli("evaluate", TENNIS, "--theme", "dark").err


def test_every_output(cli):
    names = ["e.md", "e.tex", "e.json", "e.svg", "e.png", "e.pdf"]
    result = cli("evaluate", WATERMELON, "--lang", "zh", *(f"-o{name}" for name in names))
    assert result.status == 0 and "查准率" in result.out
    measures = json.loads(Path("e.json").read_text("utf-8"))
    assert measures == json.loads(cli("evaluate", WATERMELON, "--json").out)
    assert measures["baseline"] == approx(9 / 17) and measures["leaves"] == 9
    for name in ("e.md", "e.tex"):
        assert f"{100 * measures['accuracy']:.1f}" in Path(name).read_text("utf-8")
    assert "Brier" in Path("e.svg").read_text("utf-8")


def test_small_tables_and_validation_rows(notes):
    result = treeviz.evaluate(TRAIN, prune="post", validation=VALIDATION, folds=20)
    assert result.folds.count == 10 and "fold of its own" in notes.text
    grown = treeviz.build(TRAIN, prune="post", validation=VALIDATION)
    assert treeviz.evaluate(grown, folds=20).confusion == result.confusion
    treeviz.evaluate(SAMPLES / "ten_points.csv", "curve.svg", target="y")
    assert "RMSE" in Path("curve.svg").read_text("utf-8")


def test_a_saved_tree_is_refused():
    treeviz.save(treeviz.build(TENNIS), "tree.json")
    for function in (treeviz.evaluate, treeviz.stability):
        with pytest.raises(treeviz.TreevizError, match="needs the table"):
            function("tree.json")


def test_stability_is_by_node_number():
    tree = treeviz.build(WATERMELON)
    everywhere = treeviz.stability(tree, depth=None)
    assert list(everywhere) == [1, 2, 4, 6, 11]
    assert treeviz.stability(tree) == {1: everywhere[1]} != treeviz.stability(tree, seed=1)


def test_predict_says_when_it_scored_the_training_rows(cli):
    treeviz.save(treeviz.build(TRAIN), "tree.json")
    pd.read_csv(TRAIN)[::-1].to_csv("shuffled.csv", index=False)
    for tree, rows, expected in (
        (TRAIN, TRAIN, True),
        (TRAIN, "shuffled.csv", True),
        ("tree.json", TRAIN, True),
        ("tree.json", "shuffled.csv", True),
        (TRAIN, VALIDATION, False),
        ("tree.json", VALIDATION, False),
    ):
        assert ("These are the training rows" in cli("predict", tree, rows).err) == expected


def test_other_rows_that_fill_a_small_tree_alike_are_not_taken_for_its_own(cli, table):
    treeviz.save(treeviz.build(table("x,y\n0.5,u\n1.5,u\n7.5,v\n8.5,v\n")), "tree.json")
    result = cli("predict", "tree.json", table("x,y\n9.5,v\n2.5,u\n6.5,v\n0.1,u\n", "rows.csv"))
    assert "accuracy 100.0%" in result.err and "the training rows" not in result.err


def test_predict_scores_numbers(cli):
    points = SAMPLES / "ten_points.csv"
    # Li Hang's squared error of 1.93, against 19.11 about the mean.
    assert (
        "RMSE 0.44, R² 0.899"
        in cli("predict", points, points, "--target", "y", "--max-depth", 1).err
    )


def test_many_classes_keep_their_own_cells_of_the_confusion_table():
    names = [f"class {letter}" for letter in "abcdefghijklmnopqrs"]
    result = treeviz.evaluate(pd.DataFrame({"x": names * 4, "y": names * 4}), folds=2)
    assert [result.confusion[name][name] for name in names] == [4] * 19


def test_a_lead_within_one_standard_error_is_not_called_better(cli, table):
    # Every fold's tree answers u for p and v for q: 54% right, with a standard error of 5%.
    rows = "x,y\n" + "p,u\nq,v\n" * 27 + "p,v\nq,u\n" * 23
    out = cli("evaluate", table(rows), "--folds", 20).out
    assert "not clearly better than always predicting" in out


def test_many_classes_are_listed_with_their_commonest_answers(cli, table):
    own = table("x,y\n" + "".join(f"{name},{name}\n" for name in "abcdefghij") * 2)
    rows = table(own.read_text() + "c,a\n" * 3, "rows.csv")
    lines = cli("predict", own, rows, "-o", "out.csv").out.splitlines()
    assert lines[2].split() == ["a", "100.0%", "40.0%", "c:", "3,", "a:", "2"]
