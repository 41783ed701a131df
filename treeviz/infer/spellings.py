"""The spellings of a word (Yes, yes, Ｙｅｓ) are merged. Typos (Clody) only get a warning."""

import re
from collections import defaultdict
from collections.abc import Callable

import numpy as np

from treeviz.base.errors import TreevizError, listed, quoted
from treeviz.base.notes import warn
from treeviz.base.text import folded, plainly_typed
from treeviz.options.reading import ReadOptions
from treeviz.table.column import Column
from treeviz.table.schema import DecimalMark
from treeviz.table.sheet import Sheet

SHORT_WORDS = {"no", "ok", "on", "up", "ja", "si", "sí"}
_DASHES = str.maketrans("−–—‐‑", "-----")
_ZERO_DECIMALS = {
    "point": re.compile(r"([-+]?\d+)\.0+"),
    "comma": re.compile(r"([-+]?\d+),0+"),
}
_MOST_VALUES = 100
"""Among more values than this, some are alike by chance."""
_MOST_WARNINGS = 5


def as_categories(
    sheet: Sheet, column: Column, decimal: DecimalMark | None, options: ReadOptions
) -> Column:
    """Give each value one spelling. `decimal` is the table's mark, if it shows one."""
    if column.holds_numbers:
        return column
    column = column.renamed(without_zero_decimals(column, decimal and column.decimal))
    column = _merged(sheet.name, column, options)
    warn_of_typos(sheet, column)
    return column


def without_zero_decimals(column: Column, mark: DecimalMark | None) -> list[str]:
    """Return the texts with 3.0 as 3. With no known mark, 3.000 may be thousands, and stays."""
    if mark is None:
        return column.texts
    whole = _ZERO_DECIMALS[mark].fullmatch
    return [found[1] if (found := whole(text)) else text for text in column.texts]


def spelling_key(fold_case: bool) -> Callable[[str], str]:
    """Return what all the spellings of a value have in common."""
    return (lambda text: folded(_one_dash(text))) if fold_case else _one_dash


def _one_dash(text: str) -> str:
    return text.translate(_DASHES)


def _merged(sheet_name: str, column: Column, options: ReadOptions) -> Column:
    """Merge the spellings of a word into the commonest. Codes such as Aa and AA need a flag."""
    key = spelling_key(not options["keep_case"])
    spellings: dict[str, list[str]] = defaultdict(list)
    for text in column.texts:
        spellings[key(text)].append(text)
    if len(spellings) == len(column.values):
        return column
    clashes = [group for group in spellings.values() if len(set(map(_one_dash, group))) > 1]
    where = f"column {quoted(column.name)}"
    if clashes and not options["fold_case"]:
        for group in clashes:
            if _are_codes({plainly_typed(_one_dash(text)) for text in group}):
                raise TreevizError(
                    f"{sheet_name}: {where} has {listed(group)}, which differ only in letter case. "
                    "Pass --keep-case if they are different values, or --fold-case if they are one."
                )
        warn(f"{sheet_name}: read {listed(clashes[0])} in {where} as one value (--keep-case)")
    counts = dict(zip(column.texts, column.counts().tolist(), strict=True))
    usual = {each: max(group, key=counts.__getitem__) for each, group in spellings.items()}
    return column.renamed([usual[key(text)] for text in column.texts])


def _are_codes(cases: set[str]) -> bool:
    word = min(cases).lower()
    is_short = sum(letter.isalpha() for letter in word) <= 2 and word not in SHORT_WORDS
    is_genotype = bool(re.fullmatch(r"(?:(.)\1)+", word))
    # One odd spelling is the word's own, as in "McDonald"; two are a code.
    odd = cases - {word, word.upper(), word.capitalize(), word.title()}
    return len(cases) > 1 and (is_short or is_genotype or len(odd) > 1)


def warn_of_typos(sheet: Sheet, column: Column) -> None:
    if column.holds_numbers or column.order or len(column.values) > _MOST_VALUES:
        return
    texts, counts = column.texts, column.counts()
    pairs: list[tuple[int, int]] = []
    # Of two values that each occur once, the shorter is more likely the slip.
    for rare in sorted(np.flatnonzero(counts == 1).tolist(), key=lambda value: len(texts[value])):
        near = [at for at, text in enumerate(texts) if _is_typo_of(texts[rare], text)]
        if near and (usual := max(near, key=counts.item), rare) not in pairs:
            pairs.append((rare, usual))
    for rare, usual in pairs[:_MOST_WARNINGS]:
        warn(
            f"{sheet.name}: in row {sheet.row_of(column, rare)}, {quoted(texts[rare])} in column "
            f"{quoted(column.name)} is a value of its own. If it means {quoted(texts[usual])}, "
            "correct it"
        )


def _is_typo_of(rare: str, other: str) -> bool:
    """Return whether two values differ only by a typo in one word. Codes and ranges never do."""
    ours, theirs = rare.casefold().split(), other.casefold().split()
    differing = [pair for pair in zip(ours, theirs, strict=False) if pair[0] != pair[1]]
    if len(ours) != len(theirs) or len(differing) != 1:
        return False
    typo, word = differing[0]
    # In a script without letter case, such as Chinese, one character changes the meaning.
    is_word = all(each.isalpha() and each.islower() for each in (typo, word))
    if not is_word or typo[0] != word[0] or not (typo + word).strip("ivx"):
        return False
    if len(typo) == 1:
        return len(ours) == 1 and (len(word) > 2 or word == "no")
    return max(len(typo), len(word)) > 2 and _is_one_edit(typo, word)


def _is_one_edit(one: str, other: str) -> bool:
    """Return whether one letter was dropped, added, swapped or, in a longer word, replaced."""
    shorter, longer = sorted((one, other), key=len)
    at = next((at for at, letter in enumerate(shorter) if letter != longer[at]), len(shorter))
    if len(shorter) < len(longer):
        return shorter[at:] == longer[at + 1 :]
    is_swap = one[at : at + 2] == other[at : at + 2][::-1] and one[at + 2 :] == other[at + 2 :]
    return is_swap or (len(one) > 3 and one[at + 1 :] == other[at + 1 :])
