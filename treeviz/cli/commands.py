"""Each command imports its heavy modules itself, so that `--help` stays instant."""

import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Unpack

import typer

import treeviz
from treeviz.base import progress
from treeviz.base.errors import TreevizError
from treeviz.base.files import (
    STANDARD_STREAM,
    csv_encoding,
    is_standard_output,
    is_terminal,
    protect_inputs,
    write_files,
)
from treeviz.base.notes import note
from treeviz.cli.console import line_width, tell, uses_colour, working, write, write_aside
from treeviz.cli.flags import Command, CommandGroup, switch, with_flags
from treeviz.options.commands import (
    BuildOptions,
    DiffOptions,
    EvaluateOptions,
    ExplainOptions,
    GradeOptions,
    OutputOptions,
    PredictOptions,
    PrintOptions,
    RenderOptions,
    RulesOptions,
)
from treeviz.options.drawing import STABILITY_HELP, DrawOptions
from treeviz.options.resolving import changed, only, resolve

HELP_FLAGS = ["-h", "--help"]
app = typer.Typer(
    cls=CommandGroup,
    help="See why a decision tree is the way it is.",
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": HELP_FLAGS},
)

_FIGURE_FILES = ".svg, .png, .pdf, .html, .mmd or .dot"
_REPORT_FILES = ".pdf, .docx, .md, .tex, .txt"
TableArgument = Annotated[str, typer.Argument(metavar="DATA", help="A table; - is standard input.")]
TableOrTreeArgument = Annotated[
    str, typer.Argument(metavar="DATA|TREE", help="A table or a saved tree; - is standard input.")
]
QuietFlag = Annotated[bool, switch("--quiet", "-q", help="Print no notes.")]


def _output_flag(help_text: str) -> object:
    return typer.Option("--output", "-o", metavar="FILE", help=help_text, show_default=False)


@app.command(cls=Command)
@with_flags
def render(
    data: TableOrTreeArgument,
    output: Annotated[
        list[str] | None,
        _output_flag(
            f"A {_FIGURE_FILES} figure, .sql, or a .pptx of --steps; may be repeated. "
            "NAME.svg by default."
        ),
    ] = None,
    quiet: QuietFlag = False,
    **options: Unpack[RenderOptions],
) -> None:
    """Draw a tree, with every node's samples, entropy and gains."""
    with working(quiet):
        paths = treeviz.render(data, output, **options)
        if not (output or options["check"]):
            note(f"wrote {paths[0]}" + (f" to {paths[-1]}" if len(paths) > 1 else ""))
    _exit_if_stale(paths if options["check"] else [])


@app.command(cls=Command)
@with_flags
def build(
    data: TableArgument,
    output: Annotated[
        str | None, _output_flag("Save the tree as .json, or as .txt to edit.")
    ] = None,
    trace: Annotated[bool, switch("--trace", help="Tell the growth step by step.")] = False,
    stability: Annotated[bool, switch("--stability", help=STABILITY_HELP)] = False,
    quiet: QuietFlag = False,
    **options: Unpack[PrintOptions],
) -> None:
    """Grow a tree and print it."""
    from treeviz.api.trees import check_tree_path, tree_of
    from treeviz.figure.tree_subject import TreeSubject
    from treeviz.output.figure_formats import folding_advice
    from treeviz.output.plain import document_text
    from treeviz.output.terminal import tree_text
    from treeviz.report.trace import terminal_figure
    from treeviz.report.trace import trace as steps

    options = resolve(PrintOptions, options)
    with working(quiet):
        if trace and (stability or options["positive"] is not None):
            flag = "--stability" if stability else "--positive"
            raise TreevizError(f"{flag} is for the tree or a figure, not for --trace.")
        if output is not None:
            check_tree_path(output)
            protect_inputs([data, options["validation"], options["model"]], [output])
        tree = tree_of(data, options, ["seed"] if stability else [])
        view = resolve(DrawOptions, {**only(DrawOptions, options), "stability": stability})
        if trace:
            text = document_text(steps(tree, view), uses_colour(), line_width())
        else:
            subject = TreeSubject(tree, view, options["seed"])
            figure = terminal_figure(subject)
            if figure.is_folded:
                note(folding_advice(subject))
            text = tree_text(figure, uses_colour())
        if output is not None:
            treeviz.save(tree, output)
    if output is None or not is_standard_output(output):
        write(text)


