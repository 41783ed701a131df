"""A command is run here, and whatever happens becomes an exit status."""

import os
import traceback
from collections.abc import Sequence
from contextlib import nullcontext
from typing import Any

import typer
from typer.core import TyperGroup

import treeviz
from treeviz.base.errors import TreevizError
from treeviz.base.files import standard_output
from treeviz.base.text import visible
from treeviz.cli.commands import COMMANDS
from treeviz.cli.console import write, write_aside
from treeviz.cli.flags import flag_of, typer_parameters
from treeviz.options.option import Option

_FAILED = 2
_INTERRUPTED = 130
_SETTINGS: dict[str, Any] = {"help_option_names": ["-h", "--help"], "max_content_width": 100}
_VERSION = Option("Show the version and exit.", name="version", kind=bool)


def run(arguments: Sequence[str]) -> int:
    try:
        return _invoke(list(arguments) or ["--help"])
    except typer.Exit:
        return 0
    except KeyboardInterrupt:
        return _INTERRUPTED
    except TreevizError as error:
        message = str(error)
    except typer.TyperException as error:
        message = f"{error.format_message()} See --help."
    except MemoryError:
        message = "out of memory. Use fewer rows, or a smaller tree with --max-depth."
    except Exception as error:
        # Python's own status for this is 1, which here means "they differ".
        if os.environ.get("TREEVIZ_TRACEBACK"):
            write_aside(traceback.format_exc())
        message = (
            f"unexpected {type(error).__name__}: {error}. Set TREEVIZ_TRACEBACK=1 to see where."
        )
    write_aside(f"error: {visible(message)}\n")
    return _FAILED


def _invoke(arguments: list[str]) -> int:
    name, *others = arguments
    if name == _VERSION.flag:
        from importlib.metadata import version

        write(f"treeviz {version('treeviz')}\n")
        return 0
    # Typer prints the help itself, and may meet a pipe that is closed or a disk that is full.
    with standard_output() if {"-h", "--help"} & {*arguments} else nullcontext():
        if command := COMMANDS.get(name):
            return command.invoke(command.make_context(f"treeviz {name}", others, **_SETTINGS))
        flags = typer_parameters([flag_of(_VERSION)])
        program = TyperGroup(commands=[*COMMANDS.values()], params=flags, help=treeviz.__doc__)
        program.rich_markup_mode = None
        return program.invoke(program.make_context("treeviz", arguments, **_SETTINGS))
    return 0
