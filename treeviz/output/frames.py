"""The frames of `--steps` become the pages of one PDF, a deck, or a numbered picture each."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from treeviz.base.errors import TreevizError, missing_extra
from treeviz.base.files import FilePath, expanded, is_stream
from treeviz.base.notes import note
from treeviz.figure.steps.slides import Slides
from treeviz.figure.subject import Subject
from treeviz.output.figure_formats import folding_advice
from treeviz.output.files import Output, SideFile
from treeviz.output.graph.dot import to_dot
from treeviz.output.graph.picture import Picture

_IN_ONE_FILE = ("pdf", "pptx")


def check_formats(formats: Mapping[FilePath, str]) -> None:
    for path, name in formats.items():
        if name not in (*_IN_ONE_FILE, "png", "svg"):
            raise TreevizError(f"--steps writes .pdf, .pptx, .png or .svg, not .{name}.")
        if expanded(path).is_dir():
            raise TreevizError(f"cannot write {path}: it is a folder, not a file.")
        if name not in _IN_ONE_FILE and is_stream(path):
            raise TreevizError(
                f"--steps writes a .{name} file for each frame, so -o must name one. "
                "For a single stream, add --format pdf."
            )


def frame_outputs(subject: Subject[Any], formats: Mapping[FilePath, str]) -> dict[FilePath, Output]:
    options = subject.options
    if len(subject.trees) > 1:
        raise TreevizError("--steps is for one tree, not a diff.")
    subject.trees[0].refuse_if_boosted("--steps", "the library grew it, in an order of its own")
    if options["layout"] == "outline":
        raise TreevizError("--steps is for --layout tree, not an outline.")
    if options["rows"]:
        raise TreevizError("--rows is for an .html page.")
    if "pptx" in formats.values() and options["page"] not in (None, "slide"):
        raise TreevizError("a deck is 16:9, so its only --page is slide.")
    slides = Slides(subject)
    if slides.figure.is_folded:
        note(folding_advice(subject, "--cards N, --depth N or --node N"))
    has_pictures = set(formats.values()) != {"pptx"}
    drawings = (
        [to_dot(slides.with_caption(frame)) for frame in slides.frames] if has_pictures else []
    )
    title, digits = subject.name_of(slides.figure), max(len(str(len(drawings))), 2)
    outputs: dict[FilePath, Output] = {}
    for path, name in formats.items():
        if name == "pdf":
            outputs[path] = Picture(drawings, name, title)
        elif name == "pptx":
            outputs[path] = _deck(slides, title)
        else:
            for number, drawing in enumerate(drawings, start=1):
                file = Path(path).with_stem(f"{Path(path).stem}-{number:0{digits}}")
                picture = Picture([drawing], name, title, options["dpi"])
                outputs[file] = SideFile(picture, name, file.name)
    return outputs


def _deck(slides: Slides, title: str) -> Output:
    try:
        from treeviz.output.powerpoint import Deck
    except ImportError:
        raise missing_extra("a .pptx deck", "python-pptx") from None
    return Deck(slides, title)


def frame_paths(formats: Mapping[FilePath, str]) -> Iterator[Path]:
    """These are the existing files that are named like frames of these outputs."""
    for path in (Path(path) for path, name in formats.items() if name not in _IN_ONE_FILE):
        pattern = re.compile(rf"{re.escape(path.stem)}-\d{{2,}}{re.escape(path.suffix)}")
        for neighbour in sorted(expanded(path).parent.glob("*")):
            if pattern.fullmatch(neighbour.name):
                yield path.with_name(neighbour.name)
