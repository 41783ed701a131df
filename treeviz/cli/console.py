"""What the terminal shows: results, notes and progress."""

import logging
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TextIO

import typer

from treeviz.base import progress
from treeviz.base.notes import logger
from treeviz.base.text import visible

_PATIENCE_SECONDS = 1.0


def write(text: str, stream: TextIO | None = None) -> None:
    """In the stream's own encoding if that can hold the text, and in UTF-8 if not."""
    stream = stream or sys.stdout
    try:
        text.encode(stream.encoding or "utf-8")
    except UnicodeEncodeError:
        stream.flush()
        stream.buffer.write(text.encode(errors="backslashreplace"))
        stream.buffer.flush()
    else:
        typer.echo(text, stream, nl=False)


def tell(kind: str, message: str) -> None:
    write(f"{kind}: {visible(message)}\n", sys.stderr)


def uses_colour() -> bool:
    return sys.stdout.isatty() and not os.environ.get("NO_COLOR")


class _Notes(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self.messages: dict[str, None] = {}

    def emit(self, record: logging.LogRecord) -> None:
        self.messages[record.getMessage()] = None


@contextmanager
def working(quiet: bool) -> Iterator[None]:
    """Show progress if the work is long. Notes wait for success, so that an error stands alone."""
    notes, level = _Notes(), logger.level
    logger.addHandler(notes)
    logger.setLevel(logging.INFO)
    try:
        with _progress_bar(not quiet and sys.stderr.isatty()):
            yield
    finally:
        logger.removeHandler(notes)
        logger.setLevel(level)
    for message in () if quiet else notes.messages:
        tell("note", message)


@contextmanager
def _progress_bar(is_wanted: bool) -> Iterator[None]:
    if not is_wanted:
        yield
        return
    latest: list[Any] = ["Working", 0, None]
    finished = threading.Event()

    def listen(*state: object) -> None:
        latest[:] = state

    def show() -> None:
        if finished.wait(_PATIENCE_SECONDS):
            return
        from rich.console import Console
        from rich.progress import BarColumn, Progress, TimeElapsedColumn

        columns = "{task.description}", BarColumn(), TimeElapsedColumn()
        console = Console(stderr=True)
        with Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
            bar.add_task("", total=None)
            task = bar.tasks[0]
            while not finished.wait(0.1):
                task.description, task.completed, task.total = latest

    thread = threading.Thread(target=show, daemon=True)
    token = progress.listener.set(listen)
    thread.start()
    try:
        yield
    finally:
        finished.set()
        thread.join()
        progress.listener.reset(token)