@app.command(cls=Command)
@with_flags
def diff(
    context: typer.Context,
    old: Annotated[str, typer.Argument(metavar="A", help="The old table or saved tree.")],
    new: Annotated[
        str, typer.Argument(metavar="B", help="The new table, saved tree or tree as text.")
    ],
    output: Annotated[
        list[str] | None, _output_flag(f"Draw both trees as one: {_FIGURE_FILES}; may be repeated.")
    ] = None,
    json: Annotated[bool, switch("--json", help="Print every change as JSON.")] = False,
    exit_code: Annotated[
        bool, switch("--exit-code", help="Exit with 1 if there is any change.")
    ] = False,
    quiet: QuietFlag = False,
    **options: Unpack[DiffOptions],
) -> None:
    """Show what changed between two trees, why, and for whom."""
    from treeviz.output.diff_json import diff_json
    from treeviz.output.plain import document_text
    from treeviz.report.diff_report import diff_report

    options, paths = resolve(DiffOptions, options), output or []
    drawing = only(DrawOptions, options)
    for option in () if paths else changed(DrawOptions, options) + changed(OutputOptions, options):
        if option.name not in ("cards", "top", "lang", "precision", "class_names"):
            raise TreevizError(f"{option.flag} is for a figure, so -o must name one.")
    is_figure_printed = any(map(is_standard_output, paths))
    if json and is_figure_printed:
        raise TreevizError("--json and -o - would both write to standard output.")
    with working(quiet):
        protect_inputs([old, new, options["validation"], options["model"]], paths)
        found = treeviz.diff(old, new, **only(BuildOptions, _typed(context, options)))
        progress.report("Comparing")
        if json:
            text = diff_json(found)
        elif is_figure_printed or options["check"]:
            text = ""
        else:
            text = document_text(diff_report(found, drawing), uses_colour())
        stale = (
            treeviz.render(found, paths, **drawing, **only(OutputOptions, options)) if paths else []
        )
    write(text)
    _exit_if_stale(stale if options["check"] else [])
    if exit_code and found.counts:
        raise typer.Exit(1)


@app.command(cls=Command)
@with_flags
def explain(
    data: TableArgument,
    output: Annotated[
        list[str] | None,
        _output_flag(f"A file ({_REPORT_FILES}); may be repeated. Standard output by default."),
    ] = None,
    quiet: QuietFlag = False,
    **options: Unpack[ExplainOptions],
) -> None:
    """Write the worked solution, for the whole tree or one --node."""
    if not output and options["format"] not in (None, "txt"):
        output = [STANDARD_STREAM]
    with working(quiet):
        text = treeviz.explain(data, output, **options)
    if not output:
        write(text.on_a_terminal(uses_colour(), line_width()))


@app.command(cls=Command)
@with_flags
def grade(
    data: TableArgument,
    answers: Annotated[
        list[str],
        typer.Argument(metavar="ANSWER...", help="Trees written as text, or folders of them."),
    ],
    json: Annotated[bool, switch("--json", help="Print every mistake as JSON.")] = False,
    quiet: QuietFlag = False,
    **options: Unpack[GradeOptions],
) -> None:
    """Mark trees that were written by hand. Exit with 1 unless all are right."""
    from treeviz.output.grades_json import grades_json
    from treeviz.output.plain import document_text
    from treeviz.report.marks import grades_report
    from treeviz.wording.wording import Wording

    with working(quiet):
        grades = treeviz.grade(data, answers, **options)
    report = grades_report(grades, Wording(options["lang"]))
    write(grades_json(grades) if json else document_text(report, uses_colour(), line_width()))
    if not all(each.is_right for each in grades):
        raise typer.Exit(1)


