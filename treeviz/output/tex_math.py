"""Formulas in TeX, for LaTeX and for Markdown."""

import re

from treeviz.report.document import Enclosed, Fraction, Math, Terms

_SIGNS = {
    "log2": r"\log_2",
    "max": r"\max",
    "×": r"\times",
    "≈": r"\approx",
    "…": r"\cdots",
    "ȳ": r"\bar{y}",
}
_TOKEN = re.compile(r"log2|max|[A-Z][A-Za-z]+(?: ratio)?|e-\d+|[×≈…ȳ]")
_SUBTREE = re.compile(r"T(\d+)")


def tex_math(math: Math) -> str:
    return f"${_spelt(math.terms, is_nested=False)}$"


def _spelt(terms: Terms, is_nested: bool) -> str:
    return "".join(_term(term, is_nested) for term in terms)


def _term(term: str | Fraction | Enclosed, is_nested: bool) -> str:
    if isinstance(term, str):
        text = _TOKEN.sub(lambda token: _SIGNS.get(token[0], rf"\text{{{token[0]}}}"), term)
        return _SUBTREE.sub(r"T_{\1}", text)
    if isinstance(term, Fraction):
        top, bottom = (_spelt(part, is_nested=True) for part in (term.top, term.bottom))
        return rf"\{'frac' if is_nested else 'dfrac'}{{{top}}}{{{bottom}}}"
    inside = _spelt(term.terms, is_nested or term.kind == "exponent")
    if term.kind == "brackets":
        # TeX breaks no line between \left and \right, so they are only for what is tall.
        return rf"\left({inside}\right)" if "frac" in inside else f"({inside})"
    return rf"\sqrt{{{inside}}}" if term.kind == "root" else f"^{{{inside}}}"
