"""A tree's text is read as a model that has met no rows, for the learner to follow and finish."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import cache
from math import isnan, nan
from typing import NamedTuple, get_args

import numpy as np

from treeviz.base.errors import TreevizError, quoted, suggestion
from treeviz.base.files import File
from treeviz.base.notes import warn
from treeviz.base.segments import Floats
from treeviz.base.text import folded, plainly_typed
from treeviz.infer.numbers import read_numbers
from treeviz.infer.written import plain_number
from treeviz.read.formats.decoding import decode
from treeviz.table.column import Column, clean
from treeviz.table.scale import Scale
from treeviz.table.schema import DecimalMark, Schema
from treeviz.table.table import Table
from treeviz.tree.growth import Growth
from treeviz.tree.model import Model, Nodes, Origin, Reason
from treeviz.tree.records import NONE
from treeviz.tree.splits import Divisions, Splits
from treeviz.tree.statistics import Statistics
from treeviz.tree.text import syntax
from treeviz.tree.text.syntax import MAX_BYTES, MAX_DEPTH, before, partitions, signs, unquoted

_SKLEARN_LEAF = re.compile(r"(?:weights: \[.*\] )?class: (.*)|value: \[(.*)\]")


@dataclass(frozen=True, eq=False, repr=False)
class WrittenTree(Model):
    """A branch that no line names is not stored. One with nothing below it is stored, and open."""

    last_digits: Floats
    """Each given number is written in steps of this size, as 2.50 is in 0.01. Others have NaN."""


class _Answer(NamedTuple):
    """An answer with neither a class nor a number is left to the leaf's rows."""

    label: int = NONE
    value: float = nan
    last_digit: float = nan


class _Branch(NamedTuple):
    attribute: int
    codes: frozenset[int]
    """It takes these values, or the side of the threshold: 0 for up to it, and 1 for above."""
    threshold: float | None = None
    is_set: bool = False
    """This is false for `= value`."""


@dataclass(eq=False)
class _Line:
    number: int
    indentation: int
    branch: _Branch
    answer: _Answer | None
    children: list["_Line"] = field(default_factory=list)
    side: int = 0
    """This is the number of its branch."""
    possible: dict[int, frozenset[int]] = field(default_factory=dict)
    """These values can reach it, of each category that is asked above it."""


def read_tree_text(file: File, table: Table, growth: Growth) -> WrittenTree:
    lines, parents = [_outline(file, table)], [NONE]
    asked: list[_Branch] = []
    members: list[list[int]] = []
    # The list grows as it is read, which puts the nodes in level order.
    for index, line in enumerate(lines):
        if line.children:
            asked.append(line.children[0].branch)
            members.append(_divide(file, line, table.schema, growth))
            lines += sorted(line.children, key=lambda child: child.side)
            parents += [index] * len(line.children)
    attributes = np.array([branch.attribute for branch in asked], np.int64)
    thresholds = np.array([branch.threshold for branch in asked], float)
    sizes = np.array(list(map(len, members)), np.int64)
    divisions = Divisions(sizes, np.array([code for each in members for code in each], np.int64))
    splits = Splits.of(attributes, thresholds, thresholds * nan, divisions)

    is_inner = np.array([bool(line.children) for line in lines])
    is_leaf = np.array([line.answer is not None for line in lines]) & ~is_inner
    answers = [line.answer or _Answer() for line in lines]
    labels, values, last_digits = map(np.array, zip(*answers, strict=True))
    nodes = Nodes.of(
        np.array(parents),
        branch=np.array([line.side for line in lines]),
        reason=np.where(is_leaf, Reason.GIVEN.code, NONE),
        origin=np.where(is_leaf | is_inner, Origin.GIVEN.code, Origin.CHOSEN.code),
        label=labels,
        value=values,
    )
    nodes.split[is_inner] = attributes
    no_rows = Statistics.blank(len(lines))
    return WrittenTree(table.schema, growth, nodes, splits, no_rows, last_digits)


