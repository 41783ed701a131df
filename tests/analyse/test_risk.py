"""The AUC, the table of leaves and monitoring agree with scikit-learn, SciPy and pandas."""

import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats
from sklearn import metrics
from sklearn.ensemble import RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier

import treeviz
from tests.support.paths import TENNIS
from treeviz.analyse.significance import Means, mean_distances, rate_distances


def loans(seed, n=1500, shift=0.0, is_numeric=False):
    random = np.random.default_rng(seed)
    plan = random.choice(["a", "b", "c"], n, p=[0.6 - shift, 0.3, 0.1 + shift])
    debt = random.random(n).round(3)
    risk = 0.01 + 0.25 * (plan == "c") + 0.08 * (debt > 0.8)
    classes = np.where(random.random(n) < risk, "bad", "good")
    y = (10 + 20 * risk + random.normal(size=n)).round(3) if is_numeric else classes
    return pd.DataFrame({"plan": plan, "debt": debt, "y": y})


def grown(rows, **options):
    return treeviz.build(rows, target="y", splits="binary", max_depth=2, **options)


def leaf_frame(result):
    return pd.DataFrame(result.leaf_table).set_index("leaf")


def weighted(rows):
    return rows.assign(w=np.random.default_rng(0).uniform(0.5, 3, len(rows)).round(2))


@pytest.mark.parametrize("options", [{}, {"weight": "w"}, {"class_weight": "balanced"}])
def test_a_hold_out_scores_as_its_predictions_do(options):
    train, test = (weighted(loans(seed)) for seed in (0, 1))
    tree = grown(train, attributes="plan,debt", **options)
    result, said = treeviz.evaluate(test, model=tree), treeviz.predict(tree, test)
    said = said.assign(bad=said.y == "bad", w=said.w if "weight" in options else 1.0)
    assert (result.positive, result.folds) == ("bad", None)
    assert result.auc == approx(
        metrics.roc_auc_score(said.bad, said["p(bad)"], sample_weight=said.w)
    )
    assert result.accuracy == approx(np.average(said.prediction == said.y, weights=said.w))
    roc = metrics.roc_curve(said.bad, said["p(bad)"], sample_weight=said.w, drop_intermediate=False)
    assert np.array(result.ranking_curve("roc")) == approx(np.array(roc[:2]))

    table = leaf_frame(result)
    sums = said.assign(bad=said.bad * said.w, n=1).groupby("leaf")[["bad", "w", "n"]].sum()
    sums = sums.loc[table.index]
    assert list(table.samples) == approx(list(sums.n))
    assert list(table.rate) == approx(list(sums.bad / sums.w))
    assert list(table.lift) == approx(list(sums.bad / sums.w * sums.w.sum() / sums.bad.sum()))
    assert list(table.found) == approx(list(sums.bad.cumsum() / sums.bad.sum()))
    assert list(table.training_rate) == approx(sorted(said["p(bad)"].unique(), reverse=True))
    assert result.ranking_curve("gains")[1][1:] == approx(list(table.found))
    then = np.array([tree.node(leaf).weight for leaf in table.index]) / tree.root.weight
    now = sums.w / sums.w.sum()
    assert result.psi == approx(stats.entropy(then, now) + stats.entropy(now, then))


def test_the_cross_validated_auc_is_the_mean_of_the_folds():
    rows = loans(0)
    result = treeviz.evaluate(rows, splits="binary", max_depth=2, folds=3)
    held_out, aucs = result.folds.held_out, []
    for fold in range(3):
        test = rows.iloc[held_out.row[held_out.node == fold]]
        said = treeviz.predict(grown(rows.drop(test.index).reset_index(drop=True)), test)
        aucs.append(metrics.roc_auc_score(test.y == "bad", said["p(bad)"]))
    assert result.auc == approx(np.mean(aucs))
    assert metrics.auc(*result.ranking_curve("roc")) == approx(result.auc, abs=0.005)
    assert treeviz.evaluate(rows, max_depth=0).auc == approx(0.5)


def test_the_aucs_standard_error_is_that_of_a_bootstrap():
    tree, test, random = grown(loans(0)), loans(1), np.random.default_rng(0)
    bad, scores = (test.y == "bad").to_numpy(), treeviz.predict(tree, test)["p(bad)"].to_numpy()
    draws = random.integers(len(test), size=(200, len(test)))
    spread = np.std([metrics.roc_auc_score(bad[rows], scores[rows]) for rows in draws])
    assert treeviz.evaluate(test, model=tree).auc_standard_error == approx(spread, rel=0.15)


