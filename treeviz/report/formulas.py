"""The formulas of a worked solution, with their numbers filled in."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from treeviz.base.segments import Floats
from treeviz.report.document import Fraction, Math
from treeviz.wording.wording import Wording

MOST_TERMS = 12
Term = Sequence[str | Fraction]


@dataclass(frozen=True)
class Formulas:
    say: Wording

    def equation(self, name: str, terms: Term, value: float) -> Math:
        return Math((f"{name} = " if name else "", *terms, f" = {self.say.measure(value)}"))

    def fraction(self, part: float, whole: float) -> Fraction:
        return Fraction(self.say.weight(part), self.say.weight(whole))

    def entropy(self, name: str, weights: Floats, value: float) -> Math:
        terms = [(share, " log2 ", share) for share in self._shares(weights)]
        return self.equation(name, ("-", *_joined(terms, " - ")), value)

    def gini(self, name: str, weights: Floats, value: float) -> Math:
        terms = [("(", share, ")²") for share in self._shares(weights)]
        return self.equation(name, ("1 - ", *_joined(terms, " - ")), value)

    def weighted_sum(
        self, parts: Iterable[tuple[float, float]], whole: float, value: float
    ) -> Math:
        """From (weight, impurity) pairs."""
        terms = [(self.fraction(w, whole), f" × {self.say.measure(each)}") for w, each in parts]
        return self.equation("", _joined(terms, " + "), value)

    def _shares(self, weights: Floats) -> list[Fraction]:
        whole = float(weights.sum())
        return [self.fraction(w, whole) for w in weights[weights > 0][: MOST_TERMS + 1].tolist()]


def _joined(terms: Sequence[Term], sign: str) -> Term:
    kept = terms if len(terms) <= MOST_TERMS else [*terms[:MOST_TERMS], ("…",)]
    return [piece for term in kept for piece in (sign, *term)][1:]
