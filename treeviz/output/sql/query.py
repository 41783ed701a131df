"""A tree is written as one CASE expression over its table's own columns."""

from dataclasses import replace
from typing import cast

from treeviz.analyse.rules import CodedRule, coded_rules, decoded
from treeviz.base.text import visible
from treeviz.options.commands import SqlOptions
from treeviz.options.drawing import WordOptions
from treeviz.output.sql.columns import SqlColumn, sql_column
from treeviz.output.sql.dialect import Dialect
from treeviz.tree.tree import Tree
from treeviz.wording.wording import Wording


def to_sql(tree: Tree, options: WordOptions) -> str:
    """Every WHEN states its whole rule, because databases limit how deep a CASE may nest."""
    say = replace(Wording.of(options, [tree]), name_length=None)
    dialect = Dialect(cast(SqlOptions, options).get("dialect"))
    rules = coded_rules(tree, tree.answers, covers_unseen=True)
    tested = sorted({index for rule in rules for index in rule.tests})
    columns = {index: sql_column(tree, index, dialect) for index in tested}
    misread_tests = [test for column in columns.values() for test in column.misread_tests()]
    comments = [
        say("sql_title", target=dialect.identifier(tree.schema.target)),
        say("sql_dialect", name=dialect.name) if dialect.name else say("sql_no_dialect"),
        say("sql_null_branch" if any(rule.takes_missing for rule in rules) else "sql_null"),
        say("sql_check") if misread_tests else "",
        *(column.comment(say) for column in columns.values()),
    ]
    lines = [f"-- {visible(comment)}" for comment in comments if comment]
    lines.append("CASE")
    if misread_tests:
        lines.append(f"  WHEN {dialect.failing_if(misread_tests)} THEN NULL")
    for rule in rules:
        answer = dialect.literal(_answer(decoded(tree.schema, tree.answers.item(rule.answer)), say))
        lines.append(f"  WHEN {_reaches(rule, columns)} THEN {answer}")
    return "\n".join([*lines, "END\n"])


def _reaches(rule: CodedRule, columns: dict[int, SqlColumn]) -> str:
    """This test holds for the rows that the rule covers."""
    tests = (
        columns[index].condition(allowed, index in rule.takes_missing)
        for index, allowed in rule.tests.items()
    )
    return " AND ".join(tests) or "1 = 1"


def _answer(prediction: str | float, say: Wording) -> str | float:
    is_class = isinstance(prediction, str)
    return say.class_names.get(str(prediction), prediction) if is_class else prediction
