"""A solution's arithmetic is equations with their numbers filled in."""

import math
from collections.abc import Callable, Hashable

from treeviz.base.digits import amount, beside, decimals_for, fixed
from treeviz.base.segments import Floats
from treeviz.learn.workings import Subset
from treeviz.report.formulas import ONE, TWO, Equation, Formula, abridged, less, number, total
from treeviz.tree.node import Node
from treeviz.tree.scores import Obstacle
from treeviz.wording.wording import Wording

ID_LENGTH = 120
"""A list of IDs in a solution has at most this many characters."""

_MOST_DIGITS = 12
_SMALLEST_IN_FULL, _LARGEST_IN_FULL = 1e-8, 1e7


class Arithmetic:
    """Arithmetic writes numbers with the digits that they need, and formulas from them.

    Entropy and Gini values are near 1, but a variance may be of any size. A small one gets a
    decimal more for each 0 after the point, and an extreme one a power of ten, as on its card.
    """

    def __init__(self, say: Wording, node: Node | None = None, smallest: float = 0) -> None:
        """The numbers are those of a node, and `smallest` is one that must keep its digits."""
        variance = 1 if node is None else node.variance or node.tree.root.variance or 1
        self.say, self._variance = say, variance
        self._is_extreme = not _SMALLEST_IN_FULL <= variance < _LARGEST_IN_FULL
        size = (abs(smallest) or variance) / (variance if self._is_extreme else 1)
        zeros = max(-math.floor(math.log10(size)) - 1, 0)
        self._decimals = max(min(say.precision + zeros, _MOST_DIGITS), say.precision)

    def text(self, value: float) -> str:
        """Write an impurity, a score or a cost."""
        if self._is_extreme:
            return beside(value, self._variance, self._decimals)
        return fixed(value, self._decimals)

    def mean_text(self, mean: float) -> str:
        """Write a mean finely enough for the distances from it to give the variance."""
        if self._is_extreme:
            decimals = decimals_for(math.sqrt(self._variance), self._decimals + 3)
            return f"{round(mean, decimals):z.{_MOST_DIGITS}g}"
        return fixed(mean, self._decimals)

    def contents(self, subset: Subset) -> str:
        """Say how many samples are of each class, or how many there are and their mean."""
        say = self.say
        if say.is_regression:
            mean = self.mean_text(subset.mean)
            return say("count_and_mean", n=say.weight(subset.n_samples), mean=mean)
        weights = zip(subset.tree.schema.classes, subset.class_weights.tolist(), strict=True)
        return say.counts({name: weight for name, weight in weights if weight})

    def measure(self, value: float) -> Formula:
        return number(self.text(value))

    def weight(self, weight: float) -> Formula:
        return number(self.say.weight(weight))

    def share(self, part: float, total_weight: float) -> Formula:
        return self.weight(part) / self.weight(total_weight)

    def shares(self, weights: Floats) -> list[Formula]:
        total_weight = float(weights.sum())
        return [self.share(weight, total_weight) for weight in weights[weights > 0].tolist()]

    def equation(self, name: str, formula: Formula, value: float) -> Equation:
        return Equation(name, formula, self.text(value))

    def impurity(self, subset: Subset, of: str = "") -> Equation:
        symbol, formula = IMPURITY_FORMULAS[subset.tree.criterion.impurity]
        return self.equation(symbol + of, formula(self, subset), subset.impurity)

    def mean(self, subset: Subset) -> Equation:
        return Equation("ȳ", self.average(subset), self.mean_text(subset.mean))

    def entropy(self, weights: Floats) -> Formula:
        first, *others = abridged(share.times_its_log2() for share in self.shares(weights))
        return less(-first, others)

    def gini(self, weights: Floats) -> Formula:
        return less(ONE, abridged(share**TWO for share in self.shares(weights)))

    def average(self, subset: Subset, centre: float | None = None) -> Formula:
        """Average the targets, or their squared distances from a centre."""

        def term(target: float, weight: float) -> Formula:
            text = self.mean_text(target) if self._is_extreme else amount(target, self._decimals)
            value = number(text)
            if centre is not None:
                value = (value - number(self.mean_text(centre))) ** TWO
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
        self._node_in_full, self._met = node_in_full, set[Hashable]()
        self.is_by_hand = is_by_hand
        """A table this small has every threshold, division and alpha listed."""

    def writes_out(self, node: Node, *formulas: Hashable) -> bool:
        """Say whether a step with these formulas is written out, and count them as met."""
        is_new = not self._met.issuperset(formulas)
        self._met.update(formulas)
        return is_new or node == self._node_in_full
