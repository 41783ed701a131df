"""CSV that Excel opens correctly, and never runs."""

import re

import pandas as pd

# A lone sign, or a signed number, is data. Anything else that opens like a formula is made text.
_FORMULA = re.compile(r"(?![-+]+$|[-+][$€£¥]?[\d.,]*\d(?:[eE][-+]?\d+)?%?$)\s*[-+=@＝＋－＠]")


def as_text(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def to_csv(frame: pd.DataFrame) -> str:
    safe = pd.DataFrame({at: _safe(cells) for at, (_, cells) in enumerate(frame.items())})
    header = [str(as_text(str(name))) for name in frame.columns]
    return safe.to_csv(index=False, header=header, lineterminator="\n")


def _safe(cells: pd.Series) -> pd.Series:
    if cells.dtype.kind in "iufbmM":
        return cells
    formulas = {
        cell: text for cell in cells.dropna().unique() if (text := as_text(cell)) is not cell
    }
    return cells.astype(object).map(lambda cell: formulas.get(cell, cell)) if formulas else cells
