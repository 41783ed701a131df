"""The last rows of a table that are no samples: totals, averages and footnotes."""

import math
import re
from collections.abc import Callable
from statistics import fmean, median

from treeviz.read.cells import Row, reach
from treeviz.read.header import HEAD_ROWS
from treeviz.read.likeness import FEWEST_TO_JUDGE_BY, Fit, Likeness, Pattern, is_number
from treeviz.read.numerals import NOTATIONS, numeral
from treeviz.read.totals import is_total_label

_MOST_FOOTER_ROWS = 20
_STATISTIC_LABEL = re.compile(
    r"(mean|average|median|min|max|sd|std|count|mittelwert|moyenne|promedio|平均[值数]?)"
    r"([ :：].*)?",
    re.IGNORECASE,
)
_FOOTNOTE = re.compile(r"[*#†※]+ ?\w|(notes?|sources?|注|备注|说明|(数据|资料)?来源) ?[:：]", re.I)
_SENTENCE = re.compile(r"\w[:：。]|\S \S+ \S|^\(.*\)$")

_Statistic = Callable[[list[float]], float]
_STATISTICS: list[_Statistic] = [sum, fmean, median, min, max]


def above_footer(rows: list[Row], end: int) -> int:
    """How many of the first `end` rows are left without the footer."""
    filled = [place for place in range(end) if any(rows[place])]
    count = len(filled)
    while count > 2 and len(filled) - count < _MOST_FOOTER_ROWS:
        last = rows[filled[count - 1]]
        above = [rows[place] for place in filled[: count - 1]]
        if not _is_footer(last, above, is_last=count == len(filled)):
            break
        count -= 1
    return filled[count - 1] + 1


def _is_footer(row: Row, above: list[Row], is_last: bool) -> bool:
    # The nearest rows may be footers too.
    sample = above[: min(HEAD_ROWS, max(FEWEST_TO_JUDGE_BY, len(above) - 3))]
    likeness = Pattern(sample).compare(row)
    if likeness.count(Fit.KNOWN_WORD):
        return False
    return (
        _is_working(row, likeness, is_last)
        or _is_summary(row, above, likeness)
        or _is_footnote(row, sample, likeness)
    )


def _is_working(row: Row, likeness: Likeness, is_last: bool) -> bool:
    """Such as "Gain, Soil, 0.75" under words, or the names above such rows."""
    # With nothing beneath it to name, "absent, absent, failed" under marks is a sample.
    if is_last and all(row) and not any(map(is_number, row)):
        return False
    return likeness.reads_as_names and likeness.count(Fit.WRONG_KIND) > 0


def _is_summary(row: Row, above: list[Row], likeness: Likeness) -> bool:
    """A label alone is not enough, since Total may be a brand, and Max a name."""
    is_odd = likeness.count(Fit.BLANK, Fit.WRONG_KIND) > 0
    numbers = [place for place, cell in enumerate(row) if is_number(cell)]
    columns = [(row[place], [other[place] for other in above]) for place in numbers]

    def matches(statistic: _Statistic) -> int:
        return sum(_is_statistic(statistic, *column) for column in columns)

    label = next(filter(None, row))
    if is_total_label(label) or _STATISTIC_LABEL.fullmatch(label):
        statistics = _STATISTICS if len(numbers) > 1 else [_sum_of_several]
        is_worked_out = 2 * max(map(matches, statistics)) > max(len(numbers), 1)
        return is_worked_out or (is_odd and not _ends_in_a_class(row, above))
    # With no label to go by, every number must be a sum, and no class may follow them.
    if not numbers or any(row[numbers[-1] + 1 :]) or matches(sum) < len(numbers):
        return False
    return matches(_sum_of_several) >= (1 if is_odd else 2)


def _ends_in_a_class(row: Row, above: list[Row]) -> bool:
    return bool(row[-1]) and sum(other[-1] == row[-1] for other in above) > 1


def _is_footnote(row: Row, sample: list[Row], likeness: Likeness) -> bool:
    if not row[0] or is_number(row[0]):
        return False
    if _FOOTNOTE.match(row[0]) and not any(_FOOTNOTE.match(other[0]) for other in sample):
        return likeness.count(Fit.BLANK, Fit.WRONG_KIND) > 0 or not likeness.alike
    is_prose = _SENTENCE.search(row[0]) and not any(_SENTENCE.search(other[0]) for other in sample)
    is_out_of_place = bool(is_prose) or likeness.fits[0] is Fit.WRONG_KIND
    stops_short = Fit.BLANK in likeness.fits[reach(row) :]
    return is_out_of_place and stops_short and not likeness.alike


def _sum_of_several(values: list[float]) -> float:
    """A number is often the sum of one or two others by chance."""
    return sum(values) if len(values) - values.count(0) > 2 else math.nan


def _is_statistic(statistic: _Statistic, claim: str, cells: list[str]) -> bool:
    """The table's notation is not known yet, so either may show it."""
    digits = [written.digits for written in map(numeral, [claim, *cells]) if written]
    for notation in NOTATIONS.values():
        claimed, *values = map(notation.read, digits)
        if values and math.isclose(statistic(values), claimed):
            return True
    return False
