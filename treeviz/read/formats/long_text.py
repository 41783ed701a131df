"""pandas parses the rows of a long text table, and the numbers in it that are beyond doubt."""

import re
from collections.abc import Collection
from dataclasses import replace
from io import BytesIO
from itertools import zip_longest
from typing import Any

import numpy as np
import pandas as pd

from treeviz.options.option import split_lists
from treeviz.options.reading import ReadOptions
from treeviz.read.block.find import Block
from treeviz.read.block.header import Header
from treeviz.read.cells import Row
from treeviz.read.contents import Contents
from treeviz.read.formats.dialect import Separator
from treeviz.read.numerals import telling_cell
from treeviz.table.schema import INDEX_NAME, DecimalMark
from treeviz.table.sheet import is_id_name, match_name

_PLAIN_NUMBER = re.compile(r"-?(0|[1-9]\d{0,14})([.,]\d+)?([eE][-+]?\d+)?|\??")
_NO_DECIMAL_MARK = "\x01"
"""Until a cell proves the notation, 3.000 must stay text."""
_IS_OLD_PANDAS = tuple(map(int, pd.__version__.split(".")[:2])) < (3, 1)
_EXACT_FLOATS: dict[str, Any] = {"float_precision": "round_trip"} if _IS_OLD_PANDAS else {}


def own_header(block: Block, separator: Separator) -> bytes:
    """A header of our own fixes the width, whatever the first row's is."""
    header = separator.character.join(_labels(range(block.body.columns.stop)))
    return f"{header}\n".encode()


def parse_body(
    name: str,
    body: bytes,
    line_count: int,
    block: Block,
    head: list[Row],
    separator: Separator,
    options: ReadOptions,
    as_written: bool,
) -> tuple[Contents | None, bool]:
    """The contents if pandas can parse them, and whether every row plainly has all its cells."""
    labels = _labels(block.body.columns)
    mark = proven_mark(head)
    decimal_comma = mark == "comma"
    as_text = range(len(labels)) if as_written else named_as_text(block.header, head, options)
    types = dict(zip(labels, column_types(head, mark, line_count, as_text), strict=True))
    try:
        frame = parse(body, separator, types, decimal_comma)
    except pd.errors.ParserError:
        return None, False
    contents = Contents.of_frame(name, frame.set_axis(block.header.names, axis="columns"))
    marks = (line_count + 1) * (block.body.columns.stop - 1)
    last = frame.iloc[:, -1]
    is_rectangular = (
        line_count == len(frame)
        and _count(separator.character, body) == marks
        and not (last.isna() | (last == "")).any()
    )
    return replace(contents, decimal_comma=decimal_comma, area=block.area), is_rectangular


def _count(character: str, body: bytes) -> int:
    """Several times as fast as bytes.count, for a character that is frequent."""
    pieces = np.array_split(np.frombuffer(body, np.uint8), len(body) // 2**18 + 1)
    return sum(int(np.count_nonzero(piece == ord(character))) for piece in pieces)


def _labels(columns: range) -> list[str]:
    return [f"c{column}" for column in columns]


def named_as_text(header: Header, head: list[list[str]], options: ReadOptions) -> set[int]:
    """The columns whose cells matter as written, such as the ID 007."""
    wanted = [options["id"] or "", options["target"] or ""]
    wanted += split_lists(options["categorical"], header.names)
    names = {match_name(name, header.names) for name in wanted if name}
    has_decimals = any(re.search(r"[.,]\d*[1-9]", row[0]) for row in head if row)
    if not has_decimals or is_id_name(header.names[0] or INDEX_NAME):
        names.add(header.names[0])
    return {place for place, name in enumerate(header.names) if name in names}


def column_types(
    head: list[list[str]], mark: DecimalMark | None, rows: int, as_text: Collection[int]
) -> list[Any]:
    """How pandas can best hold each column: `int` and `float` are for measurements."""
    width = len(head[0])
    # pandas builds a category column anew for each million cells of the table.
    few_values = "category" if rows > 5000 and width <= 200 else object
    types: list[Any] = []
    for place in range(width):
        cells = {row[place] for row in head}
        if len(cells) <= 20:
            types.append(few_values)
        elif place in as_text or not all(map(_PLAIN_NUMBER.fullmatch, cells)):
            types.append(object)
        elif points := set("".join(cells)) & {".", ","}:
            is_beyond_doubt = mark and points == {"," if mark == "comma" else "."}
            types.append(float if is_beyond_doubt else object)
        else:
            types.append(int)
    return types


def parse(
    body: bytes, separator: Separator, types: dict[str, Any], decimal_comma: bool
) -> pd.DataFrame:
    measurements = [name for name, kind in types.items() if kind in (int, float)]
    texts = {name: kind for name, kind in types.items() if kind not in (int, float)}
    point = "," if decimal_comma else "."

    def read(dtypes: dict[str, Any], in_chunks: bool) -> pd.DataFrame:
        frame: pd.DataFrame = pd.read_csv(
            BytesIO(body),
            sep=separator.character,
            usecols=list(types),
            index_col=False,
            dtype=dtypes,
            keep_default_na=False,
            na_values={name: ["", "?"] for name in measurements},
            decimal=point if float in types.values() else _NO_DECIMAL_MARK,
            skipinitialspace=True,
            low_memory=in_chunks,
            **_EXACT_FLOATS,
        )
        return frame

    try:
        return read(texts | dict.fromkeys(measurements, float), in_chunks=True)
    except pd.errors.ParserError:
        raise
    except ValueError:
        # Some cell further down is no number. Read in one piece, only its column stays text.
        return read(texts, in_chunks=False)


def proven_mark(head: list[list[str]]) -> DecimalMark | None:
    columns = ([cell for cell in dict.fromkeys(cells) if cell] for cells in zip_longest(*head))
    marks = {found[1] for found in map(telling_cell, columns) if found} - {None}
    return marks.pop() if len(marks) == 1 else None
