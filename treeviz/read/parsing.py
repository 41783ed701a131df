"""The body of a text table as columns, with the numbers that are beyond doubt parsed on the way."""

import re
from collections.abc import Collection
from io import BytesIO
from itertools import zip_longest
from typing import Any

import pandas as pd

from treeviz.options.option import split_lists
from treeviz.options.reading import ReadOptions
from treeviz.read.header import Header
from treeviz.read.id_names import is_id_name
from treeviz.read.numerals import telling_cell
from treeviz.read.separators import Separator
from treeviz.read.sheet import match_name
from treeviz.table.schema import INDEX_NAME, DecimalMark

_PLAIN_NUMBER = re.compile(r"-?(0|[1-9]\d{0,14})([.,]\d+)?([eE][-+]?\d+)?|\??")
_NO_DECIMAL_MARK = "\x01"
"""Until a cell proves the notation, 3.000 must stay text."""
_IS_OLD_PANDAS = tuple(map(int, pd.__version__.split(".")[:2])) < (3, 1)
_EXACT_FLOATS: dict[str, Any] = {"float_precision": "round_trip"} if _IS_OLD_PANDAS else {}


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
