"""`treeviz rules`."""

import sys
from typing import Annotated, Unpack

from treeviz.base.files import (
    STANDARD_STREAM,
    FilePath,
    csv_encoding,
    is_standard_output,
    protect_inputs,
    write_files,
)
from treeviz.base.streams import is_terminal
from treeviz.base.text import visible
from treeviz.cli.commands.common import DataOrTree, Quiet, output_flag
from treeviz.cli.console import working
from treeviz.cli.flags import with_flags
from treeviz.options.commands import RulesOptions
from treeviz.options.resolving import resolve


@with_flags
def rules(
    data: DataOrTree,
    output: Annotated[
        list[str] | None,
        output_flag("A .txt, .md, .tex, .csv or .sql file. Standard output by default."),
    ] = None,
    quiet: Quiet = False,
    **options: Unpack[RulesOptions],
) -> None:
    """List a tree's if-then rules, or write it as SQL."""
    from treeviz.api.rules import FORMATS, rules_text
    from treeviz.api.trees import tree_of
    from treeviz.output.files import check_sql_options, format_of

    options, paths = resolve(RulesOptions, options), output or [STANDARD_STREAM]
    with working(quiet):
        formats = {path: format_of(path, options["format"], FORMATS) for path in paths}
        check_sql_options(formats.values(), options)
        protect_inputs([data, options["validation"]], paths)
        tree, contents = tree_of(data, options), dict[FilePath, bytes]()
        for path, name in formats.items():
            text = rules_text(tree, name, options)
            if is_standard_output(path) and is_terminal(sys.stdout):
                # SQL holds values exactly, and a terminal would obey their control characters.
                text = "\n".join(map(visible, text.split("\n")))
            contents[path] = text.encode(csv_encoding(path) if name == "csv" else "utf-8")
        write_files(contents)
