"""A solution's document as an exercise.

Nothing here reads the tree below the top node, or its scores: not even the number of forms does.
"""

from collections.abc import Iterator

from treeviz.base.digits import shortest
from treeviz.learn.prune.errors import ALLOWANCE
from treeviz.options.drawing import ViewOptions
from treeviz.report.arithmetic import SYMBOLS
from treeviz.report.document import Block, Grid, Heading, Paragraph, Space
from treeviz.report.formulas import MOST_TERMS
from treeviz.report.givens import given_tables, rules
from treeviz.report.solution import is_one_node
from treeviz.report.work_table import Cells, columns_of, grouped
from treeviz.table.schema import Attribute
from treeviz.table.table import Table
from treeviz.tree.node import Node
from treeviz.tree.tree import Tree
from treeviz.wording.wording import Wording

_GAP = "_" * 10
_FURTHER_FORMS = 2
_PRUNING_ROWS = 6
_MOST_ATTRIBUTES = 30


def exercise(
    tree: Tree, table: Table, validation: Table | None, options: ViewOptions
) -> Iterator[Block]:
    top, say = tree.node(options["node"] or 1), Wording.of(options, [tree])
    yield Heading(say.name(tree.schema.target), level=1)
    yield from given_tables(table, top, validation, say)
    yield Heading(say("task"))
    task = "task_node" if is_one_node(options) else "task_tree"
    yield Paragraph.of(say(task, target=say.name(tree.schema.target), n=say.precision))
    yield from (Paragraph((rule,), "item") for rule in rules(table, top, say))
    yield Heading(say("form_at", path=say.path(top.path)))
    yield from _form(top, say)
    if is_one_node(options):
        return
    for _ in range(_FURTHER_FORMS if options["depth"] != 0 else 0):
        yield Heading(say("form_at", path=_GAP * 3))
        yield from _form(top, say)
    yield from _pruning_form(tree, say)
    yield Heading(say("the_tree"))
    yield Paragraph.of(say("draw_it"))
    yield Space()


def _form(top: Node, say: Wording) -> Iterator[Block]:
    tree = top.tree
    yield Paragraph.of(say("form_samples", gap=_GAP, symbol=SYMBOLS[tree.criterion.impurity]))
    columns = columns_of(tree, say)
    if tree.criterion.name == "gini":
        del columns["weighted"]
    attributes = tree.schema.attributes
    groups = [_empty_rows(each, tree, say) for each in attributes[:_MOST_ATTRIBUTES]]
    if others := attributes[_MOST_ATTRIBUTES:]:
        groups.append([{"attribute": say("more", n=len(others))}])
    yield grouped(columns, groups, is_form=True)
    yield Paragraph.of(say("form_choice", gap=_GAP * 2))


def _empty_rows(attribute: Attribute, tree: Tree, say: Wording) -> list[Cells]:
    if attribute.values is None:
        values = ["≤", ">"]
    elif tree.growth.splits == "binary":
        values = ["", ""]
    else:
        values = list(map(say.name, attribute.values[:MOST_TERMS]))
        if others := attribute.values[MOST_TERMS:]:
            values.append(say("more", n=len(others)))
    first, *rest = [{"value": value} for value in values] or [{}]
    return [first | {"attribute": say.name(attribute.name)}, *rest]


def _pruning_form(tree: Tree, say: Wording) -> Iterator[Block]:
    growth = tree.growth
    headings = [say("node_column"), say("leaf_column"), say("subtree_column")]
    if growth.prune == "errors":
        task = say("task_errors", c=shortest(growth.confidence or 0.0), allowance=ALLOWANCE)
        headings += [say("raised_column"), say("verdict_column")]
    elif growth.prune == "cost":
        last = "task_path" if growth.alpha is None else "task_alpha"
        task = say("sentences").join(
            [say("cost_rule"), say(last, alpha=shortest(growth.alpha or 0.0))]
        )
        headings = [say("node_column"), "R(t)", "R(T)", say("leaves_column"), "g(t)"]
    elif growth.prune in ("pre", "post"):
        quality = say("rmse_word" if tree.schema.is_regression else "accuracy_word")
        task = say(f"task_{growth.prune}", quality=quality)
        headings.append(say("verdict_column"))
    else:
        return
    yield Heading(say("pruning"))
    yield Paragraph.of(task)
    rows = [("",) * len(headings)] * _PRUNING_ROWS
    yield Grid(tuple(headings), rows, group_starts=range(1, _PRUNING_ROWS), is_form=True)
