"""`treeviz diff`."""

from collections.abc import Mapping
from typing import Annotated, Unpack

import typer

import treeviz
from treeviz.base import progress
from treeviz.base.errors import TreevizError
from treeviz.base.files import is_standard_output, protect_inputs
from treeviz.cli.commands.common import FIGURE_FILES, Quiet, exit_if_stale, output_flag
from treeviz.cli.console import uses_colour, working, write
from treeviz.cli.flags import switch, with_flags
from treeviz.options.commands import BuildOptions, DiffOptions, OutputOptions
from treeviz.options.drawing import DrawOptions
from treeviz.options.resolving import changed, only, resolve


@with_flags
def diff(
    context: typer.Context,
    old: Annotated[str, typer.Argument(metavar="A", help="The old table or saved tree.")],
    new: Annotated[str, typer.Argument(metavar="B", help="The new table or saved tree.")],
    output: Annotated[
        list[str] | None, output_flag(f"Draw both trees as one: {FIGURE_FILES}; may be repeated.")
    ] = None,
    json: Annotated[bool, switch("--json", help="Print every change as JSON.")] = False,
    exit_code: Annotated[
        bool, switch("--exit-code", help="Exit with 1 if there is any change.")
    ] = False,
    quiet: Quiet = False,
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
        protect_inputs([old, new, options["validation"]], paths)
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
    exit_if_stale(stale if options["check"] else [])
    if exit_code and found.counts:
        raise typer.Exit(1)


def _typed(context: typer.Context, options: Mapping[str, object]) -> dict[str, object]:
    """A flag that was typed overrides a saved tree's option, even at its default value."""
    sources = {name: context.get_parameter_source(name) for name in options}
    return {name: options[name] for name, by in sources.items() if by and by.name == "COMMANDLINE"}
