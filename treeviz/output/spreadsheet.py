"""A table is written as CSV that Excel opens correctly, and never runs."""

import re
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from treeviz.base.text import visible

if TYPE_CHECKING:
    import pandas as pd

# Where commas are decimal marks, Excel splits at semicolons and overlooks the quotes round a cell.
# So a formula can open after any of these, as well as at the start.
_BREAKS = r";\t\r\n"
# A lone sign, or a signed number, is data. Anything else that opens like a formula is made text.
_DATA = rf" *(?:[-+]+|[-+][$€£¥]?[\d.,]*\d(?:[eE][-+]?\d+)?%?)(?:[{_BREAKS}]|\Z)"
_BEFORE_FORMULA = re.compile(
    rf'(?<![^{_BREAKS}])(?!{_DATA})(?=(?:"|[^\S{_BREAKS}])*[-+=@＝＋－＠])'
)
_NEEDS_QUOTES = re.compile(rf'[,"{_BREAKS}]')


def escape(text: str) -> str:
    text = _BEFORE_FORMULA.sub("'", text)
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def columns_to_csv(columns: Mapping[str, Iterable[object]]) -> str:
    """A cell of None is left blank."""
    return _lines(
        [escape("" if cell is None else str(cell)) for cell in (name, *cells)]
        for name, cells in columns.items()
    )


def to_csv(frame: "pd.DataFrame", for_terminal: bool = False) -> str:
    """For a terminal, control characters are spelt out, since it would obey them."""

    def field(text: str) -> str:
        return escape(visible(text) if for_terminal else text)

    columns = []
    for name, cells in frame.items():
        texts = cells.astype(str).where(cells.notna(), "").tolist()
        if cells.dtype.kind not in "iufbM":
            fields = {text: field(text) for text in set(texts)}
            texts = [fields[text] for text in texts]
        columns.append([field(str(name)), *texts])
    return _lines(columns)


def _lines(columns: Iterable[list[str]]) -> str:
    return "\n".join(map(",".join, zip(*columns, strict=True))) + "\n"
