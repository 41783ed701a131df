"""Weka's ARFF: declarations of the attributes, then the rows."""

import re

from treeviz.base.errors import TreevizError, quoted
from treeviz.options.reading import ReadOptions
from treeviz.read.cells import Row
from treeviz.read.column import clean
from treeviz.read.contents import Contents
from treeviz.read.id_names import is_id_name

_OPENING = re.compile(r"(?:\s*+%.*+)*+\s*+@(relation|attribute)\s", re.IGNORECASE)
_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_COMMENT = re.compile(rf"({_QUOTED})|(?<!\S)%.*")
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.+)", re.IGNORECASE)
_VALUE = re.compile(rf"{_QUOTED}|[^,\s]+")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}
_NUMERIC = ("numeric", "real", "integer")


def is_arff(text: str) -> bool:
    return bool(_OPENING.match(text))


def read_arff(name: str, text: str) -> Contents:
    lines = (
        (number, line)
        for number, written in enumerate(text.split("\n"), start=1)
        if (line := _COMMENT.sub(r"\1", written).strip())
    )
    names: list[str] = []
    numeric: list[str] = []
    orders: dict[str, list[str]] = {}
    for number, line in lines:
        if line.lower() == "@data":
            break
        if line.lower().startswith("@relation"):
            continue
        declaration = _ATTRIBUTE.fullmatch(line)
        if not declaration or declaration[2].lower() == "relational":
            raise TreevizError(f"{name}, line {number}: cannot read {quoted(line)} as ARFF.")
        attribute, kind = _unquoted(declaration[1]), declaration[2]
        names.append(attribute)
        if kind.startswith("{"):
            orders[attribute] = _values(kind[1:].removesuffix("}"))
        elif kind.lower().startswith(_NUMERIC) and not is_id_name(attribute):
            numeric.append(attribute)
    rows = [_row(f"{name}, line {number}", line, names, orders) for number, line in lines]
    declared = ReadOptions(numeric=numeric, categorical=list(orders))
    return Contents.of_rows(name, names, rows).declaring(declared, orders)


def _row(where: str, line: str, names: list[str], orders: dict[str, list[str]]) -> Row:
    if line.startswith("{"):
        raise TreevizError(f"{where} is sparse ARFF. Convert it with Weka's SparseToNonSparse.")
    cells = _values(line)
    if len(cells) != len(names):
        raise TreevizError(
            f"{where} has {len(cells)} values, but {len(names)} attributes are declared. "
            "Put quotes round a value that holds a space or a comma."
        )
    for attribute, cell in zip(names, cells, strict=True):
        if cell != "?" and attribute in orders and cell not in orders[attribute]:
            raise TreevizError(f"{where}: {quoted(cell)} is not declared for {quoted(attribute)}.")
    return cells


def _values(text: str) -> list[str]:
    return list(map(_unquoted, _VALUE.findall(text)))


def _unquoted(value: str) -> str:
    if len(value) > 1 and value[0] == value[-1] and value[0] in "'\"":
        value = re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), value[1:-1])
    return clean(value)
