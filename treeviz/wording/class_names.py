"""`--class-names 0=died,1=survived`: other names to show for classes."""

import re
from collections.abc import Collection, Mapping

from treeviz.base.errors import TreevizError, listed, quoted

_EXAMPLE = "such as 0=died,1=survived"


def class_names(given: object, classes: Collection[str]) -> dict[str, str]:
    """The new name of each class that has one, from a mapping or from the flag's text."""
    if given is None:
        return {}
    if isinstance(given, str):
        pairs = _pairs(given, classes)
    elif isinstance(given, Mapping):
        pairs = [(str(old), str(new)) for old, new in given.items()]
    else:
        raise TreevizError(f"--class-names takes a dict, or text {_EXAMPLE}.")
    names: dict[str, str] = {}
    for old, new in pairs:
        if old not in classes:
            raise TreevizError(
                f"--class-names: there is no class {quoted(old)}. They are {listed(list(classes))}."
            )
        if old in names or not new.strip():
            raise TreevizError(f"--class-names must give {quoted(old)} one name, {_EXAMPLE}.")
        names[old] = new.strip()
    taken: set[str] = set()
    for name in (names.get(each, each) for each in classes):
        if name in taken:
            raise TreevizError(f"--class-names would call two classes {quoted(name)}.")
        taken.add(name)
    return names


def _pairs(text: str, classes: Collection[str]) -> list[tuple[str, str]]:
    """A class may itself hold "=" or a comma, as "<=50K" does, so known classes are tried first."""
    known = map(re.escape, sorted(classes, key=len, reverse=True))
    old_name = "|".join([*known, "[^,，=＝]+?"])
    _, *parts = pieces = re.split(rf"(?:^|[,，])\s*({old_name})\s*[=＝]", text)
    if pieces[0] or not parts:
        raise TreevizError(f"--class-names takes pairs {_EXAMPLE}, not {quoted(text)}.")
    return list(zip(parts[::2], parts[1::2], strict=True))