def test_intervals_are_wilsons_and_students():
    for row in treeviz.evaluate(loans(0), splits="binary", max_depth=2, folds=2).leaf_table:
        test = stats.binomtest(round(row["rate"] * row["samples"]), round(row["samples"]))
        assert (row["low"], row["high"]) == approx(tuple(test.proportion_ci(method="wilson")))
    tree, rows = grown(loans(0, is_numeric=True)), loans(1, 200, is_numeric=True)
    result, said = treeviz.evaluate(rows, model=tree), treeviz.predict(tree, rows)
    assert result.rmse == approx(metrics.root_mean_squared_error(rows.y, said.prediction))
    for row in result.leaf_table:
        own = rows.y[said.leaf == row["leaf"]]
        assert row["mean"] == approx(own.mean()) and row["lift"] == approx(
            own.mean() / rows.y.mean()
        )
        reach = stats.t.ppf(0.975, len(own) - 1) * stats.sem(own)
        assert row["high"] - row["mean"] == approx(reach, rel=0.001)


def test_changes_are_tested_as_scipy_tests_them():
    def means(values):
        ones = np.ones(len(values))
        return Means.of(np.zeros(len(values), int), 1, np.array(values, float), ones, ones)

    g = stats.chi2_contingency([[9, 191], [6, 24]], correction=False, lambda_=0).statistic
    assert rate_distances(means([1] * 9 + [0] * 191), means([1] * 6 + [0] * 24)) == approx(g**0.5)
    then, now = [1, 2, 4, 4, 5, 7], [6, 9, 8, 12]
    z = stats.norm.isf(stats.ttest_ind(then, now).pvalue / 2)
    assert mean_distances(means(then), means(now)) == approx(z, rel=0.01)


def test_among_many_leaves_only_the_one_that_moved_is_marked():
    def rows(seed, changed=None):
        random = np.random.default_rng(seed)
        shop = random.integers(40, size=6000)
        is_bad = random.random(6000) < np.where(shop == changed, 0.4, 0.1)
        return pd.DataFrame({"shop": [f"s{n}" for n in shop], "y": np.where(is_bad, "bad", "good")})

    def moved(old, new):
        table = leaf_frame(treeviz.evaluate(new, model=treeviz.build(old)))
        return list(table.rule[table.share_moved | table.rate_moved])

    # With 80 tests at 5% each, nearly every table would raise an alarm.
    assert sum(bool(moved(rows(seed), rows(seed + 99))) for seed in range(30)) <= 4
    assert moved(rows(0), rows(1, changed=7)) == ["shop=s7"]


def test_counts_give_what_the_repeated_rows_give():
    train, test = (loans(seed).drop(columns="debt") for seed in (0, 1))
    counted = [rows.value_counts().reset_index()[["plan", "count", "y"]] for rows in (train, test)]
    plain = treeviz.evaluate(test, model=treeviz.build(train))
    short = treeviz.evaluate(counted[1], model=treeviz.build(counted[0]))
    for name in ("auc", "auc_standard_error", "psi"):
        assert getattr(short, name) == approx(getattr(plain, name))
    pd.testing.assert_frame_equal(*(leaf_frame(each).set_index("rule") for each in (short, plain)))


def test_the_size_of_the_weights_changes_no_interval():
    train, test = (weighted(loans(seed)) for seed in (0, 1))
    tree = grown(train, weight="w")
    tables = [treeviz.evaluate(test.assign(w=test.w * times), model=tree) for times in (1, 1000)]
    pd.testing.assert_frame_equal(*map(leaf_frame, tables))


def test_rows_without_targets_still_give_the_shares(cli):
    tree, rows = grown(loans(0)), loans(1, shift=0.3)
    whole, bare = (treeviz.evaluate(each, model=tree) for each in (rows, rows.drop(columns="y")))
    some = treeviz.evaluate(rows.assign(y=rows.y.mask(rows.index >= 900)), model=tree)
    assert whole.psi == bare.psi == some.psi > 0.25
    assert (bare.auc, bare.accuracy) == (None, None) and leaf_frame(bare).share_moved.any()
    assert some.auc == treeviz.evaluate(rows[:900], model=tree).auc
    treeviz.save(tree, "tree.json")
    rows.drop(columns="y").to_csv("rows.csv", index=False)
    command = "evaluate", "rows.csv", "--model", "tree.json"
    assert "a large shift" in cli(*command).out
    assert json.loads(cli(*command, "--json").out)["psi"] == approx(whole.psi)
    assert "needs rows that have a y" in cli(*command, "-o", "roc.svg").err
    assert cli(*command, "-o", "tree.json").status and treeviz.load("tree.json")
    with pytest.raises(treeviz.TreevizError, match="debt"):
        treeviz.evaluate(rows.drop(columns="debt"), model=tree)


