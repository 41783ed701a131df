"""The terminal shows results, notes and progress."""

import io
import logging
import os
import shutil
import sys
import threading
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from math import inf
from pathlib import Path

import typer

from treeviz.base import progress
from treeviz.base.files import is_terminal, standard_output
from treeviz.base.notes import held, logger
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


def uses_colour() -> bool:
    return is_terminal(sys.stdout) and not os.environ.get("NO_COLOR")


def line_width() -> float:
    """Lines are not wrapped for a file or a pipe, where a search expects them whole."""
    return shutil.get_terminal_size().columns if is_terminal(sys.stdout) else inf


@contextmanager
def working(quiet: bool) -> Iterator[None]:
    """Show progress if the work is long. Notes wait for success, so that an error stands alone."""
    level = logger.level
    logger.setLevel(logging.INFO)
    try:
        with held() as notes, nullcontext() if quiet else _progress_bar():
            yield
            told = [each for each in notes if not quiet or hasattr(each, "is_loss")]
            notes.clear()
    finally:
        logger.setLevel(level)
    for line in _lines(told):
        write_aside(f"{visible(line)}\n")


def _lines(notes: Iterable[logging.LogRecord]) -> Iterator[str]:
    """Tell each note once, under one mention of its files, and the warnings after all the notes.

    A message begins with the file that it is about, if any: "a.csv: 2 missing cells".
    """
    files_of: dict[tuple[str, str], list[str]] = defaultdict(list)
    for record in notes:
        *file, text = record.getMessage().split(": ", 1)
        files_of["warning" if record.levelno > logging.INFO else "note", text] += file
    names = _short_names({file for files in files_of.values() for file in files})
    texts_of: dict[tuple[str, str], list[str]] = defaultdict(list)
    for (kind, text), files in files_of.items():
        texts_of[kind, " and ".join(names[file] for file in dict.fromkeys(files))].append(text)
    is_named = False
    for (kind, about), texts in sorted(texts_of.items(), key=lambda group: group[0][0]):
        for at, text in enumerate(texts):
            if at and about and kind == "note":
                yield f"      {text}"
            elif about and not (is_named and len(names) == 1):
                is_named = True
                yield f"{kind}: {about}: {text}"
            else:
                yield f"{kind}: {text}"


def _short_names(paths: set[str]) -> dict[str, str]:
    """Files go by their own names, unless only their folders tell them apart."""
    # Path.is_file raises for a text that is too long to be a name.
    names = {path: Path(path).name if os.path.isfile(path) else path for path in paths}  # noqa: PTH113
    return names if len(set(names.values())) == len(names) else {path: path for path in paths}


@contextmanager
def _progress_bar() -> Iterator[None]:
    finished = threading.Event()

    def show() -> None:
        if not is_terminal(sys.stderr) or finished.wait(_PATIENCE_SECONDS):
            return
        from rich.console import Console
        from rich.progress import BarColumn, Progress, TimeElapsedColumn

        columns = "{task.description}", BarColumn(), TimeElapsedColumn()
        console = Console(stderr=True)
        with Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
            bar.add_task("", total=None)
            task = bar.tasks[0]
            while not finished.wait(0.1):
                task.description, task.completed, task.total = progress.latest

    thread = threading.Thread(target=show, daemon=True)
    thread.start()
    try:
        yield
    finally:
        finished.set()
        thread.join()
