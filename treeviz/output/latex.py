"""A report is written as a LaTeX document: first its blocks, then text, formulas and tables."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache
from itertools import groupby

from treeviz.base.errors import listed
from treeviz.base.notes import warn_of_loss
from treeviz.figure.figure import depths_of
from treeviz.output.paper import CELL_PADDING, CHINESE, TableLayout, with_page_breaks
from treeviz.report.document import BLANK, Block, Heading, Illustration, Paragraph, Space, Tabular
from treeviz.report.formulas import Formula

_DEEPEST_INDENT = 16
_HEADINGS = {1: "section", 2: "subsection", 3: "subsubsection"}
_OPENING = r"""% !TeX program = xelatex
\documentclass[a4paper]{article}
\usepackage[hmargin=20mm,top=16mm,bottom=18mm,footskip=8mm]{geometry}
\usepackage{amsmath,amssymb,array,booktabs,graphicx,longtable}
FONTS
\setlength{\parindent}{0pt}
\setlength{\parskip}{3pt}
\setlength{\lineskip}{4pt}
\setlength{\lineskiplimit}{3pt}
\setcounter{LTchunksize}{200}
\setlength{\tabcolsep}{4pt}
\makeatletter
\renewcommand{\subsection}{\@startsection{subsection}{2}{0pt}{-9pt}{1pt}{\large\bfseries}}
\renewcommand{\subsubsection}{\@startsection{subsubsection}{3}{0pt}{-4pt}{1pt}{\bfseries}}
\makeatother
\newcommand{\fitted}[1]{\sbox0{#1}%
  \ifdim\wd0>\linewidth\resizebox{\linewidth}{!}{\usebox0}\else\usebox0\fi}
\raggedright
\raggedbottom
\clubpenalty=10000
\widowpenalty=10000
\begin{document}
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
        _block(block) + ("\n\n\\nopagebreak" if stays_with_next else "")
        for block, stays_with_next in with_page_breaks(blocks)
    )
    fonts = _CHINESE_FONTS if CHINESE.search(body) else _WESTERN_FONTS
    if doubtful := list(dict.fromkeys(_IN_OTHER_FONT.findall(body))):
        fonts += _OTHER_FONT
        warn_of_loss(
            f"LaTeX's usual fonts may lack {listed(doubtful)}. Compile with xelatex, and if it "
            'reports a "Missing character", name a font that has it at the top of the file.'
        )
    return f"{_OPENING.replace('FONTS', fonts)}\n{body}\n\n\\end{{document}}\n"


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


def _commands(characters: Sequence[str], names: str) -> dict[str, str]:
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
    escaped = ""
    for is_plain, run in groupby(unicodedata.normalize("NFC", text), is_in_the_fonts):
        letters = _LIGATURES.sub(r"\1\\kern0pt{}", "".join(run).translate(_ESCAPES))
        escaped += letters if is_plain else rf"{{\otherfont {letters}}}"
    return escaped


_NOTATION = {
    "fraction": r"\frac{%s}{%s}",
    "power": "%s^{%s}",
    "root": r"\sqrt{%s}",
    "brackets": r"\left(%s\right)",
    "subtree": "T_{%s}",
    "name": r"\text{%s}",
    "scientific": r"\text{%s}",
    "operand": "%s",
    "sign": "%s",
    **_commands(["log2", "max", "×", "≈", "…", "ȳ"], "log_2 max times approx cdots bar{y}"),
}


def tex_math(formula: Formula) -> str:
    """A formula is written the same in LaTeX and in Markdown."""
    text = formula.written(_NOTATION)
    return rf"$\displaystyle {text}$" if r"\frac" in text else f"${text}$"


_SIZES = {9: r"\small", 8: r"\footnotesize", 7: r"\scriptsize"}
# In small sizes, in bold and in its signs, Latin Modern may be this much wider than Arial.
_FONT_WIDTH = 1.16
_COLUMN_GAP = 2 * CELL_PADDING + 0.5
_BAR = re.compile("([█-▏]+)")
_LONG_WORD = re.compile(r"(?<=[!-~]{12})(?=[!-~])")


def _table(grid: Tabular) -> str:
    layout = TableLayout(grid, _FONT_WIDTH)

    def column(at: int) -> str:
        is_number, width = at in grid.number_columns, layout.widths[at] - _COLUMN_GAP
        # Without set widths, a table that runs over pages lines up only when compiled twice.
        if not (layout.wraps[at] or layout.is_long or grid.is_form):
            return "r" if is_number else "l"
        return rf">{{\ragged{'left' if is_number else 'right'}\arraybackslash}}p{{{width:.1f}pt}}"

    def line(row: tuple[str, ...], is_strong: bool = False) -> str:
        cells = map(_cell, row, layout.wraps)
        return " & ".join(rf"\textbf{{{c}}}" if is_strong and c else c for c in cells) + r" \\"

    columns = list(map(column, range(len(grid.headings))))
    setting, pattern = _SIZES[layout.size], "".join(columns)
    top, middle, bottom = r"\toprule", r"\midrule", r"\bottomrule"
    if grid.is_form:
        setting, pattern = setting + r"\renewcommand{\arraystretch}{1.55}", f"|{'|'.join(columns)}|"
        top = middle = bottom = r"\hline"
    body = []
    for at, row in enumerate(grid.rows):
        if at in layout.ruled_rows:
            body.append(r"\hline" if grid.is_form else r"\specialrule{0.1pt}{1pt}{1pt}")
        elif grid.is_form and at and any(row[1:]):
            # A cell that is filled once for a group stays one tall box.
            body.append(rf"\cline{{2-{max(n for n, cell in enumerate(row, 1) if cell)}}}")
        # A star forbids a new page before the next row.
        is_joined = layout.is_long and grid.group_starts and at + 1 not in grid.group_starts
        body.append(line(row, at in grid.strong_rows) + ("*" if is_joined else ""))
    head = "\n".join([top, line(grid.headings), middle])
    begin, end = rf"\begin{{tabular}}{{{pattern}}}{head}", r"\end{tabular}\par"
    if layout.is_long:
        begin, end = rf"\begin{{longtable}}[l]{{{pattern}}}{head}\endhead", r"\end{longtable}"
    return "\n".join([f"{{{setting}", begin, *body, bottom, end, "}"])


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
