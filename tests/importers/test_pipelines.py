import warnings

import numpy as np
import pandas as pd
import pytest
from sklearn import preprocessing as pre
from sklearn.compose import ColumnTransformer, make_column_selector, make_column_transformer
from sklearn.decomposition import PCA
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.feature_selection import SelectKBest
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline, make_union
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import treeviz

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
NUMBERS, CATEGORIES = ["age", "count", "same"], ["town", "grade", "kind"]


def people(random, count, holes):
    rows = pd.DataFrame(
        {
            "age": random.uniform(1, 80, count).round(1),
            "town": random.choice(list("abcdeA"), count, p=[0.4, 0.3, 0.15, 0.05, 0.05, 0.05]),
            "count": random.integers(0, 5, count),
            "unused": "x",
            "grade": random.choice([1, 2, 3], count),
            "kind": random.choice(["yes", "no"], count),
            "same": 7.0,
        }
    )
    for name in ("age", "town", "grade", "same") if holes else ():
        rows[name] = rows[name].mask(random.random(count) < 0.2)
    return rows


def one_of(random, *choices):
    return choices[random.integers(len(choices))]


def random_preparation(random):
    """Steps that take missing cells and unseen categories."""
    imputer = one_of(
        random,
        "passthrough",
        SimpleImputer(strategy="median"),
        SimpleImputer(add_indicator=True),
        SimpleImputer(strategy="constant", fill_value=-999),
    )
    scaler = one_of(
        random,
        "passthrough",
        pre.StandardScaler(),
        pre.MinMaxScaler(clip=True),
        pre.RobustScaler(),
        pre.MaxAbsScaler(),
        pre.QuantileTransformer(n_quantiles=10),
        pre.FunctionTransformer(np.arcsinh, feature_names_out="one-to-one"),
    )

    def category_steps(fill):
        filler = one_of(
            random,
            "passthrough",
            SimpleImputer(strategy="most_frequent"),
            SimpleImputer(strategy="constant", fill_value=fill),
        )
        encoder = one_of(
            random,
            pre.OneHotEncoder(handle_unknown="ignore"),
            pre.OneHotEncoder(handle_unknown="ignore", drop="first"),
            pre.OneHotEncoder(handle_unknown="ignore", drop="if_binary", sparse_output=False),
            pre.OneHotEncoder(handle_unknown="warn", min_frequency=8),
            pre.OneHotEncoder(handle_unknown="infrequent_if_exist", max_categories=3, drop="first"),
            pre.OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1),
            pre.OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=np.nan),
            pre.OrdinalEncoder(
                handle_unknown="use_encoded_value", unknown_value=99, min_frequency=8
            ),
        )
        return make_pipeline(filler, encoder)

    return ColumnTransformer(
        [
            ("text", category_steps("none"), ["town", "kind"]),
            ("num", make_pipeline(imputer, scaler), NUMBERS),
            ("code", category_steps(0), [4]),
        ],
        transformer_weights={"num": one_of(random, 1, 1, -2.5, 0)},
        sparse_threshold=0,
    )


def saved_and_loaded(tree):
    treeviz.save(tree, "t.json")
    return treeviz.load("t.json")


def rows_at_the_thresholds(random, tree, rows):
    for name in NUMBERS:
        edges = [n.threshold for n in tree.nodes if n.split == name and n.threshold < 1e9]
        edges = np.array([*edges, -2000, 500, np.nan]).astype(rows[name].dtype)
        near = [edges, np.nextafter(edges, np.inf), np.nextafter(edges, -np.inf)]
        rows[name] = random.choice(np.concatenate(near), len(rows))
    return rows


