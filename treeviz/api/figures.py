"""Drawing a tree or a diff."""

from base64 import b64encode
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, TypeGuard, Unpack, cast

from treeviz.api.keywords import with_keywords
from treeviz.api.trees import Source, refuse_table_options, tree_of
from treeviz.base import progress
from treeviz.base.errors import TreevizError
from treeviz.base.files import (
    STANDARD_STREAM,
    FilePath,
    expanded,
    is_path,
    is_stream,
    protect_inputs,
    write_files,
)
from treeviz.base.notes import note, warn
from treeviz.figure.subject import Subject
from treeviz.figure.tree_figure import TreeSubject
from treeviz.options.commands import BytesOptions, FigureOptions, RenderOptions
from treeviz.options.drawing import DrawOptions, PictureOptions, WordOptions
from treeviz.options.resolving import changed, declared, resolve
from treeviz.options.sql import SqlOptions
from treeviz.output.formats import FIGURE_FORMATS, Output, TextOutput, figure_outputs, format_of
from treeviz.output.graph.picture import SCREEN_DPI, Picture
from treeviz.output.side_files import is_untouched_side_file, protect_users_files
from treeviz.tree.tree import Tree

if TYPE_CHECKING:
    from treeviz.analyse.diff.diff import Diff

Drawable: TypeAlias = "Source | Diff"
Bundle = dict[str, str]
"""For a notebook: the figure by media type."""
# In points. A larger picture would swell the notebook by many megabytes.
_LARGEST_NOTEBOOK_PNG = 6000
_FORMATS = (*FIGURE_FORMATS, "sql")


@with_keywords
def render(
    source: Drawable,
    output: FilePath | Sequence[FilePath] | None = None,
    **options: Unpack[RenderOptions],
) -> list[Path]:
    """Draw a Tree, a Diff, a saved tree or a table to one file or several.

    Returns the files written or, with `check=True`, those that are missing or stale.
    """
    options = resolve(RenderOptions, options)
    paths = as_paths(output) or [_default_path(source, options["format"], options["steps"])]
    formats = {path: format_of(path, options["format"], _FORMATS) for path in paths}
    _check_format_options(options, formats.values())
    protect_inputs([source, options["validation"]], paths)
    if options["steps"]:
        return _render_steps(source, formats, options)
    outputs = figure_outputs_of(source, set(formats.values()), options)
    return deliver({path: outputs[name] for path, name in formats.items()}, options["check"])


@with_keywords
def draw(source: Drawable, format: str = "svg", **options: Unpack[BytesOptions]) -> bytes:
    """The figure that `render` would write, as bytes."""
    options, name = resolve(BytesOptions, options), format_of(STANDARD_STREAM, format, _FORMATS)
    _check_format_options(options, [name])
    return figure_outputs_of(source, [name], options)[name].content()


class Display:
    """A figure that a notebook displays."""

    def __init__(self, bundle: Bundle) -> None:
        self._bundle = bundle

    def __repr__(self) -> str:
        return "<A figure for a notebook. Elsewhere, treeviz.render writes it to a file.>"

    def _repr_mimebundle_(self, **_: Any) -> Bundle:
        return self._bundle


@with_keywords
def show(source: Drawable, **options: Unpack[FigureOptions]) -> Display:
    """The figure that `render` would write, for the last line of a notebook's cell."""
    options = resolve(FigureOptions, options)
    if has_own_dpi(options):
        warn("dpi is for a PNG file, which render writes; a notebook shows the figure as SVG")
    return Display(notebook_display(source, options))


def notebook_display(source: Drawable, options: FigureOptions | None = None) -> Bundle:
    """A notebook that is not trusted hides SVG, so there is a PNG too."""
    options = options or resolve(FigureOptions, {})
    outputs = figure_outputs_of(source, ["svg", "png"], options)
    # A notebook shows a PNG pixel for pixel, so at this resolution it is as large as the SVG.
    png = replace(cast(Picture, outputs["png"]), dpi=SCREEN_DPI)
    data = {"image/svg+xml": outputs["svg"].content().decode()}
    if max(png.drawings[0].width, png.drawings[0].height) > _LARGEST_NOTEBOOK_PNG:
        return data
    return data | {"image/png": b64encode(png.content()).decode()}


def as_paths(output: FilePath | Sequence[FilePath] | None) -> list[FilePath]:
    return (
        [cast(FilePath, output)]
        if is_path(output)
        else list(cast(Sequence[FilePath], output or ()))
    )


