"""Values that are one word typed in several ways: Yes, yes, Ｙｅｓ, yes."""

import re
from collections import defaultdict

from treeviz.base.errors import TreevizError, listed, quoted
from treeviz.base.notes import warn
from treeviz.base.text import folded, plainly_typed
from treeviz.options.reading import ReadOptions
from treeviz.read.column import Column

_SHORT_WORDS = {"no", "ok", "on", "up", "ja", "si", "sí"}


def merge_spellings(sheet_name: str, column: Column, options: ReadOptions) -> Column:
    """Merge the spellings of a word into the commonest. Codes such as Aa and AA need a flag."""
    if options["keep_case"] or column.holds_numbers:
        return column
    spellings: dict[str, list[str]] = defaultdict(list)
    for text in column.texts:
        spellings[folded(text)].append(text)
    clashes = [group for group in spellings.values() if len(group) > 1]
    if not clashes:
        return column
    where = f"column {quoted(column.name)}"
    if not options["fold_case"]:
        for group in clashes:
            if _are_codes(set(map(plainly_typed, group))):
                raise TreevizError(
                    f"{sheet_name}: {where} has {listed(group)}, which differ only in letter case. "
                    "Pass --keep-case if they are different values, or --fold-case if they are one."
                )
        warn(f"{sheet_name}: read {listed(clashes[0])} in {where} as one value (--keep-case)")
    counts = dict(zip(column.texts, column.counts().tolist(), strict=True))
    usual = {key: max(group, key=counts.__getitem__) for key, group in spellings.items()}
    return column.renamed([usual[folded(text)] for text in column.texts])


def _are_codes(cases: set[str]) -> bool:
    word = min(cases).lower()
    is_short = sum(letter.isalpha() for letter in word) <= 2 and word not in _SHORT_WORDS
    is_genotype = bool(re.fullmatch(r"(?:(.)\1)+", word))
    # One odd spelling is the word's own, as in "McDonald"; two are a code.
    odd = cases - {word, word.upper(), word.capitalize(), word.title()}
    return len(cases) > 1 and (is_short or is_genotype or len(odd) > 1)
