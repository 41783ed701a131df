"""A report as a LaTeX document."""

import re
from collections.abc import Iterable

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
        "≤": r"$\le$",
        "×": r"$\times$",
        "→": r"$\to$",
    }
)
_LIGATURES = re.compile(r"([-,])(?=\1)")
_CHINESE = re.compile(r"[\u3000-\u9fff\uff00-\uffef]")
_HEADINGS = {1: "section", 2: "subsection", 3: "subsubsection"}
_OPENING = r"""% !TeX program = xelatex
\documentclass[a4paper]{{article}}
\usepackage[margin=22mm]{{geometry}}
\usepackage{{amsmath,booktabs,longtable}}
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


def escape(text: str) -> str:
    return _LIGATURES.sub(r"\1\\kern0pt{}", text.translate(_ESCAPES))


def to_latex(blocks: Iterable[Block]) -> str:
    body = "\n\n".join(map(_block, blocks))
    opening = _OPENING.format(fonts=_CHINESE_FONTS if _CHINESE.search(body) else _WESTERN_FONTS)
    return f"{opening}\n{body}\n\n\\end{{document}}\n"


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
            *(r"\toprule", heading, r"\midrule", *rows, r"\bottomrule"),
            r"\end{longtable}",
        ]
    )
