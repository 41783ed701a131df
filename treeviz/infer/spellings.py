"""The spellings of a word (Yes, yes, Ｙｅｓ) are merged. Typos (Clody) only get a warning."""

import re
from collections import defaultdict
from collections.abc import Callable
from itertools import zip_longest

import numpy as np

from treeviz.base.errors import listed, quoted
from treeviz.base.notes import warn
from treeviz.base.text import folded, plainly_typed
from treeviz.infer.columns import ParsedSheet
from treeviz.infer.missing import SHORT_WORDS
from treeviz.options.declarations import ReadOptions
from treeviz.table.column import Column
from treeviz.table.schema import DecimalMark
from treeviz.table.sheet import Sheet

_DASHES = str.maketrans("−–—‐‑", "-----")
_ZERO_DECIMALS = {"point": re.compile(r"^([-+]?\d+)\.0+$"), "comma": re.compile(r"^([-+]?\d+),0+$")}
_MOST_VALUES = 100
"""Among more values than this, some are alike by chance."""
_MOST_WARNINGS = 5


def as_categories(parsed: ParsedSheet, name: str) -> Column:
    """Return a column in which each value has one spelling."""
    if (column := parsed.column(name)).holds_numbers:
        return column
    column = without_zero_decimals(column, parsed.decimal and column.decimal)
    column = _merged(parsed.sheet, column, parsed.options)
    if not column.order and len(column.values) <= _MOST_VALUES:
        _warn_of_typos(parsed.sheet, column)
    return column


def without_zero_decimals(column: Column, mark: DecimalMark | None) -> Column:
    """Write 3.0 as 3. With no known mark, 3.000 may be thousands, and stays."""
    if mark is None or column.holds_numbers:
        return column
    return column.renamed([_ZERO_DECIMALS[mark].sub(r"\1", text) for text in column.texts])


def spelling_key(fold_case: bool) -> Callable[[str], str]:
    """Return what all the spellings of a value have in common."""
    return (lambda text: folded(_one_dash(text))) if fold_case else _one_dash


def _one_dash(text: str) -> str:
    return text.translate(_DASHES)


def _merged(sheet: Sheet, column: Column, options: ReadOptions) -> Column:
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
                raise sheet.error(
                    f"{where} has {listed(group)}, which differ only in letter case. "
                    "Pass --keep-case if they are different values, or --fold-case if they are one."
                )
        warn(f"{sheet.name}: read {listed(clashes[0])} in {where} as one value (--keep-case)")
    counts = dict(zip(column.texts, column.counts().tolist(), strict=True))
    usual = {each: max(group, key=counts.__getitem__) for each, group in spellings.items()}
    return column.renamed([usual[key(text)] for text in column.texts])


def _are_codes(cases: set[str]) -> bool:
    """Return whether letter case may tell these spellings apart, as it does AA, Aa and aa."""
    word = min(cases).lower()
    is_short = sum(letter.isalpha() for letter in word) <= 2 and word not in SHORT_WORDS
    is_genotype = bool(re.fullmatch(r"(?:(.)\1)+", word))
    # One odd spelling is the word's own, as in "McDonald"; two are a code.
    odd = cases - {word, word.upper(), word.capitalize(), word.title()}
    return len(cases) > 1 and (is_short or is_genotype or len(odd) > 1)


def _warn_of_typos(sheet: Sheet, column: Column) -> None:
    texts, counts = column.texts, column.counts()
    pairs: list[tuple[int, int]] = []
    # Of two values that each occur once, the shorter is more likely the slip.
    for rare in sorted(np.flatnonzero(counts == 1).tolist(), key=lambda value: len(texts[value])):
        near = [at for at, text in enumerate(texts) if _is_typo_of(texts[rare], text)]
        usual = max(near, key=counts.item, default=None)
        if usual is not None and (usual, rare) not in pairs:
            pairs.append((rare, usual))
    for rare, usual in pairs[:_MOST_WARNINGS]:
        warn(
            f"{sheet.name}: in row {sheet.row_of(column, rare)}, {quoted(texts[rare])} in column "
            f"{quoted(column.name)} is a value of its own. If it means {quoted(texts[usual])}, "
            "correct it"
        )


def _is_typo_of(rare: str, other: str) -> bool:
    """Return whether two values differ only by a typo in one word. Codes and ranges never do."""
    pairs = list(zip_longest(rare.casefold().split(), other.casefold().split(), fillvalue=""))
    if len(differing := [pair for pair in pairs if pair[0] != pair[1]]) != 1:
        return False
    typo, word = differing[0]
    # In a script without letter case, such as Chinese, one character changes the meaning.
    is_word = all(each.isalpha() and each.islower() for each in (typo, word))
    if not is_word or typo[0] != word[0] or not (typo + word).strip("ivx"):
        return False
    if len(typo) == 1:
        return len(pairs) == 1 and (len(word) > 2 or word == "no")
    # One letter was dropped, added, swapped or, in a longer word, replaced.
    ours, theirs = _with_one_letter_less(typo), _with_one_letter_less(word)
    may_be_replaced = len(word) > 3 or sorted(typo) == sorted(word)
    is_near = typo in theirs or word in ours or (may_be_replaced and bool(ours & theirs))
    return is_near and max(len(typo), len(word)) > 2


def _with_one_letter_less(word: str) -> set[str]:
    return {word[:at] + word[at + 1 :] for at in range(len(word))} if len(word) < 100 else set()
