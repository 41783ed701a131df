"""An Option holds its help and its limits. With them, a function's keywords are checked."""

import math
from collections.abc import Callable, Container, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from inspect import Parameter, signature
from numbers import Integral, Real
from typing import Any, Literal, TypeVar, cast, get_args, get_origin

from treeviz.base.errors import TreevizError, listed, quoted, suggestion

# Options are saved as JSON, whose readers lose the last digits of much larger numbers.
_LARGEST = 10**15
_TRUTHS = {"": True, "true": True, "yes": True, "false": False, "no": False}
_OPPOSITES = (
    ("id", "no_id"),
    ("weight", "no_weight"),
    ("count", "no_weight"),
    ("fold_case", "keep_case"),
)
Function = TypeVar("Function", bound=Callable[..., Any])
Options = TypeVar("Options", bound=Mapping[str, object])


@dataclass(frozen=True)
class Option:
    help: str
    metavar: str | None = None
    default: Any = None
    least: float = 0
    most: float = math.inf
    # `of` fills these in from the declaration.
    name: str = ""
    kind: type = str
    choices: tuple[str, ...] = ()

    @staticmethod
    @cache
    def of(name: str, declaration: Any) -> "Option":
        """Complete the Option in a declaration such as `Annotated[int | None, Option(...)]`."""
        kind, option = get_args(declaration)
        if type(None) in get_args(kind):
            kind = get_args(kind)[0]
        if get_origin(kind) is Literal:
            return replace(option, name=name, choices=get_args(kind))
        if get_origin(kind) is Sequence:
            return replace(option, name=name, kind=list, default=())
        default = False if kind is bool else option.default
        return replace(option, name=name, kind=kind, default=default)

    @property
    def flag(self) -> str:
        return "--" + self.name.replace("_", "-")

    def from_text(self, text: str) -> Any:
        """Read a value that was typed after a flag, or in a page of documentation."""
        if self.kind is bool:
            if text.lower() not in _TRUTHS:
                raise self._refusal("true or false", text)
            return _TRUTHS[text.lower()]
        with suppress(ValueError):
            return self.kind(text) if self.kind in (int, float) else text
        return self.checked(text)

    def checked(self, value: Any) -> Any:
        if value is None:
            return self.default
        if self.choices:
            if value not in self.choices:
                raise self._refusal(f"one of {listed(self.choices)}", value)
            return value
        if self.kind is list:
            is_single = isinstance(value, str) or not hasattr(value, "__iter__")
            return (str(value),) if is_single else tuple(map(str, value))
        if self.kind in (int, float):
            fits = isinstance(value, Integral if self.kind is int else Real)
            if not (fits and self.least <= value <= min(self.most, _LARGEST)):
                most = min(self.most, _LARGEST) if fits and value > _LARGEST else self.most
                span = "up" if most == math.inf else f"to {most:,}"
                number = "a whole number" if self.kind is int else "a number"
                raise self._refusal(f"{number} from {self.least} {span}", value)
        return value if self.kind is object else self.kind(value)

    def _refusal(self, wanted: str, value: object) -> TreevizError:
        return TreevizError(f"{self.flag} takes {wanted}, not {quoted(value)}.")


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


def without(given: Options, names: Container[str]) -> Options:
    return cast(Options, {name: value for name, value in given.items() if name not in names})


def changed(options: type, resolved: Mapping[str, Any]) -> list[Option]:
    """An option of the class is changed if it is given, and not at its default."""
    return [
        option
        for name, option in declared(options).items()
        if resolved.get(name) is not None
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


def split_lists(items: Sequence[str], unsplit: Container[str] = ()) -> list[str]:
    """Split `a,b` lists, except for names that have a comma of their own."""
    return [
        part.strip()
        for item in items
        for part in ([item] if item in unsplit else item.replace("，", ",").split(","))
        if part.strip()
    ]
