"""pandas parses the rows of a long text table, and the numbers in it that are beyond doubt."""

import re
from collections.abc import Collection
from dataclasses import replace
from io import BytesIO
from typing import Any

import pandas as pd

from treeviz.options.option import split_lists
from treeviz.options.reading import ReadOptions
from treeviz.read.block.find import Block
from treeviz.read.cells import Row
from treeviz.read.formats.dialect import Separator
from treeviz.read.formats.frames import columns_of
from treeviz.read.numerals import notation_clue
from treeviz.table.schema import INDEX_NAME, DecimalMark
from treeviz.table.sheet import Sheet, is_id_name, match_name

_PLAIN_NUMBER = re.compile(r"-?(0|[1-9]\d{0,14})([.,]\d+)?([eE][-+]?\d+)?|\??")
# Until a cell proves the notation, 3.000 must stay text.
_NO_DECIMAL_MARK = "\x01"
_IS_OLD_PANDAS = tuple(map(int, pd.__version__.split(".")[:2])) < (3, 1)
_EXACT_FLOATS: dict[str, Any] = {"float_precision": "round_trip"} if _IS_OLD_PANDAS else {}


def parse_body(
    body: bytes,
    line_count: int,
    block: Block,
    sample: list[Row],
    separator: Separator,
    options: ReadOptions,
    as_written: bool,
) -> pd.DataFrame | None:
    """Parse the lines below the header, or return None. `sample` holds the first of their rows."""
    names, mark = block.header.names, _proven_mark(sample)
    as_text = names if as_written else _kept_as_text(names, sample, options)
    # pandas builds a category column anew for each million cells of the table.
    few_values = "category" if line_count > 5000 and len(names) <= 200 else object
    labels = [f"c{index}" for index in range(block.body.columns.stop)]
    types: dict[str, Any] = {}
    for index, label in enumerate(labels[block.body.columns.start :]):
        cells = {row[index] for row in sample}
        if len(cells) <= 20:
            types[label] = few_values
        else:
            types[label] = object if names[index] in as_text else _type(cells, mark)
    # A header of our own fixes the width, whatever the first row's is.
    header = f"{separator.character.join(labels)}\n".encode()
    try:
        return _parse(header + body, separator, types, mark).set_axis(names, axis="columns")
    except pd.errors.ParserError:
        return None


def has_full_rows(
    frame: pd.DataFrame, body: bytes, line_count: int, block: Block, separator: Separator
) -> bool:
    """Return whether each line plainly has all its cells, so that none needs to be looked at."""
    last = frame.iloc[:, -1]
    return (
        line_count == len(frame)
        and body.count(separator.character.encode()) == line_count * (block.body.columns.stop - 1)
        and not (last.isna() | (last == "")).any()
    )


def sheet_of_body(name: str, frame: pd.DataFrame, block: Block, sample: list[Row]) -> Sheet:
    mark = _proven_mark(sample) or "point"
    columns = [
        replace(column, decimal=mark) if column.holds_numbers else column
        for column in columns_of(name, frame)
    ]
    return replace(Sheet.of(name, columns, lambda: frame), area=block.area)


def _proven_mark(sample: list[Row]) -> DecimalMark | None:
    columns = (
        [cell for cell in dict.fromkeys(cells) if cell] for cells in zip(*sample, strict=True)
    )
    marks = {found[1] for found in map(notation_clue, columns) if found} - {None}
    return marks.pop() if len(marks) == 1 else None


def _kept_as_text(
    names: list[str], sample: list[Row], options: ReadOptions
) -> Collection[str | None]:
    """Return the columns whose cells matter as written, such as the ID 007."""
    wanted = [options["id"], options["target"], *split_lists(options["categorical"], names)]
    kept = {match_name(name, names) for name in wanted if name}
    has_decimals = any(re.search(r"[.,]\d*[1-9]", row[0]) for row in sample)
    may_be_ids = not has_decimals or is_id_name(names[0] or INDEX_NAME)
    return kept | {names[0]} if may_be_ids else kept


def _type(cells: set[str], mark: DecimalMark | None) -> type:
    """Choose how pandas holds a column. Only numbers that are beyond doubt get `int` or `float`."""
    if not all(map(_PLAIN_NUMBER.fullmatch, cells)):
        return object
    if points := set("".join(cells)) & {".", ","}:
        return float if mark and points == {"," if mark == "comma" else "."} else object
    return int


def _parse(
    body: bytes, separator: Separator, types: dict[str, Any], mark: DecimalMark | None
) -> pd.DataFrame:
    numeric = [label for label, kind in types.items() if kind in (int, float)]
    texts = {label: kind for label, kind in types.items() if kind not in (int, float)}
    point = "," if mark == "comma" else "."

    def read(dtypes: dict[str, Any], in_chunks: bool) -> pd.DataFrame:
        frame: pd.DataFrame = pd.read_csv(
            BytesIO(body),
            sep=separator.character,
            usecols=list(types),
            index_col=False,
            dtype=dtypes,
            keep_default_na=False,
            na_values={label: ["", "?"] for label in numeric},
            decimal=point if float in types.values() else _NO_DECIMAL_MARK,
            skipinitialspace=True,
            low_memory=in_chunks,
            **_EXACT_FLOATS,
        )
        return frame

    try:
        return read(texts | dict.fromkeys(numeric, float), in_chunks=True)
    except pd.errors.ParserError:
        raise
    except ValueError:
        # Some cell further down is no number. Read in one piece, only its column stays text.
        return read(texts, in_chunks=False)
