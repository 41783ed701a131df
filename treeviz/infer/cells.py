"""A training table's columns, each read once, without the cells that mean missing."""

from dataclasses import dataclass, field, replace

from treeviz.base.segments import Flags, Floats
from treeviz.infer import kinds, missing
from treeviz.infer.named import Named
from treeviz.infer.numbers import Reading, read_numbers
from treeviz.read.column import Column
from treeviz.read.sheet import Sheet
from treeviz.table.schema import DecimalMark


@dataclass(frozen=True)
class Cells:
    sheet: Sheet
    named: Named
    decimal: DecimalMark | None
    given_markers: list[str]
    found_markers: list[str] = field(default_factory=list)
    """The words, such as NA, that stand among the numbers of some column."""
    repeats: Floats | None = None
    """How many samples each row of a frequency table stands for."""
    _readings: dict[str, Reading] = field(default_factory=dict)

    def take(self, rows: Flags) -> "Cells":
        return self if rows.all() else replace(self, sheet=self.sheet.take(rows), _readings={})

    def reading(self, name: str) -> Reading:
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
        return reading.column.without(missing.carried_over(self.found_markers, reading.column))

    def could_be_classes(self, name: str) -> bool:
        return kinds.could_be_classes(self.reading(name), self.repeats)

    def _holds_numbers(self, name: str) -> bool:
        return name in self.named.numeric or (
            name not in self.named.categorical and kinds.is_numbers(self.reading(name))
        )
