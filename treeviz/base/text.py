"""Users' text is made fit to show and to compare, and split into pairs."""

import re
from collections.abc import Iterable

from treeviz.base.errors import TreevizError, quoted

_LINE_BREAKS = re.compile(r"[\t\n\r\x85\u2028\u2029]+")
# Controls, marks that reorder text, and what XML forbids.
_UNPRINTABLE = re.compile(
    r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
_SEPARATORS = ",，;；、\n"
FULL_WIDTH_TO_ASCII = {code + 0xFEE0: code for code in range(0x21, 0x7F)}


def visible(text: str) -> str:
    """The text is put on one line, with each unprintable character spelt out."""
    if text.isprintable():
        return text
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], _LINE_BREAKS.sub(" ", text))


def folded(text: str) -> str:
    """The folded text is what all the spellings of a value have in common."""
    return plainly_typed(text).casefold()


def plainly_typed(text: str) -> str:
    """Full-width letters become plain ones, and a word loses its full stop."""
    if not text.isascii():
        text = text.translate(FULL_WIDTH_TO_ASCII)
    return text[:-1] if text.endswith((".", "。")) and text[-2:-1].isalpha() else text


def pairs_in(text: str, known: Iterable[str], flag: str, example: str) -> list[tuple[str, str]]:
    """Text such as `Outlook=Sunny, Wind=Weak` is split into pairs.

    A name may itself hold "=" or a comma, as "<=50K" does, so the known ones are tried first.
    """
    names = map(re.escape, sorted(known, key=len, reverse=True))
    name = "|".join([*names, f"[^{_SEPARATORS}=＝]+?"])
    before, *parts = re.split(rf"(?:^|[{_SEPARATORS}])\s*({name})\s*[=＝]", text)
    if before or not parts:
        raise TreevizError(f"{flag} takes pairs such as {example}, not {quoted(text)}.")
    return list(zip(parts[::2], parts[1::2], strict=True))
