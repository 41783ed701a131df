"""Weka's ARFF declares the attributes, and then gives the rows."""

import re
from dataclasses import dataclass, replace
from datetime import date, datetime
from functools import lru_cache, partial

from treeviz.base.errors import TreevizError, quoted
from treeviz.options.reading import ReadOptions
from treeviz.read.cells import Number, Row, columns_of_rows, frame_of_rows
from treeviz.table.column import Column, clean
from treeviz.table.sheet import Sheet, is_id_name

_OPENING = re.compile(r"(?:\s*+%.*+)*+\s*+@(relation|attribute)\s", re.IGNORECASE)
_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_COMMENT = re.compile(rf"({_QUOTED})|%.*")
_ATTRIBUTE = re.compile(
    rf"@attribute\s+(?P<name>{_QUOTED}|[^\s{{]+)\s*"
    r"(?:\{(?P<values>.*)\}|date\s+(?P<format>.+)|(?P<kind>numeric|real|integer|string|date).*)",
    re.IGNORECASE,
)
_VALUE = re.compile(rf"{_QUOTED}|[^,\s]+")
_WEIGHT = re.compile(r"\{\s*([^{}'\"\s]*)\s*\}$")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}
_NUMERIC = ("numeric", "real", "integer")
_QUOTING_ADVICE = "Put quotes round a value that holds a space, a comma or a %."
_FIELD = re.compile(r"'([^']*)'|([A-Za-z])\2*")
# A field is looked up as it is written, and then by its letter.
_DIRECTIVES = {
    **{"yy": "%y", "y": "%Y", "MMMM": "%B", "MMM": "%b", "M": "%m", "d": "%d", "D": "%j"},
    **{"EEEE": "%A", "E": "%a", "H": "%H", "h": "%I", "a": "%p", "m": "%M", "s": "%S", "S": "%f"},
    **{"Z": "%z", "X": "%z", "z": "%Z"},
}
# Java reads a year of two digits as at most this many years ahead.
_YEARS_AHEAD = 20


@dataclass(frozen=True)
class _Declaration:
    name: str
    is_numeric: bool
    values: tuple[str, ...] | None
    date_format: str | None


def is_arff(text: str) -> bool:
    return bool(_OPENING.match(text))


def read_arff(name: str, text: str) -> Sheet:
    lines = (
        (f"{name}, line {number}", line)
        for number, written in enumerate(text.split("\n"), start=1)
        if (line := _COMMENT.sub(r"\1", written).strip())
    )
    attributes = []
    for where, line in lines:
        if line.lower() == "@data":
            break
        if not line.lower().startswith("@relation"):
            attributes.append(_declaration(where, line))
    rows, weights = [], []
    for where, line in lines:
        if line.startswith("{"):
            raise TreevizError(f"{where} is sparse ARFF. Convert it with Weka's SparseToNonSparse.")
        weight = _WEIGHT.search(line)
        rows.append(_row(where, line[: weight.start()] if weight else line, attributes))
        weights.append(_weight(where, weight[1]) if weight else "1")
    names = [each.name for each in attributes]
    columns = list(map(partial(_as_declared, name), columns_of_rows(name, names, rows), attributes))
    declared = ReadOptions(
        numeric=[each.name for each in attributes if each.is_numeric],
        categorical=[each.name for each in attributes if each.values is not None],
    )
    if set(weights) - {"1"}:
        columns.append(_weight_column(names, weights))
        # The column is ignored as well, so that --no-weight does not make an attribute of it.
        declared |= ReadOptions(weight=columns[-1].name, ignore=[columns[-1].name])
    return replace(Sheet.of(name, columns, partial(frame_of_rows, names, rows)), declared=declared)


def _declaration(where: str, line: str) -> _Declaration:
    found = _ATTRIBUTE.fullmatch(line)
    if not found:
        advice = _QUOTING_ADVICE if "{" in line else ""
        raise TreevizError(f"{where}: cannot read {quoted(line)} as ARFF. {advice}".strip())
    name, values = _unquoted(found["name"]), found["values"]
    return _Declaration(
        name,
        (found["kind"] or "").lower() in _NUMERIC and not is_id_name(name),
        None if values is None else tuple(map(_unquoted, _VALUE.findall(values))),
        found["format"] and _unquoted(found["format"]),
    )


def _row(where: str, line: str, attributes: list[_Declaration]) -> Row:
    written = _VALUE.findall(line)
    if len(written) != len(attributes):
        raise TreevizError(
            f"{where} has {len(written)} values, but {len(attributes)} attributes are declared. "
            + _QUOTING_ADVICE
        )
    cells = ["" if value == "?" else _unquoted(value) for value in written]
    for attribute, cell in zip(attributes, cells, strict=True):
        if cell and attribute.values is not None and cell not in attribute.values:
            raise TreevizError(
                f"{where}: {quoted(cell)} is not declared for {quoted(attribute.name)}."
            )
    return cells


def _weight(where: str, text: str) -> str:
    try:
        return Number.of(float(text))
    except ValueError:
        raise TreevizError(f"{where}: the weight {quoted(text)} is not a number.") from None


def _as_declared(name: str, column: Column, attribute: _Declaration) -> Column:
    if attribute.date_format:
        where = f"{name}, column {quoted(attribute.name)}"
        return column.renamed(
            [iso_date(where, text, attribute.date_format) for text in column.texts]
        )
    if attribute.is_numeric:
        return replace(column, decimal="point")
    return replace(column, order=attribute.values, has_literal_question_mark=True)


def _weight_column(taken: list[str], weights: list[str]) -> Column:
    name = "instance weight"
    while name in taken:
        name += "'"
    return replace(Column.of_texts(name, weights), decimal="point")


def _unquoted(value: str) -> str:
    if len(value) > 1 and value[0] == value[-1] and value[0] in "'\"":
        value = re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), value[1:-1])
    return clean(value)


def iso_date(where: str, text: str, java_format: str) -> str:
    """Return 2024-01-31, 2024-01-31 09:30:00, or 09:30:00 if the Java format has no date."""
    try:
        python_format = _python_format(java_format)
        moment = datetime.strptime(text, python_format)
    except (KeyError, ValueError, re.error):
        raise TreevizError(
            f"{where}: cannot read {quoted(text)} as a date of the format {quoted(java_format)}."
        ) from None
    if "%y" in python_format and moment.year > date.today().year + _YEARS_AHEAD:
        moment = moment.replace(year=moment.year - 100)
    if not re.search("%[yYBbmdj]", python_format):
        return moment.time().isoformat()
    return moment.isoformat(" ").removesuffix(" 00:00:00")


@lru_cache
def _python_format(java_format: str) -> str:
    def directive(field: re.Match[str]) -> str:
        if field[2] is None:
            return field[1] or "'"
        return _DIRECTIVES.get(field[0]) or _DIRECTIVES[field[2]]

    python_format = _FIELD.sub(directive, java_format.replace("%", "%%"))
    # People write hh for the hour of the day, and Java lets them.
    return python_format if "%p" in python_format else python_format.replace("%I", "%H")
