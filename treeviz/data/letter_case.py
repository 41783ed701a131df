"""Values that differ only in letter case."""

import re
from collections import defaultdict

from treeviz.data.column import Column
from treeviz.errors import TreevizError, listed, quoted
from treeviz.notes import warn
from treeviz.options import ReadOptions

_SHORT_WORDS = {"no", "ok", "on", "up", "ja", "si", "sí"}


def fold_case(sheet_name: str, column: Column, options: ReadOptions) -> Column:
    """Merge the spellings of a word into the commonest. Codes such as Aa and AA need a flag."""
    if options["keep_case"] or column.holds_numbers:
        return column
    spellings: dict[str, list[str]] = defaultdict(list)
    for text in column.texts:
        spellings[text.casefold()].append(text)
    clashes = [group for group in spellings.values() if len(group) > 1]
    if not clashes:
        return column
    where = f"column {quoted(column.name)}"
    if not options["fold_case"]:
        for group in clashes:
            if not _is_one_word(group):
                raise TreevizError(
                    f"{sheet_name}: {where} has {listed(group)}, which differ only in letter case. "
                    "Pass --keep-case if they are different values, or --fold-case if they are one."
                )
        warn(f"{sheet_name}: read {listed(clashes[0])} in {where} as one value (--keep-case)")
    counts = dict(zip(column.texts, column.counts().tolist(), strict=True))
    usual = {folded: max(group, key=counts.__getitem__) for folded, group in spellings.items()}
    return column.renamed([usual[text.casefold()] for text in column.texts])


def _is_one_word(spellings: list[str]) -> bool:
    word = spellings[0].lower()
    is_long = sum(letter.isalpha() for letter in word) > 2 or word in _SHORT_WORDS
    is_genotype = re.fullmatch(r"(?:(.)\1)+", word)
    usual_forms = {word, word.upper(), word.capitalize(), word.title()}
    # One odd spelling is the word's own, as in "McDonald"; two are a code.
    return is_long and not is_genotype and len(set(spellings) - usual_forms) <= 1
