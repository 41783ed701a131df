"""A class has the colour that `--colors` gives it, or else one that follows from its name."""

from collections.abc import Mapping, Sequence

from treeviz.base.errors import TreevizError, quoted
from treeviz.base.text import pairs_in
from treeviz.figure.themes import COLOURED_CLASSES
from treeviz.tree.tree import Tree

_EXAMPLE = "yes=green,no=#c00"


def colour_order(trees: Sequence[Tree]) -> list[str]:
    """Classes take colours in their declared order, or else from the last name to the first.

    That gives the first colour to yes, true, pass, good, 1 and 是.
    """
    schemas = [tree.schema for tree in trees]
    declared = (name for each in schemas if each.has_declared_classes for name in each.classes)
    names = {name for each in schemas for name in each.classes}
    by_name = sorted(names, key=lambda name: (name.casefold(), name), reverse=True)
    return list(dict.fromkeys([*declared, *by_name]))


def chosen_colours(
    given: object, trees: Sequence[Tree], shown_names: Mapping[str, str]
) -> dict[str, str]:
    """Read `--colors`. It may call a class by the name that `--class-names` shows."""
    if given is None:
        return {}
    own = {name: name for name in colour_order(trees)}
    classes = {shown: name for name, shown in shown_names.items()} | own
    if isinstance(given, str):
        pairs = pairs_in(given, classes, "--colors", _EXAMPLE)
    elif isinstance(given, Mapping):
        pairs = list(given.items())
    else:
        raise TreevizError(f"--colors takes a dict, or text such as {_EXAMPLE}.")
    colours = {}
    for wanted, colour in pairs:
        name = classes.get(wanted) or trees[0].schema.find_class(wanted, "--colors")
        if name in colours:
            raise TreevizError(f"--colors gives {quoted(name)} two colours. Give it one.")
        colours[name] = _as_hex(str(colour).strip())
    if len(colours) > COLOURED_CLASSES:
        raise TreevizError(f"--colors takes up to {COLOURED_CLASSES} classes; others are grey.")
    return colours


def _as_hex(colour: str) -> str:
    import webcolors

    try:
        if colour.startswith("#"):
            return webcolors.normalize_hex(colour)
        return webcolors.name_to_hex(colour.replace(" ", ""))
    except ValueError:
        raise TreevizError(
            f"--colors: {quoted(colour)} is not a colour. "
            "Give a CSS name such as teal, or a code such as #c00 or #0072b2."
        ) from None
