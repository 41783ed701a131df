"""A command is run here, and whatever happens becomes an exit status."""

import os
from collections.abc import Sequence
from contextlib import nullcontext

import typer

from treeviz.base.errors import TreevizError
from treeviz.base.files import standard_output
from treeviz.cli.commands import HELP_FLAGS, app
from treeviz.cli.console import tell, write_aside

_FAILED = 2
_INTERRUPTED = 130
_TRACEBACK_SETTING = "TREEVIZ_TRACEBACK"


def run(arguments: Sequence[str]) -> int:
    try:
        return _invoke(list(arguments) or ["--help"])
    except TreevizError as error:
        tell("error", str(error))
    except typer.TyperException as error:
        tell("error", f"{error.format_message()} See --help.")
    except MemoryError:
        tell("error", "out of memory. Use fewer rows, or a smaller tree with --max-depth.")
    except (KeyboardInterrupt, typer.Abort):
        return _INTERRUPTED
    except SystemExit:
        # Typer and Rich leave like this when the reader of the help has gone, as `head` does.
        return 0
    except Exception as error:
        # Python's own status for this is 1, which here means "they differ".
        _tell_unforeseen(error)
    return _FAILED


def _invoke(arguments: list[str]) -> int:
    status = None
    # Typer writes the help itself, and does not know a closed pipe as Windows reports it.
    with standard_output() if set(HELP_FLAGS) & set(arguments) else nullcontext():
        status = app(arguments, prog_name="treeviz", standalone_mode=False)
    return status or 0


def _tell_unforeseen(error: Exception) -> None:
    if os.environ.get(_TRACEBACK_SETTING):
        import traceback

        write_aside(traceback.format_exc())
    tell(
        "error",
        f"unexpected {type(error).__name__}: {error}. Set {_TRACEBACK_SETTING}=1 to see where.",
    )
