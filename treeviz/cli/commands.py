"""The commands. Each imports what it needs, so that `--help` stays instant."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Unpack

import typer

import treeviz
from treeviz.cli.console import tell, uses_colour, working, write
from treeviz.cli.flags import with_flags
from treeviz.files import STANDARD_STREAM, protect_inputs, write_files
from treeviz.notes import note
from treeviz.options import (
    BuildOptions,
    DrawOptions,
    RenderOptions,
    ReportOptions,
    ViewOptions,
    only,
    resolve,
)

app = typer.Typer(
    help="See why a decision tree is the way it is.",
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)

Data = Annotated[str, typer.Argument(metavar="DATA", help="A table; - is standard input.")]
DataOrTree = Annotated[
    str, typer.Argument(metavar="DATA|TREE", help="A table or a saved tree; - is standard input.")
]
Quiet = Annotated[bool, typer.Option("--quiet", "-q", help="Print no notes.")]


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
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    pass


@app.command()
@with_flags
def render(
    data: DataOrTree,
    output: Annotated[
        list[str] | None,
        _output("An .svg, .png, .pdf or .dot file; may be repeated. NAME.svg by default."),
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
    trace: Annotated[bool, typer.Option("--trace", help="Tell the growth step by step.")] = False,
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
