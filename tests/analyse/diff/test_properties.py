"""Diffs of random trees, against plain recursion and brute force."""

from collections import Counter

import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

import treeviz
from tests.support.tables import criteria, make, rounded, tables, thoroughly
from treeviz.analyse.diff import rules

MIRROR = {"grown": "pruned", "pruned": "grown", "added": "removed", "removed": "added"}


@st.composite
def pairs(draw, has_ids=(True, False), **shape):
    """Two trees from overlapping parts of one table, with a few cells changed."""
    made = draw(tables(**shape))
    random = np.random.default_rng(draw(st.integers(0, 10**6)))
    rows = made.frame.assign(n=[f"s{at}" for at in range(len(made.rows))])
    ids = {"id": "n", "no_id": False} if draw(st.sampled_from(has_ids)) else {"ignore": "n"}
    trees = []
    for _ in range(2):
        part = rows[
            (random.random(len(rows)) < draw(st.sampled_from([1, 0.9, 0.6]))) | (rows.index == 0)
        ].copy()
        if len(part) > 1:
            part.loc[part.index[-1], random.choice(made.frame.columns)] = None
            part.iloc[-1] = part.iloc[-1].fillna(part.iloc[0])
        learning = {
            "criterion": draw(criteria),
            "max_depth": draw(st.sampled_from([None, None, 2])),
        }
        trees.append(treeviz.build(part.reset_index(drop=True), **made.options | ids, **learning))
    return trees


def key(condition):
    return condition.attribute, condition.value if condition.op == "=" else condition.op


def held(node):
    samples = node.tree.samples
    classes = dict(zip(map(str, samples.ids), samples.classes, strict=True))
    return {
        sample: (node.tree.schema.classes[classes[sample]], rounded(weight))
        for sample, weight in zip(node.ids, node.weights, strict=True)
    }


def numbers(node):
    facts = [{k: rounded(v) for k, v in each.items()} for each in (node.counts, node.gains)]
    return facts, node.tree.schema.id_column and held(node)


def reference(old, new, path=()):
    if old is None or new is None:
        yield "added" if new else "removed", path
    elif old.split != new.split:
        yield "grown" if not old.split else "split" if new.split else "pruned", path
    else:
        if old.threshold != new.threshold:
            yield "threshold", path
        elif not old.split and old.label != new.label:
            yield "label", path
        elif numbers(old) != numbers(new):
            yield "numbers", path
        was, now = ({key(c.condition): c for c in node.children} for node in (old, new))
        for branch in now | was:
            yield from reference(was.get(branch), now.get(branch), (*path, branch))


def found(diff):
    return [(change.kind, tuple(map(key, change.path))) for change in diff.changes]


@given(tables(), criteria)
def test_a_tree_has_no_diff_with_itself(made, criterion):
    diff = treeviz.diff(made.build(criterion=criterion), made.build(criterion=criterion))
    assert (diff.changes, diff.flips, diff.rules, diff.differences) == ([], [], [], [])


@thoroughly
@given(pairs())
def test_changes_equal_those_of_a_recursive_comparison_and_mirror_with_the_sides(trees):
    changes = found(treeviz.diff(*trees))
    assert changes == list(reference(trees[0].root, trees[1].root))
    mirrored = [(MIRROR.get(kind, kind), path) for kind, path in found(treeviz.diff(*trees[::-1]))]
    assert Counter(changes) == Counter(mirrored)


@thoroughly
@given(pairs(has_ids=[True]))
def test_movers_are_listed_at_the_highest_node_that_explains_them(trees):
    def gained(one, other):
        return set(one.ids if one else ()) - set(other.ids if other else ())

    diff = treeviz.diff(*trees)
    for change in diff.changes:
        old, new, above = change.old, change.new, change.nodes[-1]
        parents = [None, None]
        if above.parent:
            parents = [tree.root for tree in trees]
            for step in change.path[:-1]:
                parents = [
                    next(c for c in p.children if key(c.condition) == key(step)) for p in parents
                ]
        assert set(change.entered) == gained(new, old) - gained(*parents[::-1])
        assert set(change.left) == gained(old, new) - gained(*parents)


def test_too_many_regions_give_the_heaviest_and_say_so(cli, monkeypatch):
    monkeypatch.setattr(rules, "_MOST_REGIONS", 50)
    for seed in (1, 2):
        pd.DataFrame(make(seed, 400, 8, 0, 3, 2).rows).to_csv(f"{seed}.csv", index=False)
    diff = treeviz.diff("1.csv", "2.csv")
    assert diff.rules and not diff.disagreement.is_complete
    out = cli("diff", "1.csv", "2.csv").out
    assert "too many to list" in out and len(out.splitlines()) < 100


def test_too_many_regions_still_give_the_rule_with_the_most_flips(monkeypatch):
    sides = [pd.DataFrame(make(seed, 400, 8, 0, 3, 2).rows) for seed in (1, 2)]
    everything = treeviz.diff(*sides).rules
    monkeypatch.setattr(rules, "_MOST_REGIONS", 1)
    monkeypatch.setattr(rules, "_HEAVY_SHARE", 1)
    found = treeviz.diff(*sides).disagreement
    assert not found.is_complete and found.rules[0].weight == everything[0].weight > 1