def test_new_values_missing_cells_and_totals(cli, table):
    cli("build", table("x,z,y\n" + "p,k,u\n" * 6 + "q,k,v\n" * 2), "-o", "tree.json")
    rows = table("x,z,y\np,k,u\np,k,u\nr,,\n,k,v\nTotal,,\n", "rows.csv")
    found = treeviz.evaluate(rows, model="tree.json").leaf_table
    samples = {row["rule"]: row["samples"] for row in found}
    assert samples == {"x=q": 0.25, "x=p": 2.75, "x is new": 1}
    assert "a value of x that node 1 never saw" in cli("evaluate", rows, "--model", "tree.json").out


def test_a_model_given_its_own_rows_says_so(cli):
    cli("build", TENNIS, "-o", "tree.json")
    result = cli("evaluate", TENNIS, "--model", "tree.json", "-q")
    assert "rows that the tree grew on" in result.err and "rows that the tree grew on" in result.out
    assert not treeviz.evaluate(loans(1), model=grown(loans(0))).is_on_training_rows


def test_rows_that_differ_only_in_large_numbers_are_not_the_training_rows():
    rows = pd.DataFrame({"assets": 3e10 + np.arange(20) ** 2 / 2, "y": ["no"] * 10 + ["yes"] * 10})
    tree = treeviz.build(rows)
    assert treeviz.evaluate(rows[::-1], model=tree).is_on_training_rows
    others = rows.assign(assets=rows.assets + 7)
    assert not treeviz.evaluate(others, model=tree).is_on_training_rows


@pytest.mark.parametrize("class_weight", [None, "balanced"])
def test_an_imported_tree_is_a_model(class_weight):
    train, test = (loans(seed).assign(plan=lambda rows: rows.plan.map(ord)) for seed in (0, 1))
    X, fitted = train[["plan", "debt"]], DecisionTreeClassifier(max_depth=2, random_state=0)
    fitted.set_params(class_weight=class_weight).fit(X, train.y)
    result = treeviz.evaluate(test, model=treeviz.from_sklearn(fitted, X, train.y))
    scores = fitted.predict_proba(test[X.columns])[:, 0]
    assert result.auc == approx(metrics.roc_auc_score(test.y == "bad", scores))
    rates = (train.y == "bad").groupby(fitted.apply(X)).mean()
    assert list(leaf_frame(result).training_rate) == approx(sorted(rates, reverse=True))


@pytest.mark.parametrize("is_numeric", [False, True])
def test_a_tree_on_other_rows_still_compares_with_its_training(is_numeric):
    train, between, test = (loans(seed, is_numeric=is_numeric) for seed in range(3))
    tree = grown(train)
    models = tree, treeviz.build(between, model=tree)
    pd.testing.assert_frame_equal(*(leaf_frame(treeviz.evaluate(test, model=m)) for m in models))


def test_the_auc_leads_only_where_a_class_is_rare(cli):
    loans(0).to_csv("rows.csv", index=False)
    out = cli("evaluate", "rows.csv", "--max-depth", 2, "--class-weight", "bad=30").out
    assert out.index("AUC") < out.index("accuracy") and "the rarer, bad" in out
    assert "Always predicting good" in out and "better than always" not in out
    assert cli("predict", "rows.csv", "rows.csv", "-o", "p.csv").out.startswith("AUC")
    out = cli("evaluate", TENNIS, "--positive", "yes").out
    assert out.index("accuracy") < out.index("AUC") and "rarer" not in out


def test_a_screen_lists_a_few_leaves_and_a_report_all(cli):
    loans(0).to_csv("rows.csv", index=False)
    out = cli("evaluate", "rows.csv", "--folds", 2, "-o", "r.txt", "-o", "r.json").out
    count = len(json.loads(Path("r.json").read_text("utf-8"))["leaf_table"])
    assert out.count("% to ") == 3 and f"{count - 3} more leaves" in out
    assert Path("r.txt").read_text("utf-8").count("% to ") == count


