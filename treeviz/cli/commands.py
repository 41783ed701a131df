"""Each command imports its heavy modules itself, so that `--help` stays instant."""

import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Unpack

import treeviz
from treeviz.base import progress
from treeviz.base.errors import TreevizError
from treeviz.base.files import (
    STANDARD_STREAM,
    csv_encoding,
    is_standard_output,
    is_terminal,
    write_files,
)
from treeviz.base.notes import note
from treeviz.base.text import visible
from treeviz.cli.console import line_width, uses_colour
from treeviz.cli.flags import Command, Result
from treeviz.options import declarations as takes
from treeviz.options.option import Option, changed, only, resolve
from treeviz.output.files import format_of, output_paths

if TYPE_CHECKING:
    from treeviz.report.document import Block

Table = Annotated[str, Option("A table; - is standard input.", "DATA")]
TableOrTree = Annotated[str, Option("A table or a saved tree; - is standard input.", "DATA|TREE")]
Json = Annotated[bool, Option("Print everything as JSON.")]
Files = Sequence[str]
_FIGURE = ".svg, .png, .pdf, .html, .mmd or .dot"
_REPORT = ".pdf, .docx, .md, .tex, .txt"


def render(
    data: TableOrTree,
    *,
    output: Annotated[
        Files, Option(f"A {_FIGURE} figure, .sql, or a .pptx of --steps; or else NAME.svg.", "FILE")
    ] = (),
    **options: Unpack[takes.RenderOptions],
) -> Result:
    """Draw a tree, with every node's samples, entropy and gains."""
    paths = treeviz.render(data, output, **options)
    if "check" in options:
        return _checked(paths)
    if not output:
        note(f"wrote {paths[0]}" + (f" to {paths[-1]}" if len(paths) > 1 else ""))
    return Result()


def build(
    data: Table,
    *,
    output: Annotated[str | None, Option("Save it as .json, or as .txt to edit.", "FILE")] = None,
    trace: Annotated[bool, Option("Tell the growth step by step.")] = False,
    **options: Unpack[takes.PrintOptions],
) -> Result:
    """Grow a tree and print it."""
    from treeviz.api.trees import check_tree_path, tree_of
    from treeviz.figure.tree_subject import TreeSubject
    from treeviz.output.figure_formats import folding_advice
    from treeviz.output.terminal import tree_text
    from treeviz.report.tree_figures import terminal_figure

    for name in ("stability", "positive"):
        if trace and name in options:
            raise TreevizError(f"--{name} is for the tree or a figure, not for --trace.")
    options = resolve(takes.PrintOptions, options)
    if output is not None:
        check_tree_path(output)
        output_paths(output, options, data)
    tree = tree_of(data, options, also_used=["seed"] if options["stability"] else [])
    view = resolve(takes.DrawOptions, only(takes.DrawOptions, options))
    if trace:
        from treeviz.report.trace import trace as steps

        text = _on_screen(steps(tree, view))
    else:
        subject = TreeSubject(tree, view, options["seed"])
        figure = terminal_figure(subject)
        if figure.is_folded:
            note(folding_advice(subject))
        text = tree_text(figure, uses_colour())
    if output is not None:
        treeviz.save(tree, output)
    return Result("" if output and is_standard_output(output) else text)


def diff(
    old: Annotated[str, Option("The old table or saved tree.", "A")],
    new: Annotated[str, Option("The new table, saved tree or tree as text.", "B")],
    *,
    output: Annotated[Files, Option(f"Draw both trees as one: {_FIGURE}.", "FILE")] = (),
    json: Json = False,
    exit_code: Annotated[bool, Option("Exit with 1 if there is any change.")] = False,
    **given: Unpack[takes.DiffOptions],
) -> Result:
    """Show what changed between two trees, why, and for whom."""
    from treeviz.output.results_json import diff_json
    from treeviz.report.diff_report import diff_report

    options = resolve(takes.DiffOptions, given)
    drawing, writing = only(takes.DrawOptions, options), only(takes.OutputOptions, options)
    for_text = ("cards", "top", "lang", "precision", "class_names")
    for option in changed(takes.DiffOptions, {**drawing, **writing}):
        if not output and option.name not in for_text:
            raise TreevizError(f"{option.flag} is for a figure, so -o must name one.")
    is_printed = _is_printed(output, json)
    paths = output_paths(output, options, old, new)
    found = treeviz.diff(old, new, **only(takes.BuildOptions, given))
    progress.report("Comparing")
    text = diff_json(found) if json else ""
    if not (json or is_printed or options["check"]):
        text = _on_screen(diff_report(found, drawing))
    stale = treeviz.render(found, paths, **drawing, **writing) if paths else []
    checked = _checked(stale if options["check"] else [])
    return Result(text, checked.aside, 1 if exit_code and found.counts else checked.status)


