"""A tree or a diff has a writer for each extension, listed in FIGURE_FORMATS."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from treeviz.base.errors import TreevizError
from treeviz.base.notes import note
from treeviz.figure.fitting import FittedFigure, fitted
from treeviz.figure.subject import Subject
from treeviz.output.files import Output, TextOutput
from treeviz.output.graph.dot import DotGraph, to_dot
from treeviz.output.graph.picture import Picture

_FOLDING_ADVICE = "the tree is folded; see more with --cards N, --depth N, --node N or -o tree.html"


def folding_advice(subject: Subject[Any]) -> str:
    tree, *others = subject.trees
    growth = tree.growth
    is_plain = growth.algorithm == "id3" and not (growth.prune or growth.imported_from)
    if others or subject.has_set_extent or not is_plain:
        return _FOLDING_ADVICE
    algorithms = "cart" if tree.schema.is_regression else "cart or c4.5"
    return f"{_FOLDING_ADVICE}, or grow a pruned one with --algorithm {algorithms}"


@dataclass
class Rendering:
    """A Rendering lays a subject out at most once, however many formats are written from it."""

    subject: Subject[Any]

    @cached_property
    def layout(self) -> FittedFigure:
        layout = fitted(self.subject)
        if layout.figure.is_folded:
            note(folding_advice(self.subject))
        return layout

    @cached_property
    def drawing(self) -> DotGraph:
        return to_dot(self.layout.scene)

    def picture(self, file_format: str) -> Picture:
        title = self.subject.name_of(self.layout.figure)
        return Picture([self.drawing], file_format, title, self.subject.options["dpi"])


def _html(rendering: Rendering) -> Output:
    from treeviz.output.explorer.page import to_html

    return TextOutput(to_html(rendering.subject))


def _mermaid(rendering: Rendering) -> Output:
    from treeviz.output.mermaid import to_mermaid

    figure, _, is_sideways = rendering.layout
    return TextOutput(to_mermaid(figure, rendering.subject.theme, is_sideways))


def _sql(rendering: Rendering) -> Output:
    from treeviz.output.sql.query import to_sql

    tree, *others = rendering.subject.trees
    if others:
        raise TreevizError("SQL is for one tree, not a diff.")
    return TextOutput(to_sql(tree, rendering.subject.options))


# The first is the default.
FIGURE_FORMATS: dict[str, Callable[[Rendering], Output]] = {
    "svg": lambda rendering: rendering.picture("svg"),
    "png": lambda rendering: rendering.picture("png"),
    "pdf": lambda rendering: rendering.picture("pdf"),
    "html": _html,
    "mmd": _mermaid,
    "dot": lambda rendering: TextOutput(to_dot(rendering.layout.scene, with_graph=True).dot),
    "sql": _sql,
}


def figure_outputs(subject: Subject[Any], formats: Collection[str]) -> dict[str, Output]:
    options = subject.options
    if options["rows"] and "html" not in formats:
        raise TreevizError("--rows is for an .html page.")
    if options["page"] is not None and set(formats) <= {"html", "mmd", "sql"}:
        raise TreevizError("--page is for an .svg, .png, .pdf or .dot figure.")
    if options["layout"] == "outline" and {"html", "mmd"} & set(formats):
        raise TreevizError("--layout outline is for an .svg, .png, .pdf or .dot figure.")
    if options["charts"] and (options["layout"] == "outline" or "mmd" in formats):
        raise TreevizError("--charts is for the cards of an .svg, .png, .pdf, .dot or .html file.")
    rendering = Rendering(subject)
    return {name: write(rendering) for name, write in FIGURE_FORMATS.items() if name in formats}
