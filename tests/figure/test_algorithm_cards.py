"""What the cards and headings of C4.5, CART and regression trees say."""

import re

import numpy as np
import pandas as pd
import pytest

import treeviz
from tests.support.grown import grown
from tests.support.paths import SAMPLES, WATERMELON
from tests.support.svg import NAMESPACE, Sheet, by_number
from treeviz.cli.run import run
from treeviz.tree.model import Reason
from treeviz.tree.scores import Obstacle
from treeviz.wording.english import PHRASES


def words(source, **options):
    return " ".join(Sheet(source, **options).texts)


def card(source, number=1, **options):
    return " ".join(by_number(source, **options)[number].texts)


def houses(unit):
    random = np.random.default_rng(0)
    area = random.integers(40, 200, 120)
    return pd.DataFrame({"area": area, "y": (area + random.normal(0, 15, 120)) * unit + 0.5e-9})


def test_every_reason_and_obstacle_has_a_phrase():
    assert {*Reason, *(f"obstacle_{each}" for each in Obstacle)} <= set(PHRASES)


def test_a_cart_card_has_the_books_gini_values_and_divisions():
    text = card(SAMPLES / "buys_computer.csv", algorithm="cart")
    assert "Gini 0.459" in text and "entropy" not in text and "gain" not in text
    assert "age = middle_aged 0.357 student = no 0.367 credit_rating = fair 0.429" in text
    assert "income = high 0.443" in text and "candidate Gini index" in text


def test_a_small_cart_tree_is_not_said_to_be_pruned():
    text = words(SAMPLES / "loan.csv", algorithm="cart")
    assert "CART" in text and "not pruned" in text and "α" not in text
    assert "pruned" not in words(SAMPLES / "loan.csv", algorithm="cart", detail="summary")


@pytest.mark.parametrize("detail", ["full", "summary"])
def test_id3_is_named_only_where_the_tree_is_id3s(detail):
    assert "17 samples, ID3" in words(WATERMELON, detail=detail)
    for other in {"criterion": "gini"}, {"splits": "binary"}:
        assert "ID3" not in words(WATERMELON, detail=detail, **other)


def test_a_path_writes_a_threshold_as_its_branch_does():
    text = words(SAMPLES / "ten_points.csv", target="y", max_depth=2, node=4)
    assert "Where x ≤ 6.5 and x > 3.5" in text


def test_a_forced_root_is_marked_at_every_detail():
    for detail in ("full", "compact", "summary", "minimal"):
        cards = Sheet(SAMPLES / "play_tennis.csv", root="Wind", detail=detail).cards
        assert [each.texts[:2] for each in cards if "forced" in each.texts] == [["forced", "Wind?"]]


def test_a_candidate_that_could_not_win_says_why():
    frame = pd.DataFrame(
        {"a": list("ppppqqqq"), "rare": list("xyyyyyyy"), "x": [1, 3, 5, 8, 2, 4, 6, 7]}
    ).assign(y=list("uuuuvvvv"))
    text = words(frame, algorithm="c4.5", numeric="x")
    assert re.search(r"rare too few", text) and re.search(r"x ≤ \S+ penalty", text)
    assert "too few: no split on it has two branches of 2 or more samples" in text


def test_a_raised_node_and_a_cut_node_give_their_estimates(shared):
    tree = grown(shared / "uci" / "credit-g.csv", "c4.5")
    raised = card(tree, 105, node=105, depth=0)
    assert "raised in place of other_parties" in raised
    assert raised.index("other_parties 0.") < raised.index("purpose 0.")
    # C4.5's formula gives 50.99 for 46 errors in 394, at a confidence of 0.25.
    assert tree.node(124).counts == {"good": 348, "bad": 46}
    assert "pruned: 50.99 vs" in card(tree, 124, node=124)
    assert "estimated errors as a leaf vs as a subtree" in words(tree, node=124)


@pytest.mark.parametrize("unit", [3000, 1, 2e-6])
@pytest.mark.parametrize("precision", [1, 3])
def test_a_printed_alpha_gives_the_same_tree_and_makes_its_cut(unit, precision):
    frame, options = houses(unit), {"target": "y", "algorithm": "cart"}
    tree = treeviz.build(frame, **options)
    text = words(tree, precision=precision)
    again = treeviz.build(frame, alpha=float(re.search(r"at α = (\S+)", text)[1]), **options)
    assert [node.path for node in again.nodes] == [node.path for node in tree.nodes]
    leaf = next(node for node in tree.nodes if node.reason == "cost-pruned")
    own = re.search(r"α ≥ (\S+)", card(tree, leaf.number, precision=precision))[1]
    milder = treeviz.build(frame, alpha=float(own), **options)
    assert [node.split for node in milder.nodes if node.path == leaf.path] == [None]


def test_a_regression_card_has_the_books_means():
    options = {"target": "y", "max_depth": 1}
    root, low, high = (
        " ".join(c.texts) for c in Sheet(SAMPLES / "ten_points.csv", **options).cards
    )
    # The squared error falls from 19.11 to 1.93, over ten points.
    assert "mean 7.31 SD 1.38 variance 1.911 n = 10" in root and "x ≤ 6.5 1.718" in root
    assert low.startswith("6.24 ") and "n = 6 IDs 1–6" in low and high.startswith("8.91 ")


