import pandas as pd
from sklearn.tree import DecisionTreeClassifier

import treeviz


def test_a_condition_keeps_the_exact_threshold_that_a_figure_shortens(table):
    condition = treeviz.build(table("x,y\n26.25,a\n26.2875,b\n")).root.children[0].condition
    assert (str(condition), condition.value, condition.value_text) == (
        "x<=26.26875",
        26.26875,
        "26.27",
    )


def test_a_split_of_the_missing_from_the_known_says_so():
    rows, targets = pd.DataFrame({"age": [1, 9, None]}), list("AAB")
    tree = treeviz.from_sklearn(DecisionTreeClassifier().fit(rows, targets), rows, targets)
    assert list(map(str, treeviz.rules(tree))) == ["age is known: A", "age is missing: B"]
