"""One line of a tree's text is read in the terms of a table."""

import math
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from typing import get_args

import numpy as np

from treeviz.base.errors import TreevizError, quoted, suggestion
from treeviz.base.notes import warn
from treeviz.base.text import folded, plainly_typed
from treeviz.infer.numbers import read_numbers
from treeviz.infer.written import plain_number
from treeviz.table.column import Column, clean
from treeviz.table.scale import Scale
from treeviz.table.schema import DecimalMark
from treeviz.table.table import Table
from treeviz.tree.records import NONE
from treeviz.tree.text import syntax
from treeviz.tree.text.syntax import Phrase

_SKLEARN_LEAF = re.compile(r"(?:weights: \[.*\] )?class: (.*)|value: \[(.*)\]")


@dataclass(frozen=True)
class Answer:
    """An answer with neither a class nor a number is left to the leaf's rows."""

    label: int = NONE
    value: float = math.nan
    last_digit: float = math.nan


@dataclass(frozen=True)
class Branch:
    attribute: int
    threshold: float = math.nan
    values: frozenset[int] = frozenset()
    is_opposite: bool = False
    """An opposite branch takes the rows above the threshold, or those without these values."""
    is_set: bool = False
    """This is false for `= value`."""


class _Spellings:
    """Spellings find a name as it is written, or else the only one that is typed alike."""

    def __init__(self, names: Sequence[str]) -> None:
        self._exact, self._alike = {name: at for at, name in enumerate(names)}, dict[str, int]()
        for at, key in enumerate(map(self._key, names)):
            self._alike[key] = NONE if key in self._alike else at

    def find(self, text: str) -> int:
        return self._exact.get(text, self._alike.get(self._key(text), NONE))

    @staticmethod
    def _key(text: str) -> str:
        return "".join(folded(clean(text)).split())


