"""Standard input and output, which may be closed, full, or a pipe whose reader has gone."""

import errno
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TextIO

from treeviz.base.errors import TreevizError


def read_standard_input() -> bytes:
    if sys.stdin is None:
        raise TreevizError("cannot read standard input: it is closed.")
    return sys.stdin.buffer.read()


@contextmanager
def standard_output() -> Iterator[TextIO]:
    """A reader that stops early, as `head` does, has all that it wants, so that is no failure."""
    if sys.stdout is None:
        raise TreevizError("cannot write to standard output: it is closed.")
    try:
        yield sys.stdout
        sys.stdout.flush()
    except OSError as error:
        if not _is_closed_pipe(error):
            raise TreevizError(f"cannot write to standard output: {error.strerror}.") from None


def _is_closed_pipe(error: OSError) -> bool:
    return error.errno == errno.EPIPE or (sys.platform == "win32" and error.errno == errno.EINVAL)


def is_terminal(stream: TextIO | None) -> bool:
    return stream is not None and stream.isatty()
