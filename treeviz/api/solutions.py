"""The worked solution, and the exercise that it answers."""

import re
from base64 import b64encode
from collections.abc import Callable
from pathlib import Path
from typing import Any, Self, Unpack

from treeviz.api.keywords import with_keywords
from treeviz.api.trees import Source, tree_of
from treeviz.base import progress
from treeviz.base.errors import TreevizError
from treeviz.base.files import (
    STANDARD_STREAM,
    FilePath,
    expanded,
    is_stream,
    protect_inputs,
    write_files,
)
from treeviz.base.notes import note
from treeviz.options.commands import ExplainOptions
from treeviz.options.drawing import ViewOptions
from treeviz.options.resolving import only, resolve
from treeviz.output.documents import WRITERS
from treeviz.output.formats import format_of
from treeviz.output.graph.dot import to_dot
from treeviz.output.graph.picture import Picture
from treeviz.output.graph.stamp import is_stamped
from treeviz.output.plain import document_text
from treeviz.report.document import Block
from treeviz.report.ending import ending, on_paper, on_screen
from treeviz.report.exercise import exercise
from treeviz.report.solution import is_one_node, solution
from treeviz.tree.tree import Tree

_PICTURE_FORMATS = {"md": "svg", "tex": "pdf"}
_SCREEN_DPI = 96


class Explanation(str):
    """Text that a notebook displays as typeset Markdown."""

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
    data: Source, output: FilePath | None = None, **options: Unpack[ExplainOptions]
) -> Explanation:
    """The worked solution as text, Markdown or LaTeX, also written to `output` if that is given.

    Beside a Markdown or LaTeX file goes the figure that it ends with.
    """
    options = resolve(ExplainOptions, options)
    name = format_of(output or STANDARD_STREAM, options["format"], WRITERS)
    protect_inputs([data, options["validation"]], [output or STANDARD_STREAM])
    tree = tree_of(data, options)
    if tree.table is None:
        raise TreevizError(
            "explain needs the table, whose cells a saved tree does not keep. "
            "Give it the table, or see the saved tree's steps with build --trace."
        )
    progress.report("Explaining")
    body = list((exercise if options["blank"] else solution)(tree, tree.table, options))
    view = only(ViewOptions, options)
    has_tree = not options["blank"] and not is_one_node(options)

    def blocks(picture: str | None) -> list[Block]:
        return [*body, *ending(tree, view, picture)] if has_tree else body

    def for_a_notebook() -> str:
        png = b64encode(_picture(tree, view, "png")).decode() if has_tree else ""
        return WRITERS["md"](blocks(f"data:image/png;base64,{png}"))

    pictures: dict[FilePath, bytes] = {}
    if has_tree and name in _PICTURE_FORMATS and output is not None and not is_stream(output):
        path = _picture_path(Path(output), _PICTURE_FORMATS[name])
        pictures[path] = _picture(tree, view, _PICTURE_FORMATS[name])
    document = blocks(next((Path(path).name for path in pictures), None))
    text = WRITERS[name](document)
    if output is not None:
        write_files({output: text.encode(), **pictures})
    for picture in pictures:
        note(f"its figure is {picture}; keep the two files together")
    return Explanation(text, for_a_notebook, document if name == "txt" else None)


def _picture(tree: Tree, view: ViewOptions, file_format: str) -> bytes:
    scene = (on_paper if file_format == "pdf" else on_screen)(tree, view)
    return Picture(to_dot(scene), file_format, tree.schema.target, _SCREEN_DPI).content()


def _picture_path(document: Path, file_format: str) -> Path:
    """The user did not name this file, so only an earlier figure may be replaced."""
    # TeX cannot read a file with some signs in its name.
    stem = re.sub(r"[^\w .+-]|(?<= ) ", "-", document.stem)
    path = document.with_name(f"{stem}-tree.{file_format}")
    if expanded(path).exists() and not is_stamped(expanded(path)):
        raise TreevizError(
            f"the figure would replace {path}, which treeviz did not draw. "
            "Move that file, or choose another name for the output."
        )
    return path
