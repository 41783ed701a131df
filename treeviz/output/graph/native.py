"""The C libraries that pygraphviz carries, for the few calls that it does not wrap."""

import ctypes
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any


@cache
def c_function(library: str, name: str, result: Any, *arguments: Any) -> Callable[..., Any] | None:
    """None if this platform's Graphviz does without the library, as macOS's does without Pango."""
    import pygraphviz

    extension = Path(pygraphviz._graphviz.__file__)
    # Linux and macOS look through all that the extension links to. Windows needs the very file.
    on_windows = extension.parent.with_name("pygraphviz.libs").glob(f"*{library}*.dll")
    for path in (extension, *on_windows):
        with suppress(OSError, AttributeError):
            # PyDLL holds the interpreter's lock during a call, as pygraphviz does.
            function = getattr(ctypes.PyDLL(str(path)), name)
            function.restype, function.argtypes = result, arguments
            return function
    return None


def call(library: str, name: str, *arguments: Any) -> ctypes.c_void_p:
    """Call a function that is known to be there, with ctypes values. Its result is a pointer."""
    function = c_function(library, name, ctypes.c_void_p, *map(type, arguments))
    assert function is not None, name
    return ctypes.c_void_p(function(*arguments))
