"""The commands, a module each. Each imports heavy things itself, so that `--help` stays instant."""

from typing import Annotated

import typer

from treeviz.cli.commands import build, diff, evaluate, explain, predict, render, rules
from treeviz.cli.console import write
from treeviz.cli.flags import Command, Group, switch

HELP_FLAGS = ["-h", "--help"]

app = typer.Typer(
    cls=Group,
    help="See why a decision tree is the way it is.",
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": HELP_FLAGS},
)

for command in (
    render.render,
    build.build,
    diff.diff,
    explain.explain,
    evaluate.evaluate,
    predict.predict,
    rules.rules,
):
    app.command(cls=Command)(command)


def _print_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        write(f"treeviz {version('treeviz')}\n")
        raise typer.Exit


@app.callback()
def _main(
    version: Annotated[
        bool, switch("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    pass
