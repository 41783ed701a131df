"""Where a table ends: above whatever is not its own, such as sums, totals and footnotes."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from treeviz.read.cells import Row
from treeviz.read.footer import above_footer
from treeviz.read.header import HEAD_ROWS
from treeviz.read.likeness import FEWEST_TO_JUDGE_BY, Fit, Likeness, Pattern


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
        if _may_be_another_set(below, names, own, pattern):
            return Bottom(end, runs[-1].stop)
        if len(own) >= FEWEST_TO_JUDGE_BY and _is_foreign(below, names, pattern):
            after = [rows[later.start : later.stop] for later in runs[at + 1 : at + 2]]
            resumes = after and len(below) == 1 and _continues(after[0], names, pattern)
            return Bottom(above_footer(rows, end), runs[-1].stop if resumes else None)
        was_short = len(own) < HEAD_ROWS
        own += filter(any, below)
        pattern, end = Pattern(own[:HEAD_ROWS]) if was_short else pattern, run.stop
    return Bottom(above_footer(rows, end))


def filled_runs(rows: list[Row]) -> Iterator[range]:
    """The stretches between empty rows. In a double-spaced file it takes two to end one."""
    filled = [place for place, row in enumerate(rows) if any(row)]
    steps = [after - before for before, after in pairwise(filled)]
    usual_step = min(steps[:FEWEST_TO_JUDGE_BY], default=1)
    breaks = [at + 1 for at, step in enumerate(steps) if step > usual_step]
    for first, last in zip([0, *breaks], [*breaks, len(filled)], strict=True):
        if first < last:
            yield range(filled[first], filled[last - 1] + 1)


def _may_be_another_set(rows: list[Row], names: Row, own: list[Row], pattern: Pattern) -> bool:
    """Homework puts a branch's rows, or those for testing, below the table."""
    first, *others = filter(any, rows)
    if first == names:
        return _are_copies(others, own)
    has_heading = len(first) - first.count("") == 1 and pattern.compare(first).is_foreign
    if has_heading and others:
        return names not in others[:2] and not _is_foreign(others, names, pattern)
    # Rows that have IDs do not repeat by chance.
    firsts = [row[0] for row in own[:HEAD_ROWS]]
    has_ids = len(firsts) > FEWEST_TO_JUDGE_BY and len(set(firsts)) == len(firsts)
    return has_ids and _are_copies(rows, own)


def _are_copies(rows: list[Row], own: list[Row]) -> bool:
    return bool(rows) and set(map(tuple, rows)) <= set(map(tuple, own))


def _is_foreign(rows: list[Row], names: Row, pattern: Pattern) -> bool:
    if names in rows[1:3]:
        return pattern.compare(rows[0]).is_foreign
    likenesses = [pattern.compare(row) for row in rows[:HEAD_ROWS] if any(row) and row != names]
    if not likenesses:
        return False
    if rows[0] != names and likenesses[0].reads_as_names and likenesses[0].count(Fit.WRONG_KIND):
        return True
    # The totals and footnotes under a last sample may outnumber it.
    if _is_sample(likenesses[0]) or _is_new_group(rows, pattern):
        return False
    return sum(likeness.is_foreign for likeness in likenesses) > len(likenesses) / 2


def _is_sample(likeness: Likeness) -> bool:
    is_odd = likeness.count(Fit.WRONG_KIND, Fit.BLANK) > 0
    return likeness.count(Fit.KNOWN_WORD) > 0 and not is_odd


def _is_new_group(rows: list[Row], pattern: Pattern) -> bool:
    """Full rows of new words. A second table would begin with names, which do not recur."""
    first, *others = filter(any, rows[:HEAD_ROWS])
    if pattern.compare(first).count(Fit.WRONG_KIND, Fit.BLANK):
        return False
    return Pattern(others).compare(first).count(Fit.KNOWN_WORD) > 0


def _continues(rows: list[Row], names: Row, pattern: Pattern) -> bool:
    return names not in rows[:3] and pattern.compare(rows[0]).alike == len(names)
