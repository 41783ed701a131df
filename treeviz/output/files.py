"""Outputs become files here: a name gives the format, and `deliver` writes or checks them.

Side files are those that the user did not name: a report's figures, and numbered frames. One is
replaced or removed only if treeviz wrote it as a side file under that name, and nobody has changed
it. The name tells the kind of command, since a figure's ends in a word and a frame's in a number.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import product
from os.path import lexists
from pathlib import Path
from typing import Any, NamedTuple, Protocol, cast

from treeviz.base.errors import TreevizError, quoted
from treeviz.base.files import FilePath, expanded, is_path, is_stream, write_files
from treeviz.base.notes import note
from treeviz.options.declarations import SqlOptions, WordOptions
from treeviz.options.option import changed
from treeviz.output.graph.stamp import has_stamp, stamped, unstamped

Paths = FilePath | Sequence[FilePath] | None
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


class PlainOutput(NamedTuple):
    data: str | bytes

    def content(self) -> bytes:
        return self.data.encode() if isinstance(self.data, str) else self.data

    def is_current(self, existing: bytes) -> bool:
        # Git may have checked the file out with Windows line ends.
        return self.content() in (existing, existing.replace(b"\r\n", b"\n"))


class SideFile(NamedTuple):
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


def as_paths(output: Paths) -> list[FilePath]:
    # An open file can be iterated too, but its lines are not paths.
    is_one = is_path(output) or hasattr(output, "read")
    paths = list(cast(Iterable[Any], [output] if is_one else output or ()))
    if not all(map(is_path, paths)):
        raise TreevizError("name a file by its path. To get a figure as bytes, call treeviz.draw.")
    return paths


def output_paths(output: Paths, options: Mapping[str, Any], *sources: object) -> list[FilePath]:
    """List the paths that a command is to write. None may be one of the files that it reads."""
    paths, inputs = as_paths(output), (*sources, options["validation"], options["model"])
    for path, source in product(paths, filter(is_path, inputs)):
        with suppress(OSError):
            if not is_stream(path) and expanded(path).samefile(expanded(source)):
                raise TreevizError(f"{path} is an input. Choose another name for the output.")
    return paths


def deliver(
    outputs: Mapping[FilePath, Output], only_check: bool = False, earlier: Iterable[Path] = ()
) -> list[Path]:
    """Write the outputs and return their paths, or only return those that are stale.

    `earlier` is where an earlier run may have left side files, which would now mislead.
    """
    unneeded = (path for path in dict.fromkeys(earlier) if path not in outputs)
    leftovers = list(filter(_is_untouched_side_file, unneeded))
    if only_check:
        if any(map(is_stream, outputs)):
            raise TreevizError("--check compares files, so -o must name one.")
        stale = (path for path in outputs if not outputs[path].is_current(_existing(path)))
        return [*map(Path, stale), *leftovers]
    for path, output in outputs.items():
        is_taken = isinstance(output, SideFile) and lexists(expanded(path))
        if is_taken and not _is_untouched_side_file(path):
            raise TreevizError(
                f"{Path(path)} is in the way: this command did not write it, or it has been "
                "changed since. Move or delete it, or choose another name for the output."
            )
    write_files({path: output.content() for path, output in outputs.items()}, leftovers)
    return list(map(Path, outputs))


def _existing(path: FilePath) -> bytes:
    with suppress(OSError):
        return expanded(path).read_bytes() if expanded(path).is_file() else b""
    return b""


def _is_untouched_side_file(path: FilePath) -> bool:
    content, file = _existing(path), expanded(path)
    is_stamped = any(has_stamp(content, each, file.name) for each in ("svg", "png", "pdf"))
    return is_stamped and not file.is_symlink()


def check_sql_options(formats: Collection[str], options: Mapping[str, Any]) -> None:
    """Refuse SQL's options without SQL, and note a precision that no output would use."""
    if "sql" not in formats and (given := list(changed(SqlOptions, options))):
        raise TreevizError(f"{given[0].flag} is for SQL: add -o tree.sql.")
    if set(formats) != {"sql"}:
        return
    if options["positive"] is not None and options["returns"] != "probability":
        raise TreevizError("in SQL, --positive goes with --returns probability.")
    if any(option.name == "precision" for option in changed(WordOptions, options)):
        note("--precision is not for SQL, which keeps every digit")
