"""A function becomes a command here: its parameters are the arguments and the flags."""

import inspect
from collections.abc import Callable, Container
from functools import cache
from typing import Any, NamedTuple, get_args

import click

from treeviz.base.errors import TreevizError
from treeviz.cli.console import working, write, write_aside
from treeviz.options.declarations import (
    DrawOptions,
    FileOptions,
    LearnOptions,
    ReadOptions,
    ViewOptions,
)
from treeviz.options.option import Option, declared

_PRUNING = ("prune", "confidence", "validation", "alpha", "folds", "seed")
_GIVEN = ("model", "tree", "imitate")
# The help has these sections, and a flag is listed in the first that has it.
SECTIONS: dict[str, Container[str]] = {
    "Columns": declared(ReadOptions).keys() - declared(FileOptions),
    "Learning": declared(LearnOptions).keys() - {*_PRUNING, *_GIVEN},
    "Pruning and folds": _PRUNING,
    "A given tree or model": _GIVEN,
    "What to show": (*declared(ViewOptions), "positive", "title"),
    "Drawing": declared(DrawOptions),
    "Output": ("dialect", "returns", "format", "check", "steps", "blank", "curve"),
    "Files": declared(FileOptions),
}
_MOST_USED = {"target", "algorithm", "lang", "depth", "page", "detail", "charts", "steps", "blank"}
_SHORT_FLAGS = {"output": ["-o"], "quiet": ["-q"]}
_QUIET = Option("Print no notes.", name="quiet", kind=bool)
# Only a boosted model comes in a file with many trees, and these commands refuse one of its trees.
_HIDDEN = {("diff", "tree"), ("explain", "tree"), ("evaluate", "tree")}


class Result(NamedTuple):
    """A command's result is printed after its notes."""

    text: str = ""
    aside: str = ""
    """This text goes to standard error. `--quiet` drops it, unless it tells why the status is 1."""
    status: int = 0


class Command(click.Command):
    """The function is given only what was typed, so a flag at its default value still counts."""

    def __init__(self, function: Any) -> None:
        name, summary = function.__name__, function.__doc__
        super().__init__(name, help=summary, short_help=summary)
        self._function: Callable[..., Result] = function
        self._arguments: list[Option] = []
        self._flags: list[Option] = []
        *parameters, keywords = inspect.signature(function).parameters.values()
        for parameter in parameters:
            option = Option.of(parameter.name, parameter.annotation)
            if parameter.kind == parameter.KEYWORD_ONLY:
                self._flags.append(option)
            else:
                self._arguments.append(option)
                self.params.append(_argument(option, parameter.default is parameter.empty))
        self._flags += [_QUIET, *declared(get_args(keywords.annotation)[0]).values()]
        self.params += map(_flag, self._flags)

    @property
    def offered(self) -> list[Option]:
        return [option for option in self._flags if (self.name, option.name) not in _HIDDEN]

    def invoke(self, context: click.Context) -> int:
        typed = context.params
        given = {option.name: typed[option.name] for option in self._arguments}
        for option in self._flags:
            if typed[option.name]:
                given[option.name] = _value(option, typed[option.name])
        quiet = given.pop("quiet", False)
        with working(quiet):
            result = self._function(**given)
        write(result.text)
        write_aside("" if quiet and not result.status else result.aside)
        return result.status

    def format_options(self, context: click.Context, formatter: click.HelpFormatter) -> None:
        """The flags that most people need come first."""
        sections = {"Arguments": [(str(each.metavar), each.help) for each in self._arguments]}
        sections |= {title: [] for title in ("Options", *SECTIONS)}
        for option in self.offered:
            section = None if option.name in _MOST_USED else section_of(option)
            sections[section or "Options"].append(help_row(option))
        sections["Options"].append(("--help, -h", "Show this message and exit."))
        for title, rows in sections.items():
            if rows:
                with formatter.section(click.style(title, bold=True)):
                    formatter.write_dl(rows, col_max=25)


def section_of(option: Option) -> str | None:
    return next((title for title, names in SECTIONS.items() if option.name in names), None)


def help_row(option: Option) -> tuple[str, str]:
    usage = f"{', '.join(_flag(option).opts)} {'|'.join(option.choices) or option.metavar or ''}"
    default = f" Default: {option.default}." if option.default else ""
    repeats = " May be repeated." if option.kind is list and option.name == "output" else ""
    return usage.strip(), option.help + default + repeats


def _argument(option: Option, is_required: bool) -> click.Argument:
    count = -1 if option.kind is list else 1
    return click.Argument([option.name], is_required, nargs=count, metavar=option.metavar)


@cache
def _flag(option: Option) -> click.Option:
    # Every value is collected, as Click would otherwise drop all but the last unsaid.
    names = [option.flag, *_SHORT_FLAGS.get(option.name, ())]
    return click.Option(names, is_flag=option.kind is bool, multiple=option.kind is not bool)


def _value(option: Option, typed: Any) -> Any:
    if option.kind in (bool, list):
        return typed
    if len(typed) > 1:
        raise TreevizError(f"{option.flag} is given {len(typed)} times. Give it once.")
    return option.from_text(typed[0])
