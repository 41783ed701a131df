"""The arithmetic of a node and of its candidates is equations with their numbers filled in."""

import math
from collections.abc import Hashable
from dataclasses import dataclass, field, replace

from treeviz.base.digits import amount
from treeviz.base.segments import Floats
from treeviz.learn.workings.candidate import Subset, Working
from treeviz.report.formulas import (
    ONE,
    TWO,
    Equation,
    Formula,
    abridged,
    less,
    number,
    total,
)
from treeviz.tree.scores import Obstacle
from treeviz.tree.tree import Node
from treeviz.wording.wording import Wording

SYMBOLS = {"entropy": "Ent", "gini": "Gini", "variance": "Var"}
_MOST_DECIMALS = 12


@dataclass(frozen=True)
class Arithmetic:
    say: Wording

    @classmethod
    def near(cls, size: float, say: Wording) -> "Arithmetic":
        """Use one more decimal for each 0 that follows the point in numbers of this size."""
        zeros = max(-math.floor(math.log10(size)) - 1, 0) if size > 0 else 0
        return cls(replace(say, precision=min(say.precision + zeros, _MOST_DECIMALS)))

    @classmethod
    def at(cls, node: Node, say: Wording) -> "Arithmetic":
        """Entropy and Gini values are near 1, but a variance may be of any size."""
        return cls.near(node.variance or 1, say)

    def measure(self, value: float) -> Formula:
        return number(self.say.measure(value))

    def weight(self, weight: float) -> Formula:
        return number(self.say.weight(weight))

    def share(self, part: float, total_weight: float) -> Formula:
        return self.weight(part) / self.weight(total_weight)

    def equation(self, name: str, formula: Formula, value: float) -> Equation:
        return Equation(name, formula, self.say.measure(value))

    def impurity(self, subset: Subset, of: str = "") -> Equation:
        kind = subset.tree.criterion.impurity
        if kind == "variance":
            mean = self.measure(subset.mean)
            formula = self._average(subset, mean)
        elif kind == "gini":
            squares = (share**TWO for share in self._shares(subset.class_weights))
            formula = less(ONE, abridged(squares))
        else:
            formula = self._entropy(subset.class_weights)
        return self.equation(SYMBOLS[kind] + of, formula, subset.impurity)

    def mean(self, subset: Subset) -> Equation:
        return self.equation("ȳ", self._average(subset), subset.mean)

    def scores(self, working: Working) -> dict[str, Equation]:
        """Give the equations in the order of working, by the table column that each fills."""
        node, candidate, known = working.node, working.candidate, working.known
        criterion = node.tree.criterion
        weighted = self.equation(
            "",
            total(
                self.share(each.weight, known.weight) * self.measure(each.impurity)
                for each in working.branches.values()
            ),
            working.weighted_impurity,
        )
        decrease = self.measure(known.impurity) - weighted.result
        if working.unknown:
            decrease = self.share(known.weight, working.samples.weight) * decrease
        if criterion.formula == "index":
            if not working.unknown:
                return {"gini": weighted._replace(digits=self.say.measure(candidate.score))}
            index = self.equation("", self.measure(node.impurity) - decrease, candidate.score)
            return {"weighted": weighted, "gini": index}
        if candidate.penalty:
            decrease -= self.measure(candidate.penalty)
            decrease = decrease if candidate.gain else decrease.or_zero()
        name = "" if criterion.impurity == "variance" else "Gain"
        scores = {"weighted": weighted, "gain": self.equation(name, decrease, candidate.gain)}
        if criterion.formula == "ratio":
            intrinsic = self.equation("IV", self._entropy(working.sizes), working.intrinsic_value)
            quotient = scores["gain"].result / intrinsic.result
            scores["intrinsic"] = intrinsic
            scores["gain-ratio"] = self.equation("Gain ratio", quotient, candidate.score)
        return scores

    def branch_shares(self, working: Working) -> Formula:
        branches, known = working.branches.values(), working.known.weight
        shares = abridged(self.share(each.weight, known) for each in branches)
        return Formula(tuple(term for share in shares for term in (", ", *share.terms))[1:])

    def penalty(self, working: Working, thresholds: int) -> Equation:
        formula = ONE / self.weight(working.node.n_samples) * number(str(thresholds)).log2()
        return self.equation("", formula, working.candidate.penalty)

    def squared_error(self, working: Working) -> Equation:
        sides = working.branches.values()
        formula = total(self.weight(side.weight) * self.measure(side.impurity) for side in sides)
        return self.equation("", formula, working.weighted_impurity * working.known.weight)

    def average_gain(self, node: Node) -> Equation | None:
        counted = (None, Obstacle.LOW_GAIN, Obstacle.NO_GAIN)
        gains = [self.measure(each.gain) for each in node.candidates if each.obstacle in counted]
        if node.tree.criterion.average_slack is None or len(gains) < 2:
            return None
        return self.equation("", total(gains) / number(str(len(gains))), node.average_gain)

    def _shares(self, weights: Floats) -> list[Formula]:
        node_weight = float(weights.sum())
        return [self.share(weight, node_weight) for weight in weights[weights > 0].tolist()]

    def _entropy(self, weights: Floats) -> Formula:
        first, *others = abridged(share.times_its_log2() for share in self._shares(weights))
        return less(-first, others)

    def _average(self, subset: Subset, centre: Formula | None = None) -> Formula:
        """Average the targets, or their squared distances from a centre."""

        def term(target: float, weight: float) -> Formula:
            value = number(amount(target, self.say.precision))
            value = value if centre is None else (value - centre) ** TWO
            return value if weight == 1 else self.weight(weight) * value

        return ONE / self.weight(subset.weight) * total(map(term, subset.targets, subset.weights))


@dataclass(frozen=True)
class SolutionDetail:
    """A solution writes out each formula once, and all of them at the node asked for."""

    node_in_full: Node | None
    is_by_hand: bool
    """A table this small has every threshold, division and alpha listed."""
    _met: set[Hashable] = field(default_factory=set)

    def writes_out(self, node: Node, *formulas: Hashable) -> bool:
        """Say whether a step with these formulas is written out, and count them as met."""
        is_new = not self._met.issuperset(formulas)
        self._met.update(formulas)
        return is_new or node == self.node_in_full
