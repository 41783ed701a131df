"""`--class-names 0=died,1=survived` gives other names to show for classes."""

from collections import Counter
from collections.abc import Collection, Mapping

from treeviz.base.errors import TreevizError, listed, quoted
from treeviz.base.text import pairs_in

_EXAMPLE = "0=died,1=survived"


def class_names(given: object, classes: Collection[str]) -> dict[str, str]:
    """Read the new name of each class that has one, from a mapping or from the flag's text."""
    if given is None:
        return {}
    if not classes:
        raise TreevizError("--class-names is for classes, and this tree predicts a number.")
    if isinstance(given, str):
        pairs = pairs_in(given, classes, "--class-names", _EXAMPLE)
    elif isinstance(given, Mapping):
        pairs = [(str(old), str(new)) for old, new in given.items()]
    else:
        raise TreevizError(f"--class-names takes a dict, or text such as {_EXAMPLE}.")
    names: dict[str, str] = {}
    for old, new in pairs:
        if old not in classes:
            raise TreevizError(
                f"--class-names: there is no class {quoted(old)}. They are {listed(list(classes))}."
            )
        if old in names or not new.strip():
            raise TreevizError(
                f"--class-names must give {quoted(old)} one name, such as {_EXAMPLE}."
            )
        names[old] = new.strip()
    for name, uses in Counter(names.get(each, each) for each in classes).items():
        if uses > 1:
            raise TreevizError(f"--class-names would call two classes {quoted(name)}.")
    return names
