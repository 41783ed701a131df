"""A report as a LaTeX document."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest

from treeviz.base.errors import listed
from treeviz.base.notes import warn_of_loss
from treeviz.figure.model import depths_of
from treeviz.output.tex_characters import CHINESE
from treeviz.output.tex_math import tex_math
from treeviz.output.tex_table import tex_table
from treeviz.output.tex_text import escape
from treeviz.report.document import Block, Grid, Heading, Illustration, Paragraph, Space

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


def to_latex(blocks: Iterable[Block]) -> str:
    body = "\n\n".join(_pieces(list(blocks)))
    fonts = _CHINESE_FONTS if CHINESE.search(body) else _WESTERN_FONTS
    if doubtful := list(dict.fromkeys(_IN_OTHER_FONT.findall(body))):
        fonts += _OTHER_FONT
        warn_of_loss(
            f"LaTeX's usual fonts may lack {listed(doubtful)}. Compile with xelatex, and if it "
            'reports a "Missing character", name a font that has it at the top of the file.'
        )
    return f"{_OPENING.format(fonts=fonts)}\n{body}\n\n\\end{{document}}\n"


def _pieces(blocks: Sequence[Block]) -> Iterator[str]:
    for block, following in zip_longest(blocks, blocks[1:]):
        yield _block(block)
        if _stay_together(block, following):
            yield r"\nopagebreak"


def _stay_together(block: Block, following: Block | None) -> bool:
    """A line stays with the table or list that it leads to, and a verdict with its grounds."""
    if isinstance(block, Grid):
        return block.is_form and isinstance(following, Paragraph)
    if not isinstance(block, Paragraph):
        return False
    if isinstance(following, Paragraph):
        return "strong" in (block.tone, following.tone)
    return isinstance(following, Grid)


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
        return r"\nopagebreak\rule{0pt}{6cm}"
    return tex_table(block)


def _illustration(block: Illustration) -> str:
    if block.picture is not None:
        return rf"\centerline{{\fitted{{\includegraphics{{{block.picture}}}}}}}"
    figure, lines = block.figure, []
    for card, depth in zip(figure.cards, depths_of(figure.parents), strict=True):
        says = f"{card.branch} → {card.title}" if card.branch else card.title
        text = escape(" ".join(filter(None, [card.number, says, card.hides])))
        lines.append(rf"\hspace*{{{1.5 * min(depth, _DEEPEST_INDENT)}em}}{text}")
    return "\\\\\n".join(lines)
