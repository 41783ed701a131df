"""Values that may be slips for another, such as Clody for Cloudy. They are never merged."""

import numpy as np

from treeviz.base.errors import quoted
from treeviz.base.notes import warn
from treeviz.read.column import Column
from treeviz.read.sheet import Sheet

_MOST_VALUES = 100
"""Among more values than this, some are alike by chance."""
_MOST_WARNINGS = 5


def warn_of_typos(sheet: Sheet, column: Column) -> None:
    if column.holds_numbers or column.order or len(column.values) > _MOST_VALUES:
        return
    texts, counts = column.texts, column.counts()
    pairs: list[tuple[int, int]] = []
    # Of two values that each occur once, the shorter is more likely the slip.
    for rare in sorted(np.flatnonzero(counts == 1).tolist(), key=lambda value: len(texts[value])):
        near = [at for at, text in enumerate(texts) if _is_nearly(texts[rare], text)]
        if near and (usual := max(near, key=counts.item), rare) not in pairs:
            pairs.append((rare, usual))
    for rare, usual in pairs[:_MOST_WARNINGS]:
        warn(
            f"{sheet.name}, row {sheet.row_of(column, rare)}: {quoted(texts[rare])} in column "
            f"{quoted(column.name)} is a value of its own. If it means {quoted(texts[usual])}, "
            "correct it"
        )


def _is_nearly(rare: str, other: str) -> bool:
    """Whether they differ in one word, and that by a slip. Codes and ranges never do."""
    ours, theirs = rare.casefold().split(), other.casefold().split()
    differing = [pair for pair in zip(ours, theirs, strict=False) if pair[0] != pair[1]]
    if len(ours) != len(theirs) or len(differing) != 1:
        return False
    slip, word = differing[0]
    # In a script without letter case, such as Chinese, one character changes the meaning.
    is_word = all(each.isalpha() and each.islower() for each in (slip, word))
    if not is_word or slip[0] != word[0] or not (slip + word).strip("ivx"):
        return False
    if len(slip) == 1:
        return len(ours) == 1 and (len(word) > 2 or word == "no")
    return max(len(slip), len(word)) > 2 and _is_one_edit(slip, word)


def _is_one_edit(one: str, other: str) -> bool:
    """A letter dropped, added or swapped with the next; or, in a longer word, replaced."""
    shorter, longer = sorted((one, other), key=len)
    at = next((at for at, letter in enumerate(shorter) if letter != longer[at]), len(shorter))
    if len(shorter) < len(longer):
        return shorter[at:] == longer[at + 1 :]
    is_swap = one[at : at + 2] == other[at : at + 2][::-1] and one[at + 2 :] == other[at + 2 :]
    return is_swap or (len(one) > 3 and one[at + 1 :] == other[at + 1 :])