@app.command(cls=Command)
@with_flags
def evaluate(
    data: TableArgument,
    output: Annotated[
        list[str] | None,
        _output_flag(
            f"The report ({_REPORT_FILES}, .json) or a curve (.svg, .png); may be repeated."
        ),
    ] = None,
    json: Annotated[bool, switch("--json", help="Print every measure as JSON.")] = False,
    quiet: QuietFlag = False,
    **options: Unpack[EvaluateOptions],
) -> None:
    """Tell how good a tree is on new rows, what matters, and how stable it is."""
    from treeviz.api.evaluations import evaluation_json
    from treeviz.output.plain import document_text
    from treeviz.report.evaluation import evaluation_report
    from treeviz.wording.wording import Wording

    options = resolve(EvaluateOptions, options)
    paths = output or ([STANDARD_STREAM] if options["format"] else [])
    is_printed = any(map(is_standard_output, paths))
    if json and is_printed:
        raise TreevizError("--json and another format would both go to standard output.")
    with working(quiet):
        result = treeviz.evaluate(data, paths, **options)
        if json:
            text = evaluation_json(result).decode()
        elif is_printed:
            text = ""
        else:
            say = Wording.of(options, [result.tree])
            report = evaluation_report(result, say, options["title"], for_screen=True)
            text = document_text(report, uses_colour(), line_width())
    write(text)


@app.command(cls=Command)
@with_flags
def predict(
    data: TableOrTreeArgument,
    rows: Annotated[
        str | None, typer.Argument(metavar="[ROWS]", help="The table of rows to predict.")
    ] = None,
    case: Annotated[
        str | None,
        typer.Option(
            "--case", metavar="TEXT", help='One row instead of ROWS: "Outlook=Sunny, Wind=Weak".'
        ),
    ] = None,
    output: Annotated[str | None, _output_flag("A .csv file. Standard output by default.")] = None,
    quiet: QuietFlag = False,
    **options: Unpack[PredictOptions],
) -> None:
    """Add a prediction, the class shares and the leaf to each row, or answer one case."""
    from treeviz.api.predictions import predict_rows_or_case
    from treeviz.output.files import format_of
    from treeviz.output.plain import document_text
    from treeviz.output.spreadsheet import to_csv

    writes_table = case is None or output is not None
    output = output or STANDARD_STREAM
    is_printed = writes_table and is_standard_output(output)
    with working(quiet):
        format_of(output, None, ["csv"])
        protect_inputs([data, rows, options["validation"], options["model"]], [output])
        predicted = predict_rows_or_case(data, rows, case, resolve(PredictOptions, options))
        if writes_table:
            text = to_csv(predicted.frame, for_terminal=is_printed and is_terminal(sys.stdout))
            write_files({output: text.encode(csv_encoding(output))})
    if predicted.report and not is_printed:
        write(document_text(predicted.report))
    elif predicted.report and not quiet:
        write_aside(document_text(predicted.report))


@app.command(cls=Command)
@with_flags
def rules(
    data: TableOrTreeArgument,
    output: Annotated[
        list[str] | None,
        _output_flag(f"A {_REPORT_FILES}, .csv or .sql file. Standard output by default."),
    ] = None,
    quiet: QuietFlag = False,
    **options: Unpack[RulesOptions],
) -> None:
    """List a tree's if-then rules, or write it as SQL."""
    with working(quiet):
        treeviz.rules(data, output or [STANDARD_STREAM], **options)


def _print_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        write(f"treeviz {version('treeviz')}\n")
        raise typer.Exit


@app.callback()
def _main(
    version: Annotated[
        bool, switch("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    pass


def _exit_if_stale(paths: Sequence[Path]) -> None:
    for path in paths:
        tell("stale" if path.exists() else "missing", str(path))
    if paths:
        raise typer.Exit(1)


def _typed(context: typer.Context, options: Mapping[str, object]) -> dict[str, object]:
    """A flag that was typed overrides a saved tree's option, even at its default value."""
    sources = {name: context.get_parameter_source(name) for name in options}
    return {name: options[name] for name, by in sources.items() if by and by.name == "COMMANDLINE"}
