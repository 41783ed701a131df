"""A solution's arithmetic is equations with their numbers filled in."""

import math
from collections.abc import Callable, Hashable
from dataclasses import replace

from treeviz.base.digits import amount
from treeviz.base.segments import Floats
from treeviz.learn.workings import Subset
from treeviz.report.formulas import ONE, TWO, Equation, Formula, abridged, less, number, total
from treeviz.tree.node import Node
from treeviz.tree.scores import Obstacle
from treeviz.wording.wording import Wording

ID_LENGTH = 120
LISTED_NAMES = 12
_MOST_DECIMALS = 12


def contents(subset: Subset, say: Wording) -> str:
    """Say how many samples are of each class, or how many there are and their mean."""
    if say.is_regression:
        return say("count_and_mean", n=say.weight(subset.n_samples), mean=say.measure(subset.mean))
    weights = zip(subset.tree.schema.classes, subset.class_weights.tolist(), strict=True)
    return say.counts({name: weight for name, weight in weights if weight})


class Arithmetic:
    def __init__(self, say: Wording, size: float | None = None) -> None:
        """Entropy and Gini values are near 1, but a variance may be of any size. There is one more
        decimal for each 0 that follows the point in numbers of this size."""
        self.say = say
        if size is not None and size > 0:
            zeros = max(-math.floor(math.log10(size)) - 1, 0)
            self.say = replace(say, precision=min(say.precision + zeros, _MOST_DECIMALS))

    def measure(self, value: float) -> Formula:
        return number(self.say.measure(value))

    def weight(self, weight: float) -> Formula:
        return number(self.say.weight(weight))

    def share(self, part: float, total_weight: float) -> Formula:
        return self.weight(part) / self.weight(total_weight)

    def shares(self, weights: Floats) -> list[Formula]:
        total_weight = float(weights.sum())
        return [self.share(weight, total_weight) for weight in weights[weights > 0].tolist()]

    def equation(self, name: str, formula: Formula, value: float) -> Equation:
        return Equation(name, formula, self.say.measure(value))

    def impurity(self, subset: Subset, of: str = "") -> Equation:
        symbol, formula = IMPURITY_FORMULAS[subset.tree.criterion.impurity]
        return self.equation(symbol + of, formula(self, subset), subset.impurity)

    def entropy(self, weights: Floats) -> Formula:
        first, *others = abridged(share.times_its_log2() for share in self.shares(weights))
        return less(-first, others)

    def gini(self, weights: Floats) -> Formula:
        return less(ONE, abridged(share**TWO for share in self.shares(weights)))

    def average(self, subset: Subset, centre: float | None = None) -> Formula:
        """Average the targets, or their squared distances from a centre."""

        def term(target: float, weight: float) -> Formula:
            value = number(amount(target, self.say.precision))
            value = value if centre is None else (value - self.measure(centre)) ** TWO
            return value if weight == 1 else self.weight(weight) * value

        return ONE / self.weight(subset.weight) * total(map(term, subset.targets, subset.weights))

    def average_gain(self, node: Node) -> Equation | None:
        counted = (None, Obstacle.LOW_GAIN, Obstacle.NO_GAIN)
        gains = [self.measure(each.gain) for each in node.candidates if each.obstacle in counted]
        if node.tree.criterion.average_slack is None or len(gains) < 2:
            return None
        return self.equation("", total(gains) / number(str(len(gains))), node.average_gain)


IMPURITY_FORMULAS: dict[str, tuple[str, Callable[[Arithmetic, Subset], Formula]]] = {
    "entropy": ("Ent", lambda arithmetic, subset: arithmetic.entropy(subset.class_weights)),
    "gini": ("Gini", lambda arithmetic, subset: arithmetic.gini(subset.class_weights)),
    "variance": ("Var", lambda arithmetic, subset: arithmetic.average(subset, subset.mean)),
}
"""Each impurity has a symbol and a formula. Nothing else in a solution depends on which it is."""


class SolutionDetail:
    """A solution writes out each formula once, and all of them at the node asked for."""

    def __init__(self, node_in_full: Node | None, is_by_hand: bool) -> None:
        self.node_in_full, self._met = node_in_full, set[Hashable]()
        self.is_by_hand = is_by_hand
        """A table this small has every threshold, division and alpha listed."""

    def writes_out(self, node: Node, *formulas: Hashable) -> bool:
        """Say whether a step with these formulas is written out, and count them as met."""
        is_new = not self._met.issuperset(formulas)
        self._met.update(formulas)
        return is_new or node == self.node_in_full
