"""The arguments and steps that several commands share."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from treeviz.cli.console import tell
from treeviz.cli.flags import switch

FIGURE_FILES = ".svg, .png, .pdf, .html, .mmd or .dot"
Data = Annotated[str, typer.Argument(metavar="DATA", help="A table; - is standard input.")]
DataOrTree = Annotated[
    str, typer.Argument(metavar="DATA|TREE", help="A table or a saved tree; - is standard input.")
]
Quiet = Annotated[bool, switch("--quiet", "-q", help="Print no notes.")]


def output_flag(help_text: str) -> object:
    return typer.Option("--output", "-o", metavar="FILE", help=help_text, show_default=False)


def exit_if_stale(paths: Sequence[Path]) -> None:
    for path in paths:
        tell("stale" if path.exists() else "missing", str(path))
    if paths:
        raise typer.Exit(1)
