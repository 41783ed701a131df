"""Sample IDs are written as a short list: 1–6, 8×0.467, 10, +12 more."""

import re
from collections.abc import Iterator
from itertools import chain

from treeviz.base.segments import Flags, Floats, Ints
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
    text, count = _leading(_pieces(samples, rows, weights / samples.weights[rows], say), width + 2)
    return text if count == len(rows) else ""


def first_ids(samples: Samples, rows: Ints, weights: Floats, say: Wording, width: float) -> str:
    """List the IDs that fit `width` characters, whole samples first, and count the others."""
    fractions = weights / samples.weights[rows]
    groups = fractions >= 1 - TOLERANCE, fractions < 1 - TOLERANCE
    pieces = chain.from_iterable(_pieces(samples, rows[at], fractions[at], say) for at in groups)
    text, count = _leading(pieces, width)
    return f"{text} {say('more', n=len(rows) - count)}" if count < len(rows) else text


def _leading(pieces: Iterator[tuple[str, int]], width: float) -> tuple[str, int]:
    """Join the first piece and those that fit after it, and count their samples."""
    texts: list[str] = []
    length = listed = 0
    for text, count in pieces:
        length += len(text) + 2
        if texts and length > width:
            break
        texts.append(text)
        listed += count
    return ", ".join(texts), listed


def _pieces(
    samples: Samples, rows: Ints, fractions: Floats, say: Wording
) -> Iterator[tuple[str, int]]:
    """Yield each ID or range of IDs, with the number of samples that it stands for."""
    is_whole = fractions >= 1 - TOLERANCE
    is_numbered = samples.ids.dtype != object
    at = 0
    while at < len(rows):
        first = str(samples.ids.item(rows.item(at)))
        # Row numbers only rise, so most non-runs show at a glance.
        is_lone = at + _SHORTEST_RANGE > len(rows) or (
            is_numbered and rows.item(at + 1) > rows.item(at) + 1
        )
        run = 1 if is_lone else _run_length(samples, rows[at:], is_whole[at:], first)
        if run >= _SHORTEST_RANGE:
            yield f"{say.name(first)}–{say.name(str(samples.ids[rows[at + run - 1]]))}", run
            at += run
        else:
            yield say.name(first) + ("" if is_whole[at] else f"×{say.weight(fractions[at])}"), 1
            at += 1


def _run_length(samples: Samples, rows: Ints, is_whole: Flags, first: str) -> int:
    """Count the IDs that rise by one from the first, checking ever larger batches of them."""
    numbered = _NUMBERED.fullmatch(first)
    if numbered is None or not is_whole[0]:
        return 1
    stem, start, digits = numbered[1], int(numbered[2]), len(numbered[2])

    def expected(numbers: range) -> list[str] | list[int]:
        if samples.ids.dtype != object:
            return list(numbers)
        return [stem + str(number).zfill(digits) for number in numbers]

    length = 1
    while length < len(rows):
        stop = min(len(rows), 3 * length, length + 50_000)
        ids, wanted = (
            samples.ids[rows[length:stop]].tolist(),
            expected(range(start + length, start + stop)),
        )
        whole = is_whole[length:stop].tolist()
        if ids != wanted or not all(whole):
            return length + next(
                at for at, one in enumerate(ids) if one != wanted[at] or not whole[at]
            )
        length = stop
    return length
