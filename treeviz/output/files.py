"""Outputs become files here: a name gives the format, and `deliver` writes or checks them.

Side files are those that the user did not name: a report's figures, and numbered frames. One is
replaced or removed only if treeviz wrote it as a side file under that name, and nobody has changed
it. The name tells the kind of command, since a figure's ends in a word and a frame's in a number.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from os.path import lexists
from pathlib import Path
from typing import Any, Protocol, cast

from treeviz.base.errors import TreevizError, quoted
from treeviz.base.files import FilePath, expanded, is_path, is_stream, write_files
from treeviz.base.notes import note
from treeviz.options.commands import SqlOptions
from treeviz.options.drawing import WordOptions
from treeviz.options.resolving import changed
from treeviz.output.graph.stamp import has_stamp, stamped, unstamped

_ALIASES = {
    "gv": "dot",
    "mermaid": "mmd",
    "htm": "html",
    "markdown": "md",
    "latex": "tex",
    "text": "txt",
}


class Output(Protocol):
    """An Output is a file's content, and the test by which `--check` finds it current."""

    def content(self) -> bytes: ...
    def is_current(self, existing: bytes) -> bool: ...


@dataclass(frozen=True)
class TextOutput:
    text: str

    def content(self) -> bytes:
        return self.text.encode()

    def is_current(self, existing: bytes) -> bool:
        # Git may have checked the file out with Windows line ends.
        return existing.replace(b"\r\n", b"\n") == self.content()


@dataclass(frozen=True)
class BytesOutput:
    data: bytes

    def content(self) -> bytes:
        return self.data

    def is_current(self, existing: bytes) -> bool:
        return existing == self.data


@dataclass(frozen=True)
class SideFile:
    """A side file is a picture with a second stamp, made from its name and its own bytes."""

    picture: Output
    format: str
    name: str

    def content(self) -> bytes:
        return stamped(self.picture.content(), self.format, self.name)

    def is_current(self, existing: bytes) -> bool:
        is_side_file = has_stamp(existing, self.format, self.name)
        return is_side_file and self.picture.is_current(unstamped(existing, self.format))


def format_of(path: FilePath, given: str | None, formats: Collection[str]) -> str:
    """A file's format is told by its extension or, if that is unknown, by `--format`."""
    choices = ", ".join(formats)
    extension = _canonical(Path(path).suffix)
    if given is not None and _canonical(given) not in formats:
        raise TreevizError(f"there is no format {quoted(given)}. Choose from: {choices}.")
    if extension in formats:
        if given is not None and _canonical(given) != extension:
            raise TreevizError(f"--format {given} contradicts the extension of {path}.")
        return extension
    if given is None and not is_stream(path):
        raise TreevizError(f"cannot tell the format of {path}. End its name in one of: {choices}.")
    return _canonical(given or next(iter(formats)))


def _canonical(name: str) -> str:
    name = name.lower().lstrip(".")
    return _ALIASES.get(name, name)


def as_paths(output: FilePath | Sequence[FilePath] | None) -> list[FilePath]:
    return [output] if is_path(output) else list(cast(Sequence[FilePath], output or ()))


def deliver(
    outputs: Mapping[FilePath, Output], only_check: bool = False, earlier: Iterable[Path] = ()
) -> list[Path]:
    """Write the outputs and return their paths, or only return those that are stale.

    `earlier` is where an earlier run may have left side files, which would now mislead.
    """
    unneeded = (path for path in dict.fromkeys(earlier) if path not in outputs)
    leftovers = list(filter(_is_untouched_side_file, unneeded))
    if not only_check:
        _protect_users_files(outputs)
        write_files({path: output.content() for path, output in outputs.items()}, leftovers)
        return [Path(path) for path in outputs]
    if any(map(is_stream, outputs)):
        raise TreevizError("--check compares files, so -o must name one.")
    stale = [Path(path) for path, output in outputs.items() if not _is_current(Path(path), output)]
    return stale + leftovers


def _is_current(path: Path, output: Output) -> bool:
    try:
        return output.is_current(expanded(path).read_bytes())
    except OSError:
        return False


def _is_untouched_side_file(path: FilePath) -> bool:
    file = expanded(path)
    try:
        content = file.read_bytes() if file.is_file() and not file.is_symlink() else b""
    except OSError:
        return False
    return any(has_stamp(content, each, file.name) for each in ("svg", "png", "pdf"))


def _protect_users_files(outputs: Mapping[FilePath, Output]) -> None:
    for path, output in outputs.items():
        is_taken = isinstance(output, SideFile) and lexists(expanded(path))
        if is_taken and not _is_untouched_side_file(path):
            raise TreevizError(
                f"{Path(path)} is in the way: this command did not write it, or it has been "
                "changed since. Move or delete it, or choose another name for the output."
            )


def check_sql_options(formats: Collection[str], options: Mapping[str, Any]) -> None:
    """Refuse SQL's options without SQL, and note a precision that no output would use."""
    for option in () if "sql" in formats else changed(SqlOptions, options):
        raise TreevizError(f"{option.flag} is for SQL: add -o tree.sql.")
    has_positive = options["positive"] is not None
    if set(formats) == {"sql"} and has_positive and options["returns"] != "probability":
        raise TreevizError("in SQL, --positive goes with --returns probability.")
    given = [option.name for option in changed(WordOptions, options)]
    if set(formats) == {"sql"} and "precision" in given:
        note("--precision is not for SQL, which keeps every digit")
