"""What a solution and its exercise both begin with: the table, and the rules of the game."""

from collections.abc import Iterator

import numpy as np

from treeviz.base.digits import shortest
from treeviz.base.segments import Floats, Ints
from treeviz.report.document import Block, Grid, Paragraph
from treeviz.table.table import Table
from treeviz.tree.node import Node
from treeviz.wording.wording import Wording

MOST_ROWS = 40
MOST_ATTRIBUTES = 10
_MISSING_CELL = "?"


def is_printable(table: Table, rows: int) -> bool:
    return 0 < rows <= MOST_ROWS and len(table.schema.attributes) <= MOST_ATTRIBUTES


def given_tables(
    table: Table, top: Node, validation: Table | None, say: Wording
) -> Iterator[Block]:
    """The top node's rows, and those that pruning is judged by."""
    rows, weights = top.entries
    if is_printable(table, len(rows)):
        yield _rows(table, rows, weights, say)
    elif len(rows):
        yield Paragraph.of(say("table_too_large", rows=MOST_ROWS, attributes=MOST_ATTRIBUTES))
    if validation is not None and is_printable(validation, len(validation.samples)):
        yield Paragraph.of(say("validation_rows"))
        yield _rows(validation, np.arange(len(validation.samples)), validation.samples.weights, say)


def _rows(table: Table, rows: Ints, weights: Floats, say: Wording) -> Grid:
    """From the coded table, which has no column that was ignored or set aside."""
    schema, samples = table.schema, table.samples
    columns = [(schema.id_column or say("id_column"), samples.ids_of(rows))]
    for at, attribute in enumerate(schema.attributes):
        cells = table.column(at)[rows].tolist()
        if attribute.values is None:
            texts = [_MISSING_CELL if np.isnan(x) else attribute.value_text(x) for x in cells]
        else:
            texts = [_MISSING_CELL if code < 0 else attribute.values[code] for code in cells]
        columns.append((attribute.name, texts))
    if (weights != 1).any():
        heading = schema.weight_column or say("part_column")
        columns.append((heading, list(map(say.weight, weights.tolist()))))
    if samples.targets is None:
        targets = [say.label(schema.classes[code]) for code in samples.classes[rows]]
    else:
        targets = list(map(schema.target_scale.text, samples.targets[rows].tolist()))
    columns.append((schema.target, targets))
    headings, cells_by_column = zip(*columns, strict=True)
    lines = [tuple(map(say.name, line)) for line in zip(*cells_by_column, strict=True)]
    return Grid(tuple(map(say.name, headings)), lines)


def rules(table: Table, top: Node, say: Wording) -> Iterator[str]:
    """How a tree is grown with these options. None depends on the tree that came of them."""
    growth, schema, criterion = top.tree.growth, table.schema, top.tree.criterion
    yield say(f"how_{criterion.name}")
    if not schema.is_numeric.all():
        yield say(f"how_{growth.splits}")
    if schema.is_numeric.any():
        yield say("how_c45_thresholds" if criterion.is_corrected else "how_thresholds")
    if (table.codes < 0).any() or np.isnan(table.numbers).any():
        yield say("how_missing")
    if growth.root is not None and top.depth == 0:
        yield say("how_root", attribute=say.name(growth.root))
    for limit in ("min_leaf", "min_split", "min_gain"):
        if value := getattr(growth, limit):
            yield say(f"how_{limit}", n=shortest(value))
    if growth.max_depth is not None:
        yield say("how_max_depth", n=growth.max_depth)
    if growth.prune == "balanced":
        yield say("how_balanced")
    if growth.prefer:
        yield say("how_preferred", names=say.names(growth.prefer, MOST_ATTRIBUTES))
    else:
        yield say("how_ties")
    yield say("how_mean" if schema.is_regression else "how_majority")
