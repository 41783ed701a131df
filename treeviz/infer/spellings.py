"""Values that are one word typed in several ways: Yes, yes, Ｙｅｓ, yes."""

import re
from collections import defaultdict
from collections.abc import Callable

from treeviz.base.errors import TreevizError, listed, quoted
from treeviz.base.notes import warn
from treeviz.base.text import folded, plainly_typed
from treeviz.infer.typos import warn_of_typos
from treeviz.options.reading import ReadOptions
from treeviz.read.column import Column
from treeviz.read.sheet import Sheet
from treeviz.table.schema import DecimalMark

SHORT_WORDS = {"no", "ok", "on", "up", "ja", "si", "sí"}
_DASHES = str.maketrans("−–—‐‑", "-----")
_ZERO_DECIMALS = {
    "point": re.compile(r"([-+]?\d+)\.0+"),
    "comma": re.compile(r"([-+]?\d+),0+"),
    None: re.compile(r"(?![-+]?[1-9]\d{0,2}\.000$)([-+]?\d+)\.0+"),
}


def as_categories(
    sheet: Sheet, column: Column, decimal: DecimalMark | None, options: ReadOptions
) -> Column:
    """The column with one spelling for each value. `decimal` is the table's, if it shows one."""
    if column.holds_numbers:
        return column
    column = column.renamed(without_zero_decimals(column, decimal and column.decimal))
    column = _merged(sheet.name, column, options)
    warn_of_typos(sheet, column)
    return column


def without_zero_decimals(column: Column, mark: DecimalMark | None) -> list[str]:
    """The texts, with 3.0 as 3. Where the mark is unknown, 3.000 may be thousands, and stays."""
    whole = _ZERO_DECIMALS[mark].fullmatch
    return [found[1] if (found := whole(text)) else text for text in column.texts]


def spelling_key(fold_case: bool) -> Callable[[str], str]:
    """What all the spellings of a value have in common."""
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
