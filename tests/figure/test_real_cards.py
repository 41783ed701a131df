"""Cards of large tables: their counts add up, and their lines are few and short."""

import re
from collections import defaultdict
from decimal import Decimal
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest

import treeviz
from tests.support.paths import WATERMELON
from tests.support.svg import Sheet
from treeviz.figure.tree_subject import TreeSubject
from treeviz.options.declarations import DrawOptions
from treeviz.options.option import resolve


def patchy(seed=0, n=600):
    random = np.random.default_rng(seed)
    numbers = random.integers(0, 4, (n, 4))
    frame = pd.DataFrame(np.array(list("pqrs"))[numbers], columns=list("abcd"))
    frame = frame.mask(random.random((n, 4)) < 0.2)
    return frame.assign(y=np.array(list("uvw"))[(numbers[:, 0] + random.integers(0, 3, n)) // 2])


def cards_by_node(tree, detail):
    writer = TreeSubject(tree, resolve(DrawOptions, {})).drawn_at(detail).writer
    return {node: writer.card(node) for node in tree.nodes if node.weight}


def number(text):
    return Decimal(0 if text.startswith("<") else text)


def classes(*cards):
    totals = defaultdict(Decimal)
    for count in (count for card in cards for count in card.counts):
        name, text = count.text.split(": ")
        totals[name] += number(text)
    return totals


@pytest.mark.parametrize("seed", range(3))
def test_classes_add_up_to_n_and_to_those_of_the_split_above(seed):
    cards = cards_by_node(treeviz.build(patchy(seed)), "full")
    for node, card in cards.items():
        counts = classes(card)
        assert {name: float(n) for name, n in counts.items()} == pytest.approx(node.counts, abs=0.1)
        assert not card.samples or number(card.samples) == sum(counts.values())
        if node.split:
            assert classes(*(cards[each] for each in node.children if each.weight)) == counts


@pytest.mark.parametrize("n", [40, 600])
@pytest.mark.parametrize("is_numeric", [False, True])
def test_a_summarys_branches_add_up_to_their_split(n, is_numeric):
    frame = patchy(n=n)
    frame = frame.assign(y=frame.index / 7) if is_numeric else frame
    cards = cards_by_node(treeviz.build(frame, target="y", algorithm="id3"), "summary")
    sizes = {node: number(card.samples or card.share.split()[-1]) for node, card in cards.items()}
    for node, size in sizes.items():
        assert abs(float(size) - node.n_samples) < 1
        assert not node.split or size == sum(sizes.get(each, 0) for each in node.children)


def test_a_large_node_lists_whole_samples_first_on_one_line():
    frame = patchy()
    frame.loc[:3, "a"] = None
    for card in Sheet(frame, root="a", max_depth=1).cards[1:]:
        line = card.texts[card.texts.index("IDs") + 1]
        assert re.fullmatch(r"[\d, –]+ \+\d+ more", line)


@pytest.mark.parametrize("algorithm", ["c4.5", "cart"])
@pytest.mark.parametrize("lang", ["en", "zh"])
def test_a_pruned_leaf_has_one_line_below_its_ids(algorithm, lang):
    cards = Sheet(patchy(), algorithm=algorithm, lang=lang).cards
    leaves = [each.texts for each in cards if not each.texts[0].endswith("?")]
    ends = [texts[-2] for texts in leaves if {"IDs", "样本"} & set(texts)]
    assert ends and all(re.search(r"\+\d+ more$|另 \d+ 个$", line) for line in ends)


@pytest.mark.parametrize("algorithm", ["id3", "cart"])
def test_where_gains_are_small_the_best_fills_its_bar(algorithm):
    tree = treeviz.build(patchy(), algorithm=algorithm, max_depth=2, prune="none")
    for node, card in cards_by_node(tree, "full").items():
        if node.split:
            gains = np.array([node.decrease_by(each) for each in node.candidates])
            assert [row.bar for row in card.rows] == pytest.approx(gains / gains.max(), abs=1e-4)


def test_a_textbooks_bars_are_shares_of_the_entropy():
    tree = treeviz.build(WATERMELON)
    bar = cards_by_node(tree, "full")[tree.root].rows[0].bar
    assert bar == pytest.approx(0.381 / 0.998, abs=0.001)


def test_a_boosted_threshold_has_no_digits_that_single_precision_added():
    ensemble = pytest.importorskip("sklearn.ensemble")
    rows = pd.DataFrame({"x": np.random.default_rng(0).uniform(10, 99, 900).round(2)}, dtype="f4")
    y = (rows.x // 9 % 2).astype(int)
    model = ensemble.HistGradientBoostingClassifier(max_iter=1).fit(rows, y)
    text = " ".join(Sheet(treeviz.from_sklearn(model, rows, y, tree=0)).texts)
    decimals = re.findall(r"[≤<] \d+\.(\d+)", text)
    assert decimals and max(map(len, decimals)) <= 3


def test_a_chart_gives_the_counts_of_the_cards_below(shared):
    options = {"target": "Survived", "algorithm": "cart", "alpha": 0.01, "detail": "summary"}
    texts = Sheet(shared / "uci" / "titanic.csv", charts=True, **options).texts
    # 546.5 men over 6.5 years part into 119 and 427.5.
    assert {"n = 546", "119", "427", "88% of 427"} <= {*texts, *map(" ".join, pairwise(texts))}
