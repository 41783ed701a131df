"""A solution and its exercise both begin with the table and any validation samples."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from treeviz.base.segments import Floats, Ints
from treeviz.learn.workings import table_of
from treeviz.report.document import Block, Paragraph, Tabular
from treeviz.table.schema import UNSEEN
from treeviz.table.table import Table
from treeviz.tree.node import Node
from treeviz.tree.tree import Tree
from treeviz.wording.wording import Wording

MOST_ROWS = 40
MOST_ATTRIBUTES = 10
_MISSING_CELL = "?"


def is_printable(top: Node) -> bool:
    return _is_small(top.tree, len(top.entries[0]))


def _is_small(tree: Tree, rows: int) -> bool:
    return 0 < rows <= MOST_ROWS and len(tree.schema.attributes) <= MOST_ATTRIBUTES


def printed_validation(tree: Tree) -> Table | None:
    """Give the validation samples if they are few, under their own IDs if they have any."""
    validation = tree.validation
    if validation is None or not _is_small(tree, len(validation.samples)):
        return None
    if not tree.schema.id_column or not (ids := _as_written(validation, tree.schema.id_column)):
        return validation
    return replace(validation, samples=replace(validation.samples, ids=np.array(ids, object)))


def given_tables(top: Node, say: Wording) -> Iterator[Block]:
    """Print the top node's rows and the validation rows, each if they are few enough."""
    if is_printable(top):
        yield _rows(table_of(top.tree), *top.entries, say)
    if validation := printed_validation(top.tree):
        yield Paragraph.of(say("validation_rows"))
        yield _rows(validation, np.arange(len(validation.samples)), validation.samples.weights, say)


def _as_written(table: Table, name: str) -> list[str]:
    """Give a column's cells as the file has them, or none if it has no such column."""
    if table.sheet is None or not (found := table.sheet.match(name)):
        return []
    column = table.sheet.columns[found]
    return list(column.spread(column.texts, _MISSING_CELL, object))


def _rows(table: Table, rows: Ints, weights: Floats, say: Wording) -> Tabular:
    """The rows come from the coded table, which has no column that was ignored or set aside."""
    schema, samples = table.schema, table.samples

    def decoded(name: str, codes: Ints, values: Sequence[str]) -> list[str]:
        # A validation sample may have a value that the tree never saw.
        written = _as_written(table, name) if (codes == UNSEEN).any() else []
        return [
            values[code] if code >= 0 else written[row] if code == UNSEEN else _MISSING_CELL
            for row, code in zip(rows.tolist(), codes[rows].tolist(), strict=True)
        ]

    columns = [(schema.id_column or say("id_column"), samples.ids_of(rows))]
    for at, attribute in enumerate(schema.attributes):
        if attribute.values is None:
            cells = table.column(at)[rows].tolist()
            texts = [_MISSING_CELL if np.isnan(x) else attribute.scale.text(x) for x in cells]
        else:
            texts = decoded(attribute.name, table.column(at), attribute.values)
        columns.append((attribute.name, texts))
    if (weights != 1).any():
        heading = schema.weight_column or schema.count_column or say("weight_column")
        columns.append((heading, list(map(say.weight, weights.tolist()))))
    if samples.targets is None:
        targets = list(map(say.label, decoded(schema.target, samples.classes, schema.classes)))
    else:
        targets = list(map(schema.target_scale.text, samples.targets[rows].tolist()))
    columns.append((schema.target, targets))
    headings, cells_by_column = zip(*columns, strict=True)
    lines = [tuple(map(say.name, line)) for line in zip(*cells_by_column, strict=True)]
    return Tabular(tuple(map(say.name, headings)), lines)
