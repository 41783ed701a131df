"""An exercise is a solution's document, left blank.

Nothing here reads the tree below the top node, or its scores: not even the number of forms does.
"""

from collections.abc import Iterator

from treeviz.base.digits import shortest
from treeviz.base.errors import TreevizError
from treeviz.base.notes import note
from treeviz.learn.workings import table_of
from treeviz.options.declarations import ViewOptions
from treeviz.report.arithmetic import IMPURITY_FORMULAS
from treeviz.report.document import BLANK, Block, Heading, Paragraph, Space, Tabular
from treeviz.report.formulas import MOST_TERMS
from treeviz.report.givens import MOST_ATTRIBUTES, MOST_ROWS, given_tables, is_printable
from treeviz.report.pruning import pruning_form
from treeviz.report.solution import is_one_node
from treeviz.report.work_table import BRANCH_COLUMNS, THRESHOLD_SIDES, columns_of, work_table
from treeviz.tree.node import Node
from treeviz.tree.tree import Tree
from treeviz.wording.method import relation_to_model, weighting
from treeviz.wording.wording import Wording

_GAP = "_" * 10
_FEWEST_FORMS, _MOST_FORMS = 3, 5
_ATTRIBUTES_IN_A_FORM = 30


def exercise(tree: Tree, options: ViewOptions) -> Iterator[Block]:
    if tree.growth.imported_from:
        raise TreevizError(
            "--blank sets a tree to grow by hand, and this one was grown by another program. "
            "Give it the table."
        )
    top, say = tree.node(options["node"] or 1), Wording.of(options, [tree])
    yield Heading(say.name(tree.schema.target), level=1)
    yield Paragraph.of(say("student_name", gap=_GAP * 3))
    yield from map(Paragraph.of, [*relation_to_model(tree, say), *weighting(tree, say)])
    if not top.is_empty and not is_printable(top):
        note(
            f"a table of over {MOST_ROWS} rows or {MOST_ATTRIBUTES} attributes is not printed: "
            "hand out its file with the exercise"
        )
        names = say.names(tree.schema.names, _ATTRIBUTES_IN_A_FORM)
        yield Paragraph.of(say("from_the_file", n=say.weight(top.n_samples), names=names))
    yield from given_tables(top, say)
    yield Heading(say("task"))
    task = "task_node" if is_one_node(options) else "task_tree"
    yield Paragraph.of(say(task, target=say.name(tree.schema.target), n=say.precision))
    yield from (Paragraph((rule,), "item") for rule in _rules(top, say))
    depth = options["depth"]
    if depth is not None:
        yield Paragraph((say("how_far", n=top.depth + depth),), "item")
    elif top.depth == 0 and not is_one_node(options):
        yield from _how_to_hand_in(tree, say)
    form = list(_form(top, say))
    yield Heading(say("form_at", path=say.path(top.path)))
    yield from form
    if is_one_node(options):
        return
    forms = min(max(len(tree.schema.attributes) - 1, _FEWEST_FORMS), _MOST_FORMS)
    for _ in range(0 if depth == 0 else forms - 1):
        yield Heading(say("form_at", path=_GAP * 3))
        yield from form
    yield from pruning_form(tree, say)
    yield Heading(say("the_tree"))
    yield Paragraph.of(say("draw_it"))
    yield Space()


def _how_to_hand_in(tree: Tree, say: Wording) -> Iterator[Block]:
    """The example is of no table, so that it cannot hint at the answer."""
    is_binary = tree.growth.splits == "binary"
    first, second = ("A in {a1, a2}", "A = a3") if is_binary else ("A = a1", "A = a2")
    one, other = ("1.25", "4.5") if say.is_regression else (say("some_class", n=n) for n in (1, 2))
    rows = [
        (first, say("example_split")),
        (f"| B <= 2.5: {one}", say("example_below")),
        (f"| B > 2.5: {other}", ""),
        (f"{second}: {other}", say("example_leaf")),
    ]
    yield Heading(say("hand_in"))
    yield Paragraph.of(say("how_to_write"))
    yield Tabular((say("example_column"), say("meaning_column")), rows)


def _rules(top: Node, say: Wording) -> Iterator[str]:
    """The rules say how to grow a tree with these options, and give away nothing of it."""
    growth, schema, criterion = top.tree.growth, top.tree.schema, top.tree.criterion
    yield say(f"how_{criterion.name}")
    if not schema.is_numeric.all():
        yield say(f"how_{growth.splits}")
    if schema.is_numeric.any():
        yield say("how_c45_thresholds" if criterion.is_c45 else "how_thresholds")
    if table_of(top.tree).has_missing.any():
        yield say("how_missing")
    if growth.class_weight:
        yield say("how_class_weights")
    if growth.root is not None and top.depth == 0:
        yield say("how_root", attribute=say.name(growth.root))
    elif top.tree.written and top.split and top.depth == 0:
        yield say("how_root", attribute=say.condition(top.branch_condition(0)))
    for limit in ("min_leaf", "min_split", "min_gain"):
        if value := getattr(growth, limit):
            yield say(f"how_{limit}", n=shortest(value))
    if growth.max_depth is not None:
        yield say("how_max_depth", n=growth.max_depth)
    if growth.prune == "balanced":
        yield say("how_balanced")
    if growth.prefer:
        yield say("how_preferred", names=say.names(growth.prefer, _ATTRIBUTES_IN_A_FORM))
    else:
        yield say("how_ties")
    yield say("how_stop")
    yield say("how_majority")


def _form(top: Node, say: Wording) -> Iterator[Block]:
    """A form leaves out only the attributes that the path to the top node has used up."""
    tree, used = top.tree, {each.attribute for each in top.path if each.op == "="}
    symbol, _ = IMPURITY_FORMULAS[tree.criterion.impurity]
    yield Paragraph.of(say("form_samples", gap=_GAP, symbol=symbol))
    columns, has_missing = columns_of(tree, say), table_of(tree).has_missing
    if tree.criterion.formula == "index" and not has_missing.any():
        del columns["weighted"]
    per_branch = {column: BLANK for column in columns if column.startswith(BRANCH_COLUMNS)}
    attributes, groups = tree.schema.attributes, []
    for at, attribute in enumerate(attributes[:_ATTRIBUTES_IN_A_FORM]):
        if attribute.name in used:
            continue
        rows = [per_branch | {"value": value} for value in _values(tree, at, say)] or [{}]
        rows[0] = dict.fromkeys(columns, BLANK) | rows[0] | {"attribute": say.name(attribute.name)}
        if attribute.values is not None:
            rows[0]["penalty"] = ""
        if has_missing[at]:
            rows.append(per_branch | {"value": say("known_row")})
            rows.append(per_branch | {"value": say("missing_row"), "impurity": ""})
        groups.append(rows)
    if others := attributes[_ATTRIBUTES_IN_A_FORM:]:
        groups.append([{"attribute": say("more", n=len(others))}])
    yield work_table(columns, groups, is_form=True)
    has_average = tree.criterion.average_slack is not None
    average = f"{say('average_gain')}{_GAP}  " if has_average else ""
    yield Paragraph.of(average, say("form_choice", gap=_GAP * 2))


def _values(tree: Tree, attribute: int, say: Wording) -> list[str]:
    values = tree.schema.attributes[attribute].values
    if values is None:
        return list(THRESHOLD_SIDES)
    if tree.growth.splits == "binary":
        return [BLANK, BLANK]
    others = [say("more", n=len(values) - MOST_TERMS)] if len(values) > MOST_TERMS else []
    return [*map(say.name, values[:MOST_TERMS]), *others]
