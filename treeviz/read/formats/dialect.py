"""The dialect of a text table is what separates its cells, and how they are quoted."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import dropwhile, islice
from operator import itemgetter
from typing import NamedTuple

from treeviz.base.errors import TreevizError
from treeviz.read.block.header import HEAD_ROWS
from treeviz.read.block.profile import is_number
from treeviz.read.cells import Row, stripped

_HEAD_CHARACTERS = 1 << 20
_STAND_IN = "\x1f"
_CELL = r'(?<![^\s,;|])"({})"(?![^\s,;|])'
_WITH_DOUBLED_QUOTES = re.compile(_CELL.format(r'[^"]*(?:""[^"]*)*'))
_WITH_ESCAPED_QUOTES = re.compile(_CELL.format(r'[^"]*(?:(?<=\\)"[^"]*)*'))
_NA = re.compile(r"NA(?<![^\s,;|]NA)(?![^\s,;|])")
_WORD = re.compile(r"[^\W\d_]+")
# The e is that of 1e+05.
_WORDS_THAT_R_LEAVES_BARE = {"NA", "NaN", "Inf", "TRUE", "FALSE", "e"}


class Line(NamedTuple):
    """A row is on the lines from `first` to `last`: several, if a cell holds a line break."""

    first: int
    last: int
    cells: Row


@dataclass(frozen=True)
class Separator:
    character: str
    written: str | None = None
    """This pattern matches what the file has between its cells, if that is not the character."""

    @property
    def is_spaces(self) -> bool:
        return self in _SPACES

    def standardised(self, text: str) -> str:
        """Rewrite a text with the character between its cells, and only double quotes."""
        if self.is_spaces:
            text = "\n".join(line.strip() for line in text.split("\n"))
        between = self.written or re.escape(self.character)
        if "'" in text[:4096]:
            text = _with_double_quotes(text, between)
        if self.written is None:
            return text
        if '"' not in text:
            return re.sub(between, self.character, text)
        outside_quotes = rf'(?m)(^|{between})("[^"]*(?:""[^"]*)*")?'
        return re.sub(outside_quotes, self._with_character, text)

    def _with_character(self, match: re.Match[str]) -> str:
        return (self.character if match[1] else "") + (match[2] or "")

    def lines(
        self, name: str, text: str, start: int = 1, skipped_width: int | None = None
    ) -> Iterator[Line]:
        """Yield the rows, numbered from `start`, but for those of one line and `skipped_width`."""
        written = map(itemgetter(0), re.finditer(r"[^\n]*\n|[^\n]+", text))
        reader = csv.reader(written, delimiter=self.character, skipinitialspace=True)
        first = start
        try:
            for cells in reader:
                last = start + reader.line_num - 1
                if len(cells) != skipped_width or last > first:
                    yield Line(first, last, stripped(cells))
                first = last + 1
        except csv.Error:
            # The limit belongs to the whole program, so it is not ours to raise.
            raise TreevizError(
                f"{name}, line {first}: a quote is never closed, or a cell has over "
                f"{csv.field_size_limit():,} characters. Close the quote, or shorten the cell."
            ) from None

    def first_rows(self, text: str, count: int) -> list[Row]:
        """Try this separator. A wrong one may make a cell too long, and the rows then end there."""
        rows = []
        with suppress(TreevizError):
            for line in islice(self.lines("", text), count):
                rows.append(line.cells)
        return rows


_MARKS = (*map(Separator, "\t;|,"), Separator(",", "，"), Separator(";", "；"))
_SPACES = (Separator("\t", r"[^\S\n]{2,}"), Separator(" ", r"[^\S\n]+"))
_NAMED = {
    **{mark.character: mark for mark in _MARKS if not mark.written},
    **{"tab": _MARKS[0], "\\t": _MARKS[0], "space": _SPACES[1], " ": _SPACES[1]},
}


def named_separator(name: str) -> Separator:
    if name in ("", '"') or "\n" in name or "\r" in name:
        raise TreevizError("--sep takes the text between cells, such as ; or tab or space.")
    return _NAMED.get(name, Separator(_STAND_IN, re.escape(name)))


def guess_separator(text: str) -> Separator:
    """Return the separator that cuts the most rows to the same width. Spaces come last."""
    head = "\n".join(text[:_HEAD_CHARACTERS].split("\n", HEAD_ROWS)[:HEAD_ROWS]).lstrip()
    mark = max(_MARKS, key=lambda separator: _regularity(separator, head))
    agreement = _regularity(mark, head)[0]
    # Decimal commas are the only marks that a table set out with spaces has in every row.
    if agreement and (mark.character != "," or re.search(r"\D,|,\D", head) or mark.written):
        return mark
    spaces = max(_SPACES, key=lambda separator: _regularity(separator, head))
    untitled = re.sub(r"\A.*\n\s*\n(?=.*\S)", "", head)
    is_better = _regularity(spaces, head)[0] > agreement
    return spaces if is_better and not _is_one_column(_widths(spaces, untitled) or [1]) else mark


def _widths(separator: Separator, head: str) -> list[int]:
    rows = separator.first_rows(separator.standardised(head), HEAD_ROWS)
    return [len(row) for row in rows if any(row)]


def _regularity(separator: Separator, head: str) -> tuple[float, int]:
    widths = Counter(_widths(separator, head))
    count, width = max(((count, width) for width, count in widths.items()), default=(0, 0))
    return (count / widths.total(), width) if width > 1 else (0, 0)


def _is_one_column(word_counts: list[int]) -> bool:
    """In a table, only a title or a footnote is a single word. In a list, any line may be."""
    usual = Counter(word_counts).most_common(1)[0][0]
    if word_counts[0] == 1 and usual <= 2:
        return True
    inside = list(dropwhile(lambda count: count == 1, word_counts))[:-1]
    return inside.count(1) > len(inside) / 10 or (usual <= 2 and word_counts[-1] == 1)


def _with_double_quotes(text: str, between: str) -> str:
    """Single quotes are quotes only where most words are in them: 'tis is a word."""
    cell_end = rf" *(?:{between}|$)"
    # Not a possessive repeat, which Python before 3.11.5 gets wrong round a lookahead.
    in_quotes = re.compile(rf"(?m)(^|{between}) *'((?:[^'\n]|'(?!{cell_end}))*)'(?={cell_end})")
    body = text[:4096].strip().partition("\n")[2].rpartition("\n")[0] or text[:4096]
    rest, quoted_count = in_quotes.subn(r"\1", body)
    bare = [cell.strip() for cell in re.split(rf"{between}|\n", rest)]
    if quoted_count <= sum(cell not in ("", "?") and not is_number(cell) for cell in bare):
        return text

    def requoted(match: re.Match[str]) -> str:
        cell = re.sub(r"['\\]'", "'", match[2]).replace('"', '""')
        return f'{match[1]}"{cell}"'

    return in_quotes.sub(requoted, text)


def with_doubled_quotes(text: str) -> str:
    r"""A \" is a quote inside a cell, unless the text reads well without: "C:\" is a folder."""
    if '\\"' not in text or '"' not in _WITH_DOUBLED_QUOTES.sub("", text):
        return text
    if '"' in _WITH_ESCAPED_QUOTES.sub("", text):
        return text
    return _WITH_ESCAPED_QUOTES.sub(lambda cell: '"' + cell[1].replace('\\"', '""') + '"', text)


def without_bare_na(text: str) -> str:
    """Where all text is in quotes, NA without them is an empty cell, and "NA" is a value."""
    if not text.startswith('"'):
        return text
    outside_quotes = " ".join(text[: 1 << 16].rpartition("\n")[0].split('"')[::2])
    if not _WORDS_THAT_R_LEAVES_BARE.issuperset(_WORD.findall(outside_quotes)):
        return text
    quotes, counted_to = 0, 0

    def emptied(na: re.Match[str]) -> str:
        nonlocal quotes, counted_to
        quotes, counted_to = quotes + text.count('"', counted_to, na.start()), na.start()
        return na[0] if quotes % 2 else '""'

    return _NA.sub(emptied, text)
