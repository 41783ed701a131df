"""x"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import ceil, floor, fsum, log10, sqrt
from typing import Self

import numpy as np

from treeviz.base.digits import grouped
from treeviz.base.segments import Floats
from treeviz.figure.figure import Card, Swatch
from treeviz.figure.themes import COLOURED_CLASSES, FIRST_SHADE, SHADES, TRACK
from treeviz.table.scale import Scale
from treeviz.tree.ties import TOLERANCE
from treeviz.tree.tree import Node, Tree
from treeviz.wording.wording import Wording, largest_classes

# A few extreme samples must not leave all the others one colour.
_TAILS = (0.02, 0.98)
_MOST_STEPS = 5
_SHORTEST_BAR = 0.03


@dataclass(frozen=True)
class Shading:
    ticks: tuple[float, ...]
    """Round numbers, evenly spaced from one end of the scale to the other."""
    scale: Scale
    means: tuple[float, float]
    """The lowest and the highest of any node."""

    @classmethod
    def of(cls, trees: Sequence[Tree]) -> Self | None:
        """None where the target is a class."""
        trees = [tree for tree in trees if tree.schema.is_regression]
        if not trees:
            return None
        targets = np.concatenate([np.asarray(tree.samples.targets) for tree in trees])
        means = np.concatenate([tree.statistics.mean for tree in trees])
        low, high = np.quantile(targets, _TAILS).tolist()
        if low == high:
            low, high = float(targets.min()), float(targets.max())
        ends = float(means.min()), float(means.max())
        return cls(_round_ticks(low, high), trees[0].schema.target_scale, ends)

    def colour(self, value: float) -> int:
        return FIRST_SHADE + round(self._place(value) * (SHADES - 1))

    def bar(self, mean: float, deviation: float) -> tuple[Swatch, ...]:
        """The axis, coloured for one standard deviation each side of the mean."""
        start, stop = self._place(mean - deviation), self._place(mean + deviation)
        length = max(stop - start, _SHORTEST_BAR)
        start = min(start, 1 - length)
        parts = (TRACK, start), (self.colour(mean), length), (TRACK, 1 - start - length)
        return tuple(Swatch(colour, "", round(share, 3)) for colour, share in parts if share > 1e-3)

    def legend(self) -> tuple[Swatch, ...]:
        texts = [grouped(self.scale.text(tick)) for tick in self.ticks]
        if self.means[0] < self.ticks[0]:
            texts[0] = f"≤ {texts[0]}"
        if self.means[1] > self.ticks[-1]:
            texts[-1] = f"≥ {texts[-1]}"
        return tuple(map(Swatch, map(self.colour, self.ticks), texts))

    def _place(self, value: float) -> float:
        low, high = self.ticks[0], self.ticks[-1]
        place = min(max((value - low) / (high - low), 0), 1)
        # The last digits of a sum must not choose between two shades.
        return round(place / TOLERANCE) * TOLERANCE


def _round_ticks(low: float, high: float) -> tuple[float, ...]:
    if high - low <= 1e-12 * abs(high):
        low, high = low - (abs(low) or 1) / 2, high + (abs(high) or 1) / 2
    power = floor(log10((high - low) / _MOST_STEPS))
    steps = (size * 10.0**power for size in (1, 2, 5, 10, 20))
    step = next(step for step in steps if ceil(high / step) - floor(low / step) <= _MOST_STEPS)
    counts = range(floor(low / step), ceil(high / step) + 1)
    return tuple(float(f"{count * step:.15g}") for count in counts)


Mix = tuple[tuple[Swatch, ...], tuple[Swatch, ...]]
"""The bar of a node's classes, and the counts that label it."""


