"""Users' text in LaTeX, where it stays text."""

import re
import unicodedata
from itertools import groupby

from treeviz.output.tex_characters import SYMBOLS, is_in_the_fonts

_ESCAPES = str.maketrans(
    {
        **{char: f"\\{char}" for char in "#$%&_{}"},
        # After a line break these would be read as its options.
        **{char: f"{{{char}}}" for char in "[]*"},
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        '"': r"\textquotedbl{}",
        "'": r"\textquotesingle{}",
        "`": r"\textasciigrave{}",
        "–": r"\textendash{}",
        "…": r"\ldots{}",
        **{char: f"${command}$" for char, command in SYMBOLS.items()},
    }
)
_LIGATURES = re.compile(r"([-,])(?=\1)")


def escape(text: str) -> str:
    runs = groupby(unicodedata.normalize("NFC", text), is_in_the_fonts)
    return "".join(
        _plain("".join(run)) if is_plain else rf"{{\otherfont {''.join(run)}}}"
        for is_plain, run in runs
    )


def _plain(text: str) -> str:
    return _LIGATURES.sub(r"\1\\kern0pt{}", text.translate(_ESCAPES))
