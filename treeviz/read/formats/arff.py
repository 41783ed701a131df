"""Weka's ARFF declares the attributes, and then gives the rows."""

import re
from dataclasses import replace
from datetime import date, datetime

from treeviz.base.errors import TreevizError, quoted
from treeviz.options.declarations import ReadOptions
from treeviz.read.cells import Number, Row, sheet_of_rows
from treeviz.table.column import Column, clean
from treeviz.table.sheet import Sheet, declared_kinds

OPENING = re.compile(r"(?:\s*+%.*+)*+\s*+@(relation|attribute)\s", re.IGNORECASE)
_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_COMMENT = re.compile(rf"({_QUOTED})|%.*")
_ATTRIBUTE = re.compile(
    rf"@attribute\s+(?P<name>{_QUOTED}|[^\s{{]+)\s*(?:\{{(?P<values>.*)\}}"
    r"|date\s+(?P<format>.+)|(?P<numeric>numeric|real|integer).*|(?:string|date).*)",
    re.IGNORECASE,
)
_VALUE = re.compile(rf"{_QUOTED}|[^,\s]+")
_WEIGHT = re.compile(r"\{\s*([^{}'\"\s]*)\s*\}$")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}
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
        if found := _ATTRIBUTE.fullmatch(line):
            attributes.append(found)
        elif not line.lower().startswith("@relation"):
            raise TreevizError(f"{where}: cannot read {quoted(line)} as ARFF. {_QUOTING_ADVICE}")
    names = [_unquoted(each["name"]) for each in attributes]
    orders = [tuple(map(_unquoted, _VALUE.findall(each["values"] or ""))) for each in attributes]
    rows, weights = [], []
    for where, line in lines:
        weight = _WEIGHT.search(line)
        rows.append(_row(where, line[: weight.start()] if weight else line, names, orders))
        weights.append(_weight(where, weight[1]) if weight else "1")

    sheet, numeric, categorical = sheet_of_rows(name, names, rows), [], []
    for column, attribute, order in zip(sheet.columns.values(), attributes, orders, strict=False):
        if attribute["format"]:
            column = _with_iso_dates(name, column, _unquoted(attribute["format"]))
        elif attribute["numeric"]:
            column = replace(column, decimal="point")
            numeric.append(column.name)
        else:
            column = replace(column, order=order or None, has_literal_question_mark=True)
            categorical += [column.name] if order else []
        sheet.columns[column.name] = column
    declared = declared_kinds(numeric, categorical)
    if set(weights) != {"1"}:
        label = "instance weight"
        while label in names:
            label += "'"
        sheet.columns[label] = replace(Column.of_texts(label, weights), decimal="point")
        # The column is ignored as well, so that --no-weight does not make an attribute of it.
        declared |= ReadOptions(weight=label, ignore=[label])
    return sheet.declaring(declared)


def _row(where: str, line: str, names: list[str], orders: list[tuple[str, ...]]) -> Row:
    if line.startswith("{"):
        raise TreevizError(f"{where} is sparse ARFF. Convert it with Weka's SparseToNonSparse.")
    cells = ["" if value == "?" else _unquoted(value) for value in _VALUE.findall(line)]
    if len(cells) != len(names):
        raise TreevizError(
            f"{where} has {len(cells)} values, but {len(names)} attributes are declared. "
            + _QUOTING_ADVICE
        )
    for cell, name, order in zip(cells, names, orders, strict=True):
        if cell and order and cell not in order:
            raise TreevizError(f"{where}: {quoted(cell)} is not declared for {quoted(name)}.")
    return cells


def _weight(where: str, text: str) -> str:
    try:
        return Number.of(float(text))
    except ValueError:
        raise TreevizError(f"{where}: the weight {quoted(text)} is not a number.") from None


def _unquoted(value: str) -> str:
    if len(value) > 1 and value[0] == value[-1] and value[0] in "'\"":
        value = re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), value[1:-1])
    return clean(value)


def _with_iso_dates(name: str, column: Column, java_format: str) -> Column:
    """Write 2024-01-31, 2024-01-31 09:30:00, or 09:30:00 if the Java format has no date."""

    def directive(field: re.Match[str]) -> str:
        if field[2] is None:
            return field[1] or "'"
        return _DIRECTIVES.get(field[0]) or _DIRECTIVES.get(field[2], field[0])

    form = _FIELD.sub(directive, java_format.replace("%", "%%"))
    # People write hh for the hour of the day, and Java lets them.
    form = form if "%p" in form else form.replace("%I", "%H")

    def iso_date(text: str) -> str:
        try:
            moment = datetime.strptime(text, form)
        except (ValueError, re.error):
            raise TreevizError(
                f"{name}, column {quoted(column.name)}: cannot read {quoted(text)} as a date of "
                f"the format {quoted(java_format)}."
            ) from None
        if "%y" in form and moment.year > date.today().year + _YEARS_AHEAD:
            moment = moment.replace(year=moment.year - 100)
        if not re.search("%[yYBbmdj]", form):
            return moment.time().isoformat()
        return moment.isoformat(" ").removesuffix(" 00:00:00")

    return column.renamed(list(map(iso_date, column.texts)))
