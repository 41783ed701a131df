"""A tree's rules are given in Python, in words, as a table or as SQL."""

import sys
from collections.abc import Iterator
from typing import Unpack

from treeviz.analyse.rules import Rule, rules_of
from treeviz.analyse.score import positive_class
from treeviz.api.trees import Source, tree_of
from treeviz.base.files import csv_encoding, is_standard_output, is_terminal
from treeviz.base.notes import note
from treeviz.base.text import visible
from treeviz.options.declarations import RulesOptions
from treeviz.options.option import resolve, with_keywords
from treeviz.output.files import Paths, check_sql_options, output_paths
from treeviz.output.report_formats import formats_of, write_report
from treeviz.output.spreadsheet import columns_to_csv
from treeviz.report.document import Block, Medium
from treeviz.report.rules import conditions_texts, rules_report
from treeviz.report.tree_figures import overview
from treeviz.tree.tree import Tree
from treeviz.wording.method import relation_to_model
from treeviz.wording.wording import Wording


@with_keywords
def rules(source: Source, output: Paths = None, **options: Unpack[RulesOptions]) -> list[Rule]:
    """Return the rules, the heaviest first. Siblings of one answer and precision share a rule.

    With `positive`, each leaf has its own rule, and the highest rate of that class comes first.
    An `output` gets them as .txt, .md, .tex, .docx, .pdf, .csv or .sql.
    """
    options = resolve(RulesOptions, options)
    paths = output_paths(output, options, source)
    formats = formats_of(paths, options["format"], ("csv", "sql"))
    check_sql_options(formats.values(), options)
    tree = tree_of(source, options)
    positive = None if options["positive"] is None else positive_class(tree, options["positive"])
    found = rules_of(tree, positive)
    say = Wording.of(options, [tree]).in_full()

    def report(medium: Medium) -> Iterator[Block]:
        figure = None if medium == "text" else overview(tree, options, is_numbered=bool(positive))
        return rules_report(found, tree, say, positive, figure)

    others = {}
    for path, name in formats.items():
        if name in ("csv", "sql"):
            text = _csv(found, tree, say) if name == "csv" else _sql(tree, options)
            if is_standard_output(path) and is_terminal(sys.stdout):
                # SQL holds values exactly, and a terminal would obey their control characters.
                text = "\n".join(map(visible, text.split("\n")))
            others[path] = text.encode(csv_encoding(path) if name == "csv" else "utf-8")
    write_report(report, formats, others)
    return found


def _sql(tree: Tree, options: RulesOptions) -> str:
    from treeviz.output.sql.query import to_sql

    return to_sql(tree, options)


def _csv(found: list[Rule], tree: Tree, say: Wording) -> str:
    for line in relation_to_model(tree, say):
        note(line)
    fit = "precision" if tree.answer_classes else "rate" if tree.schema.classes else "spread"
    answers = (rule.prediction for rule in found)
    columns: dict[str, list[object]] = {
        "conditions": list(conditions_texts(found, say)) if found[0].conditions else [""],
        "adds_to_score" if tree.is_boosted else "prediction": [
            say.label(each) if isinstance(each, str) else each for each in answers
        ],
        "weight": [say.weight(rule.weight) for rule in found],
        fit: [getattr(rule, fit) for rule in found],
        "n_samples": [say.weight(rule.n_samples) for rule in found],
    }
    if found[0].leaf is not None:
        columns |= {name: [getattr(rule, name) for rule in found] for name in ("rate", "leaf")}
    return columns_to_csv(columns)
