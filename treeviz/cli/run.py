"""Running a command, and turning whatever happens into an exit status."""

from collections.abc import Sequence

import typer

from treeviz.base.errors import TreevizError
from treeviz.cli.commands import app
from treeviz.cli.console import tell

_BAD_INPUT = 2
_INTERRUPTED = 130


def run(arguments: Sequence[str]) -> int:
    try:
        return app(list(arguments) or ["--help"], prog_name="treeviz", standalone_mode=False) or 0
    except TreevizError as error:
        tell("error", str(error))
    except typer.TyperException as error:
        tell("error", f"{error.format_message()} See --help.")
    except MemoryError:
        tell("error", "out of memory. Use fewer rows, or a smaller tree with --max-depth.")
    except (KeyboardInterrupt, typer.Abort):
        return _INTERRUPTED
    except SystemExit as leaving:
        # The reader of a pipe has gone, as `head` does.
        return int(leaving.code or 0)
    return _BAD_INPUT
