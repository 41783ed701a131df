"""A tree is written as one CASE expression over its table's own columns."""

from dataclasses import replace
from typing import cast

from treeviz.analyse.rules import Draft, TreeRules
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
    rules = TreeRules(tree, covers_unseen=True)
    drafts = rules.drafts()
    tested = sorted({index for draft in drafts for index in draft.tests})
    columns = {index: sql_column(tree, index, dialect) for index in tested}
    misread_tests = [test for column in columns.values() for test in column.misread_tests()]
    comments = [
        say("sql_title", target=dialect.identifier(tree.schema.target)),
        say("sql_dialect", name=dialect.name) if dialect.name else say("sql_no_dialect"),
        say("sql_null_branch" if any(draft.takes_missing for draft in drafts) else "sql_null"),
        say("sql_check") if misread_tests else "",
        *(column.comment(say) for column in columns.values()),
    ]
    lines = [f"-- {visible(comment)}" for comment in comments if comment]
    lines.append("CASE")
    if misread_tests:
        lines.append(f"  WHEN {dialect.failing_if(misread_tests)} THEN NULL")
    for draft in drafts:
        answer = dialect.literal(_answer(rules, draft, say))
        lines.append(f"  WHEN {_reaches(draft, columns)} THEN {answer}")
    return "\n".join([*lines, "END\n"])


def _reaches(draft: Draft, columns: dict[int, SqlColumn]) -> str:
    """This test holds for the rows that the rule covers."""
    tests = (
        columns[index].condition(allowed, index in draft.takes_missing)
        for index, allowed in draft.tests.items()
    )
    return " AND ".join(tests) or "1 = 1"


def _answer(rules: TreeRules, draft: Draft, say: Wording) -> str | float:
    prediction = rules.prediction(draft)
    is_class = isinstance(prediction, str)
    return say.class_names.get(str(prediction), prediction) if is_class else prediction
