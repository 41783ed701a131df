"""The dialect of a text table is what separates its cells, and how they are quoted."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from treeviz.base.errors import TreevizError
from treeviz.read.cells import HEAD_ROWS, Grid, Row, Skipped, trimmed
from treeviz.read.numerals import is_number

_HEAD_CHARACTERS = 1 << 20
_STAND_IN = "\x1f"
_IN_QUOTES = r'"[^"]*(?:""[^"]*)*"'
_QUOTED_CELL = re.compile(rf"(?<![^\s,;|]){_IN_QUOTES}(?![^\s,;|])")
_QUOTED_OR_NA = re.compile(r'((?:"[^"]*"|[^"N]+)++)|(?<![^\s,;|])NA(?![^\s,;|])')
# The e is that of 1e+05.
_WORDS_THAT_R_LEAVES_BARE = {"NA", "NaN", "Inf", "TRUE", "FALSE", "e"}


@dataclass(frozen=True)
class Separator:
    character: str
    written: str | None = None
    """This pattern matches what the file has between its cells, if that is not the character."""

    def standardised(self, text: str) -> str:
        """Rewrite a text with the character between its cells, and only double quotes."""
        if self in SPACES:
            text = "\n".join(line.strip() for line in text.split("\n"))
        text = _with_double_quotes(text, self.written or re.escape(self.character))
        if self.written is None:
            return text
        if '"' not in text:
            return re.sub(self.written, self.character, text)
        cell_start = rf"(?m)(^|{self.written})({_IN_QUOTES}|)"
        return re.sub(cell_start, lambda found: (found[1] and self.character) + found[2], text)

    def grid(self, name: str, text: str, skipped: Skipped | None = None) -> Grid:
        grid = Grid(name, [], skipped or Skipped())
        with suppress(csv.Error):
            # Only an open quote keeps the added line from being an empty row.
            grid.rows.extend(self._read(text + "\n\n"))
            if not grid.rows.pop():
                return grid
        # The limit belongs to the whole program, so it is not ours to raise.
        raise TreevizError(
            f"{name}, line {grid.line(len(grid.rows))}: a quote is never closed, or a cell has "
            f"over {csv.field_size_limit():,} characters. Close the quote, or shorten the cell."
        )

    def first_rows(self, text: str) -> list[Row]:
        """Try this separator. A wrong one may make a cell too long, and the rows then end there."""
        rows: list[Row] = []
        with suppress(csv.Error):
            rows.extend(islice(self._read(text), HEAD_ROWS))
        return rows

    def _read(self, text: str) -> Iterator[Row]:
        lines = (found[0] for found in re.finditer(r"[^\n]*\n|[^\n]+", text))
        for cells in csv.reader(lines, delimiter=self.character, skipinitialspace=True):
            yield cells if list(map(str.strip, cells)) == cells else list(map(trimmed, cells))


_MARKS = (*map(Separator, "\t;|,"), Separator(",", "，"), Separator(";", "；"))
SPACES = (Separator("\t", r"[^\S\n]{2,}"), Separator(" ", r"[^\S\n]+"))
_NAMED = {mark: Separator(mark) for mark in "\t;|,"}
_NAMED |= {"tab": _MARKS[0], "\\t": _MARKS[0], "space": SPACES[1], " ": SPACES[1]}


def named_separator(name: str) -> Separator:
    if name in ("", '"') or "\n" in name or "\r" in name:
        raise TreevizError("--sep takes the text between cells, such as ; or tab or space.")
    return _NAMED.get(name, Separator(_STAND_IN, re.escape(name)))


def guess_separator(text: str) -> Separator:
    """Return the separator that cuts the most rows to the same width. Spaces come last."""
    head = "\n".join(text[:_HEAD_CHARACTERS].split("\n", HEAD_ROWS)[:HEAD_ROWS]).lstrip()

    def widths(separator: Separator, lines: str) -> list[int]:
        return [len(row) for row in separator.first_rows(separator.standardised(lines)) if any(row)]

    def regularity(separator: Separator) -> tuple[float, int]:
        uses = Counter(widths(separator, head))
        count, width = max(((count, width) for width, count in uses.items()), default=(0, 0))
        return (count / uses.total(), width) if width > 1 else (0, 0)

    mark = max(_MARKS, key=regularity)
    agreement = regularity(mark)[0]
    # Decimal commas are the only marks that a table set out with spaces has in every row.
    if agreement and (mark != _NAMED[","] or re.search(r"\D,|,\D", head)):
        return mark
    spaces = max(SPACES, key=regularity)
    # In a table, only a title or a footnote is a single word. In a list, any line may be.
    words = widths(spaces, re.sub(r"\A.*\n\s*\n(?=.*\S)", "", head)) or [1]
    is_narrow_list = Counter(words).most_common(1)[0][0] <= 2 and 1 in (words[0], words[-1])
    is_list = is_narrow_list or words[1:-1].count(1) > len(words) / 10
    return spaces if regularity(spaces)[0] > agreement and not is_list else mark


def _with_double_quotes(text: str, between: str) -> str:
    """Single quotes are quotes only where most words are in them: 'tis is a word."""
    if "'" not in text[:4096]:
        return text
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


def without_habits_of_r(text: str) -> str:
    r"""R writes \" for a quote in a cell. It quotes all text, so that a bare NA is missing."""
    # "C:\" is a folder, in a text that reads well as it is.
    if "\\" in text and '"' in _QUOTED_CELL.sub("", text):
        doubled = text.replace('\\"', '""')
        text = text if '"' in _QUOTED_CELL.sub("", doubled) else doubled
    outside_quotes = " ".join(text[: 1 << 16].rpartition("\n")[0].split('"')[::2])
    bare_words = set(re.findall(r"[^\W\d_]+", outside_quotes))
    if text.startswith('"') and bare_words <= _WORDS_THAT_R_LEAVES_BARE and "NA" in text:
        return _QUOTED_OR_NA.sub(lambda found: found[1] or '""', text)
    return text
