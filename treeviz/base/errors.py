"""Bad input raises one error, whose messages are made of these pieces."""

from collections.abc import Iterable, Sequence


class TreevizError(ValueError):
    """The input or the usage is bad. The message says where, what, and what to do."""


def quoted(text: object) -> str:
    written = str(text)
    return f'"{written}"' if len(written) <= 60 else f'"{written[:59]}…"'


def listed(items: Sequence[object], most: int = 6) -> str:
    shown = ", ".join(quoted(item) if isinstance(item, str) else str(item) for item in items[:most])
    return shown if len(items) <= most else f"{shown} and {len(items) - most} more"


def suggestion(wanted: str, names: Iterable[str]) -> str:
    from difflib import get_close_matches

    by_folded = {name.casefold(): name for name in names}
    nearest = get_close_matches(wanted.casefold(), by_folded, n=1, cutoff=0.5)
    if nearest:
        return f"Did you mean {quoted(by_folded[nearest[0]])}?"
    return f"There are: {listed(list(by_folded.values()), most=12)}."


def missing_extra(feature: str, package: str) -> TreevizError:
    return TreevizError(f"{feature} needs {package}. Install it with: pip install {package}")
