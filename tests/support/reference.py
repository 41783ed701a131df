"""A plain recursive ID3 with C4.5's additions. It shares no code with treeviz."""

from collections import Counter
from dataclasses import dataclass, field
from itertools import pairwise
from math import log2

TIE = 1e-9


@dataclass
class Node:
    weights: dict
    label: str
    entropy: float = 0.0
    gains: dict = field(default_factory=dict)
    scores: dict = field(default_factory=dict)
    split: str | None = None
    threshold: float | None = None
    children: list = field(default_factory=list)

    def preorder(self):
        yield self
        for child in self.children:
            yield from child.preorder()


def entropy(weights):
    total = sum(weights)
    return -sum(w / total * log2(w / total) for w in weights if w > 0)


def gini(weights):
    return 1 - sum((w / sum(weights)) ** 2 for w in weights)


class Reference:
    """Rows are dicts, with None for a missing value and the class under "y"."""

    def __init__(self, rows, numeric, criterion="gain", max_depth=None):
        self.rows, self.numeric, self.criterion, self.max_depth = (
            rows,
            numeric,
            criterion,
            max_depth,
        )
        self.values = {
            name: list(dict.fromkeys(row[name] for row in rows if row[name] is not None))
            for name in rows[0]
            if name != "w"
        }

    def tree(self):
        attributes = [name for name, values in self.values.items() if name != "y" and values]
        return self.grow({at: row.get("w", 1) for at, row in enumerate(self.rows)}, attributes, 0)

    def classes(self, weights):
        counts = Counter()
        for at, weight in weights.items():
            counts[self.rows[at]["y"]] += weight
        return counts

    def parts(self, known, name, threshold):
        if threshold is None:
            tests = [lambda v, value=value: v == value for value in self.values[name]]
        else:
            tests = [lambda v: v <= threshold, lambda v: v > threshold]
        return [{at: w for at, w in known.items() if test(self.rows[at][name])} for test in tests]

    def fall(self, impurity, known, parts, whole):
        def mass(weights):
            return sum(weights.values()) * impurity(self.classes(weights).values())

        return (mass(known) - sum(mass(part) for part in parts if part)) / whole

    def attempt(self, weights, name):
        """(gain, score, threshold, parts); parts is None where the attribute cannot split."""
        whole = sum(weights.values())
        known = {at: w for at, w in weights.items() if self.rows[at][name] is not None}
        seen = sorted({self.rows[at][name] for at in known})
        own_gini = gini(self.classes(weights).values())
        if len(seen) < 2 or len(self.classes(known)) < 2:
            return 0, own_gini if self.criterion == "gini" else 0, None, None
        cuts = [(a + b) / 2 for a, b in pairwise(seen)] if name in self.numeric else [None]
        impurity = gini if self.criterion == "gini" else entropy
        falls = [self.fall(impurity, known, self.parts(known, name, cut), whole) for cut in cuts]
        cut = next(cut for cut, fall in zip(cuts, falls, strict=True) if fall >= max(falls) - TIE)
        parts = self.parts(known, name, cut)
        gain = self.fall(entropy, known, parts, whole)
        sizes = [sum(part.values()) for part in parts] + [whole - sum(known.values())]
        scores = {"gain": gain, "gain-ratio": gain / entropy(sizes), "gini": own_gini - max(falls)}
        return gain, scores[self.criterion], cut, parts

    def grow(self, weights, attributes, depth):
        counts = self.classes(weights)
        most = max(counts.values())
        label = next(name for name in self.values["y"] if counts[name] >= most * (1 - TIE))
        node = Node(weights, label, entropy(counts.values()))
        if len(counts) == 1:
            return node
        attempts = {name: self.attempt(weights, name) for name in attributes}
        node.gains = {name: attempt[0] for name, attempt in attempts.items()}
        node.scores = {name: attempt[1] for name, attempt in attempts.items()}
        able = [name for name in attributes if attempts[name][3]]
        if not able or depth == self.max_depth or sum(weights.values()) < 1 - TIE:
            return node
        if self.criterion == "gain-ratio":
            average = sum(node.gains[name] for name in able) / len(able)
            able = [name for name in able if node.gains[name] >= average - TIE]
        merit = {name: node.scores[name] * (-1 if self.criterion == "gini" else 1) for name in able}
        node.split = next(name for name in able if merit[name] >= max(merit.values()) - TIE)
        _, _, node.threshold, parts = attempts[node.split]
        known_weight = sum(sum(part.values()) for part in parts)
        missing = {at: w for at, w in weights.items() if self.rows[at][node.split] is None}
        remaining = [name for name in attributes if name != node.split or name in self.numeric]
        for part in parts:
            share = sum(part.values()) / known_weight
            below = dict(sorted((part | {at: w * share for at, w in missing.items()}).items()))
            node.children.append(
                self.grow(below, remaining, depth + 1) if part else Node({}, label)
            )
        return node