def deliver(
    outputs: Mapping[FilePath, Output], only_check: bool = False, earlier: Iterable[Path] = ()
) -> list[Path]:
    """Write the outputs and return their paths, or only return those that are stale.

    `earlier` is where an earlier run may have left side files, which would now mislead.
    """
    unneeded = (path for path in dict.fromkeys(earlier) if path not in outputs)
    leftovers = list(filter(is_untouched_side_file, unneeded))
    if not only_check:
        protect_users_files(outputs)
        write_files({path: output.content() for path, output in outputs.items()}, leftovers)
        return [Path(path) for path in outputs]
    if any(map(is_stream, outputs)):
        raise TreevizError("--check compares files, so -o must name one.")
    stale = [Path(path) for path, output in outputs.items() if not _is_current(Path(path), output)]
    return stale + leftovers


def _render_steps(
    source: Drawable, formats: Mapping[FilePath, str], options: RenderOptions
) -> list[Path]:
    from treeviz.output import frames

    frames.check_formats(formats)
    subject = _subject(source, options)
    progress.report("Drawing")
    outputs = frames.frame_outputs(subject, formats)
    return deliver(outputs, options["check"], frames.frame_paths(formats))


def _is_current(path: Path, output: Output) -> bool:
    try:
        return output.is_current(expanded(path).read_bytes())
    except OSError:
        return False


def _subject(source: Drawable, options: FigureOptions) -> Subject[Any]:
    if is_path(source) or isinstance(source, Tree) or not _is_diff(source):
        also_takes = ["seed"] if options["stability"] else []
        also_takes += [] if options["case"] is None else ["decimal"]
        tree = tree_of(cast(Source, source), options, also_takes)
        return TreeSubject(tree, options, options["seed"], options["decimal"])
    from treeviz.figure.diff_figure import DiffSubject

    refuse_table_options(options)
    if options["case"] is not None or options["stability"]:
        flag = "--stability" if options["stability"] else "--case"
        raise TreevizError(f"{flag} is for one tree, not a diff.")
    return DiffSubject(source, options)


def _is_diff(source: object) -> "TypeGuard[Diff]":
    from treeviz.analyse.diff.diff import Diff

    return isinstance(source, Diff)


def figure_outputs_of(
    source: Drawable, formats: Collection[str], options: FigureOptions
) -> dict[str, Output]:
    if set(formats) == {"sql"}:
        _refuse_drawing_options(options)
    subject = _subject(source, options)
    progress.report("Drawing")
    outputs = figure_outputs(subject, [name for name in formats if name != "sql"])
    if "sql" in formats:
        from treeviz.api.rules import rules_text

        if len(subject.trees) > 1:
            raise TreevizError("SQL is for one tree, not a diff.")
        outputs["sql"] = TextOutput(rules_text(subject.trees[0], "sql", options))
    return outputs


def _check_format_options(options: BytesOptions, formats: Collection[str]) -> None:
    for option in () if "sql" in formats else changed(SqlOptions, options):
        raise TreevizError(f"{option.flag} is for SQL: add -o tree.sql.")
    note_unused_dpi(options, formats)


def has_own_dpi(options: PictureOptions) -> bool:
    return options["dpi"] != declared(PictureOptions)["dpi"].default


def note_unused_dpi(options: PictureOptions, formats: Collection[str]) -> None:
    # A journal may ask for 300 dpi of any figure, and a vector picture more than meets that.
    if "png" not in formats and has_own_dpi(options):
        note("--dpi is for a PNG; the other formats are sharp at any size")


def _refuse_drawing_options(options: FigureOptions) -> None:
    for option in changed(DrawOptions, options):
        if option.name not in declared(WordOptions):
            hint = " For a smaller tree, use --max-depth." if option.name == "depth" else ""
            raise TreevizError(f"{option.flag} is for a figure, not for SQL.{hint}")


def _default_path(source: Drawable, output_format: str | None, has_steps: bool) -> str:
    is_named = is_path(source) and source != STANDARD_STREAM
    name = Path(cast(FilePath, source)).name.removesuffix(".gz") if is_named else "tree"
    if has_steps:
        name, output_format = f"{Path(name).stem}-steps.pdf", output_format or "pdf"
    return f"{Path(name).stem}.{format_of(STANDARD_STREAM, output_format, _FORMATS)}"
