"""A formula knows what a reader gets from its printed numbers, and so whether = is true."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum
from functools import reduce
from itertools import islice

from treeviz.report.document import Enclosed, Fraction, Math, Terms

MOST_TERMS = 12
_TERMS_BEFORE_DOTS = 3


class _Binding(IntEnum):
    SUM = 0
    PRODUCT = 1
    NUMBER = 2


@dataclass(frozen=True)
class Formula:
    terms: Terms
    value: float
    """The value is worked from the printed numbers. It is NaN if a term is a symbol or left out."""
    binding: _Binding = _Binding.NUMBER

    def __add__(self, other: "Formula") -> "Formula":
        terms = (*self.terms, " + ", *other._within(_Binding.PRODUCT))
        return Formula(terms, self.value + other.value, _Binding.SUM)

    def __sub__(self, other: "Formula") -> "Formula":
        terms = (*self.terms, " - ", *other._within(_Binding.PRODUCT))
        return Formula(terms, self.value - other.value, _Binding.SUM)

    def __neg__(self) -> "Formula":
        return Formula(("-", *self._within(_Binding.PRODUCT)), -self.value, _Binding.SUM)

    def __mul__(self, other: "Formula") -> "Formula":
        terms = (*self._within(_Binding.PRODUCT), " × ", *other._within(_Binding.PRODUCT))
        return Formula(terms, self.value * other.value, _Binding.PRODUCT)

    def __truediv__(self, other: "Formula") -> "Formula":
        value = self.value / other.value if other.value else math.inf
        return Formula((Fraction(self.terms, other.terms),), value, _Binding.PRODUCT)

    def __pow__(self, other: "Formula") -> "Formula":
        terms = (*self._within(_Binding.NUMBER), Enclosed("exponent", other.terms))
        return Formula(terms, self.value**other.value)

    def squared(self) -> "Formula":
        return self ** number("2")

    def root(self) -> "Formula":
        return Formula((Enclosed("root", self.terms),), math.sqrt(max(self.value, 0)))

    def log2(self) -> "Formula":
        return Formula(("log2 ", *self.terms), math.log2(self.value))

    def times_its_log2(self) -> "Formula":
        log = self.log2()
        return Formula((*self.terms, " ", *log.terms), self.value * log.value, _Binding.PRODUCT)

    def or_zero(self) -> "Formula":
        return Formula(("max", Enclosed("brackets", ("0, ", *self.terms))), max(self.value, 0))

    def _within(self, binding: _Binding) -> Terms:
        return self.terms if self.binding >= binding else (Enclosed("brackets", self.terms),)


def number(text: str) -> Formula:
    return Formula((text,), float(text), _Binding.SUM if text[0] == "-" else _Binding.NUMBER)


def symbol(letter: str) -> Formula:
    return Formula((letter,), math.nan)


ONE = number("1")


def abridged(terms: Iterable[Formula]) -> list[Formula]:
    listed = list(islice(terms, MOST_TERMS + 1))
    if len(listed) <= MOST_TERMS:
        return listed
    return [*listed[:_TERMS_BEFORE_DOTS], symbol("…")]


def total(terms: Iterable[Formula]) -> Formula:
    return reduce(Formula.__add__, abridged(terms))


def less(first: Formula, terms: Iterable[Formula]) -> Formula:
    return reduce(Formula.__sub__, terms, first)


@dataclass(frozen=True)
class Equation:
    name: str
    formula: Formula
    result: Formula
    """The result is the exact one, rounded, and not what the rounded terms give."""

    @property
    def adds_up(self) -> bool:
        """Say whether the printed terms, rounded half up, give the printed result."""
        half = 0.5 * 10.0 ** -len(self._digits.partition(".")[2])
        excess = self.formula.value - self.result.value + half * 1e-6
        return math.isnan(excess) or -half <= excess < half

    @property
    def in_full(self) -> Math:
        left = (f"{self.name} = ",) if self.name else ()
        if self.formula.terms == self.result.terms:
            return Math((*left, self._digits))
        return Math((*left, *self.formula.terms, " = " if self.adds_up else " ≈ ", self._digits))

    @property
    def in_short(self) -> Math:
        return Math((self.name, " = " if self.adds_up else " ≈ ", self._digits))

    @property
    def cell(self) -> str:
        return self._digits if self.adds_up else f"≈{self._digits}"

    @property
    def _digits(self) -> str:
        return str(self.result.terms[0])
