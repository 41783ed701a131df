"""Text such as `Outlook=Sunny, Wind=Weak`, as pairs."""

import re
from collections.abc import Iterable

from treeviz.base.errors import TreevizError, quoted

_SEPARATORS = ",，;；、\n"


def pairs_in(text: str, known: Iterable[str], flag: str, example: str) -> list[tuple[str, str]]:
    """A name may itself hold "=" or a comma, as "<=50K" does, so the known ones are tried first."""
    names = map(re.escape, sorted(known, key=len, reverse=True))
    name = "|".join([*names, f"[^{_SEPARATORS}=＝]+?"])
    before, *parts = re.split(rf"(?:^|[{_SEPARATORS}])\s*({name})\s*[=＝]", text)
    if before or not parts:
        raise TreevizError(f"{flag} takes pairs such as {example}, not {quoted(text)}.")
    return list(zip(parts[::2], parts[1::2], strict=True))