@pytest.mark.parametrize("class_weight", [None, "balanced"])
def test_the_error_curve_and_its_diamond_are_one_score(class_weight):
    options = {"splits": "binary", "max_depth": 1, "folds": 3, "class_weight": class_weight}
    result = treeviz.evaluate(loans(0), "curve.svg", **options)
    assert result.curve.in_use == approx(result.curve.cross_validated[0])
    gini = 0.5 if class_weight else 2 * result.baseline * (1 - result.baseline)
    assert result.curve.training[-1] == approx(gini)
    assert "%" not in "".join(
        re.findall(r"<text[^>]*>([^<]*)<", Path("curve.svg").read_text("utf-8"))
    )


def test_curves_that_cannot_be_drawn_say_why():
    three = loans(0).rename(columns={"y": "z", "plan": "y"})
    for rows, options, cause in (
        (loans(0, is_numeric=True), {"curve": "roc"}, "for classes"),
        (loans(0, is_numeric=True), {"positive": 1}, "is a number"),
        (three, {"curve": "gains"}, "--positive"),
    ):
        with pytest.raises(treeviz.TreevizError, match=cause):
            treeviz.evaluate(rows, "c.svg", target="y", max_depth=1, **options)
    with pytest.raises(treeviz.TreevizError, match="needs folds"):
        treeviz.evaluate(loans(1), "c.svg", model=grown(loans(0)), curve="errors")


@pytest.mark.parametrize(("copies", "is_judged"), [(1, False), (100, True)])
def test_a_large_stability_index_is_no_verdict_on_a_few_rows(copies, is_judged):
    def rows(a, b):
        return pd.DataFrame({"x": ["a"] * a + ["b"] * b, "y": ["yes"] * a + ["no"] * b})

    tree = treeviz.build(rows(5 * copies, 5 * copies))
    result = treeviz.evaluate(rows(8 * copies, 2 * copies), "report.txt", model=tree)
    assert result.psi > 0.25
    assert ("too few rows to judge by" in Path("report.txt").read_text("utf-8")) != is_judged


def test_a_fitted_tree_is_scored_on_its_own_rows_or_on_others():
    train, test = (loans(seed).drop(columns="plan") for seed in (0, 1))
    fitted = DecisionTreeClassifier(max_depth=4).fit(train[["debt"]], train.y)
    result = treeviz.evaluate(train, model=fitted)
    assert result.is_on_training_rows
    assert result.accuracy == approx(fitted.score(train[["debt"]], train.y))
    result = treeviz.evaluate(test, model=fitted)
    assert not result.is_on_training_rows
    assert result.accuracy == approx(fitted.score(test[["debt"]], test.y))
    imported = treeviz.evaluate(test, model=treeviz.from_sklearn(fitted, train[["debt"]], train.y))
    # Each threshold has as many digits as it takes to part the rows that it is shown on.
    frames = (leaf_frame(each).drop(columns="rule") for each in (result, imported))
    pd.testing.assert_frame_equal(*frames)
    forest = RandomForestClassifier(2, max_depth=2).fit(train[["debt"]], train.y)
    with pytest.raises(treeviz.TreevizError, match="--imitate"):
        treeviz.evaluate(train, model=forest)


def test_a_tree_on_other_rows_is_not_described_by_them_beside_a_third_table(table):
    tree = treeviz.build(table("a,y\np,A\nq,B"))
    moved = treeviz.build(table("a,y\np,B\nq,B\nq,B", "second.csv"), model=tree)
    treeviz.evaluate(table("a,y\np,A\nq,B\nq,B\np,A", "third.csv"), "report.txt", model=moved)
    text = Path("report.txt").read_text("utf-8")
    assert "tested on 4 samples" in text and "3 samples" not in text and "majority" not in text


def test_with_class_weights_the_auc_leads(cli):
    text = cli("evaluate", TENNIS, "--class-weight", "balanced", "--folds", "2").out
    assert re.search(r"AUC +accuracy", text)


def test_a_target_that_is_ever_negative_has_no_lift(table):
    for first, has_lift in (1.5, True), (-1.5, False):
        rows = table(f"a,y\np,{first}\np,2.5\nq,7.5\nq,9.5")
        assert ("lift" in treeviz.evaluate(rows, numeric=["y"]).leaf_table[0]) == has_lift


def test_of_two_equal_classes_the_second_matters(table):
    assert treeviz.evaluate(table("a,y\np,no\nq,yes\np,no\nq,yes")).positive == "yes"
