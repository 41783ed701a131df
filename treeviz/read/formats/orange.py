"""Orange's header is three rows (names, kinds and roles), or names such as cD#kind."""

import re
from dataclasses import replace
from functools import partial

from treeviz.base.errors import TreevizError
from treeviz.options.reading import ReadOptions
from treeviz.read.cells import Row, columns_of_rows, frame_of_rows, reach, within
from treeviz.read.formats.dialect import Separator
from treeviz.table.column import Column, clean
from treeviz.table.sheet import Sheet, is_id_name

_CATEGORICAL = ("d", "discrete")
_NUMERIC = ("c", "continuous", "numeric", "n")
_TEXT = ("s", "string", "text")
_KINDS = (*_CATEGORICAL, *_NUMERIC, *_TEXT, "", "t", "time")
_ROLES = {
    **dict.fromkeys(("class", "c"), "target"),
    **dict.fromkeys(("meta", "m", "ignore", "i"), "ignore"),
    **dict.fromkeys(("weight", "w"), "weight"),
}
_MISSING = {"~", ".", "NA", "nan"}
_FLAGGED_NAME = re.compile(r"(?P<flags>[cimw][CDST]?|[CDST][cimw]?)#(?P<name>[^\W\d_].*)")


def orange_separator(name: str, text: str) -> Separator | None:
    """Return what is between the cells, if the text has Orange's header of three rows."""
    for separator in map(Separator, "\t,"):
        head = separator.first_rows(text[: 1 << 20], 3)
        if len(head) == 3 and len(head[0]) > 1 and _are_declarations(name, *head[1:]):
            return separator
    return None


def _are_declarations(name: str, kinds: Row, roles: Row) -> bool:
    words = [word for cell in roles for word in _words(cell) if "=" not in word]
    are_kinds = all(kind in _KINDS or " " in kind for kind in kinds)
    # Single letters might be a table's own values.
    is_certain = name.lower().endswith((".tab", ".tab.gz")) or "class" in words
    is_declared = bool(words) or any(kind in _CATEGORICAL + _NUMERIC for kind in kinds)
    return are_kinds and is_certain and is_declared and all(word in _ROLES for word in words)


def read_orange(name: str, text: str, separator: Separator) -> Sheet:
    lines = list(separator.lines(name, text))
    width = range(reach(lines[0].cells))
    for line in lines[3:]:
        if reach(line.cells) > len(width):
            raise TreevizError(f"{name}, line {line.last} has more cells than there are names.")
    names, kinds, roles, *rows = (within(line.cells, width) for line in lines)
    names = list(map(clean, names))
    columns, declared = _as_declared(columns_of_rows(name, names, rows), kinds, roles)
    return replace(Sheet.of(name, columns, partial(frame_of_rows, names, rows)), declared=declared)


def with_orange_flags(sheet: Sheet) -> Sheet:
    """Apply any flags in a text table's names: cD#kind is a discrete class."""
    found = [_FLAGGED_NAME.fullmatch(name) for name in sheet.columns]
    flags = [each["flags"] if each else "" for each in found]
    kinds = [letters.strip("cimw").lower() for letters in flags]
    roles = [letters.strip("CDST") for letters in flags]
    # Alone, a name such as C#Level is only a name.
    if not any(roles) and sum(map(bool, kinds)) < 2:
        return sheet
    columns = [
        replace(column, name=each["name"]) if each else column
        for column, each in zip(sheet.columns.values(), found, strict=True)
    ]
    columns, declared = _as_declared(columns, kinds, roles)
    return replace(sheet, columns=Sheet.of(sheet.name, columns).columns, declared=declared)


def _as_declared(given: list[Column], kinds: Row, roles: Row) -> tuple[list[Column], ReadOptions]:
    named: dict[str, list[str]] = {role: [] for role in _ROLES.values()}
    columns, numeric, categorical = [], [], []
    for column, kind, role in zip(given, kinds, roles, strict=False):
        flags = {_ROLES[word] for word in _words(role) if word in _ROLES}
        if kind in _TEXT and not flags and not (is_id_name(column.name) and column.is_unique):
            flags = {"ignore"}
        for flag in flags:
            named[flag].append(column.name)
        order = tuple(_words(kind)) if " " in kind else None
        if flags <= {"target"} and kind in _NUMERIC:
            numeric.append(column.name)
        elif flags <= {"target"} and (kind in _CATEGORICAL or order):
            categorical.append(column.name)
        if kind not in _TEXT and not column.holds_numbers:
            # As ?, since a blank beside a single value would be read as "not ticked".
            markers = _MISSING.difference(order or ())
            column = column.renamed(["?" if text in markers else text for text in column.texts])
        columns.append(replace(column, order=order))
    declared = ReadOptions(ignore=named["ignore"], numeric=numeric, categorical=categorical)
    if named["target"]:
        # Of several classes, none is an attribute.
        declared["target"] = named["target"][0]
        declared["ignore"] = named["ignore"] + named["target"][1:]
    if named["weight"]:
        declared["weight"] = named["weight"][0]
    return columns, declared


def _words(cell: str) -> list[str]:
    """A backslash keeps a space inside a word."""
    return [clean(word.replace("\\ ", " ")) for word in re.split(r"(?<!\\) +", cell) if word]
