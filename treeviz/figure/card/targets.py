"""A TargetDisplay shows what nodes predict. Classes, rates, numbers and boosting have their own."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from math import ceil, floor, fsum, log10, sqrt
from typing import NamedTuple

import numpy as np

from treeviz.base.digits import grouped, rounded
from treeviz.base.segments import ratio
from treeviz.figure.card.counts import counts_of
from treeviz.figure.colours import colour_order
from treeviz.figure.figure import Card, Swatch
from treeviz.figure.themes import COLOURED_CLASSES, FIRST_SHADE, SHADES, TRACK
from treeviz.tree.node import Node
from treeviz.tree.ties import TOLERANCE
from treeviz.tree.tree import Tree
from treeviz.wording.wording import Wording, largest_classes

# A few extreme samples must not leave all the others one colour.
_TAILS = (0.02, 0.98)
_MOST_STEPS = 5
_SHORTEST_BAR = 0.03
# A class with less than this share of the samples is shaded in steps that multiply.
_RARE = 0.25


class TargetDisplay(ABC):
    colours: Mapping[str, int] = {}
    """Each class has this colour. A number has no classes."""
    positive = ""
    """Cards give the rate of this class, if any."""
    shows_share = False
    """A brief leaf says how many of its samples have the class that it answers."""

    @abstractmethod
    def legend(self, say: Wording) -> tuple[Swatch, ...]: ...

    @abstractmethod
    def colour(self, node: Node) -> int:
        """Return the colour of a node's answer."""

    @abstractmethod
    def with_samples(self, card: Card, nodes: Sequence[Node], say: Wording, most: int) -> Card:
        """Add the bar and numbers of these nodes' pooled samples, naming up to `most` classes."""

    def with_answer(self, card: Card, node: Node, say: Wording) -> Card:
        return card._replace(colour=self.colour(node))

    def sides(self, say: Wording) -> tuple[Swatch, ...]:
        """Return the two ends of a two-sided scale, if the leaves are shaded on one."""
        return ()


def target_display(
    trees: Sequence[Tree], positive: object = None, chosen: Collection[str] = ()
) -> TargetDisplay:
    """Choose the display that all the trees of one figure share."""
    if positive is not None:
        trees[0].refuse_if_boosted("--positive", "its leaves are shaded by what they add")
        return RateDisplay(trees[0], trees[0].schema.find_class(positive, "--positive"))
    display = NumberDisplay(trees) if trees[0].schema.is_regression else ClassDisplay(trees, chosen)
    return BoostingDisplay(trees[0], display) if trees[0].is_boosted else display


class ClassDisplay(TargetDisplay):
    """When colours run short, they go to the `chosen` classes and then to the heaviest."""

    shows_share = True

    def __init__(self, trees: Sequence[Tree], chosen: Collection[str]) -> None:
        weights: dict[str, float] = {}
        for tree in trees:
            samples = tree.samples
            totals = np.bincount(samples.classes, samples.weights, len(tree.schema.classes))
            for name, weight in zip(tree.schema.classes, totals.tolist(), strict=True):
                weights[name] = weights.get(name, 0) + weight
        rest = {name: weights[name] for name in colour_order(trees) if name not in chosen}
        coloured = [*chosen, *largest_classes(rest, COLOURED_CLASSES)][:COLOURED_CLASSES]
        own = {name: at for at, name in enumerate(name for name in weights if name in coloured)}
        self.colours = {name: own.get(name, COLOURED_CLASSES) for name in weights}

    def legend(self, say: Wording) -> tuple[Swatch, ...]:
        named = [
            Swatch(colour, say.label(name))
            for name, colour in self.colours.items()
            if colour < COLOURED_CLASSES
        ]
        if others := len(self.colours) - len(named):
            named.append(Swatch(COLOURED_CLASSES, say("other_classes", n=others)))
        return tuple(named)

    def colour(self, node: Node) -> int:
        return self.colours[node.label]

    def with_samples(self, card: Card, nodes: Sequence[Node], say: Wording, most: int) -> Card:
        weights, counts = class_weights(nodes), counts_of(nodes[0].tree, say)
        listed = largest_classes(weights, most - 1) if len(weights) > most else weights
        shown = counts.of_classes(nodes)
        swatches = [
            Swatch(self.colours[name], f"{say.label(name)}: {counts.text(shown[name])}")
            for name in listed
        ]
        if others := [shown[name] for name in weights if name not in listed]:
            text = f"{say('other_classes', n=len(others))}: {counts.text(fsum(others))}"
            swatches.append(Swatch(COLOURED_CLASSES, text))
        total, shares = fsum(weights.values()), defaultdict[int, float](float)
        for name, weight in weights.items():
            shares[self.colours[name]] += weight / total
        bar = tuple(Swatch(colour, "", share) for colour, share in sorted(shares.items()))
        return card._replace(bar=bar, counts=tuple(swatches))


