"""The commands. Each imports what it needs, so that `--help` stays instant."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Unpack

import typer

import treeviz
from treeviz.base import progress
from treeviz.base.errors import TreevizError
from treeviz.base.files import STANDARD_STREAM, protect_inputs, write_files
from treeviz.base.notes import note
from treeviz.cli.console import tell, uses_colour, working, write
from treeviz.cli.flags import switch, with_flags
from treeviz.options.commands import (
    BuildOptions,
    ExplainOptions,
    OutputOptions,
    RenderOptions,
    ReportOptions,
)
from treeviz.options.drawing import DrawOptions, ViewOptions
from treeviz.options.resolving import changed, only, resolve

app = typer.Typer(
    help="See why a decision tree is the way it is.",
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)

_FIGURE_FILES = ".svg, .png, .pdf, .html, .mmd or .dot"
Data = Annotated[str, typer.Argument(metavar="DATA", help="A table; - is standard input.")]
DataOrTree = Annotated[
    str, typer.Argument(metavar="DATA|TREE", help="A table or a saved tree; - is standard input.")
]
Quiet = Annotated[bool, switch("--quiet", "-q", help="Print no notes.")]


def _output(help_text: str) -> object:
    return typer.Option("--output", "-o", metavar="FILE", help=help_text, show_default=False)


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


@app.command()
@with_flags
def render(
    data: DataOrTree,
    output: Annotated[
        list[str] | None,
        _output(f"The figure: {_FIGURE_FILES}; may be repeated. NAME.svg by default."),
    ] = None,
    quiet: Quiet = False,
    **options: Unpack[RenderOptions],
) -> None:
    """Draw a tree, with every node's samples, entropy and gains."""
    with working(quiet):
        paths = treeviz.render(data, output, **options)
        if not (output or options["check"]):
            note(f"wrote {paths[0]}")
    _exit_if_stale(paths if options["check"] else [])


@app.command()
@with_flags
def build(
    data: Data,
    output: Annotated[str | None, _output("Save the tree as .json.")] = None,
    trace: Annotated[bool, switch("--trace", help="Tell the growth step by step.")] = False,
    quiet: Quiet = False,
    **options: Unpack[ReportOptions],
) -> None:
    """Grow a tree and print it."""
    from treeviz.api.trees import check_tree_path
    from treeviz.cli.reports import trace_text, tree_text

    options = resolve(ReportOptions, options)
    with working(quiet):
        if output is not None:
            check_tree_path(output)
            protect_inputs([data, options["validation"]], [output])
        tree = treeviz.build(data, **only(BuildOptions, options))
        view = resolve(DrawOptions, only(ViewOptions, options))
        text = (trace_text if trace else tree_text)(tree, view, uses_colour())
        if output is not None:
            treeviz.save(tree, output)
    if output != STANDARD_STREAM:
        write(text)


@app.command()
@with_flags
def diff(
    old: Annotated[str, typer.Argument(metavar="A", help="The old table or saved tree.")],
    new: Annotated[str, typer.Argument(metavar="B", help="The new table or saved tree.")],
    output: Annotated[
        list[str] | None, _output(f"Draw both trees as one: {_FIGURE_FILES}; may be repeated.")
    ] = None,
    json: Annotated[bool, switch("--json", help="Print every change as JSON.")] = False,
    exit_code: Annotated[
        bool, switch("--exit-code", help="Exit with 1 if there is any change.")
    ] = False,
    quiet: Quiet = False,
    **options: Unpack[RenderOptions],
) -> None:
    """Show what changed between two trees, why, and for whom."""
    from treeviz.output.diff_json import diff_json
    from treeviz.output.terminal import document_text
    from treeviz.report.diff_report import diff_report

    options, paths = resolve(RenderOptions, options), output or []
    drawing = only(DrawOptions, options)
    for option in () if paths else changed(DrawOptions, options) + changed(OutputOptions, options):
        if option.name not in ("cards", "top", "lang", "precision"):
            raise TreevizError(f"{option.flag} is for a figure, so -o must name one.")
    if json and STANDARD_STREAM in paths:
        raise TreevizError("--json and -o - would both write to standard output.")
    with working(quiet):
        protect_inputs([old, new, options["validation"]], paths)
        found = treeviz.diff(old, new, **only(BuildOptions, options))
        progress.report("Comparing")
        if json:
            text = diff_json(found)
        elif STANDARD_STREAM in paths or options["check"]:
            text = ""
        else:
            text = document_text(diff_report(found, drawing), uses_colour())
        stale = (
            treeviz.render(found, paths, **drawing, **only(OutputOptions, options)) if paths else []
        )
    if json:
        write_files({STANDARD_STREAM: text.encode()})
    else:
        write(text)
    _exit_if_stale(stale if options["check"] else [])
    if exit_code and found.counts:
        raise typer.Exit(1)


@app.command()
@with_flags
def explain(
    data: Data,
    output: Annotated[
        str | None, _output("An .md, .tex or .txt file. Standard output by default.")
    ] = None,
    quiet: Quiet = False,
    **options: Unpack[ExplainOptions],
) -> None:
    """Write the worked solution, for the whole tree or one --node."""
    with working(quiet):
        text = treeviz.explain(data, output, **options)
    if output is None:
        write(text)


@app.command()
@with_flags
def predict(
    data: DataOrTree,
    rows: Annotated[str, typer.Argument(metavar="ROWS", help="The table of rows to classify.")],
    output: Annotated[str | None, _output("A .csv file. Standard output by default.")] = None,
    quiet: Quiet = False,
    **options: Unpack[BuildOptions],
) -> None:
    """Add a prediction, the class shares and the leaf to each row."""
    from treeviz.api.predictions import predict_and_score
    from treeviz.cli.reports import score_text
    from treeviz.output.formats import format_of
    from treeviz.output.spreadsheet import to_csv

    is_to_file = output not in (None, STANDARD_STREAM)
    with working(quiet):
        format_of(output or STANDARD_STREAM, None, ["csv"])
        protect_inputs([data, rows, options["validation"]], [output or STANDARD_STREAM])
        predicted = predict_and_score(data, rows, resolve(BuildOptions, options))
        # Without a byte-order mark, Excel reads UTF-8 as the local code page.
        encoding = "utf-8" if not is_to_file and sys.stdout.isatty() else "utf-8-sig"
        write_files({output or STANDARD_STREAM: to_csv(predicted.frame).encode(encoding)})
    if predicted.confusion and (is_to_file or not quiet):
        write(score_text(predicted.confusion), sys.stdout if is_to_file else sys.stderr)


def _exit_if_stale(paths: Sequence[Path]) -> None:
    for path in paths:
        tell("stale" if path.exists() else "missing", str(path))
    if paths:
        raise typer.Exit(1)
