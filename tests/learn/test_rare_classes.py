"""A tree for a rare class: alpha by the Brier score, categories in order, and class weights."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn.tree import DecisionTreeClassifier

import treeviz


def leavers(seed=0, rows=2000, rates=(0.02, 0.31)):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame({"plan": random.choice(["annual", "trial"], rows)})
    frame["months"] = random.integers(1, 36, rows)
    rate = np.where(frame.plan == "trial", rates[1], rates[0])
    return frame.assign(left=np.where(random.random(rows) < rate, "yes", "no"))


def test_a_split_that_changes_no_majority_is_kept():
    tree = treeviz.build(leavers(), algorithm="cart")
    assert [(node.split, node.label) for node in tree.nodes] == [("plan", "no")] + [
        (None, "no")
    ] * 2


@pytest.mark.parametrize("class_weight", [None, "balanced"])
@pytest.mark.parametrize("seed", range(3))
def test_noise_gives_one_leaf(seed, class_weight):
    rows = leavers(seed, rates=(0.1, 0.1))
    assert len(treeviz.build(rows, algorithm="cart", class_weight=class_weight).nodes) == 1


RATINGS = pd.DataFrame({"rating": [1, 2, 3, 4, 5] * 12, "back": list("yynyn") * 12})
WORDS = ["awful", "poor", "fair", "good", "fine"]


def test_numbered_categories_are_cut_in_order_unless_named():
    def division(**options):
        return treeviz.build(RATINGS, splits="binary", **options).root.candidates[0].division

    assert division() == (("1", "2"), ("3", "4", "5"))
    assert division(categorical="rating") == (("1", "2", "4"), ("3", "5"))


@pytest.mark.parametrize("classes", ["yynyn", "yynzy"])
def test_a_declared_order_is_kept(classes):
    rating = pd.Categorical.from_codes(RATINGS.rating - 1, WORDS, ordered=True)
    rows = pd.DataFrame({"rating": rating, "back": list(classes) * 12})
    model = treeviz.TreeClassifier(splits="binary").fit(rows[["rating"]], rows.back)
    for tree in (treeviz.build(rows, splits="binary"), model.tree_):
        assert tree.root.candidates[0].division == (tuple(WORDS[:2]), tuple(WORDS[2:]))
    assert "The values have an order" in treeviz.explain(rows, splits="binary")


def test_a_table_beside_a_saved_tree_keeps_the_order_and_the_class_weights():
    treeviz.save(treeviz.build(RATINGS, splits="binary", class_weight={"n": 3}), "t.json")
    assert not treeviz.diff("t.json", RATINGS).counts


@pytest.mark.parametrize("class_weight", ["balanced", {1: 5}, {0: 0.5, 2: 3}])
def test_class_weights_give_scikit_learns_splits_and_the_true_counts(class_weight):
    random = np.random.default_rng(1)
    X = pd.DataFrame(random.normal(size=(900, 3)).astype(np.float32), columns=list("abc"))
    y = np.digitize(X.a + X.b * X.c + random.normal(size=900), [1.2, 2.4])
    settings = {"max_depth": 4, "class_weight": class_weight}
    theirs = DecisionTreeClassifier(min_samples_leaf=15, **settings).fit(X, y)
    ours = treeviz.TreeClassifier("cart", prune="none", min_leaf=15, **settings).fit(X, y)
    tree = ours.tree_
    assert [node.n_samples for node in tree.nodes] == theirs.tree_.n_node_samples.tolist()
    assert [node.impurity for node in tree.nodes] == approx(theirs.tree_.impurity)
    assert (ours.predict(X) == theirs.predict(X)).all()
    assert ours.predict_proba(X) == approx(theirs.predict_proba(X))
    true_shares = pd.Series(y == 1).groupby(theirs.apply(X)).transform("mean")
    assert treeviz.predict(tree, X)["p(1)"].to_numpy() == approx(true_shares.to_numpy())


@pytest.mark.parametrize(
    ("weights", "message"),
    [
        ("maybe=2", "no class of"),
        ("yes=-1", "from 1e-9"),
        ("yes=lots", "from 1e-9"),
        ("5", "pairs"),
    ],
)
def test_bad_class_weights_are_refused(weights, message):
    with pytest.raises(treeviz.TreevizError, match=message):
        treeviz.build(leavers(rows=50), class_weight=weights)
