"""`treeviz predict`."""

import sys
from typing import Annotated, Unpack

import typer

from treeviz.base.files import (
    STANDARD_STREAM,
    csv_encoding,
    is_standard_output,
    protect_inputs,
    write_files,
)
from treeviz.base.streams import is_terminal
from treeviz.cli.commands.common import DataOrTree, Quiet, output_flag
from treeviz.cli.console import working, write, write_aside
from treeviz.cli.flags import with_flags
from treeviz.options.commands import PredictOptions
from treeviz.options.resolving import resolve


@with_flags
def predict(
    data: DataOrTree,
    rows: Annotated[
        str | None, typer.Argument(metavar="[ROWS]", help="The table of rows to predict.")
    ] = None,
    case: Annotated[
        str | None,
        typer.Option(
            "--case", metavar="TEXT", help='One row in place of ROWS: "Outlook=Sunny, Wind=Weak".'
        ),
    ] = None,
    output: Annotated[str | None, output_flag("A .csv file. Standard output by default.")] = None,
    quiet: Quiet = False,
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
        protect_inputs([data, rows, options["validation"]], [output])
        predicted = predict_rows_or_case(data, rows, case, resolve(PredictOptions, options))
        if writes_table:
            text = to_csv(predicted.frame, for_terminal=is_printed and is_terminal(sys.stdout))
            write_files({output: text.encode(csv_encoding(output))})
    if predicted.report and not is_printed:
        write(document_text(predicted.report))
    elif predicted.report and not quiet:
        write_aside(document_text(predicted.report))
