"""The figure formats: which a file name asks for, and how each is written."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Protocol

from treeviz.base.errors import TreevizError, quoted
from treeviz.base.files import FilePath, is_stream
from treeviz.base.notes import note
from treeviz.figure.fitting import fitted
from treeviz.figure.subject import Subject
from treeviz.figure.themes import THEMES
from treeviz.output.graph.dot import to_dot
from treeviz.output.graph.picture import Picture
from treeviz.output.mermaid import to_mermaid

FIGURE_FORMATS = ("svg", "png", "pdf", "html", "mmd", "dot")
_FOLDING_ADVICE = "the tree is folded; see more with --cards N, --depth N, --node N or -o tree.html"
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


def folding_advice(subject: Subject[Any]) -> str:
    tree, *others = subject.trees
    growth = tree.growth
    is_plain = growth.algorithm == "id3" and not (growth.prune or growth.imported_from)
    if others or subject.has_set_extent or not is_plain:
        return _FOLDING_ADVICE
    algorithms = "cart" if tree.schema.is_regression else "cart or c4.5"
    return f"{_FOLDING_ADVICE}, or grow a pruned one with --algorithm {algorithms}"


def figure_outputs(subject: Subject[Any], formats: Collection[str]) -> dict[str, Output]:
    options = subject.options
    if options["rows"] and "html" not in formats:
        raise TreevizError("--rows is for an .html page.")
    if options["page"] is not None and set(formats) <= {"html", "mmd"}:
        raise TreevizError("--page is for an .svg, .png, .pdf or .dot figure.")
    if options["layout"] == "outline" and {"html", "mmd"} & set(formats):
        raise TreevizError("--layout outline is for an .svg, .png, .pdf or .dot figure.")
    if options["charts"] and (options["layout"] == "outline" or "mmd" in formats):
        raise TreevizError("--charts is for the cards of an .svg, .png, .pdf, .dot or .html file.")
    outputs: dict[str, Output] = {}
    if "html" in formats:
        from treeviz.output.explorer.page import to_html

        outputs["html"] = TextOutput(to_html(subject))
    still = [name for name in formats if name != "html"]
    if not still:
        return outputs
    figure, scene, is_sideways = fitted(subject)
    if figure.is_folded:
        note(folding_advice(subject))
    drawing = cache(lambda: to_dot(scene))
    for name in still:
        if name == "mmd":
            outputs[name] = TextOutput(to_mermaid(figure, THEMES[options["theme"]], is_sideways))
        elif name == "dot":
            outputs[name] = TextOutput(to_dot(scene, with_graph=True).dot)
        else:
            outputs[name] = Picture([drawing()], name, subject.name_of(figure), options["dpi"])
    return outputs
