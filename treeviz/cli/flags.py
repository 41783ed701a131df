"""A command's `**options` become flags here, from their one declaration."""

import inspect
from collections import Counter
from functools import cache
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup, TyperOption

from treeviz.base.errors import TreevizError
from treeviz.options.option import Option
from treeviz.options.resolving import Function, keyword, spell_out

_MOST_USED = {"target", "algorithm", "lang", "depth", "page", "detail", "charts", "steps", "blank"}
_LONGEST_METAVAR = 13
# Only a boosted model comes in a file with many trees, and these commands refuse one of its trees.
_HIDDEN = {("diff", "tree"), ("explain", "tree"), ("evaluate", "tree")}


class _BareHelp:
    """Typer would list its own flag as `--help <bool>`."""

    def get_help_option(self, context: Any) -> Any:
        option = super().get_help_option(context)  # type: ignore[misc]
        option.metavar = ""
        return option


class Command(_BareHelp, TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Typer would keep the last value of a repeated flag, and drop the others unsaid."""
        *_, given = self.make_parser(ctx).parse_args(list(args))
        for flag, times in Counter(given).items():
            takes_one = isinstance(flag, TyperOption) and not (flag.multiple or flag.is_flag)
            if takes_one and times > 1:
                raise TreevizError(f"{flag.opts[0]} is given {times} times. Give it once.")
        return super().parse_args(ctx, args)

    def format_help(self, ctx: Any, formatter: Any) -> None:
        """The flags that most people need come first, and a long list of choices is prose."""
        for flag in (each for each in self.params if isinstance(each, TyperOption)):
            flag.hidden |= (self.name, flag.name) in _HIDDEN
            if flag.name in _MOST_USED:
                flag.rich_help_panel = None
            if len(flag.metavar or "") > _LONGEST_METAVAR:
                choices = str(flag.metavar).replace("|", ", ")
                flag.help, flag.metavar = f"{flag.help} One of: {choices}.", "NAME"
        # Files are read rightly without any flag, nearly always.
        self.params.sort(key=lambda flag: getattr(flag, "rich_help_panel", None) == "Files")
        super().format_help(ctx, formatter)


class CommandGroup(_BareHelp, TyperGroup):
    pass


def with_flags(command: Function) -> Function:
    spell_out(command, _flag)
    command.__annotations__ = {
        name: parameter.annotation
        for name, parameter in inspect.signature(command).parameters.items()
    }
    return command


def switch(*names: str, help: str, **settings: Any) -> Any:
    """A switch is a flag that takes no value. Without an empty metavar, the help shows one."""
    return typer.Option(*names, help=help, metavar="", **settings)


@cache
def _flag(option: Option) -> inspect.Parameter:
    kind: Any = {list: list[str], object: str}.get(option.kind, option.kind)
    settings = typer.Option(
        option.flag,
        help=option.help,
        metavar="|".join(option.choices) or option.metavar or "",
        rich_help_panel=option.group,
        show_default=bool(option.default),
    )
    default = None if option.kind is list else option.default
    return keyword(option).replace(
        default=default,
        annotation=Annotated[kind if default is not None else kind | None, settings],
    )
