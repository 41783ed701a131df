"""`treeviz render`."""

from typing import Annotated, Unpack

import treeviz
from treeviz.base.notes import note
from treeviz.cli.commands.common import FIGURE_FILES, DataOrTree, Quiet, exit_if_stale, output_flag
from treeviz.cli.console import working
from treeviz.cli.flags import with_flags
from treeviz.options.commands import RenderOptions


@with_flags
def render(
    data: DataOrTree,
    output: Annotated[
        list[str] | None,
        output_flag(f"A {FIGURE_FILES} figure, or .sql; may be repeated. NAME.svg by default."),
    ] = None,
    quiet: Quiet = False,
    **options: Unpack[RenderOptions],
) -> None:
    """Draw a tree, with every node's samples, entropy and gains."""
    with working(quiet):
        paths = treeviz.render(data, output, **options)
        if not (output or options["check"]):
            note(f"wrote {paths[0]}" + (f" to {paths[-1]}" if len(paths) > 1 else ""))
    exit_if_stale(paths if options["check"] else [])
