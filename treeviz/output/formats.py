"""The figure formats: which a file name asks for, and how each is written."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from treeviz.errors import TreevizError, quoted
from treeviz.figure.model import Figure
from treeviz.figure.themes import THEMES
from treeviz.files import STANDARD_STREAM
from treeviz.options import DrawOptions, FilePath
from treeviz.output.graph.dot import to_dot
from treeviz.output.graph.picture import Picture

FIGURE_FORMATS = ("svg", "png", "pdf", "dot")
_ALIASES = {
    "gv": "dot",
    "mermaid": "mmd",
    "htm": "html",
    "markdown": "md",
    "latex": "tex",
    "text": "txt",
}


class Output(Protocol):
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


def format_of(path: FilePath, given: str | None, formats: Collection[str]) -> str:
    """The extension decides. Without one that is known, `--format` does."""
    choices = ", ".join(formats)
    extension = _canonical(Path(path).suffix)
    if given is not None and _canonical(given) not in formats:
        raise TreevizError(f"there is no format {quoted(given)}. Choose from: {choices}.")
    if extension in formats:
        if given is not None and _canonical(given) != extension:
            raise TreevizError(f"--format {given} contradicts the extension of {path}.")
        return extension
    if given is None and str(path) != STANDARD_STREAM:
        raise TreevizError(f"cannot tell the format of {path}. End its name in one of: {choices}.")
    return _canonical(given or next(iter(formats)))


def _canonical(name: str) -> str:
    name = name.lower().lstrip(".")
    return _ALIASES.get(name, name)


def figure_outputs(
    figure: Figure, formats: Collection[str], options: DrawOptions
) -> dict[str, Output]:
    drawing = to_dot(figure, THEMES[options["theme"]], options["direction"])
    return {
        name: TextOutput(drawing.dot)
        if name == "dot"
        else Picture(drawing, name, figure.title, options["dpi"])
        for name in formats
    }
