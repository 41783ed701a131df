"""A function becomes a command here: its parameters are the arguments and the flags."""

from collections.abc import Callable, Container
from inspect import Parameter, Signature, signature
from typing import Any, NamedTuple, get_args

import typer
from typer.core import TyperCommand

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


class Command(TyperCommand):
    """The function is given only what was typed, so a flag at its default value still counts."""

    def __init__(self, function: Any) -> None:
        name, summary = function.__name__, function.__doc__
        super().__init__(name, help=summary, short_help=summary, rich_markup_mode=None)
        self._function: Callable[..., Result] = function
        self._arguments: list[Option] = []
        self._flags: list[Option] = []
        *parameters, keywords = signature(function).parameters.values()
        for parameter in parameters:
            option = Option.of(parameter.name, parameter.annotation)
            is_flag = parameter.kind == parameter.KEYWORD_ONLY
            (self._flags if is_flag else self._arguments).append(option)
        self._flags += [_QUIET, *declared(get_args(keywords.annotation)[0]).values()]
        self._required = [each.name for each in parameters if each.default is each.empty]

    @property
    def offered(self) -> list[Option]:
        return [option for option in self._flags if (self.name, option.name) not in _HIDDEN]

    def parse_args(self, context: Any, args: list[str]) -> list[str]:
        """Keep the text as typed. Options read it themselves, and Typer's way loads pydantic."""
        if not self.params:
            arguments = (_argument(each, each.name in self._required) for each in self._arguments)
            self.params = typer_parameters([*arguments, *map(flag_of, self._flags)])
        context.params, extra, _ = self.make_parser(context).parse_args(list(args))
        if extra or "help" in context.params or not all(map(context.params.get, self._required)):
            return super().parse_args(context, args)
        return []

    def invoke(self, context: Any) -> int:
        typed = context.params
        given = {option.name: typed.get(option.name) for option in self._arguments}
        for option in self._flags:
            if typed.get(option.name):
                given[option.name] = _value(option, typed[option.name])
        quiet = given.pop("quiet", False)
        with working(quiet):
            result = self._function(**given)
        write(result.text)
        write_aside("" if quiet and not result.status else result.aside)
        return result.status

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return ["[OPTIONS]", *(str(each.metavar) for each in self._arguments)]

    def format_options(self, ctx: Any, formatter: Any) -> None:
        """The flags that most people need come first."""
        sections = {"Arguments": [(str(each.metavar), each.help) for each in self._arguments]}
        sections |= {title: [] for title in ("Options", *SECTIONS)}
        for option in self.offered:
            section = None if option.name in _MOST_USED else section_of(option)
            sections[section or "Options"].append(help_row(option))
        sections["Options"].append(("--help, -h", "Show this message and exit."))
        for title, rows in sections.items():
            if rows:
                with formatter.section(typer.style(title, bold=True)):
                    formatter.write_dl(rows, col_max=25)


def section_of(option: Option) -> str | None:
    return next((title for title, names in SECTIONS.items() if option.name in names), None)


def help_row(option: Option) -> tuple[str, str]:
    usage = f"{', '.join(_names(option))} {'|'.join(option.choices) or option.metavar or ''}"
    default = f" Default: {option.default}." if option.default else ""
    repeats = " May be repeated." if option.kind is list and option.name == "output" else ""
    return usage.strip(), option.help + default + repeats


def typer_parameters(parameters: list[Parameter]) -> list[Any]:
    """Typer makes its parameters from the signature of a function."""

    def function() -> None: ...

    function.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
    function.__annotations__ = {each.name: each.annotation for each in parameters}
    app = typer.Typer(add_completion=False)
    app.command()(function)
    return typer.main.get_command(app).params


def flag_of(option: Option) -> Parameter:
    # Every value is collected, as Typer would otherwise drop all but the last unsaid.
    kind, unset = (bool, False) if option.kind is bool else (list[str], None)
    default = typer.Option(unset, *_names(option), help=option.help, metavar="")
    return Parameter(option.name, Parameter.KEYWORD_ONLY, default=default, annotation=kind)


def _argument(option: Option, is_required: bool) -> Parameter:
    kind = list[str] if option.kind is list else str
    default = typer.Argument(... if is_required else None, metavar=option.metavar)
    return Parameter(option.name, Parameter.KEYWORD_ONLY, default=default, annotation=kind)


def _names(option: Option) -> list[str]:
    return [option.flag, *_SHORT_FLAGS.get(option.name, ())]


def _value(option: Option, typed: Any) -> Any:
    if option.kind in (bool, list):
        return typed
    if len(typed) > 1:
        raise TreevizError(f"{option.flag} is given {len(typed)} times. Give it once.")
    return option.from_text(typed[0])
