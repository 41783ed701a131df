"""Orange's header is three rows (names, kinds and roles), or names such as cD#kind."""

import re
from dataclasses import replace

from treeviz.base.errors import TreevizError
from treeviz.options.declarations import ReadOptions
from treeviz.read.cells import Grid, Row, reach, sheet_of_rows, within
from treeviz.table.column import clean
from treeviz.table.sheet import Sheet, declared_kinds, is_id_name

_CATEGORICAL = ("d", "discrete")
_NUMERIC = ("c", "continuous", "numeric", "n")
_TEXT = ("s", "string", "text")
_KINDS = (*_CATEGORICAL, *_NUMERIC, *_TEXT, "", "t", "time")
_TARGET, _WEIGHT = {"class", "c"}, {"weight", "w"}
_ROLES = {*_TARGET, *_WEIGHT, "meta", "m", "ignore", "i"}
_MISSING = {"~", ".", "NA", "nan"}
_FLAGGED_NAME = re.compile(r"(?P<flags>[cimw][CDST]?|[CDST][cimw]?)#(?P<name>[^\W\d_].*)")


def has_declarations(name: str, head: list[Row]) -> bool:
    """Return whether the second and third rows are Orange's kinds and roles."""
    if len(head) < 3 or len(head[0]) < 2:
        return False
    kinds, roles = head[1], {word for cell in head[2] for word in _words(cell) if "=" not in word}
    are_kinds = all(kind in _KINDS or " " in kind for kind in kinds)
    # Single letters might be a table's own values.
    is_certain = name.lower().endswith((".tab", ".tab.gz")) or "class" in roles
    is_declared = bool(roles) or any(kind in _CATEGORICAL + _NUMERIC for kind in kinds)
    return are_kinds and is_certain and is_declared and roles <= _ROLES


def read_orange(grid: Grid) -> Sheet:
    name, rows, width = grid.name, grid.rows, reach(grid.rows[0])
    for index in range(3, len(rows)):
        if reach(rows[index]) > width:
            raise TreevizError(f"{name}, line {grid.line(index)} has more cells than the header.")
    names, kinds, roles, *body = within(rows, range(width))
    kind_of, role_of = (dict(zip(map(clean, names), row, strict=False)) for row in (kinds, roles))
    return _as_declared(sheet_of_rows(name, names, list(filter(None, body))), kind_of, role_of)


def with_flags(sheet: Sheet) -> Sheet:
    """Apply any flags in a text table's names: cD#kind is a discrete class."""
    flagged = list(filter(None, map(_FLAGGED_NAME.fullmatch, sheet.columns)))
    kinds = {each["name"]: each["flags"].strip("cimw").lower() for each in flagged}
    roles = {each["name"]: each["flags"].strip("CDST") for each in flagged}
    # Alone, a name such as C#Level is only a name.
    if len(flagged) < 2 and not any(roles.values()):
        return sheet
    return _as_declared(sheet.renamed({each[0]: each["name"] for each in flagged}), kinds, roles)


def _as_declared(sheet: Sheet, kinds: dict[str, str], roles: dict[str, str]) -> Sheet:
    declared, columns = ReadOptions(), {}
    ignore, numeric, categorical = [], [], []
    for name, column in sheet.columns.items():
        kind, flags = kinds.get(name, ""), _ROLES.intersection(_words(roles.get(name, "")))
        order = tuple(_words(kind)) if " " in kind else None
        if flags & _WEIGHT:
            declared.setdefault("weight", name)
        elif flags & _TARGET and "target" not in declared:
            declared["target"] = name
        elif flags or (kind in _TEXT and not (is_id_name(name) and column.is_unique)):
            ignore.append(name)
        if flags <= _TARGET and kind in _NUMERIC:
            numeric.append(name)
        elif flags <= _TARGET and (kind in _CATEGORICAL or order):
            categorical.append(name)
        if kind not in _TEXT:
            column = column.marked_missing(_MISSING.difference(order or ()))
        columns[name] = replace(column, order=order)
    declared |= ReadOptions(ignore=ignore) | declared_kinds(numeric, categorical)
    return replace(sheet, columns=columns, declared=declared)


def _words(cell: str) -> list[str]:
    """A backslash keeps a space inside a word."""
    return [clean(word.replace("\\ ", " ")) for word in re.split(r"(?<!\\) +", cell) if word]