@contextmanager
def _at_line(file: File, number: int) -> Iterator[None]:
    try:
        yield
    except TreevizError as error:
        where = f"{file.name}, line {number}" if file.name != "--root" else file.name
        raise TreevizError(f"{where}: {error}") from None


def _decoded(file: File, schema: Schema) -> str:
    """A few lines are too little to guess an encoding by, but the table's names show it."""
    if len(file.content) > MAX_BYTES:
        raise TreevizError(f"{file.name} is over {MAX_BYTES // 10**6} MB, the limit for a tree.")
    with suppress(UnicodeError):
        if b"\0" not in file.content:
            return file.content.decode("utf-8-sig")
    names = [name for name in (*schema.names, *schema.classes) if not name.isascii()]
    for encoding in ("gb18030", "big5", "cp932", "cp1252"):
        with suppress(UnicodeError):
            text = file.content.decode(encoding)
            if any(name in text for name in names):
                return text
    return decode(file, None)


def _outline(file: File, table: Table) -> _Line:
    """Hang each line from the nearest one above it that is indented less, and give the root."""
    reader, root = _LineReader(table), _Line(0, -1, _Branch(NONE, frozenset()), None)
    path = [root]
    for number, indentation, words in syntax.lines_of(_decoded(file, table.schema)):
        while path[-1].indentation >= indentation:
            path.pop()
        parent = path[-1]
        with _at_line(file, number):
            branch, answer = reader.read(words)
            if parent.answer not in (None, _Answer()):
                raise TreevizError(
                    "it is indented below a leaf. Line it up with its siblings, or take away "
                    "the leaf's answer."
                )
            if branch is None and parent.children:
                raise TreevizError("an answer stands beside branches. Put it after its condition.")
            if branch is None:
                parent.answer = answer
            elif len(path) > MAX_DEPTH:
                raise TreevizError(f"the tree is over {MAX_DEPTH} splits deep, which is the limit.")
            else:
                path.append(_Line(number, indentation, branch, answer))
                parent.children.append(path[-1])
    if not root.children and root.answer is None:
        raise TreevizError(f"{file.name} holds no tree: it has no condition and no answer.")
    return root


def _divide(file: File, parent: _Line, schema: Schema, growth: Growth) -> list[int]:
    """Give each child its branch. Return the members of the division, if the split is one."""
    first = parent.children[0]
    at, threshold = first.branch.attribute, first.branch.threshold
    attribute = schema.attributes[at]
    taken: dict[int, _Line] = {}
    sets = []
    name, values = quoted(attribute.name), attribute.values
    possible = parent.possible.get(at) or frozenset(range(schema.branch_counts[at]))
    for child in parent.children:
        own = possible & child.branch.codes
        with _at_line(file, child.number):
            if child.branch.attribute != at:
                raise TreevizError(
                    f"it asks {quoted(schema.names[child.branch.attribute])}, but line "
                    f"{first.number} beside it asks {name}. Indent it, or ask the same attribute."
                )
            if threshold is not None and child.branch.threshold != threshold:
                raise TreevizError(
                    f"line {first.number} beside it cuts {name} at "
                    f"{attribute.scale.text(threshold)}. Both sides need the same threshold."
                )
            if not values and (parent.branch.attribute, parent.branch.threshold) == (at, threshold):
                raise TreevizError(
                    f"line {parent.number} has made this cut. Check the indentation."
                )
            if not own:
                raise TreevizError(f"no value of {name} can come here. Check the indentation.")
            for code in own:
                if (other := taken.setdefault(code, child)) is not child:
                    shared = f": both take {quoted(values[code])}" if values else ""
                    raise TreevizError(f"its branch overlaps that of line {other.number}{shared}.")
        child.side = min(own)
        child.possible = parent.possible | {at: own} if values else parent.possible
        sets.append(own)

    is_in_two = len(possible) > 1 and (len(sets) == 1 or len(possible) == 2)
    is_binary = growth.splits == "binary" and is_in_two
    has_sets = any(child.branch.is_set for child in parent.children)
    if not values or not (has_sets or is_binary) or len(taken) == len(sets) > 2:
        return []
    with _at_line(file, parent.children[-1].number):
        if len(sets) > 2:
            raise TreevizError(f"sets divide {name} in two, and here are {len(sets)} branches.")
        if sets[0] == possible:
            raise TreevizError(f"it leaves no value of {name} for the other branch.")
    # The learner puts the set with the first value first.
    ordered = sorted([*sets, possible - sets[0]][:2], key=min)
    for child, own in zip(parent.children, sets, strict=True):
        child.side = ordered.index(own)
    return sorted(2 * code + side for side, codes in enumerate(ordered) for code in codes)