def class_weights(nodes: Sequence[Node]) -> dict[str, float]:
    """Return the weight of each class that these nodes have."""
    weights, names = np.asarray(sum(n.class_weights for n in nodes)), nodes[0].tree.schema.classes
    return {names[code]: weights.item(code) for code in weights.nonzero()[0].tolist()}


def round_ticks(low: float, high: float) -> list[float]:
    """Span two numbers with a few round ones: 3 and 38 give 0, 10, 20, 30 and 40."""
    if high - low <= 1e-12 * abs(high):
        low, high = low - (abs(low) or 1) / 2, high + (abs(high) or 1) / 2
    power = floor(log10((high - low) / _MOST_STEPS))
    steps = (size * 10.0**power for size in (1, 2, 5, 10, 20))
    step = next(step for step in steps if ceil(high / step) - floor(low / step) <= _MOST_STEPS)
    counts = range(floor(low / step), ceil(high / step) + 1)
    return [float(f"{count * step:.15g}") for count in counts]


def rate_ticks(overall: float, highest: float) -> list[float]:
    """A rare class gets ticks such as 0, 2%, 5%, 10%, 20% and 50%, around its overall rate."""
    if not 0 < overall < _RARE:
        return round_ticks(0, highest or 1)
    series = [size / 10**power for power in range(1, 17) for size in (10, 5, 2)]
    top = min(tick for tick in series if tick >= highest)
    ticks = [tick for tick in series if overall / 4 <= tick <= top] or [top]
    return [0, *reversed(ticks[:: ceil(len(ticks) / (_MOST_STEPS + 1))])]


class ColourScale(NamedTuple):
    """A ColourScale shades numbers, along an axis on which its ticks are evenly spaced."""

    ticks: list[float]

    def position(self, value: float) -> float:
        """Return how far along the axis a value lies, from 0 to 1."""
        position = float(np.interp(value, self.ticks, range(len(self.ticks))))
        # The last digits of a sum must not choose between two shades.
        return round(position / (len(self.ticks) - 1) / TOLERANCE) * TOLERANCE

    def colour(self, value: float) -> int:
        return FIRST_SHADE + round(self.position(value) * (SHADES - 1))


class RateDisplay(ClassDisplay):
    """A node gives the rate of the positive class, and is shaded by it."""

    shows_share = False

    def __init__(self, tree: Tree, positive: str) -> None:
        self.positive, code = positive, tree.schema.classes.index(positive)
        self.colours = dict.fromkeys(tree.schema.classes, COLOURED_CLASSES)
        self.colours[positive] = FIRST_SHADE + SHADES - 1
        # Other rows keep the model's own scale where they fit on it, so that the figures compare.
        rates = [
            ratio(rows.weight_of(code), rows.weight) for rows in (tree.training, tree.observed)
        ]
        overall, highest = rates[0].item(0), np.concatenate(rates).max().item()
        self._scale = ColourScale(rate_ticks(round(overall, 12), round(highest, 12)))

    def legend(self, say: Wording) -> tuple[Swatch, ...]:
        scale = self._scale
        return tuple(Swatch(scale.colour(tick), f"{rounded(100 * tick)}%") for tick in scale.ticks)

    def colour(self, node: Node) -> int:
        return self._scale.colour(self._rate([node])) if node.weight else COLOURED_CLASSES

    def with_samples(self, card: Card, nodes: Sequence[Node], say: Wording, most: int) -> Card:
        card, rate = super().with_samples(card, nodes, say, most), self._rate(nodes)
        parts = (self.colours[self.positive], rate), (TRACK, 1 - rate)
        return card._replace(
            bar=tuple(Swatch(colour, "", share) for colour, share in parts if share),
            colour=self._scale.colour(rate),
            # A higher rate takes more of its colour, so that it stands out even in grey.
            strength=round(0.2 + 0.8 * self._scale.position(rate), 2),
            mean=say.rate(rate),
            has_rate=True,
        )

    def _rate(self, nodes: Sequence[Node]) -> float:
        weights = class_weights(nodes)
        return weights.get(self.positive, 0) / fsum(weights.values())


