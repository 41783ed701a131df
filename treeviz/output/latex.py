"""A report as a LaTeX document."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import groupby

from treeviz.base.errors import listed
from treeviz.base.notes import warn
from treeviz.output.tex_characters import CHINESE, SYMBOLS, is_in_the_fonts
from treeviz.output.tex_math import tex_math
from treeviz.report.document import Block, Heading, Paragraph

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
_HEADINGS = {1: "section", 2: "subsection", 3: "subsubsection"}
_OPENING = r"""% !TeX program = xelatex
\documentclass[a4paper]{{article}}
\usepackage[margin=22mm]{{geometry}}
\usepackage{{amsmath,amssymb,booktabs,longtable}}
{fonts}
\setlength{{\parindent}}{{0pt}}
\setlength{{\parskip}}{{5pt}}
\setlength{{\lineskip}}{{4pt}}
\setlength{{\lineskiplimit}}{{3pt}}
\setcounter{{LTchunksize}}{{200}}
\raggedright
\begin{{document}}
"""
_CHINESE_FONTS = r"\usepackage[scheme=plain]{ctex}"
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


def escape(text: str) -> str:
    runs = groupby(unicodedata.normalize("NFC", text), is_in_the_fonts)
    return "".join(
        _plain("".join(run)) if is_plain else rf"{{\otherfont {''.join(run)}}}"
        for is_plain, run in runs
    )


def _plain(text: str) -> str:
    return _LIGATURES.sub(r"\1\\kern0pt{}", text.translate(_ESCAPES))


def to_latex(blocks: Iterable[Block]) -> str:
    body = "\n\n".join(map(_block, blocks))
    fonts = _CHINESE_FONTS if CHINESE.search(body) else _WESTERN_FONTS
    if doubtful := list(dict.fromkeys(_IN_OTHER_FONT.findall(body))):
        fonts += _OTHER_FONT
        warn(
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
            return rf"{{\leftskip=2em \noindent\llap{{\textbullet\ }}{text}\par}}"
        return rf"\textbf{{{text}}}" if block.tone == "strong" else text
    heading, *rows = (
        " & ".join(map(escape, row)) + r" \\" for row in (block.headings, *block.rows)
    )
    return "\n".join(
        [
            rf"\begin{{longtable}}[l]{{{'l' * len(block.headings)}}}",
            *(r"\toprule", heading, r"\midrule", r"\endhead", *rows, r"\bottomrule"),
            r"\end{longtable}",
        ]
    )
