"""Formulas in TeX, for LaTeX and for Markdown."""

import re

from treeviz.report.document import Fraction, Math

_SIGNS = {
    "log2": r"\log_2",
    "×": r"\times",
    "…": r"\cdots",
    "(": r"\left(",
    ")": r"\right)",
    "²": "^2",
}
_TOKEN = re.compile(r"log2|[A-Z][A-Za-z]+(?: ratio)?|e-\d+|[×…()²]")


def tex_math(math: Math) -> str:
    terms = (
        rf"\dfrac{{{_spelt(term.top)}}}{{{_spelt(term.bottom)}}}"
        if isinstance(term, Fraction)
        else _spelt(term)
        for term in math.terms
    )
    return f"${''.join(terms)}$"


def _spelt(text: str) -> str:
    return _TOKEN.sub(lambda token: _SIGNS.get(token[0], rf"\text{{{token[0]}}}"), text)
