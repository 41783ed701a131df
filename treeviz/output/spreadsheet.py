"""A table is written as CSV that Excel opens correctly, and never runs."""

import re

import pandas as pd

from treeviz.base.text import visible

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


def to_csv(frame: pd.DataFrame, for_terminal: bool = False) -> str:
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
    return "\n".join(map(",".join, zip(*columns, strict=True))) + "\n"
