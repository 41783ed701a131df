"""From the keywords given to a checked value for every option."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import (
    Any,
    Literal,
    TypeVar,
    cast,
    get_args,
    get_origin,
    get_type_hints,
)

from treeviz.base.errors import TreevizError, quoted, suggestion
from treeviz.options.commands import ExerciseOptions, FormatOptions, OutputOptions, StepOptions
from treeviz.options.drawing import (
    CardOptions,
    DrawOptions,
    PictureOptions,
    ViewOptions,
    WordOptions,
)
from treeviz.options.learning import LearnOptions
from treeviz.options.option import Option
from treeviz.options.reading import FileOptions, ReadOptions
from treeviz.options.sql import SqlOptions

_GROUPS = (
    FileOptions,
    ReadOptions,
    LearnOptions,
    WordOptions,
    ViewOptions,
    PictureOptions,
    CardOptions,
    DrawOptions,
    ExerciseOptions,
    FormatOptions,
    OutputOptions,
    StepOptions,
    SqlOptions,
)
_OPPOSITES = (
    ("id", "no_id"),
    ("weight", "no_weight"),
    ("count", "no_weight"),
    ("fold_case", "keep_case"),
)
Options = TypeVar("Options", bound=Mapping[str, object])


@cache
def declared(options: type) -> dict[str, Option]:
    """The options of a class, by keyword."""
    return {name: _completed(name, hint) for name, hint in _hints(options).items()}


def _hints(options: type) -> dict[str, Any]:
    return get_type_hints(options, include_extras=True)


def _completed(name: str, hint: Any) -> Option:
    annotation, option = get_args(hint)
    group = next(str(group.__doc__) for group in _GROUPS if name in group.__annotations__)
    option = replace(option, name=name, group=group)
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
    """Those of a class's options that are given, and not at their defaults."""
    return [
        option
        for name, option in declared(options).items()
        if resolved.get(name) is not None
        and (option.default is None or resolved[name] != option.default)
    ]
