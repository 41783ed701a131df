"""Notes on what was guessed are sent to the `treeviz` logger.

The command line prints them all. In Python, only `warn` is heard until logging is configured.
"""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

logger = logging.getLogger("treeviz")
note = logger.info
warn = logger.warning
_held: ContextVar[list[logging.LogRecord] | None] = ContextVar("held", default=None)


def warn_of_loss(message: str) -> None:
    """Warn of a row that is left out, or text that an output lacks. --quiet does not hide it."""
    logger.warning(message, extra={"is_loss": True})


@contextmanager
def held() -> Iterator[list[logging.LogRecord]]:
    """Keep this thread's notes back until the end, so that those taken from the list go unsaid."""
    records: list[logging.LogRecord] = []
    token = _held.set(records)
    try:
        yield records
    finally:
        _held.reset(token)
    for record in records:
        logger.handle(record)


def _pass_or_hold(record: logging.LogRecord) -> bool:
    records = _held.get()
    if records is not None:
        records.append(record)
    return records is None


logger.addFilter(_pass_or_hold)
