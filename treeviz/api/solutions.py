"""`explain` writes the worked solution, or the exercise that it answers."""

import re
from base64 import b64encode
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any, Self, Unpack

from treeviz.api.grades import marker_for
from treeviz.api.trees import Source, tree_of
from treeviz.base import progress
from treeviz.base.errors import TreevizError
from treeviz.base.files import STANDARD_STREAM, FilePath, expanded, is_stream, protect_inputs
from treeviz.base.notes import note, warn
from treeviz.base.text import visible
from treeviz.options.commands import ExplainOptions
from treeviz.options.drawing import ViewOptions
from treeviz.options.resolving import only, resolve, with_keywords
from treeviz.output.files import SideFile, TextOutput, as_paths, deliver, format_of
from treeviz.output.graph.dot import to_dot
from treeviz.output.graph.picture import Picture
from treeviz.output.plain import document_text
from treeviz.output.report_formats import REPORT_FORMATS
from treeviz.report.document import Block, Heading
from treeviz.report.ending import ending, on_paper, on_screen
from treeviz.report.exercise import exercise
from treeviz.report.solution import is_one_node, solution
from treeviz.tree.text.reader import WrittenTree
from treeviz.tree.tree import Tree

_PICTURE_FORMATS = {"md": "svg", "tex": "pdf"}


class Explanation(str):
    """An Explanation is text that a notebook displays as typeset Markdown."""

    _markdown: Callable[[], str]
    _plain_blocks: list[Block] | None

    def __new__(
        cls, text: str, markdown: Callable[[], str], plain_blocks: list[Block] | None
    ) -> Self:
        explanation = super().__new__(cls, text)
        explanation._markdown, explanation._plain_blocks = markdown, plain_blocks
        return explanation

    def __reduce__(self) -> tuple[Any, ...]:
        return str, (str(self),)

    def on_a_terminal(self, colour: bool, width: float) -> str:
        """Markdown and LaTeX stay as they are."""
        return document_text(self._plain_blocks, colour, width) if self._plain_blocks else str(self)

    def _repr_markdown_(self) -> str:
        return self._markdown()


@with_keywords
def explain(
    data: Source,
    output: FilePath | Sequence[FilePath] | None = None,
    **options: Unpack[ExplainOptions],
) -> Explanation:
    """Return the worked solution as text, Markdown or LaTeX, and write it to each `output`.

    Beside a Markdown or LaTeX file goes the figure that it ends with. The text that is returned is
    that of the first output.
    """
    options, paths = resolve(ExplainOptions, options), as_paths(output)
    formats = {
        path: format_of(path, options["format"], REPORT_FORMATS)
        for path in paths or [STANDARD_STREAM]
    }
    protect_inputs([data, options["validation"], options["model"]], paths)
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
        body = list(exercise(tree, tree.table, options))
    else:
        body = list(solution(tree, tree.table, options, findings))
    if options["title"]:
        body[0] = Heading(visible(options["title"]), level=1)
    view = only(ViewOptions, options)
    has_tree = not options["blank"] and not is_one_node(options)

    @cache
    def blocks(picture: str | None) -> list[Block]:
        return [*body, *ending(tree, view, picture)] if has_tree else body

    def for_a_notebook() -> str:
        png = b64encode(_picture(tree, view, "png").content()).decode() if has_tree else ""
        return REPORT_FORMATS["md"](blocks(f"data:image/png;base64,{png}"))

    figure_paths = {
        path: _figure_path(Path(path), _PICTURE_FORMATS[name])
        for path, name in formats.items()
        if name in _PICTURE_FORMATS and not is_stream(path)
    }
    texts: dict[FilePath, TextOutput] = {}
    figures: dict[FilePath, SideFile] = {}
    for path, name in formats.items():
        if figure := figure_paths.get(path) if has_tree else None:
            picture = _picture(tree, view, _PICTURE_FORMATS[name])
            figures[figure] = SideFile(picture, picture.format, figure.name)
        texts[path] = TextOutput(REPORT_FORMATS[name](blocks(figure.name if figure else None)))
    if paths:
        deliver({**texts, **figures}, earlier=figure_paths.values())
    for figure in figure_paths.values():
        if has_tree:
            note(f"its figure is {figure}; keep the two files together")
        elif options["blank"] and expanded(figure).exists():
            warn(f"{figure} may show the answer; it is kept, because it is not as explain wrote it")
    first, name = next(iter(formats.items()))
    return Explanation(texts[first].text, for_a_notebook, blocks(None) if name == "txt" else None)


def _picture(tree: Tree, view: ViewOptions, file_format: str) -> Picture:
    scene = (on_paper if file_format == "pdf" else on_screen)(tree, view)
    return Picture([to_dot(scene)], file_format, tree.schema.target)


def _figure_path(document: Path, file_format: str) -> Path:
    # TeX cannot read a file with some signs in its name.
    stem = re.sub(r"[^\w .+-]|(?<= ) ", "-", document.stem)
    return document.with_name(f"{stem}-tree.{file_format}")
