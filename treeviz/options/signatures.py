"""Spelling out a function's `**options`, as keywords for Python or as flags for the CLI."""

import inspect
from collections.abc import Callable
from typing import Any, TypeVar, get_args

from treeviz.options.option import Option
from treeviz.options.resolving import declared

Function = TypeVar("Function", bound=Callable[..., Any])


def keyword(option: Option) -> inspect.Parameter:
    return inspect.Parameter(option.name, inspect.Parameter.KEYWORD_ONLY, default=option.default)


def spell_out(function: Function, parameter_of: Callable[[Option], inspect.Parameter]) -> Function:
    """Replace `**options: Unpack[SomeOptions]` in the signature by a parameter for each option."""
    signature = inspect.signature(function)
    *named, options = signature.parameters.values()
    spelt = map(parameter_of, declared(get_args(options.annotation)[0]).values())
    function.__signature__ = signature.replace(parameters=[*named, *spelt])  # type: ignore[attr-defined]
    return function