@pytest.mark.parametrize("seed", range(20))
def test_a_pipeline_predicts_raw_rows_as_the_model_does(seed):
    random = np.random.default_rng(seed)
    kinds = dict.fromkeys(NUMBERS, "float32" if seed % 5 == 4 else "float64")
    X = people(random, 80, holes=seed % 3).astype(kinds)
    is_regression = seed % 2
    y = random.normal(size=80) if is_regression else random.choice(list("pqr"), 80)
    last = (DecisionTreeRegressor if is_regression else DecisionTreeClassifier)(
        min_samples_leaf=2, random_state=0, splitter=one_of(random, "best", "random")
    )
    model = make_pipeline(random_preparation(random), last).fit(X, y)
    with warnings.catch_warnings(action="error"):
        tree = saved_and_loaded(treeviz.from_sklearn(model, X, y))
    assert tree.schema.names == [name for name in X if name != "unused"]

    new = people(random, 600, holes=True).astype(kinds)
    new["town"] = new.town.mask(random.random(600) < 0.2, "B")
    new["grade"] = new.grade.mask(random.random(600) < 0.2, 9)
    new["kind"] = new.kind.mask(random.random(600) < 0.2)
    for rows in (X, new, rows_at_the_thresholds(random, tree, new.copy())):
        predicted, expected = treeviz.predict(tree, rows).prediction, model.predict(rows)
        assert predicted.tolist() == (pytest.approx(expected) if is_regression else list(expected))

    by_feature = pd.Series(last.feature_importances_, model[0].get_feature_names_out())
    for name, importance in tree.importances.items():
        assert importance == pytest.approx(by_feature.filter(like=f"_{name}").sum(), abs=1e-9)


@pytest.mark.parametrize("settings", [{"drop": "first"}, {"handle_unknown": "warn"}])
def test_importing_warns_of_nothing_and_leaves_the_model_as_it_was(settings):
    X, y = pd.DataFrame({"town": list("aabbcc")}), list("ppqqqq")
    encoder = pre.OneHotEncoder(**{"handle_unknown": "ignore"} | settings)
    model = make_pipeline(encoder, DecisionTreeClassifier(max_depth=1)).fit(X, y)
    with warnings.catch_warnings(action="error"):
        treeviz.from_sklearn(model, X, y)
    assert settings.items() <= encoder.get_params().items()


@pytest.fixture
def titanic(shared):
    rows = pd.read_csv(shared / "uci" / "titanic.csv")
    numbers = make_pipeline(SimpleImputer(strategy="median"), pre.StandardScaler())
    steps = ColumnTransformer(
        [("num", numbers, ["Age", "Fare"]), ("cat", pre.OneHotEncoder(), ["Sex", "Pclass"])]
    )
    model = make_pipeline(steps, DecisionTreeClassifier(max_depth=3, random_state=0))
    return model.fit(rows, rows.Survived), rows, rows.Survived


def test_titanic_reads_in_the_users_terms(titanic):
    tree = treeviz.from_sklearn(*titanic)
    men = next(node for node in tree.root.children if node.condition.value == ("male",))
    assert (tree.root.split, men.weight, men.split) == ("Sex", 577, "Age")
    boys, others = men.children
    assert str(boys.condition) == "Age<=6.5"
    assert (boys.takes_missing, others.takes_missing) == (False, True)
    assert boys.weight == len(titanic[1].query("Sex == 'male' and Age <= 6.5"))


def test_a_value_that_the_encoder_refuses_stops_at_its_node(titanic):
    predicted = treeviz.predict(treeviz.from_sklearn(*titanic), titanic[1][:1].assign(Sex="other"))
    assert (predicted.leaf[0], predicted.unseen[0]) == (1, "Sex")


def test_an_ordinal_encoding_gives_sets_and_its_own_division_is_the_one_scored():
    X = pd.DataFrame({"size": ["S", "M", "L", "XL"] * 3})
    y = ["a", "a", "b", "a"] * 3
    encoder = pre.OrdinalEncoder(categories=[["XS", "S", "M", "L", "XL"]])
    tree = treeviz.from_sklearn(make_pipeline(encoder, DecisionTreeClassifier()).fit(X, y), X, y)
    sets = [node.condition.value for node in tree.nodes[1:]]
    assert sets == [("XS", "S", "M"), ("L", "XL"), ("L",), ("XL",)]
    assert tree.root.candidates[0].division == (("XS", "S", "M"), ("L", "XL"))


@pytest.mark.parametrize("blank", [np.nan, None, ""])
def test_a_branch_may_hold_only_the_missing_cells(blank):
    X = pd.DataFrame({"town": ["a", "b", blank, blank]}, dtype=object)
    model = make_pipeline(pre.OneHotEncoder(), DecisionTreeClassifier()).fit(X, list("ppqq"))
    tree = saved_and_loaded(treeviz.from_sklearn(model, X, list("ppqq")))
    assert [(n.condition.value, n.takes_missing) for n in tree.root.children] == [
        (("a", "b"), False),
        ((), True),
    ]


def test_a_lone_value_is_parted_from_the_missing_cells():
    X, y = pd.DataFrame({"town": ["a", None] * 2}, dtype=object), list("pqpq")
    tree = treeviz.from_sklearn(fitted_with(X, y, pre.OneHotEncoder()), X, y)
    assert tree.root.split == "town" and b"missing" in treeviz.draw(tree)
    assert treeviz.predict(saved_and_loaded(tree), X).prediction.tolist() == y


