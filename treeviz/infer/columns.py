"""A training table's columns are each parsed once, with what the options say about them."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any

from treeviz.base.errors import TreevizError, quoted
from treeviz.base.segments import Flags, Floats
from treeviz.infer import kinds, missing, notation
from treeviz.infer.numbers import NumberReading, read_numbers
from treeviz.options.declarations import ReadOptions
from treeviz.options.option import split_lists
from treeviz.read.numerals import MARKERS
from treeviz.table.column import Column
from treeviz.table.schema import Schema
from treeviz.table.sheet import Sheet, is_id_name

# A flag may refuse a role, so that no column gets it.
_REFUSALS = {"target": None, "id": "no_id", "weight": "no_weight", "count": "no_weight"}
_ROLES, _KINDS = (*_REFUSALS, "attributes", "ignore"), ("numeric", "categorical")
_COMPATIBLE = {("id", "attributes"), ("id", "ignore"), ("weight", "ignore"), ("count", "ignore")}


@dataclass(frozen=True)
class NamedColumns:
    """These are the columns that options name or the file declares, in the table's spelling."""

    target: str | None
    id: str | None
    weight: str | None
    count: str | None
    attributes: list[str]
    ignore: list[str]
    numeric: set[str]
    categorical: set[str]

    @classmethod
    def of(cls, sheet: Sheet, options: ReadOptions) -> "NamedColumns":
        """What the sheet declares counts wherever the options do not say otherwise."""
        named, declared = _columns_in(options, sheet), _columns_in(sheet.declared, sheet)
        for one, other in [*combinations(_ROLES, 2), _KINDS]:
            both = set(named[one]) & set(named[other])
            if both and (one, other) not in _COMPATIBLE:
                raise TreevizError(f"{quoted(min(both))} is named by both --{one} and --{other}.")
        has_role = {name for role in _ROLES for name in named[role]}
        has_kind = {name for kind in _KINDS for name in named[kind]}
        for role, refusal in _REFUSALS.items():
            if not (refusal and options.get(refusal)):
                named[role] += [name for name in declared[role] if name not in has_role]
            named[role] = next(iter(named[role]), None)
        named["ignore"] += [name for name in declared["ignore"] if name not in has_role | has_kind]
        for kind in _KINDS:
            named[kind] = set(named[kind]) | (set(declared[kind]) - has_kind)
        return cls(**named)

    @cached_property
    def as_attributes(self) -> set[str]:
        return {*self.attributes, *self.numeric, *self.categorical}

    def candidates(self, sheet: Sheet, taken: Collection[str | None] = ()) -> list[str]:
        """Return the columns that may be attributes, in the table's order."""
        others = {self.target, self.weight, self.count, *self.ignore, *taken}
        wanted = set(self.attributes) or sheet.columns.keys() - others
        return [name for name in sheet.columns if name in wanted]


def _columns_in(options: Mapping[str, Any], sheet: Sheet) -> dict[str, Any]:
    """Return a list of the columns that each option names."""
    ones = {role: [sheet.find(options[role])] if options.get(role) else [] for role in _REFUSALS}
    lists = ("attributes", "ignore", *_KINDS)
    return ones | {option: sheet.find_all(options.get(option, ())) for option in lists}


def roles_in(sheet: Sheet, schema: Schema) -> ReadOptions:
    """Return a tree's roles, for those of its columns that the sheet has."""
    roles = (schema.target, schema.id_column, schema.weight_column, schema.count_column)
    target, ids, weight, count = (name and sheet.match(name) for name in roles)
    # A file's own weights count, unless the tree's table had that column and did without it.
    own = sheet.declared.get("weight")
    if own and own not in (*schema.used_columns, *(schema.left_out or ())):
        weight = weight or own
    return ReadOptions(target=target, id=ids, weight=weight, count=count)


def flag(option: str, value: str) -> str:
    """Return a flag as it is typed, such as --target "Play Tennis"."""
    if not re.fullmatch(r"[\w./:+-]+", value):
        value = f"'{value}'" if re.search(r'["$`!]', value) else f'"{value}"'
    return f"--{option}={value}" if value.lstrip("\"'").startswith("-") else f"--{option} {value}"


def notation_clues(sheet: Sheet, named: NamedColumns, options: ReadOptions) -> list[notation.Clue]:
    labels = {named.id, *named.categorical, *filter(is_id_name, sheet.columns)} - named.numeric
    markers = [*options["missing"], *split_lists(options["missing"])]
    return notation.clues_in(sheet, labels, named.ignore, markers)


class ParsedSheet:
    """A parsed sheet knows its notation and markers, and reads each column when first asked."""

    def __init__(self, sheet: Sheet, options: ReadOptions) -> None:
        self.options, self.named = options, NamedColumns.of(sheet, options)
        clues, usual = notation_clues(sheet, self.named, options), sheet.declared.get("decimal")
        self.sheet, self.decimal = notation.decided(sheet, clues, options["decimal"], usual)
        self.given_markers = missing.given_markers(options["missing"], sheet, self.decimal)
        # A word such as NA is judged in each column, even if the other side of a diff declares it.
        self._declared = sheet.declared.get("missing", ())
        self.given_markers += [text for text in self._declared if text.casefold() not in MARKERS]
        self.row_counts: Floats | None = None
        """Each row of a frequency table stands for this many samples."""
        self._readings: dict[str, NumberReading] = {}

    def keep(self, rows: Flags) -> None:
        if not rows.all():
            self.sheet, self._readings = self.sheet.take(rows), {}

    def reading(self, name: str) -> NumberReading:
        if name not in self._readings:
            column = missing.without(self.sheet.columns[name], self.given_markers, self.decimal)
            self._readings[name] = read_numbers(column).like(column.scale)
        return self._readings[name]

    def holds_numbers(self, name: str) -> bool:
        return name in self.named.numeric or (
            name not in self.named.categorical and kinds.is_numbers(self.reading(name))
        )

    @cached_property
    def found_markers(self) -> list[str]:
        """Return the words, such as NA, that stand among the numbers of some column."""
        own = []
        for name in [*self.named.candidates(self.sheet), *filter(None, [self.named.target])]:
            column = self.sheet.columns[name]
            texts = map(str.casefold, [] if column.holds_numbers else column.texts)
            if not MARKERS.isdisjoint(texts) and self.holds_numbers(name):
                own += self.reading(name).markers
        declared = [text for text in self._declared if text.casefold() in MARKERS]
        return list(dict.fromkeys(own + declared))

    def column(self, name: str) -> Column:
        """Return a column in which the cells that mean missing are so."""
        reading = self.reading(name)
        if name in self.named.categorical or not reading.is_marker.any():
            return reading.column
        if self.holds_numbers(name):
            return reading.column.keeping(~reading.is_marker)
        return reading.column.without(missing.markers_in_text(self.found_markers, reading.column))

    def could_be_classes(self, name: str) -> bool:
        return kinds.could_be_classes(self.reading(name), self.row_counts)
