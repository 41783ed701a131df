"""Spelling out `**options` at run time, for help() and for completion in notebooks."""

import inspect
from collections.abc import Callable
from typing import Any, TypeVar, get_args

from treeviz.options.resolving import declared

Function = TypeVar("Function", bound=Callable[..., Any])


def with_keywords(function: Function) -> Function:
    signature = inspect.signature(function)
    *named, options = signature.parameters.values()
    keywords = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=option.default)
        for name, option in declared(get_args(options.annotation)[0]).items()
    ]
    function.__signature__ = signature.replace(parameters=[*named, *keywords])  # type: ignore[attr-defined]
    return function
