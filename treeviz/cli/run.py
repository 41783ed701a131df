"""A command is run here, and whatever happens becomes an exit status."""

import os
import traceback
from collections.abc import Sequence
from contextlib import nullcontext

import click

from treeviz.base.errors import TreevizError
from treeviz.base.files import standard_output
from treeviz.base.text import visible
from treeviz.cli.commands import COMMANDS
from treeviz.cli.console import write_aside

_FAILED = 2
_INTERRUPTED = 130
_SETTINGS = {"help_option_names": ["-h", "--help"], "max_content_width": 100}


class _Program(click.Group):
    def list_commands(self, context: click.Context) -> list[str]:
        """The commands keep their own order, with the most used first."""
        return list(self.commands)


@click.group(cls=_Program, commands=COMMANDS, context_settings=_SETTINGS)
@click.version_option(package_name="treeviz", message="treeviz %(version)s")
def _program() -> None:
    """See why a decision tree is the way it is."""


def run(arguments: Sequence[str]) -> int:
    try:
        return _invoke(list(arguments) or ["--help"])
    except click.exceptions.Exit:
        return 0
    except KeyboardInterrupt:
        return _INTERRUPTED
    except TreevizError as error:
        message = str(error)
    except click.UsageError as error:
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
    # Click prints these itself, and may meet a pipe that is closed or a disk that is full.
    with standard_output() if {"-h", "--help", "--version"} & {*arguments} else nullcontext():
        return _program.invoke(_program.make_context("treeviz", arguments))
    return 0
