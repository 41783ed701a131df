"""Whether a table goes on below an empty row. Only an empty row can end one."""

from collections.abc import Iterator
from itertools import pairwise

from treeviz.read.cells import Row
from treeviz.read.header import HEAD_ROWS
from treeviz.read.likeness import Fit, Pattern

_FEWEST_TO_JUDGE_BY = 3


def find_bottom(names: Row, rows: list[Row], target: int) -> tuple[int, bool]:
    """Return how many of the rows beneath the header are the table's, and whether that is sure."""
    own: list[Row] = []
    end, pattern = 0, Pattern([])
    for run in filled_runs(rows):
        below = [row for row in rows[run.start : run.stop] if any(row) and row != names]
        if not below:
            continue
        if len(own) >= _FEWEST_TO_JUDGE_BY:
            if _is_heading(below[0], pattern) or _is_another_table(below[:HEAD_ROWS], pattern):
                rest = [row for row in rows[run.start :] if any(row)]
                if _has_no_samples(rest, pattern, target):
                    return end, True
                if not all(_is_heading(row, pattern) for row in rest):
                    return end, False
            if _are_copies(below, own, has_header=rows[run.start] == names):
                return end, False
        if len(own) < HEAD_ROWS:
            pattern = Pattern([*own, *below][:HEAD_ROWS])
        own += below
        end = run.stop
    return end, True


def filled_runs(rows: list[Row]) -> Iterator[range]:
    """Yield the stretches between empty rows. In a double-spaced file it takes two to end one."""
    filled = [place for place, row in enumerate(rows) if any(row)]
    steps = [after - before for before, after in pairwise(filled)]
    usual_step = min(steps[:_FEWEST_TO_JUDGE_BY], default=1)
    breaks = [at + 1 for at, step in enumerate(steps) if step > usual_step]
    for first, last in zip([0, *breaks], [*breaks, len(filled)], strict=True):
        if first < last:
            yield range(filled[first], filled[last - 1] + 1)


def _is_heading(row: Row, pattern: Pattern) -> bool:
    return len(row) - row.count("") == 1 < len(row) and not pattern.compare(row).alike


def _is_another_table(rows: list[Row], pattern: Pattern) -> bool:
    first = pattern.compare(rows[0])
    if first.count(Fit.WRONG_KIND):
        return first.is_foreign
    # A new group of samples has new words too, but names do not recur beneath themselves.
    recurs = Pattern(rows[1:]).compare(rows[0]).count(Fit.KNOWN_WORD)
    return len(rows) > 1 and first.is_foreign and not recurs


def _has_no_samples(rows: list[Row], pattern: Pattern, target: int) -> bool:
    """Whether some cell is of the wrong kind, and no row has a class or mostly fits the table."""
    compared = [pattern.compare(row) for row in rows]
    return any(each.count(Fit.WRONG_KIND) for each in compared) and not any(
        each.fits[target] is Fit.KNOWN_WORD
        or (2 * each.alike > len(each.fits) and not each.count(Fit.WRONG_KIND))
        for each in compared
    )


def _are_copies(rows: list[Row], own: list[Row], has_header: bool) -> bool:
    """Homework copies a branch's rows below the table. Rows with IDs do not repeat by chance."""
    firsts = [row[0] for row in own[:HEAD_ROWS]]
    has_ids = len(set(firsts)) == len(firsts) > _FEWEST_TO_JUDGE_BY
    return (has_header or has_ids) and set(map(tuple, rows)) <= set(map(tuple, own))
