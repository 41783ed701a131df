"""Turning a command's `**options` into flags, from their one declaration."""

import inspect
from collections.abc import Callable
from functools import cache
from typing import Annotated, Any, TypeVar, get_args

import typer

from treeviz.options.option import Option
from treeviz.options.resolving import declared

Command = TypeVar("Command", bound=Callable[..., Any])


def with_flags(command: Command) -> Command:
    signature = inspect.signature(command)
    *named, options = signature.parameters.values()
    flags = map(_flag, declared(get_args(options.annotation)[0]).values())
    command.__signature__ = signature.replace(parameters=[*named, *flags])  # type: ignore[attr-defined]
    command.__annotations__ = {
        name: parameter.annotation
        for name, parameter in inspect.signature(command).parameters.items()
    }
    return command


def switch(*names: str, help: str, **settings: Any) -> Any:
    """A flag that takes no value. Without an empty metavar, the help shows one."""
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
    return inspect.Parameter(
        option.name,
        inspect.Parameter.KEYWORD_ONLY,
        default=default,
        annotation=Annotated[kind if default is not None else kind | None, settings],
    )
