"""A table may be on a Markdown page, or in a box that a program has drawn round it."""

import re
from itertools import takewhile

from treeviz.read.cells import Row

_UNDER_HEADER = re.compile(r"(?=.*\|)\|?( *:?-+:? *\|)*( *:?-+:? *)\|?")
_NOT_SHOWN = re.compile(r"^(```|~~~).*?^\1|<!--.*?-->", re.MULTILINE | re.DOTALL)
_EMPHASISED = re.compile(r"(\*\*|`)(.+)\1")
_ESCAPED = re.compile(r"\\([|$*_#<>\[\]~\\])")
_BOX = re.compile(r"\s*(\+[-=]+){2,}\+ *(\n[ \t]*[+|].*)*")
_PAGE_ENDINGS = (".md", ".markdown", ".rmd", ".qmd")


def drawn_table(name: str, text: str) -> list[Row]:
    """Return the rows of the first table, or none if the text has neither a box nor Markdown."""
    if box := _BOX.match(text):
        # MySQL and Spark print their rows between lines of +---+---+, and escape nothing.
        inner = re.findall(r"(?m)^\s*\|(.*?)\|?\s*$", box[0])
        return [list(map(str.strip, line.split("|"))) for line in inner]
    is_page = name.lower().endswith(_PAGE_ENDINGS)
    opening = map(str.strip, text[:4096].split("\n"))
    if not (is_page or any(map(_UNDER_HEADER.fullmatch, opening))):
        return []
    lines = [line.strip() for line in (_NOT_SHOWN.sub("", text) if is_page else text).split("\n")]
    for index, line in enumerate(lines[1:], start=1):
        # Further down a table of pipes, "-|-" is a row of dashes.
        is_second = index == 1 or lines[index - 2].count("|") != line.count("|")
        is_rule = _UNDER_HEADER.fullmatch(line) and (is_page or "--" in line)
        if is_second and is_rule and "|" in lines[index - 1]:
            body = takewhile(lambda row: "|" in row, lines[index + 1 :])
            return list(map(_cells, [lines[index - 1], *body]))
    return []


def without_fences(text: str) -> str:
    """A table copied from a page or a chat may still have ``` above and below it."""
    return re.sub(r"(?m)^```\w* *$", "", text) if text.startswith("```") else text


def _cells(line: str) -> Row:
    line = re.sub(r"^\||(?<!\\)\|$", "", line)
    cells = (_ESCAPED.sub(r"\1", cell.strip()) for cell in re.split(r"(?<!\\)\|", line))
    return [inner[2] if (inner := _EMPHASISED.fullmatch(cell)) else cell for cell in cells]