@pytest.mark.parametrize("unit", [3000, 2e-6])
def test_numbers_of_any_size_keep_their_significant_digits(unit):
    frame = houses(unit)
    text = card(frame, target="y", max_depth=1).replace(",", "")
    truth = {"mean": frame.y.mean(), "SD": frame.y.std(ddof=0), "variance": frame.y.var(ddof=0)}
    for name, value in truth.items():
        written = re.search(rf"{name} (\S+)", text)[1]
        assert float(written) == pytest.approx(value, rel=0.005) and len(written) <= 9


@pytest.mark.parametrize("theme", ["default", "print", "dark"])
def test_leaves_are_shaded_in_the_order_of_their_means(theme):
    frame = pd.DataFrame({"a": list("pqrst") * 2, "y": [3.5, 0.5, 9.5, 6.5, 1.5] * 2})
    sheet = Sheet(frame, target="y", theme=theme)
    frames = [p for p in sheet.root.iter(f"{NAMESPACE}path") if p.get("stroke") != "none"]
    fills = [p.get("fill") for p in frames if p.get("fill") != "none"][1:]
    lightness = [np.dot(list(bytes.fromhex(fill[1:])), [0.21, 0.72, 0.07]) for fill in fills]
    strength = lightness if theme == "dark" else np.negative(lightness)
    assert np.argsort(strength).tolist() == np.argsort(frame.y[:5].tolist()).tolist()
    assert {"0", "10"} <= set(sheet.texts)


@pytest.mark.parametrize("values", [[2.5] * 4, [0.0] * 4, [1e9 + 0.5, 1e9 + 0.75] * 2])
def test_targets_that_hardly_vary_are_drawn(values):
    frame = pd.DataFrame({"a": list("pqpq"), "y": values})
    leaf = Sheet(frame, target="y", numeric="y").cards[-1]
    assert float(leaf.texts[0].replace(",", "")) == values[-1]


def test_mermaid_says_what_the_cards_say():
    text = treeviz.draw(SAMPLES / "ten_points.csv", "mmd", target="y", max_depth=1).decode()
    assert "mean 7.31, SD 1.38, variance 1.911" in text and "<b>6.24</b>" in text


def test_win_rates_are_those_of_stability_and_are_worked_once(shared, monkeypatch):
    from treeviz.analyse import stability

    tree = grown(shared / "uci" / "titanic.csv")
    expected = treeviz.stability(tree, depth=1, seed=4)[2]
    worked, resamples = [], stability.resamples
    monkeypatch.setattr(
        stability,
        "resamples",
        lambda node, seed: worked.append(node.number) or resamples(node, seed),
    )
    cards = by_number(tree, stability=True, seed=4)
    assert sorted(worked) == sorted(n for n, each in cards.items() if "win rate" in each.texts)
    rates = [text for text in cards[2].texts if text.endswith("%")]
    assert rates == [f"{share:.0%}" for share in expected.values()]


def test_win_rates_need_the_table(tmp_path):
    treeviz.save(treeviz.build(WATERMELON), tmp_path / "tree.json")
    with pytest.raises(treeviz.TreevizError, match="needs the table"):
        treeviz.draw(tmp_path / "tree.json", stability=True)


def test_cuts_at_one_alpha_each_keep_it_on_their_card():
    # Each subtree removes 5/14 x 0.32 of the Gini value with two more leaves: 0.05714.
    cards = by_number(SAMPLES / "buys_computer.csv", algorithm="cart", alpha=0.06)
    assert [n for n, each in cards.items() if "α ≥ 0.0572" in " ".join(each.texts)] == [3, 4]


def test_only_an_unpruned_tree_that_is_folded_is_offered_pruning(shared, caplog):
    caplog.set_level("INFO", "treeviz")
    for algorithm, is_offered in ("id3", True), ("c4.5", False):
        caplog.clear()
        treeviz.draw(grown(shared / "uci" / "car.csv", algorithm), "dot")
        assert "folded" in caplog.text
        assert ("--algorithm cart or c4.5" in caplog.text) == is_offered


def test_the_terminal_tree_has_means_and_win_rates(capfd):
    table = str(SAMPLES / "ten_points.csv")
    assert not run(["build", table, "--target", "y", "--max-depth", "1", "--stability", "-q"])
    lines = [" ".join(line.split()) for line in capfd.readouterr().out.splitlines()]
    assert {"variance mean SD n IDs", "#1 x? 1.911 7.31 1.38 10 1–10"} <= set(lines)
    assert "│ decrease in variance / win rate: *x ≤ 6.5 1.718 / 100%" in lines


def test_a_models_split_on_being_missing_says_so():
    model = pytest.importorskip("sklearn.tree").DecisionTreeClassifier()
    rows, classes = pd.DataFrame({"age": [1, 2, 3, None, None]}), list("uuuvv")
    tree = treeviz.from_sklearn(model.fit(rows, classes), rows, classes)
    assert "age is missing" in card(tree) and "inf" not in card(tree)
    assert "Where age is known" in words(tree, node=2)
