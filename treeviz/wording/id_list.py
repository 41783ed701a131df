"""Sample IDs are written as a short list: 1–6, 8×0.467, 10, +12 more."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import chain, count
from operator import eq, indexOf

import numpy as np

from treeviz.base.segments import Array, Floats, Ints
from treeviz.table.table import Samples
from treeviz.tree.ties import TOLERANCE
from treeviz.wording.wording import Wording

_NUMBERED = re.compile(r"(.*?)([0-9]{1,18})", re.DOTALL)
_SHORTEST_RANGE = 3


def id_list(samples: Samples, rows: Ints, weights: Floats, say: Wording, width: int) -> str:
    """List all the IDs if they fit `width` characters, or else a few, in under half of it."""
    everything = all_ids(samples, rows, weights, say, width)
    return everything or first_ids(samples, rows, weights, say, 0.45 * width)


def all_ids(samples: Samples, rows: Ints, weights: Floats, say: Wording, width: int) -> str:
    """List all the IDs in the table's order, or none if they need over `width` characters."""
    text, listed = _leading(_pieces(samples, rows, weights, say), width + 2)
    return text if listed == len(rows) else ""


def first_ids(samples: Samples, rows: Ints, weights: Floats, say: Wording, width: float) -> str:
    """List the IDs that fit `width` characters, whole samples first, and count the others."""
    is_whole = weights / samples.weights[rows] >= 1 - TOLERANCE
    groups = (_pieces(samples, rows[at], weights[at], say) for at in (is_whole, ~is_whole))
    text, listed = _leading(chain.from_iterable(groups), width)
    return f"{text} {say('more', n=len(rows) - listed)}" if listed < len(rows) else text


def _leading(pieces: Iterator[tuple[str, int]], width: float) -> tuple[str, int]:
    """Join the first piece and those that fit after it, and count their samples."""
    joined, listed = next(pieces, ("", 0))
    for text, size in pieces:
        if len(joined) + len(text) + 4 > width:
            break
        joined, listed = f"{joined}, {text}", listed + size
    return joined, listed


def _pieces(
    samples: Samples, rows: Ints, weights: Floats, say: Wording
) -> Iterator[tuple[str, int]]:
    """Yield each ID or range of IDs, with the number of samples that it stands for."""
    ids, fractions, at = samples.ids, weights / samples.weights[rows], 0
    # A range must end before the next sample that is only partly here.
    for partial in map(int, np.append(fractions < 1 - TOLERANCE, True).nonzero()[0]):
        while at < min(partial + 1, len(rows)):
            text, size = say.name(str(ids.item(rows.item(at)))), 1
            if at == partial:
                text += f"×{say.weight(fractions[at])}"
            elif (run := _run_length(ids, rows[at:partial])) >= _SHORTEST_RANGE:
                text, size = f"{text}–{say.name(str(ids[rows[at + run - 1]]))}", run
            yield text, size
            at += size


def _run_length(ids: Array, rows: Ints) -> int:
    """Count the IDs that rise by one from the first, as D08, D09 and D10 do."""
    first = ids.item(rows.item(0))
    if not isinstance(first, str):
        # Row numbers only rise, so most gaps show at a glance, and any can be found by halving.
        if len(rows) == 1 or rows.item(1) > rows.item(0) + 1:
            return 1
        return bisect_right(range(len(rows)), first, key=lambda at: ids.item(rows.item(at)) - at)
    if (numbered := _NUMBERED.fullmatch(first)) is None:
        return 1
    stem, digits = numbered.groups()
    expected = (stem + str(number).zfill(len(digits)) for number in count(int(digits)))
    return indexOf(chain(map(eq, map(ids.item, rows), expected), [False]), False)
