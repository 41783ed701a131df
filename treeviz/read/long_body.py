"""The rows of a long text table, parsed by pandas."""

from dataclasses import replace

import numpy as np
import pandas as pd

from treeviz.options.reading import ReadOptions
from treeviz.read.block import Block
from treeviz.read.cells import Row
from treeviz.read.contents import Contents
from treeviz.read.parsing import column_types, named_as_text, parse, proven_mark
from treeviz.read.separators import Separator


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
