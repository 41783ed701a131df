"""A table may be on a Markdown page, or in a box that a program has drawn round it."""

import re
from itertools import takewhile

from treeviz.read.cells import Row, stripped

_UNDER_HEADER = re.compile(r"(?=.*\|)\|?( *:?-+:? *\|)*( *:?-+:? *)\|?")
_NOT_SHOWN = re.compile(r"^(```|~~~).*?^\1|<!--.*?-->", re.MULTILINE | re.DOTALL)
_EMPHASISED = re.compile(r"(\*\*|`)(.+)\1")
_ESCAPED = re.compile(r"\\([|$*_#<>\[\]~\\])")
_BORDER = re.compile(r"\s*(\+[-=]+){2,}\+[ \t]*$", re.MULTILINE)
_PAGE_ENDINGS = (".md", ".markdown", ".rmd", ".qmd")


def markdown_table(name: str, text: str) -> list[Row]:
    """Return the rows of the first table, or none if the text is not a Markdown page."""
    is_page = name.lower().endswith(_PAGE_ENDINGS)
    if "|" not in (text if is_page else text[:4096]):
        return []
    if is_page:
        text = _NOT_SHOWN.sub("", text)
    elif not any(map(_UNDER_HEADER.fullmatch, map(str.strip, text[:4096].split("\n")))):
        return []
    lines = [line.strip() for line in text.split("\n")]
    for index, line in enumerate(lines[1:], start=1):
        # Further down a table of pipes, "-|-" is a row of dashes.
        is_second = "|" in lines[index - 1] and (index == 1 or not _is_like(lines[index - 2], line))
        if is_second and _UNDER_HEADER.fullmatch(line) and (is_page or "--" in line):
            body = takewhile(lambda row: "|" in row, lines[index + 1 :])
            return list(map(_cells, [lines[index - 1], *body]))
    return []


def without_fences(text: str) -> str:
    """A table copied from a page or a chat may still have ``` above and below it."""
    return re.sub(r"(?m)^```\w* *$", "", text) if text.startswith("```") else text


def boxed_table(text: str) -> list[Row]:
    """Return the rows between lines of +---+---+, as MySQL and Spark print them, or none."""
    if not _BORDER.match(text):
        return []
    lines = (line.strip() for line in text.strip().split("\n"))
    box = takewhile(lambda line: line.startswith(("+", "|")), lines)
    return [stripped(line[1:].removesuffix("|").split("|")) for line in box if line.startswith("|")]


def _is_like(line: str, other: str) -> bool:
    return line.count("|") == other.count("|")


def _cells(line: str) -> Row:
    line = re.sub(r"^\||(?<!\\)\|$", "", line)
    cells = (_ESCAPED.sub(r"\1", cell.strip()) for cell in re.split(r"(?<!\\)\|", line))
    return [inner[2] if (inner := _EMPHASISED.fullmatch(cell)) else cell for cell in cells]
