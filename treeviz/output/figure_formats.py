"""A tree or a diff is written in each of the FIGURE_FORMATS."""

from collections.abc import Collection
from typing import Any

from treeviz.base.errors import TreevizError
from treeviz.base.notes import note
from treeviz.figure.fitting import fitted
from treeviz.figure.subject import Subject
from treeviz.output.files import Output, PlainOutput
from treeviz.output.graph.dot import to_dot
from treeviz.output.graph.picture import Picture

FIGURE_FORMATS = ("svg", "png", "pdf", "html", "mmd", "dot", "sql")
"""The first is the default."""
_WAYS_TO_UNFOLD = "--cards N, --depth N, --node N or -o tree.html"


def figure_outputs(subject: Subject[Any], formats: Collection[str]) -> dict[str, Output]:
    """The figure is laid out at most once, however many formats are written from it."""
    options, names = subject.options, set(formats)
    _check_options(subject, names)
    outputs: dict[str, Output] = {}
    if "html" in names:
        from treeviz.output.explorer.page import to_html

        outputs["html"] = PlainOutput(to_html(subject))
    if "sql" in names:
        from treeviz.output.sql.query import to_sql

        outputs["sql"] = PlainOutput(to_sql(subject.trees[0], options))
    if names == set(outputs):
        return outputs
    figure, scene, is_sideways = fitted(subject)
    if figure.is_folded:
        note(folding_advice(subject))
    if "mmd" in names:
        from treeviz.output.mermaid import to_mermaid

        outputs["mmd"] = PlainOutput(to_mermaid(figure, subject.theme, is_sideways))
    if "dot" in names:
        outputs["dot"] = PlainOutput(to_dot(scene, with_graph=True).dot)
    if pictures := names - set(outputs):
        drawings, title = [to_dot(scene)], subject.name_of(figure)
        outputs |= {name: Picture(drawings, name, title, options["dpi"]) for name in pictures}
    return outputs


def _check_options(subject: Subject[Any], formats: set[str]) -> None:
    options, is_outline = subject.options, subject.options["layout"] == "outline"
    if options["rows"] and "html" not in formats:
        raise TreevizError("--rows is for an .html page.")
    if options["page"] is not None and formats <= {"html", "mmd", "sql"}:
        raise TreevizError("--page is for an .svg, .png, .pdf or .dot figure.")
    if is_outline and formats & {"html", "mmd"}:
        raise TreevizError("--layout outline is for an .svg, .png, .pdf or .dot figure.")
    if is_outline and options["direction"] is not None:
        raise TreevizError("--direction is for --layout tree: an outline always runs down.")
    if options["charts"] and (is_outline or "mmd" in formats):
        raise TreevizError("--charts is for the cards of an .svg, .png, .pdf, .dot or .html file.")
    if len(subject.trees) > 1 and (is_outline or "sql" in formats):
        what = "--layout outline" if is_outline else "SQL"
        raise TreevizError(f"{what} is for one tree, not a diff.")


def folding_advice(subject: Subject[Any], ways: str = _WAYS_TO_UNFOLD) -> str:
    advice = f"the tree is folded; see more with {ways}"
    tree, *others = subject.trees
    growth = tree.growth
    is_plain = growth.algorithm == "id3" and not (growth.prune or growth.imported_from)
    if others or subject.has_set_extent or not is_plain:
        return advice
    algorithms = "cart" if tree.schema.is_regression else "cart or c4.5"
    return f"{advice}, or grow a pruned one with --algorithm {algorithms}"
