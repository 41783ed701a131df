"""A plain recursive C4.5, written from J48's rules. It shares no code with treeviz."""

from itertools import pairwise
from math import log2, sqrt
from statistics import NormalDist

from tests.support.reference import Node, Reference, entropy

NEAR = 1e-6


def extra_errors(n, e, confidence):
    if e < 1:
        base = n * (1 - confidence ** (1 / n))
        return base + e * (extra_errors(n, 1, confidence) - base)
    if e + 0.5 >= n:
        return max(n - e, 0)
    z, f = NormalDist().inv_cdf(1 - confidence), (e + 0.5) / n
    upper = f + z * z / (2 * n) + z * sqrt(f / n - f * f / n + z * z / (4 * n * n))
    return n * upper / (1 + z * z / n) - e


def total(weights):
    return sum(weights.values())


class C45(Reference):
    def __init__(self, rows, numeric, min_leaf=2, confidence=0.25):
        super().__init__(rows, numeric)
        self.min_leaf, self.confidence = min_leaf, confidence

    def known(self, weights, name):
        return {at: w for at, w in weights.items() if self.rows[at][name] is not None}

    def attempt(self, weights, name):
        """(gain, ratio, threshold), or None where the attribute is no candidate."""
        whole, known, threshold = total(weights), self.known(weights, name), None
        if name in self.numeric:
            least = max(self.min_leaf, min(25, 0.1 * total(known) / len(self.values["y"])))
            cuts = [
                (a + b) / 2
                for a, b in pairwise(sorted({self.rows[at][name] for at in known}))
                if min(map(total, self.parts(known, name, (a + b) / 2))) >= least - NEAR
            ]
            gains = [self.fall(entropy, known, self.parts(known, name, c), whole) for c in cuts]
            if not cuts or (gain := max(gains) - log2(len(cuts)) / whole) < NEAR:
                return None
            cut = next(c for c, g in zip(cuts, gains, strict=True) if g >= max(gains) - NEAR)
            threshold = max(value for value in self.values[name] if value <= cut)
        parts = self.parts(known, name, threshold)
        if threshold is None:
            if sum(total(part) >= self.min_leaf - NEAR for part in parts) < 2:
                return None
            gain = self.fall(entropy, known, parts, whole)
        return gain, gain / entropy([*map(total, parts), whole - total(known)]), threshold

    def leaf(self, weights, label=None):
        counts = self.classes(weights)
        if weights:
            most = max(counts.values()) * (1 - 1e-9)
            label = next(name for name in self.values["y"] if counts[name] >= most)
        return Node(weights, label)

    def branches(self, node, weights):
        parts = self.parts(self.known(weights, node.split), node.split, node.threshold)
        missing = {at: w for at, w in weights.items() if self.rows[at][node.split] is None}
        known = sum(map(total, parts))
        return [
            part and part | {at: w * total(part) / known for at, w in missing.items()}
            for part in parts
        ]

    def grow(self, weights, attributes, depth, label=None):
        node = self.leaf(weights, label)
        if len(self.classes(weights)) < 2:
            return node
        tried = {name: each for name in attributes if (each := self.attempt(weights, name))}
        average = sum(each[0] for each in tried.values()) / max(len(tried), 1)
        ratios = {n: each[1] for n, each in tried.items() if each[0] >= average - 1e-3}
        if not ratios or max(ratios.values()) <= NEAR:
            return node
        node.split = next(n for n in ratios if ratios[n] >= max(ratios.values()) - NEAR)
        node.threshold = tried[node.split][2]
        node.children = [
            self.grow(part, attributes, depth + 1, node.label)
            for part in self.branches(node, weights)
        ]
        return node

    def errors(self, node):
        return total(node.weights) - self.classes(node.weights)[node.label]

    def estimate(self, node):
        if node.children:
            return sum(map(self.estimate, node.children))
        n, e = total(node.weights), self.errors(node)
        return e + extra_errors(n, e, self.confidence) if n else 0

    def collapsed(self, node):
        below = sum(self.errors(each) for each in node.preorder() if not each.children)
        if below >= self.errors(node) - 1e-3:
            return Node(node.weights, node.label)
        node.children = list(map(self.collapsed, node.children))
        return node

    def refilled(self, node, weights, label=None):
        new = self.leaf(weights, label)
        new.split, new.threshold = node.split, node.threshold
        if node.children:
            parts = zip(node.children, self.branches(node, weights), strict=True)
            new.children = [self.refilled(child, part, new.label) for child, part in parts]
        return new

    def pruned(self, node):
        if not node.children:
            return node
        node.children = list(map(self.pruned, node.children))
        most = max(total(child.weights) for child in node.children)
        heaviest = [child for child in node.children if total(child.weights) >= most - NEAR][-1]
        leaf, raised = Node(node.weights, node.label), self.refilled(heaviest, node.weights)
        as_leaf, as_split, as_raised = map(self.estimate, (leaf, node, raised))
        if as_leaf <= min(as_split, as_raised) + 0.1 + NEAR:
            return leaf
        return self.pruned(raised) if as_raised <= as_split + 0.1 + NEAR else node
