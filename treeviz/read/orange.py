"""Orange's .tab: a row of names, one of kinds and one of roles, then the samples."""

import re
from itertools import islice

from treeviz.base.errors import TreevizError
from treeviz.options.reading import ReadOptions
from treeviz.read.cells import reach, within
from treeviz.read.column import clean
from treeviz.read.contents import Contents
from treeviz.read.separators import Separator

_TABS = Separator("\t")
_CATEGORICAL = ("d", "discrete")
_NUMERIC = ("c", "continuous", "numeric", "n")
_OTHER_KINDS = ("", "s", "string", "text", "t", "time")
_ROLES = {
    **dict.fromkeys(("class", "c"), "target"),
    **dict.fromkeys(("meta", "m", "ignore", "i"), "ignore"),
    **dict.fromkeys(("weight", "w"), "weight"),
}


def is_orange(name: str, text: str) -> bool:
    head = [row for _, row in islice(_TABS.rows(text[: 1 << 20]), 3)]
    if len(head) < 3 or len(head[0]) < 2:
        return False
    _, kinds, roles = head
    words = [word for cell in roles for word in _words(cell) if "=" not in word]
    are_kinds = all(kind in _CATEGORICAL + _NUMERIC + _OTHER_KINDS or " " in kind for kind in kinds)
    # Single letters might be a table's own values.
    is_certain = name.lower().endswith((".tab", ".tab.gz")) or "class" in words
    is_declared = bool(words) or any(kind in _CATEGORICAL + _NUMERIC for kind in kinds)
    return are_kinds and is_certain and is_declared and all(word in _ROLES for word in words)


def read_orange(name: str, text: str) -> Contents:
    (_, names), (_, kinds), (_, roles), *body = _TABS.rows(text)
    columns = range(reach(names))
    names = list(map(clean, within(names, columns)))
    for line, row in body:
        if reach(row) > len(names):
            raise TreevizError(f"{name}, line {line} has more cells than there are names.")
    named: dict[str, list[str]] = {role: [] for role in _ROLES.values()}
    numeric, categorical, orders = [], [], {}
    for column, kind, role in zip(
        names, within(kinds, columns), within(roles, columns), strict=True
    ):
        flags = {_ROLES[word] for word in _words(role) if word in _ROLES}
        for flag in flags:
            named[flag].append(column)
        if " " in kind:
            orders[column] = _words(kind)
        if flags <= {"target"} and kind in _NUMERIC:
            numeric.append(column)
        elif flags <= {"target"} and (kind in _CATEGORICAL or column in orders):
            categorical.append(column)
    declared = ReadOptions(ignore=named["ignore"], numeric=numeric, categorical=categorical)
    if named["target"]:
        # Of several classes, none is an attribute.
        declared["target"] = named["target"][0]
        declared["ignore"] = named["ignore"] + named["target"][1:]
    if named["weight"]:
        declared["weight"] = named["weight"][0]
    rows = [within(row, columns) for _, row in body]
    return Contents.of_rows(name, names, rows).declaring(declared, orders)


def _words(cell: str) -> list[str]:
    """A backslash keeps a space inside a word."""
    return [clean(word.replace("\\ ", " ")) for word in re.split(r"(?<!\\) +", cell) if word]
