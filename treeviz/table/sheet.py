"""A Sheet is named columns of cells, before any column has a role."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from treeviz.base.errors import TreevizError, listed, quoted, suggestion
from treeviz.base.notes import warn_of_loss
from treeviz.base.segments import Flags, Ints
from treeviz.options.declarations import ReadOptions
from treeviz.options.option import split_lists
from treeviz.table.area import Area
from treeviz.table.column import Column, clean
from treeviz.table.schema import INDEX_NAME, MAX_COLUMNS

PLAIN_ID_NAMES = {"id", "rid", "编号", "序号", "編號", "序號", "样本编号"}
_ID_NAMES = {*PLAIN_ID_NAMES, INDEX_NAME, "no.", "#", "学号", "工号", "rownames", "uuid"}
_UNNAMED = re.compile(r"^Unnamed: \d+$")
_ID_ENDING = re.compile(r".*([\W_][Ii][Dd]|[a-z]I[Dd]|[^\x00-\x7f][Ii][Dd]|编号)")


@dataclass(frozen=True, eq=False)
class Sheet:
    name: str
    columns: dict[str, Column]
    row_numbers: Ints
    """Rows are numbered from 1, not counting blank rows."""
    positions: Ints
    """A position is the index of a row among all the rows of the source."""
    as_frame: Callable[[], Any] | None = None
    """This makes a DataFrame of the source's rows. Only `predict` needs one, or needs pandas."""
    declared: ReadOptions = field(default_factory=ReadOptions)
    """The file, or the other side of a diff, declares these. The user's own options come first."""
    separator: str | None = None
    """This character is between the cells, if the source is a text table."""
    partitions: frozenset[str] = frozenset()
    """These columns come from the names of folders, so their order means nothing."""
    area: Area | None = None
    """The table was found here among a file's cells. Only then may it hold totals and notes."""

    @classmethod
    def of(
        cls, name: str, columns: list[Column], as_frame: Callable[[], Any] | None = None
    ) -> "Sheet":
        columns = [replace(each, name=_UNNAMED.sub("", clean(each.name))) for each in columns]
        columns = [column for column in columns if column.name or len(column.values)]
        if not columns or not len(columns[0].codes):
            raise TreevizError(f"{name} has no rows of data.")
        positions = np.arange(len(columns[0].codes))
        return cls(name, _named(name, columns), positions + 1, positions, as_frame)

    def __len__(self) -> int:
        return len(self.row_numbers)

    def take(self, rows: Flags) -> "Sheet":
        if rows.all():
            return self
        columns = {name: column.take(rows) for name, column in self.columns.items()}
        numbers, positions = self.row_numbers[rows], self.positions[rows]
        return replace(self, columns=columns, row_numbers=numbers, positions=positions)

    def error(self, message: str) -> TreevizError:
        return TreevizError(f"{self.name}: {message}")

    def warn_of_rows(self, are_left_out: Flags, reason: str) -> None:
        if rows := self.row_numbers[are_left_out].tolist():
            warn_of_loss(f"{self.name}: left out row {listed(rows)}, {reason}")

    def declaring(self, declared: ReadOptions) -> "Sheet":
        return replace(self, declared=self.declared | declared)

    def with_columns(self, columns: Iterable[Column]) -> "Sheet":
        """Return the sheet with these columns in place of those of the same names."""
        return replace(self, columns=self.columns | {column.name: column for column in columns})

    def renamed(self, names: dict[str, str]) -> "Sheet":
        columns = [replace(each, name=names.get(name, name)) for name, each in self.columns.items()]
        return replace(self, columns=_named(self.name, columns))

    def row_of(self, column: Column, value: int) -> int:
        """Return the number of the first row that holds a value."""
        return int(self.row_numbers[np.argmax(column.codes == value)])

    def match(self, wanted: str) -> str | None:
        return match_name(wanted, self.columns)

    def find(self, wanted: str, advice: str = "") -> str:
        name = self.match(wanted)
        if name is None:
            hint = suggestion(wanted, self.columns)
            raise TreevizError(f"{self.name} has no column {quoted(wanted)}. {hint}{advice}")
        return name

    def find_all(self, wanted: Sequence[str]) -> list[str]:
        return [self.find(name) for name in split_lists(wanted, self.columns)]

    def given_rows(self) -> Any:
        """Return the sheet's rows as a DataFrame, with their cells as the source gave them."""
        assert self.as_frame is not None
        frame = self.as_frame()
        is_whole = len(frame) == len(self)
        return frame if is_whole else frame.iloc[self.positions].reset_index(drop=True)


def match_name(wanted: str, names: Collection[str]) -> str | None:
    """Return the name as written, or else the only one that differs in case or spacing."""
    if wanted in names:
        return wanted
    # A model that was fitted on pandas' reading of a file knows its first column by this name.
    wanted = INDEX_NAME if wanted == "Unnamed: 0" else wanted
    words = clean(wanted).casefold().split()
    alike = [name for name in names if name.casefold().split() == words]
    return alike[0] if len(alike) == 1 else None


def check_width(name: str, width: int) -> None:
    if width > MAX_COLUMNS:
        raise TreevizError(f"{name} has {width:,} columns, and the limit is {MAX_COLUMNS:,}.")


def _named(sheet_name: str, columns: list[Column]) -> dict[str, Column]:
    # A byte-order mark that went through another encoding is left as "?" or as these letters.
    first = re.sub(r"^(\?|ï»¿|\ufffd)+(?=\w)", "", columns[0].name) or INDEX_NAME
    names = [first] + [c.name or f"column {n}" for n, c in enumerate(columns[1:], start=2)]
    repeated = [name for name, count in Counter(names).items() if count > 1]
    if repeated:
        raise TreevizError(
            f"{sheet_name} has more than one column named {listed(repeated)}. "
            "Rename them, or pass --no-header if the first row is data."
        )
    return {name: replace(column, name=name) for name, column in zip(names, columns, strict=True)}


def is_id_name(name: str) -> bool:
    return name.casefold() in _ID_NAMES or bool(_ID_ENDING.fullmatch(name))


def declared_kinds(numeric: list[str], categorical: list[str]) -> ReadOptions:
    """A file gives every column a kind, so that does not make an attribute of the IDs."""
    return ReadOptions(
        numeric=[name for name in numeric if not is_id_name(name)],
        categorical=[name for name in categorical if name.lower() not in PLAIN_ID_NAMES],
    )
