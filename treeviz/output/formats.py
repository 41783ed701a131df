"""The figure formats: which a file name asks for, and how each is written."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Protocol

from treeviz.base.errors import TreevizError, quoted
from treeviz.base.files import FilePath, is_stream
from treeviz.base.notes import note
from treeviz.figure.scene.tree import Setting, TreeArrangement
from treeviz.figure.subject import Subject
from treeviz.figure.themes import THEMES
from treeviz.output.graph.dot import to_dot
from treeviz.output.graph.picture import Picture
from treeviz.output.mermaid import to_mermaid

FIGURE_FORMATS = ("svg", "png", "pdf", "html", "mmd", "dot")
FOLDING_ADVICE = "the tree is folded; see more with --cards N, --depth N, --node N or -o tree.html"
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
    if given is None and not is_stream(path):
        raise TreevizError(f"cannot tell the format of {path}. End its name in one of: {choices}.")
    return _canonical(given or next(iter(formats)))


def _canonical(name: str) -> str:
    name = name.lower().lstrip(".")
    return _ALIASES.get(name, name)


def figure_outputs(subject: Subject[Any], formats: Collection[str]) -> dict[str, Output]:
    options, shown = subject.options, subject.select()
    if options["rows"] and "html" not in formats:
        raise TreevizError("--rows is for an .html page.")
    figure, theme = subject.figure_of(shown), THEMES[options["theme"]]
    if figure.is_folded and set(formats) != {"html"}:
        note(FOLDING_ADVICE)
    setting = Setting(theme, options["direction"] == "right")
    drawing = cache(lambda: to_dot(TreeArrangement(figure, setting).scene()))
    outputs: dict[str, Output] = {}
    for name in formats:
        if name == "html":
            from treeviz.output.explorer.page import to_html

            outputs[name] = TextOutput(to_html(subject, shown, figure))
        elif name == "mmd":
            outputs[name] = TextOutput(to_mermaid(figure, theme, options["direction"]))
        elif name == "dot":
            outputs[name] = TextOutput(drawing().dot)
        else:
            outputs[name] = Picture(drawing(), name, subject.name_of(figure), options["dpi"])
    return outputs
