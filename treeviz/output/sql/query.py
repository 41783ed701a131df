"""A tree as one CASE expression over its table's own columns."""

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
    tested = sorted({at for draft in drafts for at in draft.tests})
    columns = {at: sql_column(tree, at, dialect) for at in tested}
    faults = [fault for column in columns.values() for fault in column.faults()]
    comments = [
        say("sql_title", target=dialect.identifier(tree.schema.target)),
        say("sql_dialect", name=dialect.name) if dialect.name else say("sql_no_dialect"),
        say("sql_null_branch" if any(draft.takes_missing for draft in drafts) else "sql_null"),
        say("sql_check") if faults else "",
        *(column.comment(say) for column in columns.values()),
    ]
    lines = [f"-- {visible(comment)}" for comment in comments if comment]
    lines.append("CASE")
    if faults:
        lines.append(f"  WHEN {dialect.failing_if(faults)} THEN NULL")
    for draft in drafts:
        answer = dialect.literal(_answer(rules, draft, say))
        lines.append(f"  WHEN {_reaches(draft, columns)} THEN {answer}")
    return "\n".join([*lines, "END\n"])


def _reaches(draft: Draft, columns: dict[int, SqlColumn]) -> str:
    """The test that a row falls under this rule."""
    tests = (
        columns[at].condition(allowed, at in draft.takes_missing)
        for at, allowed in draft.tests.items()
    )
    return " AND ".join(tests) or "1 = 1"


def _answer(rules: TreeRules, draft: Draft, say: Wording) -> str | float:
    prediction = rules.prediction(draft)
    is_class = isinstance(prediction, str)
    return say.class_names.get(str(prediction), prediction) if is_class else prediction