def test_only_a_branch_that_missing_cells_can_reach_is_said_to_take_them():
    X, y = np.array([[np.nan], [np.nan], [np.nan], [1], [2], [3]]), list("pppqqr")
    tree = treeviz.from_sklearn(DecisionTreeClassifier().fit(X, y), X, y)
    assert [node.ids for node in tree.nodes if node.takes_missing] == [["1", "2", "3"]]


@pytest.mark.parametrize(
    "steps",
    [
        [make_column_transformer((pre.OrdinalEncoder(), slice("grade", "kind")), ("drop", [1, 3]))],
        [
            make_column_transformer(
                (pre.OneHotEncoder(), make_column_selector(dtype_exclude="number")),
                remainder="passthrough",
                sparse_threshold=1,
            ),
            pre.MaxAbsScaler(),
            SelectKBest(k=5),
        ],
        [
            make_column_transformer(
                (pre.OneHotEncoder(sparse_output=False), CATEGORIES),
                (pre.PowerTransformer("box-cox"), ["age"]),
                (pre.KBinsDiscretizer(3, encode="ordinal", strategy="uniform"), ["count"]),
            ).set_output(transform="pandas")
        ],
        [
            make_column_transformer(("passthrough", NUMBERS)),
            make_union(pre.Binarizer(threshold=3), pre.StandardScaler()),
        ],
    ],
)
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_other_ways_to_lay_out_the_steps(steps):
    random = np.random.default_rng(0)
    X, new = people(random, 80, holes=False), people(random, 200, holes=False)
    X["town"], y = X.town.astype("category"), random.choice(list("pq"), 80)
    model = make_pipeline(*steps, DecisionTreeClassifier(random_state=0)).fit(X, y)
    predicted = treeviz.predict(treeviz.from_sklearn(model, X, y), new)
    assert predicted.prediction.tolist() == model.predict(new).tolist()


@pytest.mark.parametrize("kind", ["Int64", "Float32", "category", "float32", "object"])
@pytest.mark.parametrize("codes", [[1, 2, 3, 3, None], [1, 2, 3, 3, 3]])
def test_coded_categories_of_any_type(kind, codes):
    column = pd.Series(codes, dtype="Int64" if kind == "category" else float).astype(kind)
    X, y = column.to_frame("code"), list("pqrrr")
    imputer = SimpleImputer(strategy="constant", fill_value=0)
    model = make_pipeline(imputer, pre.OneHotEncoder(), DecisionTreeClassifier()).fit(X, y)
    tree = treeviz.from_sklearn(model, X, y)
    assert tree.schema.attributes[0].values == ("1", "2", "3")
    assert treeviz.predict(tree, X).prediction.tolist() == y


def test_a_negative_scale_turns_the_branches():
    X, y = np.array([[1.0], [2], [8], [9]]), list("aabb")
    scaler = pre.StandardScaler().fit(X)
    scaler.scale_ *= -1
    model = make_pipeline(scaler, DecisionTreeClassifier().fit(scaler.transform(X), y))
    low, _ = treeviz.from_sklearn(model, X, y, feature_names=["n"]).root.children
    assert (low.condition.op, low.condition.value, low.label) == ("<=", pytest.approx(5), "a")


def test_a_step_that_cannot_be_undone_leaves_its_output_names():
    random = np.random.default_rng(0)
    X, y = people(random, 60, holes=False), random.choice(list("pq"), 60)
    steps = ColumnTransformer([("pca", PCA(1), NUMBERS), ("cat", pre.OneHotEncoder(), ["town"])])
    model = make_pipeline(steps, DecisionTreeClassifier()).fit(X, y)
    tree = treeviz.from_sklearn(model, X, y)
    assert tree.schema.names == ["town", "pca__pca0"]
    rows = X.assign(pca__pca0=steps["pca"].transform(X[NUMBERS])[:, 0])
    assert treeviz.predict(tree, rows).prediction.tolist() == model.predict(X).tolist()


def test_a_changed_column_is_never_taken_for_the_raw_one():
    X, y = pd.DataFrame({"a": [1.0, 2, 8, 9], "b": [5.0, 4, 3, 1]}), list("ppqq")
    model = make_pipeline(pre.Normalizer(), DecisionTreeClassifier()).fit(X, y)
    with pytest.raises(treeviz.TreevizError, match=r'no column "a \(transformed\)"'):
        treeviz.predict(treeviz.from_sklearn(model, X, y), X)


