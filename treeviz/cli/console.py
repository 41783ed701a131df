"""The terminal shows results, notes and progress."""

import io
import logging
import os
import shutil
import sys
import threading
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from math import inf
from pathlib import Path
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
    """A message begins with the file that it is about, if any: "a.csv: 2 missing cells"."""

    def __init__(self, quiet: bool) -> None:
        super().__init__()
        self._quiet = quiet
        self._files: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
        """Each kind and text has the files that it was said of, so that it is told once."""

    def emit(self, record: logging.LogRecord) -> None:
        if self._quiet and not hasattr(record, "is_loss"):
            return
        message = record.getMessage()
        file, text = message.split(": ", 1) if ": " in message else ("", message)
        self._files["warning" if record.levelno > logging.INFO else "note", text][file] = None

    def lines(self) -> Iterator[str]:
        """Put a file's notes under one mention of it, and the warnings after all the notes."""
        names = _short_names({file for files in self._files.values() for file in files if file})
        groups: dict[tuple[str, str], list[str]] = defaultdict(list)
        for (kind, text), files in self._files.items():
            groups[kind, " and ".join(names[file] for file in files if file)].append(text)
        is_named = False
        for (kind, about), texts in sorted(groups.items(), key=lambda group: group[0][0]):
            for at, text in enumerate(texts):
                if at and about and kind == "note":
                    yield f"      {text}"
                elif about and not (is_named and len(names) == 1):
                    is_named = True
                    yield f"{kind}: {about}: {text}"
                else:
                    yield f"{kind}: {text}"


def _short_names(paths: Collection[str]) -> dict[str, str]:
    """Files go by their own names, unless only their folders tell them apart."""
    # Path.is_file raises for a text that is too long to be a name.
    names = {path: Path(path).name if os.path.isfile(path) else path for path in paths}  # noqa: PTH113
    return names if len(set(names.values())) == len(names) else {path: path for path in paths}


@contextmanager
def working(quiet: bool) -> Iterator[None]:
    """Show progress if the work is long. Notes wait for success, so that an error stands alone."""
    notes, level = _Notes(quiet), logger.level
    logger.addHandler(notes)
    logger.setLevel(logging.INFO)
    try:
        with _progress_bar(not quiet and is_terminal(sys.stderr)):
            yield
    finally:
        logger.removeHandler(notes)
        logger.setLevel(level)
    for line in notes.lines():
        write_aside(f"{visible(line)}\n")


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
