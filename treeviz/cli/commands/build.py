"""`treeviz build`."""

from typing import Annotated, Unpack

import treeviz
from treeviz.base.errors import TreevizError
from treeviz.base.files import is_standard_output, protect_inputs
from treeviz.cli.commands.common import Data, Quiet, output_flag
from treeviz.cli.console import uses_colour, working, write
from treeviz.cli.flags import switch, with_flags
from treeviz.cli.width import line_width
from treeviz.options.commands import BuildOptions, ReportOptions
from treeviz.options.drawing import STABILITY_HELP, DrawOptions, ViewOptions
from treeviz.options.resolving import only, resolve


@with_flags
def build(
    data: Data,
    output: Annotated[str | None, output_flag("Save the tree as .json.")] = None,
    trace: Annotated[bool, switch("--trace", help="Tell the growth step by step.")] = False,
    stability: Annotated[bool, switch("--stability", help=STABILITY_HELP)] = False,
    quiet: Quiet = False,
    **options: Unpack[ReportOptions],
) -> None:
    """Grow a tree and print it."""
    from treeviz.api.trees import check_tree_path
    from treeviz.cli.reports import tree_text
    from treeviz.output.plain import document_text
    from treeviz.report.trace import trace as steps

    options = resolve(ReportOptions, options)
    with working(quiet):
        if trace and stability:
            raise TreevizError("--stability is for the tree or a figure, not for --trace.")
        if output is not None:
            check_tree_path(output)
            protect_inputs([data, options["validation"]], [output])
        tree = treeviz.build(data, **only(BuildOptions, options))
        view = resolve(DrawOptions, {**only(ViewOptions, options), "stability": stability})
        if trace:
            text = document_text(steps(tree, view), uses_colour(), line_width())
        else:
            text = tree_text(tree, view, uses_colour(), options["seed"])
        if output is not None:
            treeviz.save(tree, output)
    if output is None or not is_standard_output(output):
        write(text)
