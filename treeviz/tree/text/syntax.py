"""A tree's text has these signs: indentation, comments, quotes, operators and separators."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from treeviz.base.files import File
from treeviz.base.text import FULL_WIDTH_TO_ASCII

MAX_BYTES = 10_000_000
MAX_DEPTH = 500

_OPERATORS = {
    "<=": r"<\s*=|=<(?=\s)|[≤≦⩽]",
    ">=": r">\s*=|[≥≧⩾]",
    "not in": r"!=|<>|[≠∉]|\snot\s+in\b",
    "in": r"==?|∈|\sin\b|属于",
    "<": "<",
    ">": ">",
}
OPERATOR = re.compile("|".join(f"({signs})" for signs in _OPERATORS.values()), re.IGNORECASE)
SEPARATOR = re.compile(r":|[-=—–]{1,3}>|[→⇒⟶➔➜]")
WEKA_COUNTS = re.compile(r"\([\d.]+(/[\d.]+)?\)$")

_INDENTATION = re.compile(r"(?:[\s\u200b│├└─]|\|(?:-{2,})?|[-*•](?=\s))*")
_QUOTED = re.compile(r"""(?<!\w)(?:"(?:[^"\\]|\\.)*"|'[^']*'(?!\w)|[“”][^“”]*[“”]|‘[^‘’]*’)""")
_COMMENT = re.compile(r"(?<!\S)#")
# Weka and scikit-learn print these round their trees, and Markdown has its fences.
_NO_NODE = re.compile(
    r"|-+|```\w*|Id3|J48 (un)?pruned tree|(Number of Leaves|Size of the tree)\s*:\s*\d+"
    r"|=== Classifier model.*|truncated branch of depth \d+"
)
_PLAIN = re.compile(r"\w([\w./+%-]| (?=\w))*")


def signs(text: str) -> str:
    """Return a text as long, to seek signs in: quotations are blanked, and wide signs plain."""
    return _QUOTED.sub(lambda found: "\0" * len(found[0]), text.translate(FULL_WIDTH_TO_ASCII))


def before(text: str, sign: re.Pattern[str]) -> str:
    found = sign.search(signs(text))
    return text[: found.start() if found else None].strip()


def partitions(text: str, sign: re.Pattern[str]) -> Iterator[tuple[str, str, str]]:
    """Cut a text at each of the first few signs, as a name may hold one. Name any operator."""
    for found in islice(sign.finditer(signs(text)), 8):
        operator = list(_OPERATORS)[found.lastindex - 1] if found.lastindex else ""
        yield text[: found.start()].strip(), operator, text[found.end() :].strip()


def members(text: str) -> list[str]:
    """List the values between the braces of a set."""
    found = re.finditer("[^,、]+", signs(text[1:-1]))
    return [text[each.start() + 1 : each.end() + 1].strip() for each in found] or [""]


def unquoted(text: str) -> str:
    if set(signs(text)) != {"\0"}:
        return text
    with suppress(ValueError):
        return str(json.loads(text))
    return text[1:-1]


def protected(text: str) -> str:
    """Put a name or value in quotes if it holds anything that could be read as a sign."""
    if _PLAIN.fullmatch(text) and not OPERATOR.search(f" {text}") and not text.endswith(" not"):
        return text
    # The full-width quote and backslash would be read as the plain ones.
    return "".join(
        each if each.isprintable() and each not in "＂＼" else json.dumps(each)[1:-1]
        for each in json.dumps(text, ensure_ascii=False)
    )


def lines_of(text: str) -> Iterator[tuple[int, int, str]]:
    """Give the number, the indentation and the words of each line that says something."""
    for number, line in enumerate(re.split(r"\r\n?|\n", text), 1):
        words = _INDENTATION.sub("", signs(line), count=1)
        margin = line[: len(line) - len(words)]
        words = before(line[len(margin) :], _COMMENT)
        if not _NO_NODE.fullmatch(signs(words)):
            yield number, len(margin.replace("\u3000", "  ").expandtabs(4)), words


def is_tree_text(file: object) -> bool:
    """Tell a tree from a table, where either may stand: a tree opens with a condition."""
    if not isinstance(file, File) or not file.name.lower().endswith(".txt"):
        return False
    opening = file.content[:4000].decode("utf-8-sig", errors="replace")
    lines = [signs(words) for _, _, words in islice(lines_of(opening), 2)]
    start = rf"[^,;\t]+?(?:{OPERATOR.pattern})|:|(class|value|weights):"
    return bool(lines) and all(re.match(start, line) for line in lines)
