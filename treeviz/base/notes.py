"""Notes on what was guessed, sent to the `treeviz` logger.

The command line prints them all. In Python, only `warn` is heard until logging is configured.
"""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager

logger = logging.getLogger("treeviz")
note = logger.info
warn = logger.warning


def warn_of_loss(message: str) -> None:
    """Of text that an output lacks, which even --quiet does not hide."""
    logger.warning(message, extra={"is_loss": True})


@contextmanager
def held() -> Iterator[list[logging.LogRecord]]:
    """Keep this thread's notes back until the end, so that those taken from the list go unsaid."""
    records: list[logging.LogRecord] = []
    thread = threading.get_ident()

    def hold(record: logging.LogRecord) -> bool:
        if record.thread == thread:
            records.append(record)
        return record.thread != thread

    logger.addFilter(hold)
    try:
        yield records
    finally:
        logger.removeFilter(hold)
    for record in records:
        logger.handle(record)
