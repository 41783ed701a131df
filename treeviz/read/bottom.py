"""Where a table ends: above whatever is not its own, such as sums, totals and footnotes."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from treeviz.read.cells import Row
from treeviz.read.header import HEAD_ROWS
from treeviz.read.likeness import Fit, Likeness, Pattern, is_number
from treeviz.read.numerals import NOTATIONS, numeral

_FEWEST_TO_JUDGE_BY = 3
_MOST_FOOTER_ROWS = 20
_TOTAL = re.compile(
    r"((grand|sub|column) ?)?(totals?|sum|mean|average|median|min|max|sd|std|all|count"
    r"|totale|totaal|summe|gesamt|итого|всего"
    r"|[合总總小共][计計]|[总總][和数數]|平均[值数]?|합계)( .*|[:：].*)?",
    re.IGNORECASE,
)
_FOOTNOTE = re.compile(r"[*#†※]+ ?\w|(notes?|sources?|注|备注|说明|(数据|资料)?来源) ?[:：]", re.I)
_SENTENCE = re.compile(r"\w[:：。]|\S \S+ \S|^\(.*\)$")


@dataclass(frozen=True)
class Bottom:
    end: int
    """How many of the rows are the table's."""
    other_end: int | None = None
    """Where it might end instead, if the rows can be read in two ways."""


def find_bottom(names: Row, rows: list[Row]) -> Bottom:
    """`rows` are all those beneath the header, cut to the table's columns."""
    runs = list(filled_runs(rows))
    if not runs:
        return Bottom(0)
    own = [row for row in rows[runs[0].start : runs[0].stop] if any(row)]
    pattern, end = Pattern(own[:HEAD_ROWS]), runs[0].stop
    for at, run in enumerate(runs[1:], start=1):
        below = rows[run.start : run.stop]
        if below[0] == names and _are_copies(below[1:], own):
            return Bottom(end, runs[-1].stop)
        if len(own) >= _FEWEST_TO_JUDGE_BY and _is_foreign(below, names, pattern):
            after = [rows[later.start : later.stop] for later in runs[at + 1 : at + 2]]
            resumes = after and len(below) == 1 and _continues(after[0], names, pattern)
            return Bottom(_above_footer(rows, end), runs[-1].stop if resumes else None)
        was_short = len(own) < HEAD_ROWS
        own += filter(any, below)
        pattern, end = Pattern(own[:HEAD_ROWS]) if was_short else pattern, run.stop
    return Bottom(_above_footer(rows, end))


def filled_runs(rows: list[Row]) -> Iterator[range]:
    """The stretches between empty rows. In a double-spaced file it takes two to end one."""
    filled = [place for place, row in enumerate(rows) if any(row)]
    steps = [after - before for before, after in pairwise(filled)]
    usual_step = min(steps[:_FEWEST_TO_JUDGE_BY], default=1)
    breaks = [at + 1 for at, step in enumerate(steps) if step > usual_step]
    for first, last in zip([0, *breaks], [*breaks, len(filled)], strict=True):
        if first < last:
            yield range(filled[first], filled[last - 1] + 1)


def _are_copies(rows: list[Row], own: list[Row]) -> bool:
    """Homework repeats a branch's rows below the table, under the same header."""
    return bool(rows) and set(map(tuple, rows)) <= set(map(tuple, own))


def _is_foreign(rows: list[Row], names: Row, pattern: Pattern) -> bool:
    if names in rows[1:3]:
        return pattern.compare(rows[0]).is_foreign
    likenesses = [pattern.compare(row) for row in rows[:HEAD_ROWS] if any(row) and row != names]
    if rows[0] != names and likenesses[0].reads_as_names and likenesses[0].count(Fit.WRONG_KIND):
        return True
    return sum(likeness.is_foreign for likeness in likenesses) > len(likenesses) / 2


def _continues(rows: list[Row], names: Row, pattern: Pattern) -> bool:
    return names not in rows[:3] and pattern.compare(rows[0]).alike == len(names)


def _above_footer(rows: list[Row], end: int) -> int:
    filled = [place for place in range(end) if any(rows[place])]
    count = len(filled)
    while count > 2 and len(filled) - count < _MOST_FOOTER_ROWS:
        last = rows[filled[count - 1]]
        above = [rows[place] for place in filled[: count - 1]]
        if not _is_footer(last, above):
            break
        count -= 1
    return filled[count - 1] + 1


def _is_footer(row: Row, above: list[Row]) -> bool:
    # The nearest rows may be footers too.
    sample = above[: min(HEAD_ROWS, max(_FEWEST_TO_JUDGE_BY, len(above) - 3))]
    likeness = Pattern(sample).compare(row)
    if likeness.count(Fit.KNOWN_WORD):
        return False
    is_unrelated = likeness.reads_as_names and likeness.count(Fit.WRONG_KIND) > 0
    return is_unrelated or _is_totals(row, above, likeness) or _is_footnote(row, sample, likeness)


def _is_totals(row: Row, above: list[Row], likeness: Likeness) -> bool:
    """A label alone is not enough, since "total" or "average" may be a sample's value."""
    is_odd = likeness.count(Fit.BLANK, Fit.WRONG_KIND) > 0
    numbers = [place for place, cell in enumerate(row) if is_number(cell)]
    sums = (_is_sum(row[place], [other[place] for other in above]) for place in numbers)
    if _TOTAL.fullmatch(next(filter(None, row))):
        return is_odd or any(sums)
    return 0 < len(numbers) < len(row) and (is_odd or len(numbers) > 1) and all(sums)


def _is_footnote(row: Row, sample: list[Row], likeness: Likeness) -> bool:
    if not row[0] or is_number(row[0]):
        return False
    if _FOOTNOTE.match(row[0]) and not any(_FOOTNOTE.match(other[0]) for other in sample):
        return likeness.count(Fit.BLANK, Fit.WRONG_KIND) > 0 or not likeness.alike
    is_prose = _SENTENCE.search(row[0]) and not any(_SENTENCE.search(other[0]) for other in sample)
    is_out_of_place = bool(is_prose) or likeness.fits[0] is Fit.WRONG_KIND
    return is_out_of_place and likeness.count(Fit.BLANK) > 0 and not likeness.alike


def _is_sum(total: str, cells: list[str]) -> bool:
    """The table's notation is not known yet, so either may show it."""
    digits = [written.digits for written in map(numeral, [total, *cells]) if written]
    for notation in NOTATIONS.values():
        claimed, *values = map(notation.read, digits)
        addends = list(filter(None, values))
        if len(addends) > 2 and math.isclose(sum(addends), claimed):
            return True
    return False
