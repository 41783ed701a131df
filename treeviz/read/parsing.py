"""The body of a text table as columns, with plain numbers parsed on the way."""

import re
import warnings
from collections.abc import Collection
from io import BytesIO
from typing import Any

import pandas as pd

from treeviz.options.option import split_lists
from treeviz.options.reading import ReadOptions
from treeviz.read.header import Header
from treeviz.read.id_names import is_id_name
from treeviz.read.separators import Separator
from treeviz.read.sheet import match_name
from treeviz.table.schema import INDEX_NAME

_PLAIN_NUMBER = re.compile(r"-?(0|[1-9]\d{0,14})([.,]\d+)?([eE][-+]?\d+)?|\??")
_GROUPED_BY_COMMAS = re.compile(r"-?[1-9]\d{0,2}(,\d{3})+")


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
    head: list[list[str]], width: int, rows: int, as_text: Collection[int]
) -> list[Any]:
    """How pandas can best hold each column; None lets it parse measurements as numbers."""
    # pandas builds a category column anew for each million cells of the table.
    few_values = "category" if rows > 5000 and width <= 200 else object
    types: list[Any] = []
    for place in range(width):
        cells = {row[place] for row in head if place < len(row)}
        if len(cells) <= 20:
            types.append(few_values)
        elif place not in as_text and all(map(_PLAIN_NUMBER.fullmatch, cells)):
            types.append(None)
        else:
            types.append(object)
    return types


def parse(
    body: bytes, separator: Separator, types: dict[str, Any], decimal_comma: bool
) -> pd.DataFrame:
    measurements = [name for name, kind in types.items() if kind is None]
    with warnings.catch_warnings(action="ignore"):
        frame = pd.read_csv(
            BytesIO(body),
            sep=separator.character,
            usecols=list(types),
            index_col=False,
            dtype={name: kind for name, kind in types.items() if kind},
            keep_default_na=False,
            na_values={name: ["", "?"] for name in measurements},
            decimal="," if decimal_comma else ".",
            float_precision="round_trip",
            skipinitialspace=True,
        )
    if mixed := [name for name in measurements if frame[name].dtype.kind not in "iuf"]:
        return parse(body, separator, types | dict.fromkeys(mixed, object), decimal_comma)
    return frame


def shows_decimal_comma(head: list[list[str]], separator: str) -> bool:
    """1,234 is a decimal in a semicolon file, or in one that also has the like of 0,5."""
    return separator != "," and any(
        re.fullmatch(r"-?[\d.]+,\d+", cell)
        and (separator == ";" or not _GROUPED_BY_COMMAS.fullmatch(cell))
        for row in head
        for cell in row
        if "," in cell
    )
