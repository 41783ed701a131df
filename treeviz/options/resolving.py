"""The declarations give each function its keywords, and each keyword a checked value."""

import inspect
from collections.abc import Callable, Container, Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Any, Literal, TypeVar, cast, get_args, get_origin, get_type_hints

from treeviz.base.errors import TreevizError, quoted, suggestion
from treeviz.options.drawing import (
    DrawOptions,
    ViewOptions,
)
from treeviz.options.learning import LearnOptions
from treeviz.options.option import Option
from treeviz.options.reading import FileOptions, ReadOptions

# An option is listed under the first group that has it, or else under "Output".
_GROUPS: dict[str, Container[str]] = {
    "Files": FileOptions.__annotations__,
    "Columns": ReadOptions.__annotations__,
    "A given tree or model": ("model", "tree", "imitate"),
    "Pruning and folds": ("prune", "confidence", "validation", "alpha", "folds", "seed"),
    "Learning": LearnOptions.__annotations__,
    "What to show": (*ViewOptions.__annotations__, "positive", "title"),
    "Drawing": DrawOptions.__annotations__,
}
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
    hints = get_type_hints(options, include_extras=True)
    return {name: _completed(name, hint) for name, hint in hints.items()}


def _completed(name: str, hint: Any) -> Option:
    annotation, option = get_args(hint)
    titles = (title for title, group in _GROUPS.items() if name in group)
    option = replace(option, name=name, group=next(titles, "Output"))
    if get_origin(annotation) is Sequence:
        return replace(option, kind=list, default=())
    if annotation is bool:
        return replace(option, kind=bool, default=False)
    if type(None) in get_args(annotation):
        annotation = get_args(annotation)[0]
    if get_origin(annotation) is Literal:
        return replace(option, choices=get_args(annotation))
    return replace(option, kind=annotation)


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


def changed(options: type, resolved: Mapping[str, Any]) -> list[Option]:
    """An option of the class is changed if it is given, and not at its default."""
    return [
        option
        for name, option in declared(options).items()
        if resolved.get(name) is not None
        and (option.default is None or resolved[name] != option.default)
    ]


def keyword(option: Option) -> inspect.Parameter:
    return inspect.Parameter(option.name, inspect.Parameter.KEYWORD_ONLY, default=option.default)


def spell_out(function: Function, parameter_of: Callable[[Option], inspect.Parameter]) -> Function:
    """Replace `**options: Unpack[SomeOptions]` in the signature by a parameter for each option."""
    signature = inspect.signature(function)
    *named, options = signature.parameters.values()
    spelt = map(parameter_of, declared(get_args(options.annotation)[0]).values())
    function.__signature__ = signature.replace(parameters=[*named, *spelt])  # type: ignore[attr-defined]
    return function


def with_keywords(function: Function) -> Function:
    """The keywords are spelt out at run time, for help() and for completion in notebooks."""
    return spell_out(function, keyword)