class NumberDisplay(TargetDisplay):
    """A node is shaded by its answer, and its bar lies on the axis of the same scale."""

    def __init__(self, trees: Sequence[Tree]) -> None:
        targets = np.concatenate([np.asarray(tree.samples.targets) for tree in trees])
        low, high = np.quantile(targets, _TAILS).tolist()
        if low == high:
            low, high = float(targets.min()), float(targets.max())
        self._scale, self._trees = ColourScale(round_ticks(low, high)), trees
        answers = np.concatenate([tree.answers for tree in trees])
        self._lowest, self._highest = float(answers.min()), float(answers.max())

    def legend(self, say: Wording) -> tuple[Swatch, ...]:
        ticks = self._scale.ticks
        texts = [grouped(self._trees[0].schema.target_scale.text(tick)) for tick in ticks]
        if self._lowest < ticks[0]:
            texts[0] = f"≤ {texts[0]}"
        if self._highest > ticks[-1]:
            texts[-1] = f"≥ {texts[-1]}"
        return tuple(map(Swatch, map(self._scale.colour, ticks), texts))

    def colour(self, node: Node) -> int:
        return self._scale.colour(float(node.prediction))

    def with_samples(self, card: Card, nodes: Sequence[Node], say: Wording, most: int) -> Card:
        """The bar colours the axis for one standard deviation on each side of the mean."""
        tree, scale, (mean, deviation) = nodes[0].tree, self._scale, _mean_and_deviation(nodes)
        start, stop = scale.position(mean - deviation), scale.position(mean + deviation)
        length = max(stop - start, _SHORTEST_BAR)
        start = min(start, 1 - length)
        parts = (TRACK, start), (scale.colour(mean), length), (TRACK, 1 - start - length)
        return card._replace(
            bar=tuple(Swatch(colour, "", round(part, 3)) for colour, part in parts if part > 1e-3),
            colour=scale.colour(mean) if card.colour is None else card.colour,
            mean=say.quantity(tree, mean),
            deviation=say.quantity(tree, deviation) if deviation else "0",
        )


def _mean_and_deviation(nodes: Sequence[Node]) -> tuple[float, float]:
    weight, first = fsum(node.weight for node in nodes), nodes[0].mean or 0.0
    mean = first + fsum(node.weight * ((node.mean or 0) - first) for node in nodes) / weight
    squares = (node.weight * (node.impurity + ((node.mean or 0) - mean) ** 2) for node in nodes)
    return mean, sqrt(fsum(squares) / weight)


class BoostingDisplay(TargetDisplay):
    """A leaf is shaded by what it adds to the score. Its samples show as in any other tree."""

    def __init__(self, tree: Tree, samples: TargetDisplay) -> None:
        self._tree, self._samples, self.colours = tree, samples, samples.colours
        self._largest = np.abs(tree.answers[~tree.is_inner]).max().item() or 1

    def legend(self, say: Wording) -> tuple[Swatch, ...]:
        return self._samples.legend(say) if self.colours else ()

    def sides(self, say: Wording) -> tuple[Swatch, ...]:
        ends = -self._largest, self._largest
        return tuple(Swatch(self._side(end), say.prediction(self._tree, end)) for end in ends)

    def colour(self, node: Node) -> int:
        return self._side(float(node.prediction))

    def with_answer(self, card: Card, node: Node, say: Wording) -> Card:
        card, value = super().with_answer(card, node, say), float(node.prediction)
        if card.kind == "split":
            return card
        strength = round(min(abs(value) / self._largest, 1), 2)
        return card._replace(towards=say.towards(self._tree, value), strength=strength)

    def with_samples(self, card: Card, nodes: Sequence[Node], say: Wording, most: int) -> Card:
        """A number has no bar, as that would need a second scale."""
        card = self._samples.with_samples(card, nodes, say, most)
        return card if self.colours else card._replace(bar=())

    def _side(self, value: float) -> int:
        """Give the colour of a value's favoured class, or else grey. Numbers go by sign."""
        if self._tree.towards is None:
            return int(value >= 0)
        favoured = self._tree.favoured_by(value)
        return COLOURED_CLASSES if favoured is None else self.colours[favoured]