@dataclass(frozen=True)
class TargetWriter:
    say: Wording
    colours: Mapping[str, int]
    shading: Shading | None
    listed_classes: int

    def legend(self) -> tuple[Swatch, ...]:
        if self.shading:
            return self.shading.legend()
        named = [
            Swatch(at, self.say.label(name))
            for name, at in self.colours.items()
            if at < COLOURED_CLASSES
        ]
        others = len(self.colours) - len(named)
        if others:
            named.append(Swatch(COLOURED_CLASSES, self.say("other_classes", n=others)))
        return tuple(named)

    def colour(self, node: Node) -> int | None:
        return self.colours[node.label] if node.mean is None else self._shade(node.mean)

    def joint_answer(self, nodes: Sequence[Node]) -> tuple[str, int | None]:
        """What several nodes would predict as one leaf, and its colour."""
        tree = nodes[0].tree
        if tree.schema.is_regression:
            mean = _pooled(nodes)[0]
            return self.say.quantity(tree, mean), self._shade(mean)
        weights = dict(zip(tree.schema.classes, _class_weights(nodes).tolist(), strict=True))
        [name] = largest_classes(weights, 1)
        return self.say.label(name), self.colours[name]

    def in_full(self, card: Card, nodes: Sequence[Node]) -> Card:
        """With the mix of these nodes' classes, or the mean and the spread of their numbers."""
        tree, say = nodes[0].tree, self.say
        if not tree.schema.is_regression:
            bar, counts = self._classes(tree, _class_weights(nodes))
            return card._replace(bar=bar, counts=counts)
        mean, deviation = _pooled(nodes)
        return card._replace(
            bar=self.shading.bar(mean, deviation) if self.shading else (),
            mean=say.quantity(tree, mean),
            deviation=say.quantity(tree, deviation) if deviation else "0",
            samples=say.weight(n_samples(nodes)),
        )

    def summed_up(self, card: Card, nodes: Sequence[Node]) -> Card:
        if card.kind == "empty":
            return card._replace(remarks=(self.say("no_samples"),))
        if nodes[0].tree.schema.is_regression:
            samples = self.say.rough_weight(n_samples(nodes))
            return self.in_full(card, nodes)._replace(deviation="", samples=samples)
        weights = _class_weights(nodes)
        bar, total = self._classes(nodes[0].tree, weights)[0], fsum(weights.tolist())
        if card.kind == "split":
            return card._replace(bar=bar, samples=self.say.rough_weight(n_samples(nodes)))
        part = weights.max() if card.kind == "rest" else weights[nodes[0].label_code]
        return card._replace(bar=bar, share=self.say.share(part / total, n_samples(nodes)))

    def _shade(self, mean: float) -> int | None:
        return self.shading.colour(mean) if self.shading else None

    def _classes(self, tree: Tree, weights: Floats) -> Mix:
        places = weights.nonzero()[0]
        names = [tree.schema.classes[at] for at in places.tolist()]
        counts = tuple(zip(names, weights[places].tolist(), strict=True))
        if counts not in self._mixes:
            self._mixes[counts] = self._mix(dict(counts))
        return self._mixes[counts]

    @cached_property
    def _mixes(self) -> dict[object, Mix]:
        """Most nodes of a large tree are small, and share a few mixes of classes."""
        return {}

    def _mix(self, present: dict[str, float]) -> Mix:
        say, names = self.say, list(present)
        total = fsum(present.values())
        by_colour: dict[int, float] = {}
        for name, weight in present.items():
            by_colour[self.colours[name]] = by_colour.get(self.colours[name], 0) + weight / total
        bar = tuple(Swatch(colour, "", share) for colour, share in sorted(by_colour.items()))
        listed = names
        if len(names) > self.listed_classes:
            listed = largest_classes(present, self.listed_classes - 1)
        counts = [Swatch(self.colours[name], say.count(name, present[name])) for name in listed]
        if others := len(names) - len(listed):
            weight = total - fsum(present[name] for name in listed)
            text = f"{say('other_classes', n=others)}: {say.weight(weight)}"
            counts.append(Swatch(COLOURED_CLASSES, text))
        return bar, tuple(counts)


def n_samples(nodes: Sequence[Node]) -> float:
    return fsum(node.n_samples for node in nodes)


def _class_weights(nodes: Sequence[Node]) -> Floats:
    return np.asarray(sum(node.class_weights for node in nodes))


def _pooled(nodes: Sequence[Node]) -> tuple[float, float]:
    """The mean and the standard deviation of these nodes' samples together."""
    weight, first = fsum(node.weight for node in nodes), nodes[0].mean or 0.0
    mean = first + fsum(node.weight * ((node.mean or 0) - first) for node in nodes) / weight
    squares = (node.weight * (node.impurity + ((node.mean or 0) - mean) ** 2) for node in nodes)
    return mean, sqrt(fsum(squares) / weight)
