"""A training table's columns are each parsed once, with what the options say about them."""

import re
from dataclasses import dataclass, field, replace

from treeviz.base.errors import TreevizError, quoted
from treeviz.base.segments import Flags, Floats
from treeviz.infer import kinds, missing
from treeviz.infer.numbers import NumberReading, read_numbers
from treeviz.options.reading import ReadOptions
from treeviz.table.column import Column
from treeviz.table.schema import DecimalMark
from treeviz.table.sheet import PLAIN_ID_NAMES, Sheet, is_id_name

_CONTRADICTIONS = (
    *(("target", other) for other in ("id", "weight", "count", "attributes", "ignore")),
    *(("weight", other) for other in ("id", "count", "attributes")),
    *(("count", other) for other in ("id", "attributes")),
    ("attributes", "ignore"),
    ("numeric", "categorical"),
)


@dataclass(frozen=True)
class NamedColumns:
    """These are the columns that options name or the file declares, in the table's spelling."""

    target: str | None
    id: str | None
    weight: str | None
    count: str | None
    attributes: list[str]
    ignore: list[str]
    numeric: list[str]
    categorical: list[str]

    @classmethod
    def of(cls, sheet: Sheet, options: ReadOptions) -> "NamedColumns":
        given = cls._found(sheet, options)
        for one, other in _CONTRADICTIONS:
            for name in sorted(given._names(one) & given._names(other)):
                raise TreevizError(f"{quoted(name)} is named by both --{one} and --{other}.")
        return given._over(cls._found(sheet, sheet.declared), options)

    @property
    def as_attributes(self) -> set[str]:
        return {*self.attributes, *self.numeric, *self.categorical}

    @classmethod
    def _found(cls, sheet: Sheet, options: ReadOptions) -> "NamedColumns":
        given = (
            options.get("target"),
            options.get("id"),
            options.get("weight"),
            options.get("count"),
        )
        target, id_column, weight, count = (sheet.find(name) if name else None for name in given)
        return cls(
            target,
            id_column,
            weight,
            count,
            sheet.find_all(options.get("attributes", ())),
            sheet.find_all(options.get("ignore", ())),
            sheet.find_all(options.get("numeric", ())),
            sheet.find_all(options.get("categorical", ())),
        )

    def _over(self, declared: "NamedColumns", options: ReadOptions) -> "NamedColumns":
        """What the file declares counts wherever the user has not said otherwise."""
        has_role = {self.target, self.id, self.weight, self.count, *self.attributes, *self.ignore}
        has_kind = {*self.numeric, *self.categorical}

        def free(name: str | None, is_refused: bool = False) -> str | None:
            return None if is_refused or name in has_role else name

        ignore = [name for name in declared.ignore if name not in has_role | has_kind]
        # ARFF gives every column a kind, so that does not make an attribute of the IDs.
        numeric = [name for name in declared.numeric if not is_id_name(name)]
        categorical = [each for each in declared.categorical if each.lower() not in PLAIN_ID_NAMES]
        return NamedColumns(
            self.target or free(declared.target),
            self.id or free(declared.id, options["no_id"]),
            self.weight or free(declared.weight, options["no_weight"]),
            self.count or free(declared.count, options["no_weight"]),
            self.attributes,
            self.ignore + ignore,
            self.numeric + [name for name in numeric if name not in has_kind],
            self.categorical + [name for name in categorical if name not in has_kind],
        )

    def _names(self, option: str) -> set[str]:
        value = getattr(self, option)
        return {value} if isinstance(value, str) else set(value or ())


def flag(option: str, value: str) -> str:
    """Return a flag as it is typed, such as --target "Play Tennis"."""
    if not re.fullmatch(r"[\w./:+-]+", value):
        value = f"'{value}'" if re.search(r'["$`!]', value) else f'"{value}"'
    return f"--{option}={value}" if value.lstrip("\"'").startswith("-") else f"--{option} {value}"


@dataclass(frozen=True)
class ParsedSheet:
    sheet: Sheet
    named: NamedColumns
    decimal: DecimalMark | None
    given_markers: list[str]
    found_markers: list[str] = field(default_factory=list)
    """These are the words, such as NA, that stand among the numbers of some column."""
    row_counts: Floats | None = None
    """Each row of a frequency table stands for this many samples."""
    _readings: dict[str, NumberReading] = field(default_factory=dict)

    def take(self, rows: Flags) -> "ParsedSheet":
        return self if rows.all() else replace(self, sheet=self.sheet.take(rows), _readings={})

    def reading(self, name: str) -> NumberReading:
        if name not in self._readings:
            column = missing.without(self.sheet.columns[name], self.given_markers, self.decimal)
            self._readings[name] = read_numbers(column)
        return self._readings[name]

    def markers_among_numbers(self, name: str) -> list[str]:
        return self.reading(name).markers if self._holds_numbers(name) else []

    def column(self, name: str) -> Column:
        reading = self.reading(name)
        if self._holds_numbers(name):
            return reading.column.keeping(~reading.is_marker)
        if name in self.named.categorical or not reading.is_marker.any():
            return reading.column
        return reading.column.without(missing.markers_in_text(self.found_markers, reading.column))

    def could_be_classes(self, name: str) -> bool:
        return kinds.could_be_classes(self.reading(name), self.row_counts)

    def _holds_numbers(self, name: str) -> bool:
        return name in self.named.numeric or (
            name not in self.named.categorical and kinds.is_numbers(self.reading(name))
        )
