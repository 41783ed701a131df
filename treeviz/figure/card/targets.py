"""A TargetDisplay shows what nodes predict. Classes, rates, numbers and boosting have their own."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from math import ceil, floor, fsum, log10, sqrt

import numpy as np

from treeviz.base.digits import grouped, rounded
from treeviz.base.segments import ratio
from treeviz.figure.card.counts import counts_of
from treeviz.figure.colours import colour_order
from treeviz.figure.figure import Captions, Card, Swatch
from treeviz.figure.themes import COLOURED_CLASSES, FIRST_SHADE, SHADES, TRACK
from treeviz.tree.ties import TOLERANCE
from treeviz.tree.tree import Node, Tree
from treeviz.wording.wording import Wording, largest_classes, prediction_text

# A few extreme samples must not leave all the others one colour.
_TAILS = (0.02, 0.98)
_MOST_STEPS = 5
_SHORTEST_BAR = 0.03
# A class with less than this share of the samples is shaded in steps that multiply.
_RARE = 0.25


class TargetDisplay(ABC):
    """A TargetDisplay's methods pool the samples of their nodes, of which there must be some."""

    colours: Mapping[str, int] = {}
    """Each class has this colour. A number has no classes."""

    def counts_give_size(self, node: Node) -> bool:
        """Tell whether the counts on a node's card add up to its number of samples."""
        return False

    def captions(self, say: Wording, tree: Tree | None) -> Captions:
        return Captions.of(say, tree)

    def sides(self, say: Wording) -> tuple[Swatch, ...]:
        """Return the two ends of a two-sided scale, if the leaves are shaded on one."""
        return ()

    def at_least(self, card: Card, nodes: Sequence[Node], say: Wording) -> Card:
        """Add what even the barest card must say."""
        return card

    def headlined(self, card: Card, say: Wording) -> Card:
        """Put what matters most in the title of a drawn leaf or folded subtree."""
        return card

    @abstractmethod
    def legend(self, say: Wording) -> tuple[Swatch, ...]: ...

    @abstractmethod
    def colour(self, node: Node) -> int:
        """Return the colour of a node's answer."""

    @abstractmethod
    def joint_answer(self, nodes: Sequence[Node], say: Wording) -> tuple[str, int]:
        """Return what several nodes would predict as one leaf, and its colour."""

    @abstractmethod
    def bar(self, nodes: Sequence[Node]) -> tuple[Swatch, ...]: ...

    @abstractmethod
    def in_full(self, card: Card, nodes: Sequence[Node], say: Wording, most_classes: int) -> Card:
        """Add the bar and its exact numbers to a card."""

    @abstractmethod
    def in_brief(self, card: Card, nodes: Sequence[Node], say: Wording, size: str) -> Card:
        """Add the bar and one line of round numbers to a card."""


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

    def joint_answer(self, nodes: Sequence[Node], say: Wording) -> tuple[str, int]:
        [name] = largest_classes(_class_weights(nodes), 1)
        return say.label(name), self.colours[name]

    def counts_give_size(self, node: Node) -> bool:
        return not node.tree.samples.is_weighted

    def bar(self, nodes: Sequence[Node]) -> tuple[Swatch, ...]:
        weights = _class_weights(nodes)
        total = fsum(weights.values())
        shares: dict[int, float] = {}
        for name, weight in weights.items():
            shares[self.colours[name]] = shares.get(self.colours[name], 0) + weight / total
        return tuple(Swatch(colour, "", share) for colour, share in sorted(shares.items()))

    def in_full(self, card: Card, nodes: Sequence[Node], say: Wording, most_classes: int) -> Card:
        weights = _class_weights(nodes)
        listed = (
            largest_classes(weights, most_classes - 1) if len(weights) > most_classes else weights
        )
        counts = counts_of(nodes[0].tree, say)
        rounded = counts.of_classes(nodes)
        swatches = [
            Swatch(self.colours[name], f"{say.label(name)}: {counts.text(rounded[name])}")
            for name in listed
        ]
        if others := [rounded[name] for name in weights if name not in listed]:
            text = f"{say('other_classes', n=len(others))}: {counts.text(fsum(others))}"
            swatches.append(Swatch(COLOURED_CLASSES, text))
        return card._replace(bar=self.bar(nodes), counts=tuple(swatches))

    def in_brief(self, card: Card, nodes: Sequence[Node], say: Wording, size: str) -> Card:
        card, weights = card._replace(bar=self.bar(nodes)), _class_weights(nodes)
        if card.kind == "split":
            return card._replace(samples=size)
        # A leaf's answer need not be its majority, or even be among its samples.
        right = max(weights.values()) if card.kind == "rest" else weights.get(nodes[0].label, 0)
        return card._replace(share=say.share(right / fsum(weights.values()), size))


