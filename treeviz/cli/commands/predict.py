"""`treeviz predict`."""

import sys
from typing import Annotated, Unpack

import typer

from treeviz.base.files import STANDARD_STREAM, protect_inputs, write_files
from treeviz.cli.commands.common import (
    DataOrTree,
    Quiet,
    output_flag,
)
from treeviz.cli.console import working, write
from treeviz.cli.flags import with_flags
from treeviz.options.commands import (
    BuildOptions,
)
from treeviz.options.resolving import resolve


@with_flags
def predict(
    data: DataOrTree,
    rows: Annotated[str, typer.Argument(metavar="ROWS", help="The table of rows to classify.")],
    output: Annotated[str | None, output_flag("A .csv file. Standard output by default.")] = None,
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
