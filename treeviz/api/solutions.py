"""`explain` writes the worked solution, or the exercise that it answers."""

from functools import cache
from typing import Any, Unpack

from treeviz.api.grades import marker_for
from treeviz.api.trees import Source, tree_of
from treeviz.base import progress
from treeviz.base.errors import TreevizError
from treeviz.base.files import STANDARD_STREAM, expanded
from treeviz.base.notes import note, warn
from treeviz.base.text import visible
from treeviz.options.declarations import ExplainOptions, ViewOptions
from treeviz.options.option import only, resolve, with_keywords
from treeviz.output import report_formats
from treeviz.output.files import Paths, output_paths
from treeviz.output.plain import document_text
from treeviz.report.document import Block, Heading, Medium
from treeviz.report.exercise import exercise
from treeviz.report.solution import is_one_node, solution
from treeviz.report.tree_figures import ending
from treeviz.tree.text.reader import WrittenTree


class Explanation(str):
    """An Explanation is text that a notebook displays as typeset Markdown."""

    _report: report_formats.Report
    _is_plain: bool

    def __reduce__(self) -> tuple[Any, ...]:
        return str, (str(self),)

    def on_a_terminal(self, colour: bool, width: float) -> str:
        """Markdown and LaTeX stay as they are."""
        return document_text(self._report("text"), colour, width) if self._is_plain else str(self)

    def _repr_markdown_(self) -> str:
        return report_formats.notebook_markdown(self._report("screen"))


@with_keywords
def explain(data: Source, output: Paths = None, **options: Unpack[ExplainOptions]) -> Explanation:
    """Return the worked solution as text, Markdown or LaTeX, and write it to each `output`.

    Beside a Markdown or LaTeX file goes the figure that it ends with. The text that is returned is
    that of the first output, or plain text if that is Word or PDF.
    """
    options = resolve(ExplainOptions, options)
    paths = output_paths(output, options, data)
    formats = report_formats.formats_of(paths or [STANDARD_STREAM], options["format"])
    first, name = next(iter(formats.items()))
    is_text = name not in ("docx", "pdf")
    if not (paths or is_text):
        raise TreevizError(f"a .{name} report is a file, not text. Name it with output=.")
    # Beside an answer, the root is a rule of the exercise, which the answer may have broken.
    has_model = options["model"] is not None
    tree = tree_of(data, (options | {"root": None}) if has_model else options)
    tree.refuse_if_boosted("explain", "its gains come from the earlier trees' errors. Use render")
    if has_model and options["root"] and tree.is_on_other_rows:
        raise TreevizError("--root is for growing a tree, and --model is already grown.")
    if tree.table is None:
        raise TreevizError(
            "explain needs the table: a saved tree does not keep its samples' attributes. "
            "Give it the table, or see the saved tree's steps with build --trace."
        )
    if options["blank"] and (has_model or tree.is_on_other_rows):
        raise TreevizError("--blank sets the task of growing a tree, and --model is already grown.")
    if options["blank"] and options["top"] is not None:
        note("--top is for the solution; an exercise does not tell which candidates are best")
    progress.report("Explaining")
    findings = None
    if has_model and isinstance(tree.written, WrittenTree):
        findings = list(marker_for(tree.table, options).findings(tree.written, tree))
    if options["blank"]:
        body = list(exercise(tree, options))
    else:
        body = list(solution(tree, options, findings))
    if options["title"]:
        body[0] = Heading(visible(options["title"]), level=1)
    view = only(ViewOptions, options)
    has_tree = not options["blank"] and not is_one_node(options)

    @cache
    def report(medium: Medium) -> list[Block]:
        return [*body, *ending(tree, view, medium)] if has_tree else body

    contents = report_formats.write_report(report, formats, {}) if paths else {}
    for path in paths if options["blank"] else ():
        figure = report_formats.side_paths(path, formats[path]).get("tree")
        if figure and expanded(figure).exists():
            warn(f"{figure} may show the answer; it is kept, because it is not as explain wrote it")
    if not (paths and is_text):
        contents[first] = report_formats.report_content(report("text"), name if is_text else "txt")
    explanation = Explanation(contents[first].decode())
    explanation._report, explanation._is_plain = report, name == "txt"
    return explanation