def explain(
    data: Table,
    *,
    output: Annotated[Files, Option(f"Write it to a file: {_REPORT}.", "FILE")] = (),
    **options: Unpack[takes.ExplainOptions],
) -> Result:
    """Write the worked solution, for the whole tree or one --node."""
    if not output and options.get("format", "txt") != "txt":
        output = [STANDARD_STREAM]
    text = treeviz.explain(data, output, **options)
    return Result("" if output else text.on_a_terminal(uses_colour(), line_width()))


def grade(
    data: Table,
    answers: Annotated[Files, Option("Trees written as text, or folders of them.", "ANSWER...")],
    *,
    json: Json = False,
    **options: Unpack[takes.GradeOptions],
) -> Result:
    """Mark trees that were written by hand. Exit with 1 unless all are right."""
    from treeviz.output.results_json import grades_json
    from treeviz.report.marks import grades_report
    from treeviz.wording.wording import Wording

    grades = treeviz.grade(data, answers, **options)
    report = grades_report(grades, Wording(options.get("lang", "en")))
    text = grades_json(grades) if json else _on_screen(report)
    return Result(text, status=0 if all(each.is_right for each in grades) else 1)


def evaluate(
    data: Table,
    *,
    output: Annotated[
        Files, Option(f"The report ({_REPORT}, .json) or a curve (.svg, .png).", "FILE")
    ] = (),
    json: Json = False,
    **options: Unpack[takes.EvaluateOptions],
) -> Result:
    """Tell how good a tree is on new rows, what matters, and how stable it is."""
    from treeviz.output.results_json import evaluation_json
    from treeviz.report.evaluation import evaluation_report

    options = resolve(takes.EvaluateOptions, options)
    paths = output or ([STANDARD_STREAM] if options["format"] else [])
    is_printed = _is_printed(paths, json)
    result = treeviz.evaluate(data, paths, **options)
    if json or is_printed:
        return Result(evaluation_json(result) if json else "")
    return Result(_on_screen(evaluation_report(result, options, "screen")))


def predict(
    data: TableOrTree,
    rows: Annotated[str | None, Option("The table of rows to predict.", "[ROWS]")] = None,
    *,
    case: Annotated[
        str | None, Option('One row instead of ROWS: "Outlook=Sunny, Wind=Weak".', "TEXT")
    ] = None,
    output: Annotated[str | None, Option("Write the rows to a .csv file.", "FILE")] = None,
    **options: Unpack[takes.PredictOptions],
) -> Result:
    """Add a prediction, the class shares and the leaf to each row, or answer one case."""
    from treeviz.api.predictions import predict_rows_or_case
    from treeviz.output.spreadsheet import to_csv

    options = resolve(takes.PredictOptions, options)
    [path] = output_paths(output or STANDARD_STREAM, options, data, rows)
    format_of(path, None, ["csv"])
    predicted = predict_rows_or_case(data, rows, case, options)
    report = _on_screen(predicted.report) if predicted.report else ""
    if case is not None and output is None:
        return Result(report)
    is_printed = is_standard_output(path)
    text = to_csv(predicted.frame, for_terminal=is_printed and is_terminal(sys.stdout))
    write_files({path: text.encode(csv_encoding(path))})
    return Result(aside=report) if is_printed else Result(report)


def rules(
    data: TableOrTree,
    *,
    output: Annotated[Files, Option(f"Write them to a file: {_REPORT}, .csv, .sql.", "FILE")] = (),
    **options: Unpack[takes.RulesOptions],
) -> Result:
    """List a tree's if-then rules, or write it as SQL."""
    treeviz.rules(data, output or [STANDARD_STREAM], **options)
    return Result()


_IN_ORDER = render, build, diff, explain, grade, evaluate, predict, rules
COMMANDS = {function.__name__: Command(function) for function in _IN_ORDER}


def _on_screen(report: Iterable["Block"]) -> str:
    from treeviz.output.plain import document_text

    return document_text(report, uses_colour(), line_width())


def _is_printed(paths: Files, json: bool) -> bool:
    """Tell whether an output goes to standard output, which then takes nothing else."""
    is_printed = any(map(is_standard_output, paths))
    if json and is_printed:
        raise TreevizError("--json and another format would both go to standard output.")
    return is_printed


def _checked(stale: Sequence[Path]) -> Result:
    lines = (f"{'stale' if path.exists() else 'missing'}: {visible(str(path))}\n" for path in stale)
    return Result(aside="".join(lines), status=1 if stale else 0)