class LineReader:
    def __init__(self, table: Table) -> None:
        self._table, self._schema = table, table.schema
        self._spellings, self._number = cache(_Spellings), cache(self._read_number)
        self._names, self._classes = map(_Spellings, (table.schema.names, table.schema.classes))
        self._feature = cache(self._find_feature)

    def read(self, line: Phrase) -> tuple[Branch | None, Answer | None]:
        """A name or value may hold a sign, so each way to part the line is tried."""
        conditions = [
            (name, syntax.operator_of(group), rest)
            for name, group, rest in line.partitions(syntax.OPERATOR)
        ]
        for name, operator, rest in conditions:
            if (attribute := self._names.find(name.unquoted)) != NONE:
                return self._condition(attribute, operator, rest)
        if found := _SKLEARN_LEAF.fullmatch(line.text):
            return None, self._answer(Phrase.of(found[1] or found[2] or ""))
        if found := syntax.SEPARATOR.match(line.signs):
            return None, self._answer(line[found.end() :])
        with suppress(TreevizError):
            return None, self._answer(line)
        if not conditions:
            raise TreevizError(f"{quoted(line.text)} is no condition. {self._example(line)}")
        name, operator, rest = conditions[0]
        attribute, value = self._feature(name.unquoted)
        if value == NONE:
            return self._condition(attribute, operator, rest)
        if operator not in ("<=", ">") or not 0 <= plain_number(rest.text) < 1:
            raise TreevizError(f"{quoted(name.text)} is 0 or 1, so it is compared with 0.5.")
        return Branch(attribute, math.nan, frozenset([value]), operator == "<=", True), None

    def _example(self, line: Phrase) -> str:
        words = line.before(re.compile(r"[\s:?]")).text
        attribute = self._schema.attributes[max(self._names.find(words), 0)]
        test = f"= {attribute.values[0]}" if attribute.values else "<= 30"
        return f"Write one such as {quoted(f'{attribute.name} {test}')}."

    def _find_feature(self, name: str) -> tuple[int, int]:
        """Find the attribute of scikit-learn's feature_2 or Outlook_Sunny, and the value if any."""
        names, bare = self._schema.names, name.split("__", 1)[-1]
        if (found := re.fullmatch(r"feature_(\d{1,5})", name)) and int(found[1]) < len(names):
            warn(f"read {name} as {quoted(names[int(found[1])])}, by the order of the columns")
            return int(found[1]), NONE
        if bare in names:
            return names.index(bare), NONE
        for at, attribute in enumerate(self._schema.attributes):
            value = bare.removeprefix(f"{attribute.name}_")
            if value != bare and attribute.values and value in attribute.values:
                return at, attribute.values.index(value)
        if name in (*self._table.ignored, *self._table.set_aside, self._schema.id_column):
            raise TreevizError(f"{quoted(name)} is left out of the attributes (--attributes).")
        raise TreevizError(f"{quoted(name)} is no attribute. {suggestion(name, names)}")

    def _condition(
        self, attribute: int, operator: str, rest: Phrase
    ) -> tuple[Branch, Answer | None]:
        parts = [(value, answer) for value, _, answer in rest.partitions(syntax.SEPARATOR)]
        faults = []
        for value, answer in [(rest, None), *reversed(parts)]:
            try:
                branch = self._branch(attribute, operator, value)
            except TreevizError as fault:
                faults.append(fault)
            else:
                return branch, None if answer is None else self._answer(answer)
        raise faults[-1]

    def _branch(self, at: int, operator: str, value: Phrase) -> Branch:
        attribute = self._schema.attributes[at]
        name = quoted(attribute.name)
        if operator in ("in", "not in"):
            if attribute.values is None:
                raise TreevizError(f"{name} is a number, so it takes <= or > (--categorical).")
            is_set = bool(re.fullmatch(r"[{\[(].*[}\])]", value.signs))
            is_set &= self._spellings(attribute.values).find(value.text) == NONE
            members = value[1:-1].split(syntax.COMMA) if is_set else [value]
            codes = frozenset(self._value(at, member.unquoted) for member in members)
            return Branch(at, math.nan, codes, operator == "not in", is_set or operator != "in")
        numbers = [self._number(text, attribute.scale) for text in attribute.values or ()]
        if np.isnan(numbers).any():
            raise TreevizError(f"{name} is a category, so it takes = or in, not {operator}.")
        threshold, is_above = self._checked(value.unquoted, attribute.scale), ">" in operator
        is_strict = operator in ("<", ">=")
        if attribute.values is not None:
            below = np.less(numbers, threshold) if is_strict else np.less_equal(numbers, threshold)
            return Branch(at, math.nan, frozenset(np.flatnonzero(below).tolist()), is_above, True)
        if is_strict and threshold in (column := self._table.column(at)):
            lower = column[column < threshold].max(initial=min(threshold, np.nanmin(column)) - 1)
            right = (
                f"{attribute.name} {'>' if is_above else '<='} {attribute.value_text(float(lower))}"
            )
            raise TreevizError(f"a threshold takes <= or >. Did you mean {quoted(right)}?")
        return Branch(at, threshold, is_opposite=is_above)

    def _value(self, at: int, text: str) -> int:
        attribute = self._schema.attributes[at]
        assert attribute.values is not None
        if (code := self._spellings(attribute.values).find(text)) == NONE:
            hint = suggestion(text, attribute.values)
            raise TreevizError(f"{quoted(attribute.name)} has no value {quoted(text)}. {hint}")
        return code

    def _answer(self, answer: Phrase) -> Answer:
        schema, bare = self._schema, answer.before(syntax.WEKA_COUNTS)
        for name, _, rest in bare.partitions(re.compile("[=:]")):
            if folded(name.unquoted) == folded(schema.target):
                bare = rest
        for text in (answer.unquoted, bare.unquoted):
            if (label := self._classes.find(text)) != NONE:
                return Answer(label)
        if bare.text in ("", "null"):
            return Answer()
        if not schema.is_regression:
            hint = suggestion(text, schema.classes)
            raise TreevizError(f"{quoted(text)} is no class of {quoted(schema.target)}. {hint}")
        value = self._checked(text, schema.target_scale)
        if abs(value) > 1e100:
            raise TreevizError(f"{quoted(text)} is too large an answer.")
        return Answer(value=value, last_digit=self._last_digit(text, value))

    def _last_digit(self, text: str, value: float) -> float:
        """Give what 1 in the last place comes to, by changing that digit: 0.01 for 2.50."""
        digits = list(re.finditer(r"\d", re.split(r"(?<=\d)[eE][-+]?\d", text)[0]))
        at, digit = digits[-1].start(), int(digits[-1][0])
        other = f"{text[:at]}{digit - 1 if digit > 1 else digit + 1}{text[at + 1 :]}"
        return float(f"{abs(self._number(other, self._schema.target_scale) - value):.3g}")

    def _checked(self, text: str, scale: Scale) -> float:
        if math.isnan(number := self._number(text, scale)):
            kind = "date or time" if scale.dates else "number"
            raise TreevizError(f"{quoted(text)} is not a {kind} such as {scale.text(30.0)}.")
        return number

    def _read_number(self, text: str, scale: Scale) -> float:
        """The table's decimal mark is tried first."""
        column = Column.of_texts("", [plainly_typed(text) or "?"])
        marks = sorted(get_args(DecimalMark), key=lambda mark: mark != self._schema.decimal)
        readings = (read_numbers(replace(column, decimal=mark), scale).numbers for mark in marks)
        return next((each.item() for each in readings if np.isfinite(each).any()), math.nan)
