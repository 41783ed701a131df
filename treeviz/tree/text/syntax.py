"""A tree's text has these signs: indentation, comments, quotes, operators and separators."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from treeviz.base.files import File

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
COMMA = re.compile("[,、]")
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
_HALF_WIDTH = {code + 0xFEE0: code for code in range(0x21, 0x7F)}


@dataclass(frozen=True)
class Phrase:
    """A phrase is part of a line."""

    text: str
    signs: str
    """These are the same characters, with full-width signs made plain and quotations blanked."""

    @classmethod
    def of(cls, text: str) -> "Phrase":
        signs = _QUOTED.sub(lambda found: "\0" * len(found[0]), text.translate(_HALF_WIDTH))
        return cls(text, signs)

    def __getitem__(self, span: slice) -> "Phrase":
        text, signs = self.text[span], self.signs[span]
        start, stop = len(text) - len(text.lstrip()), len(text.rstrip())
        return Phrase(text[start:stop], signs[start:stop])

    def before(self, sign: re.Pattern[str]) -> "Phrase":
        found = sign.search(self.signs)
        return self[: found.start() if found else None]

    def split(self, sign: re.Pattern[str]) -> list["Phrase"]:
        spans = [found.span() for found in sign.finditer(self.signs)]
        starts, stops = [0, *(end for _, end in spans)], [*(start for start, _ in spans), None]
        return [self[start:stop] for start, stop in zip(starts, stops, strict=True)]

    def partitions(self, sign: re.Pattern[str]) -> Iterator[tuple["Phrase", int, "Phrase"]]:
        """Cut it at each of the first few signs, as a name may hold one. Give the sign's group."""
        for _, found in zip(range(8), sign.finditer(self.signs), strict=False):
            yield self[: found.start()], found.lastindex or 0, self[found.end() :]

    @property
    def unquoted(self) -> str:
        if set(self.signs) != {"\0"}:
            return self.text
        with suppress(ValueError):
            return str(json.loads(self.text))
        return self.text[1:-1]


def operator_of(group: int) -> str:
    return list(_OPERATORS)[group - 1]


def protected(text: str) -> str:
    """Put a name or value in quotes if it holds anything that could be read as a sign."""
    if _PLAIN.fullmatch(text) and not OPERATOR.search(f" {text}") and not text.endswith(" not"):
        return text
    return json.dumps(text, ensure_ascii=not text.isprintable())


def lines_of(text: str) -> Iterator[tuple[int, int, Phrase]]:
    """Give the number, the indentation and the words of each line that says something."""
    for number, line in enumerate(re.split(r"\r\n?|\n", text), 1):
        whole = Phrase.of(line)
        margin = _INDENTATION.match(whole.signs)
        assert margin is not None
        words = whole[margin.end() :].before(_COMMENT)
        if not _NO_NODE.fullmatch(words.signs):
            yield number, len(margin[0].replace("\u3000", "  ").expandtabs(4)), words


def is_tree_text(file: File) -> bool:
    """Tell a tree from a table, where either may stand: a tree opens with a condition."""
    if not file.name.lower().endswith(".txt"):
        return False
    opening = file.content[:4000].decode("utf-8-sig", errors="replace")
    signs = [words.signs for _, _, words in lines_of(opening)][:2]
    condition = rf"[^,;\t]+?(?:{OPERATOR.pattern})|:"
    return bool(signs) and all(re.match(rf"{condition}|(class|value|weights):", s) for s in signs)
