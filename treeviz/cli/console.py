"""The terminal shows results, notes and progress."""

import io
import logging
import os
import shutil
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from math import inf
from typing import Any

import typer

from treeviz.base import progress
from treeviz.base.files import is_terminal, standard_output
from treeviz.base.notes import logger
from treeviz.base.text import visible

_PATIENCE_SECONDS = 1.0


def set_encodings() -> None:
    """A terminal keeps its own encoding. Pipes and files get UTF-8, on every platform."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")


def write(text: str) -> None:
    if text:
        with standard_output() as stream:
            typer.echo(text, stream, nl=False)


def write_aside(text: str) -> None:
    """Write to standard error. If that fails there is nowhere to say so, and the result stands."""
    if sys.stderr is not None:
        with suppress(OSError):
            typer.echo(text, sys.stderr, nl=False)


def tell(kind: str, message: str) -> None:
    write_aside(f"{kind}: {visible(message)}\n")


def uses_colour() -> bool:
    return is_terminal(sys.stdout) and not os.environ.get("NO_COLOR")


class _Notes(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self.kinds: dict[str, str] = {}
        """Notes are kept by their message, so that each is told once."""

    def emit(self, record: logging.LogRecord) -> None:
        self.kinds[record.getMessage()] = "warning" if hasattr(record, "is_loss") else "note"


@contextmanager
def working(quiet: bool) -> Iterator[None]:
    """Show progress if the work is long. Notes wait for success, so that an error stands alone."""
    notes, level = _Notes(), logger.level
    logger.addHandler(notes)
    logger.setLevel(logging.INFO)
    try:
        with _progress_bar(not quiet and is_terminal(sys.stderr)):
            yield
    finally:
        logger.removeHandler(notes)
        logger.setLevel(level)
    for message, kind in notes.kinds.items():
        if kind == "warning" or not quiet:
            tell(kind, message)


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


def line_width() -> float:
    """Lines are not wrapped for a file or a pipe, where a search expects them whole."""
    return shutil.get_terminal_size().columns if is_terminal(sys.stdout) else inf