def _class_weights(nodes: Sequence[Node]) -> dict[str, float]:
    """Return the weight of each class that these nodes have."""
    weights, names = np.asarray(sum(n.class_weights for n in nodes)), nodes[0].tree.schema.classes
    return {names[code]: weights.item(code) for code in weights.nonzero()[0].tolist()}


class ColourScale:
    """A ColourScale shades numbers, along an axis on which its round ticks are evenly spaced."""

    def __init__(self, ticks: Iterable[float]) -> None:
        self.ticks = tuple(float(f"{tick:.15g}") for tick in ticks)

    @classmethod
    def between(cls, low: float, high: float) -> "ColourScale":
        if high - low <= 1e-12 * abs(high):
            low, high = low - (abs(low) or 1) / 2, high + (abs(high) or 1) / 2
        power = floor(log10((high - low) / _MOST_STEPS))
        steps = (size * 10.0**power for size in (1, 2, 5, 10, 20))
        step = next(step for step in steps if ceil(high / step) - floor(low / step) <= _MOST_STEPS)
        return cls(count * step for count in range(floor(low / step), ceil(high / step) + 1))

    @classmethod
    def of_rates(cls, overall: float, highest: float) -> "ColourScale":
        """A rare class gets ticks such as 0, 2%, 5%, 10%, 20% and 50%, around its overall rate."""
        if not 0 < overall < _RARE:
            return cls.between(0, highest or 1)
        series = [size / 10**power for power in range(1, 17) for size in (10, 5, 2)]
        top = min(tick for tick in series if tick >= highest)
        ticks = [tick for tick in series if overall / 4 <= tick <= top]
        return cls([0, *reversed(ticks[:: ceil(len(ticks) / (_MOST_STEPS + 1)) or 1] or [top])])

    def position(self, value: float) -> float:
        """Return how far along the axis a value lies, from 0 to 1."""
        position = float(np.interp(value, self.ticks, range(len(self.ticks))))
        # The last digits of a sum must not choose between two shades.
        return round(position / (len(self.ticks) - 1) / TOLERANCE) * TOLERANCE

    def colour(self, value: float) -> int:
        return FIRST_SHADE + round(self.position(value) * (SHADES - 1))


class RateDisplay(ClassDisplay):
    """A node gives the rate of the positive class, and is shaded by it."""

    def __init__(self, tree: Tree, positive: str) -> None:
        self._positive, self._code = positive, tree.schema.classes.index(positive)
        self.colours = dict.fromkeys(tree.schema.classes, COLOURED_CLASSES)
        self.colours[positive] = FIRST_SHADE + SHADES - 1
        # Other rows keep the model's own scale where they fit on it, so that the figures compare.
        rates = np.concatenate(
            [
                ratio(each.weight_of(self._code), each.weight)
                for each in (tree.training, tree.observed)
            ]
        ).round(12)
        self._scale = ColourScale.of_rates(rates.item(0), rates.max().item())

    def captions(self, say: Wording, tree: Tree | None) -> Captions:
        name = say.label(self._positive)
        captions = Captions.of(say, tree)
        return replace(captions, mean=say("rate_of", name=name), bar=say("rate_key", name=name))

    def legend(self, say: Wording) -> tuple[Swatch, ...]:
        scale = self._scale
        return tuple(Swatch(scale.colour(tick), f"{rounded(100 * tick)}%") for tick in scale.ticks)

    def colour(self, node: Node) -> int:
        return self._scale.colour(self._rate([node])) if node.weight else COLOURED_CLASSES

    def joint_answer(self, nodes: Sequence[Node], say: Wording) -> tuple[str, int]:
        return super().joint_answer(nodes, say)[0], self._scale.colour(self._rate(nodes))

    def bar(self, nodes: Sequence[Node]) -> tuple[Swatch, ...]:
        rate = self._rate(nodes)
        parts = (self.colours[self._positive], rate), (TRACK, 1 - rate)
        return tuple(Swatch(colour, "", share) for colour, share in parts if share)

    def at_least(self, card: Card, nodes: Sequence[Node], say: Wording) -> Card:
        if not nodes[0].weight:
            return card
        return card._replace(mean=say.rate(self._rate(nodes)), is_shaded=True)

    def in_full(self, card: Card, nodes: Sequence[Node], say: Wording, most_classes: int) -> Card:
        return self.at_least(super().in_full(card, nodes, say, most_classes), nodes, say)

    def in_brief(self, card: Card, nodes: Sequence[Node], say: Wording, size: str) -> Card:
        card = card._replace(bar=self.bar(nodes), samples=size)
        return self.at_least(card, nodes, say)

    def headlined(self, card: Card, say: Wording) -> Card:
        if card.kind == "split" or not card.mean:
            return card
        title = say("rate_title", rate=card.mean, name=say.label(self._positive))
        return card._replace(
            title=title, mean="", towards=say("answer") + say("colon") + card.title
        )

    def _rate(self, nodes: Sequence[Node]) -> float:
        weights = np.asarray(sum(node.class_weights for node in nodes))
        return float(weights[self._code] / weights.sum())


