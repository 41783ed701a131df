"""A tree is written as one CASE expression over its table's own columns."""

from functools import cache
from typing import cast

import numpy as np

from treeviz.analyse.rules import coded_rules, decoded, heaviest_first
from treeviz.analyse.score import positive_class
from treeviz.base.errors import TreevizError
from treeviz.base.segments import Floats
from treeviz.base.text import visible
from treeviz.options.declarations import RulesOptions, WordOptions
from treeviz.output.sql.columns import sql_column
from treeviz.output.sql.dialect import Dialect
from treeviz.tree.entries import Entries
from treeviz.tree.predict import Prediction
from treeviz.tree.tree import Tree
from treeviz.wording.method import one_leaf, relation_to_model
from treeviz.wording.wording import Wording


def to_sql(tree: Tree, options: WordOptions) -> str:
    """Every WHEN states its whole rule, because databases limit how deep a CASE may nest."""
    say = Wording.of(options, [tree]).in_full()
    asked = cast(RulesOptions, options)
    dialect, returns = Dialect(asked["dialect"]), asked["returns"]
    target = dialect.identifier(tree.schema.target)
    outputs, title = tree.answers, [say("sql_title", target=target)]
    if returns == "leaf":
        title = [say("sql_leaf", target=target)]
    elif returns == "probability":
        positive = _positive_class(tree, asked["positive"])
        outputs = _probabilities(tree, positive)
        title = [say("sql_probability", target=target, name=dialect.literal(say.label(positive)))]
        title += [say("sql_rarer")] if asked["positive"] is None else []
    coded = coded_rules(tree, None if returns == "leaf" else outputs, covers_unseen=True)
    rules = heaviest_first(coded, tree.training.weight)
    tested = sorted({index for rule in rules for index in rule.tests})
    columns = {index: sql_column(tree, index, dialect) for index in tested}
    misread_tests = [test for column in columns.values() for test in column.misread_tests()]
    comments = [
        *title,
        *relation_to_model(tree, say),
        *one_leaf(tree, say),
        say("sql_dialect", name=dialect.name) if dialect.name else say("sql_no_dialect"),
        say("sql_null_branch" if any(rule.takes_missing for rule in rules) else "sql_null"),
        say("sql_check") if misread_tests else "",
        *(column.comment(say) for column in columns.values()),
    ]
    names = [say.class_names.get(name, name) for name in tree.answer_classes]
    classes = names if returns == "answer" else []
    test_of = cache(lambda at, allowed, missing: columns[at].condition(allowed, missing))
    result_of = cache(lambda output: dialect.literal(decoded(classes, output)))
    lines = [f"-- {visible(comment)}" for comment in comments if comment]
    lines.append("CASE")
    if misread_tests:
        lines.append(f"  WHEN {dialect.failing_if(misread_tests)} THEN NULL")
    for rule in rules:
        tests = [test_of(at, each, at in rule.takes_missing) for at, each in rule.tests.items()]
        result = str(rule.rank) if returns == "leaf" else result_of(outputs.item(rule.answer))
        lines.append(f"  WHEN {' AND '.join(tests) or '1 = 1'} THEN {result}")
    return "\n".join([*lines, "END\n"])


def _positive_class(tree: Tree, wanted: object) -> str:
    tree.refuse_if_boosted("--returns probability", "that takes all the trees")
    if tree.schema.is_regression:
        raise TreevizError("--returns probability is for classes, and this tree predicts a number.")
    if (positive := positive_class(tree, wanted)) is None:
        raise TreevizError("--returns probability needs --positive CLASS, unless there are two.")
    return positive


def _probabilities(tree: Tree, positive: str) -> Floats:
    """Return the probability that `predict` gives to a row that ends at each node."""
    nodes = np.arange(len(tree.stored))
    prediction = Prediction(tree, Entries(nodes, nodes, np.ones(len(nodes))), np.zeros_like(nodes))
    return prediction.shares[:, tree.schema.classes.index(positive)]
