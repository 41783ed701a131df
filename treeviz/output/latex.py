"""A report is written as a LaTeX document: first its blocks, then text, formulas and tables."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from itertools import groupby, zip_longest
from math import ceil
from typing import NamedTuple

from rich.cells import cell_len

from treeviz.base.errors import listed
from treeviz.base.notes import warn_of_loss
from treeviz.figure.figure import depths_of
from treeviz.output.scripts import CHINESE
from treeviz.report.document import (
    BLANK,
    MATH_WORD,
    Block,
    Enclosed,
    Fraction,
    Grid,
    Heading,
    Illustration,
    Math,
    Paragraph,
    Space,
    Terms,
    stay_together,
)

_DEEPEST_INDENT = 16
_HEADINGS = {1: "section", 2: "subsection", 3: "subsubsection"}
_OPENING = r"""% !TeX program = xelatex
\documentclass[a4paper]{{article}}
\usepackage[hmargin=20mm,top=16mm,bottom=18mm,footskip=8mm]{{geometry}}
\usepackage{{amsmath,amssymb,array,booktabs,graphicx,longtable}}
{fonts}
\setlength{{\parindent}}{{0pt}}
\setlength{{\parskip}}{{3pt}}
\setlength{{\lineskip}}{{4pt}}
\setlength{{\lineskiplimit}}{{3pt}}
\setcounter{{LTchunksize}}{{200}}
\setlength{{\tabcolsep}}{{5pt}}
\makeatletter
\renewcommand{{\subsection}}{{\@startsection{{subsection}}{{2}}{{0pt}}{{-9pt}}{{1pt}}{{\large\bfseries}}}}
\renewcommand{{\subsubsection}}{{\@startsection{{subsubsection}}{{3}}{{0pt}}{{-4pt}}{{1pt}}{{\bfseries}}}}
\makeatother
\newcommand{{\fitted}}[1]{{\sbox0{{#1}}%
  \ifdim\wd0>\linewidth\resizebox{{\linewidth}}{{!}}{{\usebox0}}\else\usebox0\fi}}
\raggedright
\raggedbottom
\clubpenalty=10000
\widowpenalty=10000
\begin{{document}}
"""
_CHINESE_FONTS = r"\usepackage[scheme=plain,linespread=1,space=true]{ctex}"
_WESTERN_FONTS = r"""\usepackage{iftex}
\ifPDFTeX\usepackage[T1]{fontenc}\usepackage{lmodern}\fi"""
_OTHER_FONT = r"""
% The font of characters that the main fonts lack. In place of FreeSerif, name one that has yours.
\newcommand{\otherfontname}{FreeSerif}
\usepackage{fontspec}
\IfFontExistsTF{\otherfontname}{
  \newfontfamily\otherfont{\otherfontname}
  \ifdefined\xeCJKsetup
    \xeCJKsetup{AutoFallBack}\setCJKfallbackfamilyfont{\CJKrmdefault}{\otherfontname}
  \fi
}{\let\otherfont\relax}
\tracinglostchars=2"""
_IN_OTHER_FONT = re.compile(r"\{\\otherfont (.*?)\}")


def to_latex(blocks: Sequence[Block]) -> str:
    body = "\n\n".join(
        _block(block) + ("\n\n\\nopagebreak" if stay_together(block, following) else "")
        for block, following in zip_longest(blocks, blocks[1:])
    )
    fonts = _CHINESE_FONTS if CHINESE.search(body) else _WESTERN_FONTS
    if doubtful := list(dict.fromkeys(_IN_OTHER_FONT.findall(body))):
        fonts += _OTHER_FONT
        warn_of_loss(
            f"LaTeX's usual fonts may lack {listed(doubtful)}. Compile with xelatex, and if it "
            'reports a "Missing character", name a font that has it at the top of the file.'
        )
    return f"{_OPENING.format(fonts=fonts)}\n{body}\n\n\\end{{document}}\n"


def _block(block: Block) -> str:
    if isinstance(block, Heading):
        return f"\\{_HEADINGS[block.level]}*{{{escape(block.text)}}}"
    if isinstance(block, Paragraph):
        text = "".join(escape(p) if isinstance(p, str) else tex_math(p) for p in block.parts)
        if block.tone == "item":
            return rf"{{\leftskip=2em \parskip=1pt \noindent\llap{{\textbullet\ }}{text}\par}}"
        return rf"\textbf{{{text}}}" if block.tone == "strong" else text
    if isinstance(block, Illustration):
        return _illustration(block)
    if isinstance(block, Space):
        return r"\rule{0pt}{6cm}"
    return _table(block)


def _illustration(block: Illustration) -> str:
    if block.picture is not None:
        return rf"\centerline{{\fitted{{\includegraphics{{{block.picture}}}}}}}"
    if block.figure is None:
        return ""
    figure, lines = block.figure, []
    for card, depth in zip(figure.cards, depths_of(figure.parents), strict=True):
        says = f"{card.branch} → {card.title}" if card.branch else card.title
        text = escape(" ".join(filter(None, [card.number, says, card.hides])))
        lines.append(rf"\hspace*{{{1.5 * min(depth, _DEEPEST_INDENT)}em}}{text}")
    return "\\\\\n".join(lines)


def _commands(characters: str, names: str) -> dict[str, str]:
    return {char: f"\\{name}" for char, name in zip(characters, names.split(), strict=True)}


# Latin Modern lacks these as text, and every TeX has them as mathematics.
_SYMBOLS = {
    **_commands("≤≥≦≧⩽⩾≠≈≡", "le ge leqq geqq leqslant geqslant ne approx equiv"),
    **_commands("∼≪≫×∓∞√∑∝∅", "sim ll gg times mp infty surd Sigma propto varnothing"),
    **_commands("∈∉⊂⊃⊆⊇∩∪∧∨", "in notin subset supset subseteq supseteq cap cup wedge vee"),
    **_commands("→←↑↓↔⇒", "to leftarrow uparrow downarrow leftrightarrow Rightarrow"),
    **_commands("✓★○●□■", "checkmark bigstar bigcirc bullet square blacksquare"),
    **_commands("△▲◇◆∆", "triangle blacktriangle lozenge blacklozenge Delta"),
    **_commands(
        "αβγδεζηθικλμ", "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu"
    ),
    **_commands("νξπρστυφχψω", "nu xi pi rho sigma tau upsilon varphi chi psi omega"),
    **_commands("ΓΔΘΛΞΠΣΦΨΩ", "Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega"),
    **{char: f"^{digit}" for digit, char in enumerate("⁰¹²³⁴⁵⁶⁷⁸⁹")},
    **{char: f"_{digit}" for digit, char in enumerate("₀₁₂₃₄₅₆₇₈₉")},
    **{"−": "-", "′": "'", "″": "''", "℃": r"^\circ\mathrm{C}", "℉": r"^\circ\mathrm{F}"},
}
_LATIN = re.compile(r"(?![\xadĦħĸĿŀŉŦŧſ])[ -~\xa0-\u017fȘșȚț–—‘’“”„•…‰€™]")


@cache
def is_in_the_fonts(char: str) -> bool:
    """LaTeX is sure to print these characters. XeLaTeX leaves out others without stopping."""
    if CHINESE.match(char):
        # The fonts that ctex picks differ by platform. All have the characters of GB 2312.
        return bool(char.encode("gb2312", "ignore"))
    return char in _SYMBOLS or bool(_LATIN.match(char))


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
        **{char: f"${command}$" for char, command in _SYMBOLS.items()},
    }
)
_LIGATURES = re.compile(r"([-,])(?=\1)")


def escape(text: str) -> str:
    runs = groupby(unicodedata.normalize("NFC", text), is_in_the_fonts)
    return "".join(
        _escaped_run("".join(run)) if is_plain else rf"{{\otherfont {''.join(run)}}}"
        for is_plain, run in runs
    )


def _escaped_run(text: str) -> str:
    return _LIGATURES.sub(r"\1\\kern0pt{}", text.translate(_ESCAPES))


_SIGNS = {
    "log2": r"\log_2",
    "max": r"\max",
    "×": r"\times",
    "≈": r"\approx",
    "…": r"\cdots",
    "ȳ": r"\bar{y}",
}
_TOKEN = re.compile(rf"log2|max|{MATH_WORD}|e-\d+|[×≈…ȳ]")
_SUBTREE = re.compile(r"T(\d+)")


def tex_math(math: Math) -> str:
    """A formula is written the same in LaTeX and in Markdown."""
    return f"${_formula(math.terms, is_nested=False)}$"


def _formula(terms: Terms, is_nested: bool) -> str:
    return "".join(_term(term, is_nested) for term in terms)


def _term(term: str | Fraction | Enclosed, is_nested: bool) -> str:
    if isinstance(term, str):
        text = _TOKEN.sub(lambda token: _SIGNS.get(token[0], rf"\text{{{token[0]}}}"), term)
        return _SUBTREE.sub(r"T_{\1}", text)
    if isinstance(term, Fraction):
        top, bottom = (_formula(part, is_nested=True) for part in (term.top, term.bottom))
        return rf"\{'frac' if is_nested else 'dfrac'}{{{top}}}{{{bottom}}}"
    inside = _formula(term.terms, is_nested or term.kind == "exponent")
    if term.kind == "brackets":
        # TeX breaks no line between \left and \right, so they are only for what is tall.
        return rf"\left({inside}\right)" if "frac" in inside else f"({inside})"
    return rf"\sqrt{{{inside}}}" if term.kind == "root" else f"^{{{inside}}}"


# These widths are in points.
_TEXT_WIDTH = 480
_COLUMN_GAP = 10.5
_MIN_BLANK_WIDTH = 30
_LINES_KEPT_TOGETHER = 24
_FORM_LINES_ON_A_PAGE = 36
_BAR = re.compile("([█-▏]+)")
_WIDE_LETTER = re.compile("[A-Zmw%&#@≈≤≥<>=+→…]")
_LONG_WORD = re.compile(r"(?<=[!-~]{12})(?=[!-~])")


class _Font(NamedTuple):
    command: str
    letter: float
    """This is a generous guess at a letter's width."""


_FONTS = (_Font(r"\small", 5.2), _Font(r"\footnotesize", 4.8), _Font(r"\scriptsize", 4.3))
_LETTERS_WORTH_A_LINE = 24


def _table(grid: Grid) -> str:
    """A table keeps within the page's width."""
    font, widths, wraps = _fit_columns(grid)
    # Without set widths, a table that runs over pages lines up only when compiled twice.
    most_lines = _FORM_LINES_ON_A_PAGE if grid.is_form else _LINES_KEPT_TOGETHER
    heights = [_line_count(row, widths, font) for row in grid.rows]
    is_long = sum(heights) > most_lines
    if not grid.group_starts and max(heights, default=1) > 1:
        # Rows of several lines would run together.
        grid = replace(grid, group_starts=range(1, len(grid.rows)))
    columns = [
        _column(width if wraps[at] or is_long else None, at in grid.number_columns)
        for at, width in enumerate(widths)
    ]

    def line(row: tuple[str, ...], is_strong: bool = False) -> str:
        cells = map(_cell, row, wraps)
        return " & ".join(rf"\textbf{{{c}}}" if is_strong and c else c for c in cells) + r" \\"

    rules = [r"\hline"] * 3 if grid.is_form else [r"\toprule", r"\midrule", r"\bottomrule"]
    head = [rules[0], line(grid.headings), rules[1]]
    body = []
    for at, row in enumerate(grid.rows):
        # A star forbids a new page before the next row.
        star = "*" if is_long and grid.group_starts and at + 1 not in grid.group_starts else ""
        body += [*_rules_above(grid, at), line(row, at in grid.strong_rows) + star]
    layout = f"|{'|'.join(columns)}|" if grid.is_form else "".join(columns)
    setting = font.command + (r"\renewcommand{\arraystretch}{1.55}" if grid.is_form else "")
    if not is_long:
        lines = [rf"\begin{{tabular}}{{{layout}}}", *head, *body, rules[2], r"\end{tabular}\par"]
    else:
        opening = rf"\begin{{longtable}}[l]{{{layout}}}"
        lines = [opening, *head, r"\endhead", *body, rules[2], r"\end{longtable}"]
    return "\n".join([f"{{{setting}", *lines, "}"])


def _rules_above(grid: Grid, row: int) -> list[str]:
    if row in grid.group_starts:
        return [r"\hline" if grid.is_form else r"\specialrule{0.1pt}{1pt}{1pt}"]
    if not grid.is_form or row == 0:
        return []
    # A cell that is filled once for a group stays one tall box.
    last = max((at for at, cell in enumerate(grid.rows[row]) if cell), default=0)
    return [rf"\cline{{2-{last + 1}}}"] if last else []


def _fit_columns(grid: Grid) -> tuple[_Font, list[float], list[bool]]:
    """A table gets the largest font that fits, and each column a width and whether it wraps."""
    columns = list(zip(grid.headings, *grid.rows, strict=True))
    available = _TEXT_WIDTH - _COLUMN_GAP * len(columns)
    lengths = unwrapped = [max(map(_length, column)) for column in columns]
    if sum(unwrapped) * _FONTS[0].letter > available:
        # Headings wrap before cells do.
        lengths = [max(map(_length, (*heading.split(" "), *cells))) for heading, *cells in columns]
    least = sum(min(length, _LETTERS_WORTH_A_LINE) for length in lengths)
    font = next((font for font in _FONTS if least * font.letter <= available), _FONTS[-1])
    widths = [length * font.letter for length in lengths]
    if grid.is_form:
        widths = [max(width, _MIN_BLANK_WIDTH) for width in widths]
        spare = max(available - sum(widths), 0) / len(widths)
        widths = [width + spare for width in widths]
    widest = _wrap_width(widths, available)
    widths = [min(width, widest) for width in widths]
    wraps = [grid.is_form or w < n * font.letter for w, n in zip(widths, unwrapped, strict=True)]
    return font, widths, wraps


def _line_count(row: tuple[str, ...], widths: list[float], font: _Font) -> int:
    cells = zip(row, widths, strict=True)
    return max(ceil(_length(cell) * font.letter / width) if cell else 1 for cell, width in cells)


def _length(text: str) -> float:
    """A text's length is counted in letters of average width."""
    return cell_len(text) + 0.6 * len(_WIDE_LETTER.findall(text))


def _wrap_width(widths: list[float], available: float) -> float:
    """The wider columns must wrap at this width, for all to fit."""
    for done, width in enumerate(sorted(widths)):
        share = available / (len(widths) - done)
        if width > share:
            return share
        available -= width
    return _TEXT_WIDTH


def _column(width: float | None, is_number: bool) -> str:
    if width is None:
        return "r" if is_number else "l"
    return rf">{{\ragged{'left' if is_number else 'right'}\arraybackslash}}p{{{width:.1f}pt}}"


def _cell(text: str, wraps: bool) -> str:
    def words(run: str) -> str:
        # So high a penalty breaks a word only where no line could hold it.
        return r"\penalty9000{}".join(map(escape, _LONG_WORD.split(run) if wraps else [run]))

    if text == BLANK:
        return ""
    return "".join(_bar(run) if _BAR.match(run) else words(run) for run in _BAR.split(text))


def _bar(blocks: str) -> str:
    """Each character after the full block is an eighth narrower."""
    length = sum(1 - (ord(block) - ord("█")) / 8 for block in blocks)
    return rf"\rule{{{length / 2:.3f}em}}{{1.2ex}}"
