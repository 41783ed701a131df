"""`render`, `draw` and `show` draw a tree or a diff."""

from base64 import b64encode
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, TypeGuard, Unpack, cast

from treeviz.api.trees import Source, refuse_table_options, tree_of
from treeviz.base import progress
from treeviz.base.errors import TreevizError
from treeviz.base.files import STANDARD_STREAM, is_path
from treeviz.base.notes import note, warn
from treeviz.figure.subject import Subject
from treeviz.figure.tree_subject import TreeSubject
from treeviz.options.declarations import (
    BytesOptions,
    DrawOptions,
    FigureOptions,
    PictureOptions,
    RenderOptions,
    WordOptions,
)
from treeviz.options.option import changed, declared, resolve, with_keywords
from treeviz.output.figure_formats import FIGURE_FORMATS, figure_outputs
from treeviz.output.files import Output, Paths, check_sql_options, deliver, format_of, output_paths
from treeviz.output.graph.picture import SCREEN_DPI, Picture
from treeviz.tree.tree import Tree

if TYPE_CHECKING:
    from treeviz.analyse.diff.diff import Diff

Drawable: TypeAlias = "Source | Diff"
Bundle = dict[str, str]
"""A notebook takes a figure by media type."""
# A picture of more points than this would swell the notebook by many megabytes.
_LARGEST_NOTEBOOK_PNG = 6000
_RENDER_FORMATS = (*FIGURE_FORMATS, "pptx")


@with_keywords
def render(source: Drawable, output: Paths = None, **options: Unpack[RenderOptions]) -> list[Path]:
    """Draw a Tree, a Diff, a saved tree or a table to one file or several.

    Returns the files written or, with `check=True`, those that are missing or stale.
    """
    options = resolve(RenderOptions, options)
    output = output or _default_path(source, options["format"], options["steps"])
    paths = output_paths(output, options, source)
    formats = {path: format_of(path, options["format"], _RENDER_FORMATS) for path in paths}
    if "pptx" in formats.values() and not options["steps"]:
        raise TreevizError(
            "a .pptx deck shows the tree growing, so add --steps. "
            "For one picture to put on a slide, write .png or .svg with --page slide."
        )
    check_sql_options(formats.values(), options)
    note_unused_dpi(options, formats.values())
    if options["steps"]:
        from treeviz.output import frames

        frames.check_formats(formats)
        subject = _subject(source, options)
        if subject.trees[0].is_on_other_rows:
            raise TreevizError(
                "--steps shows a tree growing, and this one did not grow on these rows. "
                "Leave out --steps, or give it the table that the tree grew on, without --model."
            )
        pictures = frames.frame_outputs(subject, formats)
        return deliver(pictures, options["check"], frames.frame_paths(formats))
    outputs = _outputs(source, formats.values(), options)
    return deliver({path: outputs[name] for path, name in formats.items()}, options["check"])


@with_keywords
def draw(source: Drawable, format: str = "svg", **options: Unpack[BytesOptions]) -> bytes:
    """Return the figure that `render` would write, as bytes."""
    options = resolve(BytesOptions, options)
    name = format_of(STANDARD_STREAM, format, FIGURE_FORMATS)
    check_sql_options([name], options)
    note_unused_dpi(options, [name])
    return _outputs(source, [name], options)[name].content()


class Display:
    """A Display is a figure that a notebook shows."""

    def __init__(self, bundle: Bundle) -> None:
        self._bundle = bundle

    def __repr__(self) -> str:
        return "<A figure for a notebook. Elsewhere, treeviz.render writes it to a file.>"

    def _repr_mimebundle_(self, **_: Any) -> Bundle:
        return self._bundle


@with_keywords
def show(source: Drawable, **options: Unpack[FigureOptions]) -> Display:
    """Show the figure that `render` would write, from the last line of a notebook's cell."""
    options = resolve(FigureOptions, options)
    if _has_own_dpi(options):
        warn("dpi is for a PNG file, which render writes; a notebook shows the figure as SVG")
    return Display(notebook_display(source, options))


def notebook_display(source: Drawable, options: FigureOptions | None = None) -> Bundle:
    """A notebook that is not trusted hides SVG, so there is a PNG too."""
    options = options or resolve(FigureOptions, {})
    pictures = pictures_of(source, ["svg", "png"], options)
    # A notebook shows a PNG pixel for pixel, so at this resolution it is as large as the SVG.
    png = replace(pictures["png"], dpi=SCREEN_DPI)
    data = {"image/svg+xml": pictures["svg"].content().decode()}
    if max(png.drawings[0].width, png.drawings[0].height) > _LARGEST_NOTEBOOK_PNG:
        return data
    return data | {"image/png": b64encode(png.content()).decode()}


def _subject(source: Drawable, options: FigureOptions) -> Subject[Any]:
    if is_path(source) or isinstance(source, Tree) or not _is_diff(source):
        also_used = ["seed"] if options["stability"] else []
        if options["case"] is not None:
            also_used.append("decimal")
        tree = tree_of(cast(Source, source), options, also_used)
        progress.report("Drawing")
        return TreeSubject(tree, options, options["seed"], options["decimal"])
    from treeviz.figure.diff.subject import DiffSubject

    refuse_table_options(options)
    for option in changed(DrawOptions, options):
        if option.name in ("case", "stability", "positive"):
            raise TreevizError(f"{option.flag} is for one tree, not a diff.")
    progress.report("Drawing")
    return DiffSubject(source, options)


def _is_diff(source: object) -> "TypeGuard[Diff]":
    from treeviz.analyse.diff.diff import Diff

    return isinstance(source, Diff)


def pictures_of(
    source: Drawable, formats: Collection[str], options: FigureOptions
) -> dict[str, Picture]:
    return cast(dict[str, Picture], _outputs(source, formats, options))


def _outputs(
    source: Drawable, formats: Collection[str], options: FigureOptions
) -> dict[str, Output]:
    for option in changed(DrawOptions, options) if set(formats) == {"sql"} else ():
        if option.name not in (*declared(WordOptions), "positive"):
            hint = " For a smaller tree, use --max-depth." if option.name == "depth" else ""
            raise TreevizError(f"{option.flag} is for a figure, not for SQL.{hint}")
    return figure_outputs(_subject(source, options), formats)


def _has_own_dpi(options: PictureOptions) -> bool:
    return options["dpi"] != declared(PictureOptions)["dpi"].default


def note_unused_dpi(options: PictureOptions, formats: Collection[str]) -> None:
    # A journal may ask for 300 dpi of any figure, and a vector picture more than meets that.
    if "png" not in formats and _has_own_dpi(options):
        note("--dpi is for a PNG; the other formats are sharp at any size")


def _default_path(source: Drawable, output_format: str | None, has_steps: bool) -> str:
    name = "tree"
    if is_path(source) and source != STANDARD_STREAM:
        name = Path(source).name.removesuffix(".gz")
    if has_steps:
        name, output_format = f"{Path(name).stem}-steps.pdf", output_format or "pdf"
    return f"{Path(name).stem}.{format_of(STANDARD_STREAM, output_format, _RENDER_FORMATS)}"
