"""A long text table is skimmed to find its block, which pandas then parses."""

import re
from dataclasses import replace
from io import BytesIO
from itertools import zip_longest
from typing import Any

import numpy as np
import pandas as pd

from treeviz.base.errors import TreevizError
from treeviz.base.segments import Ints
from treeviz.options.declarations import ReadOptions
from treeviz.options.option import split_lists
from treeviz.read.block.find import Block
from treeviz.read.cells import HEAD_ROWS, Grid, Skipped, head_of
from treeviz.read.formats.dialect import Separator
from treeviz.read.formats.frames import columns_of
from treeviz.read.numerals import notation_clue
from treeviz.table.schema import INDEX_NAME
from treeviz.table.sheet import Sheet, is_id_name, match_name

_PLAIN_NUMBER = r"-?(0|[1-9]\d{0,14})(%s\d+)?([eE][-+]?\d+)?|\??"
# Until a cell proves the notation, 3.000 must stay text.
_POINTS = {"point": ".", "comma": ",", None: "\x01"}
_IS_OLD_PANDAS = tuple(map(int, pd.__version__.split(".")[:2])) < (3, 1)
_EXACT_FLOATS: dict[str, Any] = {"float_precision": "round_trip"} if _IS_OLD_PANDAS else {}
_FEW_VALUES = 20


def skim(name: str, text: str, separator: Separator) -> Grid:
    """Read all but the long run of rows that are as wide as the first ones."""
    content, start = text.encode(errors="replace"), 2 * HEAD_ROWS
    widths, ends = _measure_rows(content, separator.character)
    # Rows are compared in pairs, since a file may be double-spaced.
    is_alike = widths[start:] == widths[start - 2 : -2]
    # The last pair is read, to show that the table goes on so far.
    count = 2 * (int(np.append(is_alike, False).argmin()) // 2 - 1)
    if count <= 0 or widths[start - 2 : start].min() < 0 or not widths[start - 2 : start].any():
        return separator.grid(name, text)
    left, right = ends[start - 1], ends[start + count - 1]
    skipped = Skipped(start, count, content.count(b"\n", left, right))
    return separator.grid(name, (content[:left] + content[right:]).decode(), skipped)


def _measure_rows(content: bytes, separator: str) -> tuple[Ints, Ints]:
    """Return each row's number of cells, and the byte at which it ends.

    An empty row has 0 cells, and one in which a quote may have swallowed another row has -1.
    """
    other_bytes = bytes(set(range(256)) - set(f'{separator}"\n'.encode()))
    # Only separators, quotes and line breaks matter, and not the quotes with none of them between.
    marks = np.frombuffer(content.translate(None, other_bytes).replace(b'""', b""), np.uint8)
    quotes, breaks = np.flatnonzero(marks == ord('"')), np.flatnonzero(marks == ord("\n"))
    last_lines = np.flatnonzero(np.searchsorted(quotes, breaks) % 2 == 0)
    ends = np.flatnonzero(np.frombuffer(content, np.uint8) == ord("\n"))[last_lines]
    row_ends = breaks[last_lines]
    marks_in_quotes = np.append(0, np.cumsum(np.diff(quotes)[::2] + 1))
    quotes_before = np.searchsorted(quotes, row_ends)
    widths = np.diff(row_ends - marks_in_quotes[quotes_before // 2], prepend=-1)
    line_counts = np.diff(last_lines, prepend=-1)
    separators = np.diff(row_ends - quotes_before, prepend=-1) - line_counts
    may_swallow = (line_counts > 1) & (separators >= 2 * (widths - 1))
    is_empty = np.diff(ends, prepend=-1) == widths
    return np.select([may_swallow, is_empty], [-1, 0], widths), ends


def parse(text: str, separator: str, block: Block, options: ReadOptions, as_written: bool) -> Sheet:
    """Parse the block's body. Only numbers that are beyond doubt are not kept as text."""
    name, names, columns = block.grid.name, block.names, block.body.columns
    rows = range(block.body.rows.start, block.area.rows.stop)
    cells = [set(each) for each in zip_longest(*head_of(block.rows), fillvalue="")]
    clues = filter(None, (notation_clue(sorted(each - {""})) for each in cells))
    marks = {proved for _, proved in clues if proved}
    mark = marks.pop() if len(marks) == 1 else None
    as_text = set(names) if as_written else _kept_as_text(names, cells, options)
    is_plain = re.compile(_PLAIN_NUMBER % re.escape(_POINTS[mark])).fullmatch
    # pandas builds a category column anew for each million cells of the table.
    few_values = "category" if len(rows) > 5000 and len(names) <= 200 else object
    texts, numeric = {}, []
    for at, column, values in zip_longest(columns, names, cells, fillvalue=()):
        if len(values) > _FEW_VALUES and column not in as_text and all(map(is_plain, values)):
            numeric.append(str(at))
        else:
            texts[str(at)] = few_values if len(values) <= _FEW_VALUES else object
    # A header of our own fixes the width, whatever the first row's is.
    labels = separator.join(map(str, range(columns.stop)))
    content = f"{labels}\n".encode() + text.encode(errors="replace")

    def read(types: dict[str, Any], in_chunks: bool) -> Any:
        return pd.read_csv(
            BytesIO(content),
            sep=separator,
            skiprows=range(1, rows.start + 1),
            nrows=len(rows),
            usecols=list(columns),
            index_col=False,
            skip_blank_lines=False,
            skipinitialspace=True,
            dtype=types,
            keep_default_na=False,
            na_values={label: ["", "?"] for label in numeric},
            decimal=_POINTS[mark],
            low_memory=in_chunks,
            **_EXACT_FLOATS,
        ).set_axis(names, axis="columns")

    try:
        frame = read(texts | dict.fromkeys(numeric, float), in_chunks=True)
    except pd.errors.ParserError:
        raise TreevizError(f"{name} cannot be read. Check its quotes, and --sep.") from None
    except ValueError:
        # Some cell further down is no number. Read in one piece, only its column stays text.
        frame = read(texts, in_chunks=False)
    parsed = [
        replace(column, decimal=mark or "point") if column.holds_numbers else column
        for column in columns_of(name, frame)
    ]
    return replace(Sheet.of(name, parsed, lambda: frame), area=block.area)


def _kept_as_text(names: list[str], cells: list[set[str]], options: ReadOptions) -> set[str | None]:
    """Return the columns whose cells matter as written, such as the ID 007."""
    wanted = [options["id"], options["target"], *split_lists(options["categorical"], names)]
    has_decimals = cells and any(re.search(r"[.,]\d*[1-9]", cell) for cell in cells[0])
    if not has_decimals or is_id_name(names[0] or INDEX_NAME):
        wanted.append(names[0])
    return {match_name(name, names) for name in wanted if name is not None}
