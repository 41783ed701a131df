"""What separates the cells of a text table."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from treeviz.base.errors import TreevizError
from treeviz.read.header import HEAD_ROWS

_HEAD_CHARACTERS = 1 << 20
csv.field_size_limit(2**31 - 1)


@dataclass(frozen=True)
class Separator:
    character: str
    written: str | None = None
    """A pattern for what the file has in the character's place."""

    def standardised(self, text: str) -> str:
        if self.written is None:
            return text
        if self in _SPACES:
            text = "\n".join(line.strip() for line in text.split("\n"))
        return re.sub(self.written, self.character, text)

    def rows(self, text: str) -> Iterator[tuple[int, list[str]]]:
        """Each row, after the number of the line on which it ends."""
        lines = (line[0] for line in re.finditer(r"[^\n]*\n|[^\n]+", text))
        reader = csv.reader(lines, delimiter=self.character, skipinitialspace=True)
        return ((reader.line_num, row) for row in reader)


_MARKS = (*map(Separator, "\t;|,"), Separator(",", "，"), Separator(";", "；"))
_SPACES = (Separator("\t", r"[^\S\n]{2,}"), Separator(" ", r"[^\S\n]+"))
_NAMED = {"tab": _MARKS[0], "\\t": _MARKS[0], "space": _SPACES[1], " ": _SPACES[1]}


def named_separator(name: str) -> Separator:
    if name in ("", '"') or "\n" in name or "\r" in name:
        raise TreevizError("--sep takes the text between cells, such as ; or tab or space.")
    if name in _NAMED:
        return _NAMED[name]
    return Separator(name) if len(name.encode()) == 1 else Separator("\x1f", re.escape(name))


def guess_separator(text: str) -> Separator:
    """The one that cuts the most rows to the same width. Spaces come last."""
    head = "\n".join(text[:_HEAD_CHARACTERS].split("\n", HEAD_ROWS)[:HEAD_ROWS]).lstrip()
    mark = max(_MARKS, key=lambda separator: _regularity(separator, head))
    agreement = _regularity(mark, head)[0]
    # Decimal commas are the only marks that a table set out with spaces has in every row.
    if agreement and (mark.character != "," or re.search(r"\D,|,\D", head) or mark.written):
        return mark
    spaces = max(_SPACES, key=lambda separator: _regularity(separator, head))
    return spaces if _regularity(spaces, head)[0] > agreement else mark


def _regularity(separator: Separator, head: str) -> tuple[float, int]:
    rows = islice(separator.rows(separator.standardised(head)), HEAD_ROWS)
    widths = Counter(len(row) for _, row in rows if any(row))
    count, width = max(((count, width) for width, count in widths.items()), default=(0, 0))
    return (count / widths.total(), width) if width > 1 else (0, 0)
