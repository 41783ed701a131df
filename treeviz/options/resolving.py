"""The declarations give each function its keywords, and each keyword a checked value."""

from collections.abc import Callable, Container, Mapping
from functools import cache
from inspect import Parameter, signature
from typing import Any, TypeVar, cast, get_args

from treeviz.base.errors import TreevizError, quoted, suggestion
from treeviz.options.option import Option

_OPPOSITES = (
    ("id", "no_id"),
    ("weight", "no_weight"),
    ("count", "no_weight"),
    ("fold_case", "keep_case"),
)
Function = TypeVar("Function", bound=Callable[..., Any])
Options = TypeVar("Options", bound=Mapping[str, object])


@cache
def declared(options: type) -> dict[str, Option]:
    """A class declares these options, by keyword."""
    return {name: Option.of(name, hint) for name, hint in options.__annotations__.items()}


def resolve(options: type[Options], given: Mapping[str, Any]) -> Options:
    """Check the given keywords, and add the default of every other."""
    known = declared(options)
    for name in given.keys() - known.keys():
        raise TreevizError(f"there is no option {quoted(name)}. {suggestion(name, known)}")
    for one, other in _OPPOSITES:
        if given.get(one) and given.get(other):
            raise TreevizError(f"{known[one].flag} and {known[other].flag} contradict each other.")
    return cast(Options, {name: option.checked(given.get(name)) for name, option in known.items()})


def only(options: type[Options], given: Mapping[str, Any]) -> Options:
    return cast(Options, {name: given[name] for name in declared(options) if name in given})


def changed(options: type, resolved: Mapping[str, Any], but: Container[str] = ()) -> list[Option]:
    """An option of the class is changed if it is given, and not at its default."""
    return [
        option
        for name, option in declared(options).items()
        if name not in but and resolved.get(name) is not None
        if option.default is None or resolved[name] != option.default
    ]


def with_keywords(function: Function) -> Function:
    """Spell out `**options: Unpack[SomeOptions]`, for help() and for completion in notebooks."""
    whole = signature(function)
    *parameters, options = whole.parameters.values()
    for name, option in declared(get_args(options.annotation)[0]).items():
        parameters.append(Parameter(name, Parameter.KEYWORD_ONLY, default=option.default))
    function.__signature__ = whole.replace(parameters=parameters)  # type: ignore[attr-defined]
    return function
