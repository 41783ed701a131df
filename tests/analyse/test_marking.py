"""Marking is checked against brute force: every tree that some tie-break gives, and its edits."""

from collections import Counter
from itertools import chain, combinations, islice, pairwise, product
from math import isclose, log2
from pathlib import Path
from random import Random
from statistics import fmean, pvariance

import pandas as pd
import pytest

import treeviz

NAMES = ["a", "b", "x"]
METHODS = {
    "gain": {},
    "gain-ratio": {"criterion": "gain-ratio"},
    "gini": {"algorithm": "cart", "prune": "none"},
    "variance": {"splits": "binary"},
    "shallow": {"max_depth": 1},
}


def random_rows(random, method):
    answers = [10.5, 12.5, 17.5] if method == "variance" else ["yes", "no", "maybe"]
    rows = [
        {"a": random.choice("pqr"), "b": random.choice("uv"), "x": random.randint(1, 4) + 0.25}
        for _ in range(9)
    ]
    return [row | {"y": random.choice(answers)} for row in rows]


def entropy(counts):
    return -sum(n / sum(counts) * log2(n / sum(counts)) for n in counts)


class BruteForce:
    """A tree is an answer, or a dict from each branch's line to its tree."""

    def __init__(self, method):
        self.method = method

    def impurity(self, rows):
        targets = [row["y"] for row in rows]
        if self.method == "variance":
            return pvariance(targets)
        counts = list(Counter(targets).values())
        return (
            1 - sum((n / len(rows)) ** 2 for n in counts)
            if self.method == "gini"
            else entropy(counts)
        )

    def gain(self, rows, split):
        return self.impurity(rows) - sum(
            len(p) / len(rows) * self.impurity(p) for p in split.values()
        )

    def splits(self, rows, name):
        """Every split on an attribute, as a dict from each branch's line to its rows."""
        values = sorted({row[name] for row in rows})
        if name == "x":
            # Not the midpoint: any threshold that parts the rows alike is right.
            sides = [
                {f"x <= {low + 0.1}": values[: at + 1], f"x > {low + 0.1}": values[at + 1 :]}
                for at, (low, _) in enumerate(pairwise(values))
            ]
        elif self.method in ("gini", "variance"):
            seconds = (each for n in range(1, len(values)) for each in combinations(values[1:], n))
            sets = ([[v for v in values if v not in second], second] for second in seconds)
            sides = [{f"{name} in {{{', '.join(s)}}}": s for s in pair} for pair in sets]
        else:
            sides = [{f"{name} = {value}": [value] for value in values}] * (len(values) > 1)
        return [
            {line: [row for row in rows if row[name] in taken] for line, taken in each.items()}
            for each in sides
        ]

    def winners(self, rows, depth):
        if len({row["y"] for row in rows}) == 1 or (self.method == "shallow" and depth >= 1):
            return []
        best = [top(self.splits(rows, name), lambda s: self.gain(rows, s)) for name in NAMES]
        if self.method != "gain-ratio":
            return top(list(chain(*best)), lambda s: self.gain(rows, s))
        best = list(filter(None, best))
        average = fmean(self.gain(rows, each[0]) for each in best) if best else 0

        def ratio(split):
            return self.gain(rows, split) / entropy(list(map(len, split.values())))

        choices = (
            [split for split in choice if self.gain(rows, split) >= average - 1e-9]
            for choice in product(*best)
        )
        return [split for choice in choices for split in top(choice, ratio)]

    def answers(self, rows):
        targets = [row["y"] for row in rows]
        if self.method == "variance":
            return [f"{fmean(targets):.2f}"]
        return top(sorted(set(targets)), targets.count)

    def trees(self, rows, depth=0):
        if not (winners := self.winners(rows, depth)):
            yield from self.answers(rows)
        for split in winners:
            for below in product(*(self.trees(part, depth + 1) for part in split.values())):
                yield dict(zip(split, below, strict=True))

    def finished(self, split, depth):
        return {line: next(self.trees(part, depth + 1)) for line, part in split.items()}

    def edits(self, tree, rows, depth=0):
        """Each tree that is one wrong step away, with the kind and the depth of that step."""
        winners = self.winners(rows, depth)
        every = [split for name in NAMES for split in self.splits(rows, name)]
        for split in (each for each in every if each not in winners):
            rivals = {next(iter(each))[0] for each in winners}
            kind = "threshold" if next(iter(split))[0] in rivals else "split"
            yield self.finished(split, depth), kind if winners else "late", depth
        if isinstance(tree, str):
            wrong = [f"{float(tree) + 0.02:.3f}"] if self.method == "variance" else self.classes
            yield from ((each, "answer", depth) for each in wrong if each not in self.answers(rows))
            return
        yield self.answers(rows)[0], "early", depth
        for line, part in next(each for each in every if list(each) == list(tree)).items():
            yield tree | {line: {}}, "missing", depth + 1
            if " = " in line or "x" in line:
                yield {key: tree[key] for key in tree if key != line}, "missing", depth + 1
            for edited, *found in self.edits(tree[line], part, depth + 1):
                yield tree | {line: edited}, *found


def top(items, score):
    best = max(map(score, items), default=0)
    return [each for each in items if isclose(score(each), best, abs_tol=1e-9)]


def text(tree, depth=0):
    if isinstance(tree, str):
        return f": {tree}\n"
    lines = ("  " * depth + line + text(below, depth + 1) for line, below in tree.items())
    return "\n" + "".join(lines)


def graded(rows, trees, method):
    paths = [Path(f"{at}.txt") for at in range(len(trees))]
    for path, tree in zip(paths, trees, strict=True):
        path.write_text(text(tree))
    grades = treeviz.grade(pd.DataFrame(rows), paths, target="y", no_id=True, **METHODS[method])
    assert [each.error for each in grades if each.error] == []
    return [[(each.kind, len(each.path)) for each in grade.mistakes] for grade in grades]


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("method", METHODS)
def test_every_tie_break_is_right_and_every_wrong_step_is_found(in_scratch_folder, method, seed):
    random, brute = Random(seed), BruteForce(method)
    rows = random_rows(random, method)
    brute.classes = sorted({row["y"] for row in rows})
    right = list(islice(brute.trees(rows), 500))
    right = random.sample(right, min(len(right), 30))
    edits = list(brute.edits(right[0], rows))
    found = graded(rows, right + [tree for tree, *_ in edits], method)
    for tree, mistakes in zip(right, found, strict=False):
        assert mistakes == [], text(tree)
    for (tree, *step), mistakes in zip(edits, found[len(right) :], strict=True):
        assert mistakes == [tuple(step)], text(tree)


def test_under_the_gain_ratio_two_thresholds_are_compared_by_their_gains(table):
    Path("answer.txt").write_text("x <= 2: A\nx > 2: B\n")
    rows = table("x,y\n1.5,A\n2.5,A\n3.5,B\n4.5,B")
    first, *_ = treeviz.grade(rows, "answer.txt", criterion="gain-ratio").mistakes
    assert "(gain 0.311). x ≤ 3 has 1.000" in first.message