class NumberDisplay(TargetDisplay):
    """A node is shaded by its answer, and its bar lies on the axis of the same scale."""

    def __init__(self, trees: Sequence[Tree]) -> None:
        targets = np.concatenate([np.asarray(tree.samples.targets) for tree in trees])
        low, high = np.quantile(targets, _TAILS).tolist()
        if low == high:
            low, high = float(targets.min()), float(targets.max())
        self._scale, self._trees = ColourScale.between(low, high), trees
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

    def joint_answer(self, nodes: Sequence[Node], say: Wording) -> tuple[str, int]:
        mean, _ = _mean_and_deviation(nodes)
        return say.quantity(nodes[0].tree, mean), self._scale.colour(mean)

    def bar(self, nodes: Sequence[Node]) -> tuple[Swatch, ...]:
        """Colour the axis for one standard deviation on each side of the mean."""
        scale, (mean, deviation) = self._scale, _mean_and_deviation(nodes)
        start, stop = scale.position(mean - deviation), scale.position(mean + deviation)
        length = max(stop - start, _SHORTEST_BAR)
        start = min(start, 1 - length)
        parts = (TRACK, start), (scale.colour(mean), length), (TRACK, 1 - start - length)
        return tuple(Swatch(colour, "", round(share, 3)) for colour, share in parts if share > 1e-3)

    def in_full(self, card: Card, nodes: Sequence[Node], say: Wording, most_classes: int) -> Card:
        tree, (mean, deviation) = nodes[0].tree, _mean_and_deviation(nodes)
        return card._replace(
            bar=self.bar(nodes),
            mean=say.quantity(tree, mean),
            deviation=say.quantity(tree, deviation) if deviation else "0",
            samples=counts_of(tree, say).size(nodes),
        )

    def in_brief(self, card: Card, nodes: Sequence[Node], say: Wording, size: str) -> Card:
        mean, _ = self.joint_answer(nodes, say)
        return card._replace(bar=self.bar(nodes), mean=mean, samples=size)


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

    def counts_give_size(self, node: Node) -> bool:
        return self._samples.counts_give_size(node)

    def legend(self, say: Wording) -> tuple[Swatch, ...]:
        return self._samples.legend(say) if self.colours else ()

    def sides(self, say: Wording) -> tuple[Swatch, ...]:
        ends = -self._largest, self._largest
        return tuple(Swatch(self._side(end), prediction_text(end, self._tree, say)) for end in ends)

    def colour(self, node: Node) -> int:
        return self._side(float(node.prediction))

    def joint_answer(self, nodes: Sequence[Node], say: Wording) -> tuple[str, int]:
        """A boosted tree splits in two, so a card never stands for several of its branches."""
        return say.answer(nodes[0]), self.colour(nodes[0])

    def bar(self, nodes: Sequence[Node]) -> tuple[Swatch, ...]:
        """Give the classes' bar. A number has none, as it would need a second scale."""
        return self._samples.bar(nodes) if self.colours else ()

    def at_least(self, card: Card, nodes: Sequence[Node], say: Wording) -> Card:
        if card.kind == "split":
            return card
        value = float(nodes[0].prediction)
        strength = round(min(abs(value) / self._largest, 1), 2)
        return card._replace(towards=say.towards(self._tree, value), strength=strength)

    def in_full(self, card: Card, nodes: Sequence[Node], say: Wording, most_classes: int) -> Card:
        card = self._samples.in_full(card, nodes, say, most_classes)
        return self.at_least(card._replace(bar=self.bar(nodes)), nodes, say)

    def in_brief(self, card: Card, nodes: Sequence[Node], say: Wording, size: str) -> Card:
        card = card._replace(bar=self.bar(nodes), samples=size)
        if not self.colours:
            card = card._replace(mean=self._samples.joint_answer(nodes, say)[0])
        return self.at_least(card, nodes, say)

    def _side(self, value: float) -> int:
        """Give the colour of a value's favoured class, or else grey. Numbers go by sign."""
        if self._tree.towards is None:
            return int(value >= 0)
        favoured = self._tree.favoured_by(value)
        return COLOURED_CLASSES if favoured is None else self.colours[favoured]
