"""A tree's rules are given in Python, in words, as a table or as SQL."""

from dataclasses import replace
from typing import Unpack

from treeviz.analyse.rules import Rule, rules_of
from treeviz.api.trees import Source, tree_of
from treeviz.base.notes import note
from treeviz.options.commands import RuleListOptions, RulesOptions
from treeviz.options.drawing import PositiveOptions
from treeviz.options.resolving import resolve, with_keywords
from treeviz.output.report_formats import REPORT_FORMATS
from treeviz.report.rules import conditions_text, rules_report, rules_table
from treeviz.tree.tree import Tree
from treeviz.wording.method import relation_to_model
from treeviz.wording.wording import Wording

FORMATS = (*REPORT_FORMATS, "csv", "sql")


@with_keywords
def rules(source: Source, **options: Unpack[RuleListOptions]) -> list[Rule]:
    """Return the rules, the heaviest first. Siblings of one answer and precision share a rule.

    With `positive`, each leaf has its own rule, and the highest rate of that class comes first.
    """
    options = resolve(RuleListOptions, options)
    grown = tree_of(source, options)
    return rules_of(grown, _positive_class(grown, options))


def _positive_class(tree: Tree, options: PositiveOptions) -> str | None:
    wanted = options["positive"]
    return None if wanted is None else tree.schema.find_class(wanted, "--positive")


def rules_text(tree: Tree, output_format: str, options: RulesOptions) -> str:
    if output_format == "sql":
        from treeviz.output.sql.query import to_sql

        return to_sql(tree, options)
    # A rule is there to be applied, so no name in it is cut short.
    say = replace(Wording.of(options, [tree]), name_length=None)
    positive = _positive_class(tree, options)
    found = rules_of(tree, positive)
    if output_format == "csv":
        for line in relation_to_model(tree, say):
            note(line)
        return _csv(found, tree, say)
    report = rules_report if output_format == "txt" else rules_table
    return REPORT_FORMATS[output_format](report(found, tree, say, positive))


def _csv(found: list[Rule], tree: Tree, say: Wording) -> str:
    import pandas as pd

    from treeviz.output.spreadsheet import to_csv

    fit = "precision" if tree.answer_classes else "rate" if tree.schema.classes else "spread"
    answers = (rule.prediction for rule in found)
    columns = {
        "conditions": [conditions_text(rule, say) for rule in found],
        "adds_to_score" if tree.is_boosted else "prediction": [
            say.label(each) if isinstance(each, str) else each for each in answers
        ],
        "weight": [say.weight(rule.weight) for rule in found],
        fit: [getattr(rule, fit) for rule in found],
        "n_samples": [say.weight(rule.n_samples) for rule in found],
    }
    if found[0].leaf is not None:
        columns |= {name: [getattr(rule, name) for rule in found] for name in ("rate", "leaf")}
    return to_csv(pd.DataFrame(columns))
