"""`treeviz explain`."""

from typing import Annotated, Unpack

import treeviz
from treeviz.cli.commands.common import Data, Quiet, output_flag
from treeviz.cli.console import uses_colour, working, write
from treeviz.cli.flags import with_flags
from treeviz.cli.width import line_width
from treeviz.options.commands import ExplainOptions


@with_flags
def explain(
    data: Data,
    output: Annotated[
        list[str] | None,
        output_flag("An .md, .tex or .txt file; may be repeated. Standard output by default."),
    ] = None,
    quiet: Quiet = False,
    **options: Unpack[ExplainOptions],
) -> None:
    """Write the worked solution, for the whole tree or one --node."""
    with working(quiet):
        text = treeviz.explain(data, output, **options)
    if not output:
        write(text.on_a_terminal(uses_colour(), line_width()))
