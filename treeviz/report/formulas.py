"""A formula knows what a reader gets from its printed numbers, and so whether = is true."""

import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from enum import IntEnum
from functools import reduce
from itertools import islice
from typing import Literal, NamedTuple

MOST_TERMS = 12
_TERMS_BEFORE_DOTS = 3
_TOKEN = re.compile(
    r"T(?P<subtree>\d+)|(?P<name>log2|max|[A-Z][A-Za-z]+(?: ratio)?)"
    r"|(?P<scientific>[\d.]+e[-+]?\d+)|(?P<operand>[\d.]+|\w)|(?P<sign>\S)"
)


class _Binding(IntEnum):
    SUM = 0
    PRODUCT = 1
    NUMBER = 2


class Structure(NamedTuple):
    """A structure is a term that is not set on one line. Its brackets are as tall as it is."""

    kind: Literal["fraction", "power", "root", "brackets"]
    parts: tuple["Formula", ...]


Terms = tuple[str | Structure, ...]


@dataclass(frozen=True)
class Formula:
    """A formula is numbers, signs and names such as Ent, and never users' text."""

    terms: Terms
    value: float = math.nan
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
        return Formula((Structure("fraction", (self, other)),), value, _Binding.PRODUCT)

    def __pow__(self, other: "Formula") -> "Formula":
        base = Formula(self._within(_Binding.NUMBER))
        return Formula((Structure("power", (base, other)),), self.value**other.value)

    def root(self) -> "Formula":
        return Formula((Structure("root", (self,)),), math.sqrt(max(self.value, 0)))

    def log2(self) -> "Formula":
        return Formula(("log2 ", *self.terms), math.log2(self.value))

    def times_its_log2(self) -> "Formula":
        log = self.log2()
        return Formula((*self.terms, " ", *log.terms), self.value * log.value, _Binding.PRODUCT)

    def or_zero(self) -> "Formula":
        return Formula(("max", "(", "0, ", *self.terms, ")"), max(self.value, 0))

    def _within(self, binding: _Binding) -> Terms:
        if self.binding >= binding:
            return self.terms
        # A line cannot break inside a structure, so only what is tall gets its brackets from one.
        is_tall = any(isinstance(t, Structure) and t.kind == "fraction" for t in self.terms)
        return (Structure("brackets", (self,)),) if is_tall else ("(", *self.terms, ")")

    def written(self, notation: Mapping[str, str]) -> str:
        """Write the formula in a syntax. Its notation has a template, with %s for each part, for
        each kind of structure and of token, and may have a spelling for a token such as ×."""

        def token(found: re.Match[str]) -> str:
            kind = str(found.lastgroup)
            return notation.get(found[0]) or notation[kind] % found[kind]

        return "".join(
            _TOKEN.sub(token, term)
            if isinstance(term, str)
            else notation[term.kind] % tuple(part.written(notation) for part in term.parts)
            for term in self.terms
        )


def number(text: str) -> Formula:
    return Formula((text,), float(text), _Binding.SUM if text[0] == "-" else _Binding.NUMBER)


def joined(*parts: str | Formula) -> Formula:
    """Set symbols and formulas side by side, with no value to check."""
    return Formula(sum(((part,) if isinstance(part, str) else part.terms for part in parts), ()))


ONE, TWO = number("1"), number("2")


def abridged(terms: Iterable[Formula]) -> list[Formula]:
    listed = list(islice(terms, MOST_TERMS + 1))
    return listed if len(listed) <= MOST_TERMS else [*listed[:_TERMS_BEFORE_DOTS], joined("…")]


def total(terms: Iterable[Formula]) -> Formula:
    return reduce(Formula.__add__, abridged(terms))


def less(first: Formula, terms: Iterable[Formula]) -> Formula:
    return reduce(Formula.__sub__, terms, first)


class Equation(NamedTuple):
    name: str
    formula: Formula
    digits: str
    """These are the exact result, rounded, and not what the rounded terms give."""

    @property
    def result(self) -> Formula:
        return number(self.digits)

    @property
    def sign(self) -> str:
        """The sign is = if the printed terms, rounded half up, give the printed result."""
        half = 0.5 * 10.0 ** int(Decimal(self.digits).as_tuple().exponent)
        excess = self.formula.value - float(self.digits) + half * 1e-6
        return "=" if math.isnan(excess) or -half <= excess < half else "≈"

    @property
    def in_full(self) -> Formula:
        steps = () if self.formula.terms == (self.digits,) else (self.formula, f" {self.sign} ")
        return joined(f"{self.name} = " if self.name else "", *steps, self.digits)

    @property
    def in_short(self) -> Formula:
        return joined(f"{self.name} {self.sign} {self.digits}")

    @property
    def cell(self) -> str:
        return self.sign.strip("=") + self.digits