def test_a_function_of_the_frame_keeps_its_columns_names():
    X, y = pd.DataFrame({"a": [1, 4, 2, 3], "b": [2, 1, 4, 4]}), list("ppqq")
    summed = pre.FunctionTransformer(lambda rows: rows.assign(total=rows.a + rows.b))
    model = make_pipeline(summed, pre.StandardScaler(), DecisionTreeClassifier()).fit(X, y)
    names = treeviz.from_sklearn(model, X, y).schema.names
    assert names == ["a (transformed)", "b (transformed)", "total"]


def amounts():
    X = pd.DataFrame({"a": np.arange(1.0, 41), "b": 2.0})
    return X, np.where(X.a > 10, "p", "q")


def fitted_with(X, y, *steps):
    return make_pipeline(*steps, DecisionTreeClassifier(random_state=0)).fit(X, y)


def applying(function):
    return pre.FunctionTransformer(function, feature_names_out="one-to-one")


@pytest.mark.parametrize("function, lowest", [(np.log, 0), (np.log1p, -1), (np.sqrt, 0)])
def test_a_number_with_no_logarithm_or_root_is_refused(function, lowest):
    X, y = amounts()
    model = fitted_with(X, y, applying(function), pre.StandardScaler())
    tree = saved_and_loaded(treeviz.from_sklearn(model, X, y))
    rows = pd.DataFrame({"a": [lowest + 0.01, 30], "b": 2.0})
    assert treeviz.predict(tree, rows).prediction.tolist() == list(model.predict(rows))
    with pytest.raises(treeviz.TreevizError, match=f'-3 in column "a" is below {lowest},'):
        treeviz.predict(tree, rows.assign(a=[30, -3]))


def test_a_column_that_no_split_tests_may_hold_any_number():
    X, y = amounts()
    tree = treeviz.from_sklearn(fitted_with(X, y, applying(np.log)), X, y)
    assert treeviz.predict(tree, X.assign(b=-3)).prediction.tolist() == list(y)


@pytest.mark.filterwarnings("ignore:invalid value:RuntimeWarning")
@pytest.mark.parametrize("shift, steps", [(-5.5, []), (0, [pre.StandardScaler()])])
def test_a_logarithm_that_breaks_the_order_of_the_numbers_is_not_undone(shift, steps):
    X, y = amounts()
    X, y = X.assign(a=X.a + shift), np.where(X.a < 4, "p", y)
    model = fitted_with(X, y, *steps, applying(np.log1p))
    assert treeviz.from_sklearn(model, X, y).root.split == "a (transformed)"


def test_texts_are_split_on_their_words():
    X, y = ["good day", "good food", "bad day", "sad food"], list("ppqq")
    model = make_pipeline(CountVectorizer(), DecisionTreeClassifier()).fit(X, y)
    assert treeviz.from_sklearn(model, X, y).root.split == "good"


def test_a_tree_of_the_best_forest_of_a_search():
    random = np.random.default_rng(0)
    X, y = people(random, 60, holes=True), random.choice(list("pq"), 60)
    model = make_pipeline(random_preparation(random), RandomForestClassifier(3, random_state=0))
    search = GridSearchCV(model, {"randomforestclassifier__max_depth": [1, 3]}, cv=2).fit(X, y)
    steps, forest = search.best_estimator_
    predicted = treeviz.predict(treeviz.from_sklearn(search, X, y, tree=2), X)
    expected = forest.estimators_[2].predict_proba(steps.transform(X))
    assert predicted[["p(p)", "p(q)"]].to_numpy() == pytest.approx(expected)


def test_a_column_that_is_scaled_and_also_strictly_encoded_is_a_category():
    rows = people(np.random.default_rng(0), 200, holes=False)
    y = (rows["count"] >= 2) ^ (rows["count"] == 3) ^ (rows.age > 60)
    steps = (pre.StandardScaler(), ["age", "count"]), (pre.OneHotEncoder(), ["count"])
    model = make_pipeline(make_column_transformer(*steps), DecisionTreeClassifier()).fit(rows, y)
    tree = treeviz.from_sklearn(model, rows, y)
    assert tree.schema.names == ["age", "count"]
    assert treeviz.predict(tree, rows).prediction.tolist() == list(map(str, y))