def _finder(names: Sequence[str]) -> Callable[[str], int]:
    """Make a function that finds a name as it is written, or else the only one typed alike."""

    def key(text: str) -> str:
        return "".join(folded(clean(text)).split())

    exact, alike = {name: at for at, name in enumerate(names)}, dict[str, int]()
    for at, name in enumerate(map(key, names)):
        alike[name] = NONE if name in alike else at
    return lambda text: exact.get(text, alike.get(key(text), NONE))


class _LineReader:
    """A line reader reads one line at a time, in the terms of a table."""

    def __init__(self, table: Table) -> None:
        self._table, self._schema = table, table.schema
        self._name, self._class = _finder(table.schema.names), _finder(table.schema.classes)
        self._values = cache(lambda at: _finder(table.schema.attributes[at].values or ()))
        self._number, self._feature = cache(self._read_number), cache(self._find_feature)

    def read(self, line: str) -> tuple[_Branch | None, _Answer | None]:
        """A name or value may hold a sign, so each way to part the line is tried."""
        conditions = list(partitions(line, syntax.OPERATOR))
        for name, operator, rest in conditions:
            if (at := self._name(unquoted(name))) != NONE:
                return self._condition(at, operator, rest)
        if found := _SKLEARN_LEAF.fullmatch(line):
            return None, self._answer(found[1] or found[2] or "")
        if found := syntax.SEPARATOR.match(signs(line)):
            return None, self._answer(line[found.end() :].strip())
        with suppress(TreevizError):
            return None, self._answer(line)
        if not conditions:
            first_word = before(line, re.compile(r"[\s:?]"))
            attribute = self._schema.attributes[max(self._name(first_word), 0)]
            test = f"= {attribute.values[0]}" if attribute.values else "<= 30"
            example = quoted(f"{attribute.name} {test}")
            raise TreevizError(f"{quoted(line)} is no condition. Write one such as {example}.")
        name, operator, rest = conditions[0]
        at, value = self._feature(unquoted(name))
        if value == NONE:
            return self._condition(at, operator, rest)
        if operator not in ("<=", ">") or not 0 <= plain_number(rest) < 1:
            raise TreevizError(f"{quoted(name)} is 0 or 1, so it is compared with 0.5.")
        return self._set(at, {value}, is_opposite=operator == "<="), None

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
        if name in (*self._table.ignored, *(self._schema.left_out or ()), self._schema.id_column):
            raise TreevizError(f"{quoted(name)} is left out of the attributes (--attributes).")
        raise TreevizError(f"{quoted(name)} is no attribute. {suggestion(name, names)}")

    def _condition(self, at: int, operator: str, rest: str) -> tuple[_Branch, _Answer | None]:
        """The value is the longest start of the `rest` that is one, and the answer follows it."""
        read = self._values_in if operator in ("in", "not in") else self._side
        faults = []
        for value, _, answer in [(rest, "", None), *list(partitions(rest, syntax.SEPARATOR))[::-1]]:
            try:
                branch = read(at, operator, value)
            except TreevizError as fault:
                faults.append(fault)
            else:
                return branch, None if answer is None else self._answer(answer)
        raise faults[-1]

    def _set(self, at: int, codes: set[int], is_opposite: bool) -> _Branch:
        chosen = set(range(self._schema.branch_counts[at])) - codes if is_opposite else codes
        return _Branch(at, frozenset(chosen), is_set=True)

    def _values_in(self, at: int, operator: str, text: str) -> _Branch:
        attribute, find = self._schema.attributes[at], self._values(at)
        name = quoted(attribute.name)
        if attribute.values is None:
            raise TreevizError(f"{name} is a number, so it takes <= or > (--categorical).")
        is_set = bool(re.fullmatch(r"[{\[(].*[}\])]", signs(text))) and find(text) == NONE
        values = list(map(unquoted, syntax.members(text) if is_set else [text]))
        if unknown := [value for value in values if find(value) == NONE]:
            hint = suggestion(unknown[0], attribute.values)
            raise TreevizError(f"{name} has no value {quoted(unknown[0])}. {hint}")
        branch = self._set(at, set(map(find, values)), is_opposite=operator == "not in")
        return branch._replace(is_set=is_set or operator == "not in")

    def _side(self, at: int, operator: str, text: str) -> _Branch:
        attribute = self._schema.attributes[at]
        numbers = np.array([self._number(each, attribute.scale) for each in attribute.values or ()])
        if np.isnan(numbers).any():
            name = quoted(attribute.name)
            raise TreevizError(f"{name} is a category, so it takes = or in, not {operator}.")
        threshold = self._checked(unquoted(text), attribute.scale)
        is_above, is_strict = ">" in operator, operator in ("<", ">=")
        if attribute.values is not None:
            is_below = numbers < threshold if is_strict else numbers <= threshold
            return self._set(at, set(np.flatnonzero(is_below).tolist()), is_opposite=is_above)
        if is_strict and threshold in (column := self._table.column(at)):
            lower = float(column[column < threshold].max(initial=np.nanmin(column) - 1))
            right = f"{attribute.name} {'>' if is_above else '<='} {attribute.scale.text(lower)}"
            raise TreevizError(f"a threshold takes <= or >. Did you mean {quoted(right)}?")
        return _Branch(at, frozenset([int(is_above)]), threshold)

    def _answer(self, answer: str) -> _Answer:
        schema, bare = self._schema, before(answer, syntax.WEKA_COUNTS)
        for name, _, rest in partitions(bare, re.compile("[=:]")):
            if folded(unquoted(name)) == folded(schema.target):
                bare = rest
        for text in unquoted(answer), unquoted(bare):
            if (label := self._class(text)) != NONE:
                return _Answer(label)
        if bare in ("", "null"):
            return _Answer()
        if schema.classes:
            hint = suggestion(text, schema.classes)
            raise TreevizError(f"{quoted(text)} is no class of {quoted(schema.target)}. {hint}")
        if abs(value := self._checked(text, schema.target_scale)) > 1e100:
            raise TreevizError(f"{quoted(text)} is too large an answer.")
        # Changing the last digit by one shows what that place is worth: 0.01 in 2.50.
        *_, last = re.finditer(r"\d", re.split(r"(?<=\d)[eE][-+]?\d", text)[0])
        digit = int(last[0]) + (-1 if int(last[0]) > 1 else 1)
        other = f"{text[: last.start()]}{digit}{text[last.end() :]}"
        step = abs(self._number(other, schema.target_scale) - value)
        return _Answer(value=value, last_digit=float(f"{step:.3g}"))

    def _checked(self, text: str, scale: Scale) -> float:
        if isnan(number := self._number(text, scale)):
            kind = "date or time" if scale.dates else "number"
            raise TreevizError(f"{quoted(text)} is not a {kind} such as {scale.text(30.0)}.")
        return number

    def _read_number(self, text: str, scale: Scale) -> float:
        """The table's decimal mark is tried first."""
        column = Column.of_texts("", [plainly_typed(text) or "?"])
        marks = sorted(get_args(DecimalMark), key=lambda mark: mark != self._schema.decimal)
        readings = (read_numbers(replace(column, decimal=mark), scale).numbers for mark in marks)
        return next((each.item() for each in readings if np.isfinite(each).any()), nan)
