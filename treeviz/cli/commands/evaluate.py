"""`treeviz evaluate`."""

from typing import Annotated, Unpack

import treeviz
from treeviz.base.errors import TreevizError
from treeviz.base.files import STANDARD_STREAM, is_standard_output
from treeviz.cli.commands.common import Data, Quiet, output_flag
from treeviz.cli.console import uses_colour, working, write
from treeviz.cli.flags import switch, with_flags
from treeviz.cli.width import line_width
from treeviz.options.commands import EvaluateOptions
from treeviz.options.resolving import resolve


@with_flags
def evaluate(
    data: Data,
    output: Annotated[
        list[str] | None,
        output_flag(
            "The report (.md, .tex, .txt, .json) or the error curve (.svg, .png, .pdf); "
            "may be repeated."
        ),
    ] = None,
    json: Annotated[bool, switch("--json", help="Print every measure as JSON.")] = False,
    quiet: Quiet = False,
    **options: Unpack[EvaluateOptions],
) -> None:
    """Tell how good a tree is on new rows, what matters, and how stable it is."""
    from treeviz.api.evaluations import written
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
            text = written(result, "json", options).decode()
        elif is_printed:
            text = ""
        else:
            say = Wording.of(options, [result.tree])
            report = evaluation_report(result, say, options["title"], for_screen=True)
            text = document_text(report, uses_colour(), line_width())
    write(text)
