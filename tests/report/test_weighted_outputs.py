"""In every output, a weight is never called samples, and whatever is weighted says so."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeClassifier

import treeviz
from tests.support.diffs import frame

ROWS = 40
# What an output may call a number of samples, as in "n = 3 → 4", "12 samples" and "75% of 8".
NUMBER = r"\d[\d,]*(?:\.\d+)?"
COUNTS = re.compile(rf"(?:\bn ?=?|samples|% of) ({NUMBER})(?: → ({NUMBER}))?|({NUMBER}) samples?\b")
OUTPUTS = [
    "build new",
    "build new --trace",
    "explain new",
    "explain new --blank",
    "evaluate new",
    "rules new",
    "rules new --format md",
    "predict new --case x=5.5,kind=a",
    "diff old new",
    "diff old new -o a.svg",
    "diff old new --detail summary -o a.svg",
    "render new -o a.svg",
    "render new --charts -o a.svg",
    "render new --layout outline -o a.svg",
    "render new --steps -o a.svg",
    "render new --steps --detail summary -o a.svg",
]


def table(seed, is_numeric=False):
    """Each row weighs more than there are rows, so no sum of weights passes for a count."""
    random = np.random.default_rng(seed)
    x, kind = random.normal(5, 2, ROWS).round(2), random.choice(["a", "b"], ROWS)
    y = (x + 2 * (kind == "a") + random.normal(0, 1, ROWS)).round(2)
    y = y if is_numeric else np.where(y > 7, "high", "low")
    return pd.DataFrame({"x": x, "kind": kind, "w": random.uniform(95, 105, ROWS).round(1), "y": y})


def counts_in(text):
    return [float(n.replace(",", "")) for found in COUNTS.findall(text) for n in found if n]


def words(svg):
    return " ".join(re.findall(r"<text[^>]*>([^<]*)<", svg))


@pytest.mark.parametrize("is_numeric", [False, True])
@pytest.mark.parametrize("output", OUTPUTS)
def test_no_count_is_a_sum_of_weights_and_the_heading_names_the_weight(cli, output, is_numeric):
    for seed, name in enumerate(("old", "new")):
        table(seed, is_numeric).to_csv(name, index=False)
    numeric = ["--numeric", "y"] if is_numeric else []
    result = cli(*output.split(), "--weight", "w", "--max-depth", "2", *numeric)
    assert result.status == 0, result.err
    figures = [words(path.read_text(encoding="utf-8")) for path in Path().glob("*.svg")]
    for text in figures or [result.out]:
        assert "weighted by w" in text
        counts = counts_in(re.sub(r"\d+ resamples|% of 100\b", "", text))
        assert max(counts, default=0) <= ROWS, text


def test_rules_count_their_samples_beside_their_weight():
    old, new = table(0), table(1)
    rules = treeviz.rules(new, weight="w")
    assert sum(rule.n_samples for rule in rules) == ROWS
    assert sum(rule.weight for rule in rules) == pytest.approx(new["w"].sum())
    diff = treeviz.diff(old, new, weight="w")
    assert sum(rule.n_samples for rule in diff.rules) == len(diff.flips) > 0


def test_a_diff_and_a_case_of_models_state_the_class_weights(cli):
    for seed, name in enumerate(("old.json", "new.json")):
        frame = table(seed)
        model = DecisionTreeClassifier(class_weight="balanced", max_depth=2)
        model.fit(frame[["x"]], frame["y"])
        treeviz.save(treeviz.from_sklearn(model, frame[["x"]], frame["y"]), name)
    for command in ("diff old.json new.json", "predict new.json --case x=5", "rules new.json"):
        assert "classes weighted" in cli(*command.split()).out


@pytest.mark.parametrize(("value", "sign"), [(26.269, ">"), (26.27, ">"), (26.26874, "≤")])
def test_a_case_between_a_threshold_and_its_rounding_meets_the_rule_shown(cli, value, sign):
    Path("fares.csv").write_text("x,y\n1.5,a\n26.25,a\n26.2875,b\n40.5,b\n")
    case = ["fares.csv", "--case", f"x={value}"]
    [shown] = re.findall(rf"If x {sign} ([\d.]*\d)", cli("predict", *case).out)
    assert (value > float(shown)) == (sign == ">")
    cli("render", *case, "--charts", "-o", "a.svg")
    drawn = words(Path("a.svg").read_text(encoding="utf-8"))
    assert set(re.findall(r"(?:≤|&gt;) ([\d.]+)", drawn)) == {shown}


def test_class_weights_do_not_change_the_shares_of_a_missing_value():
    text = treeviz.explain(frame("a y;p A;q B;q B;q B;? B"), class_weight={"A": 5})
    assert "in the shares 1/4, 3/4" in text


def test_a_validation_accuracy_is_a_fraction_of_the_class_weighted_total():
    rows = frame("a y;p A;q B;q B")
    text = treeviz.explain(rows, class_weight={"A": 5}, prune="pre", validation=rows)
    assert "5/7 = 71.4%" in text and "7/7 = 100.0%" in text
