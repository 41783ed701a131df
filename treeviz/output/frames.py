"""The frames of `--steps` become the pages of one PDF, a deck, or a numbered picture each."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from treeviz.base.errors import TreevizError, missing_extra
from treeviz.base.files import FilePath, expanded, is_stream
from treeviz.base.notes import note
from treeviz.figure.steps.frames import Frame, captioned, frames_of
from treeviz.figure.subject import Subject
from treeviz.figure.themes import Theme
from treeviz.output.figure_formats import folding_advice
from treeviz.output.files import Output, SideFile
from treeviz.output.graph.dot import to_dot
from treeviz.output.graph.picture import Picture
from treeviz.output.plain import document_text
from treeviz.report.speaker_notes import speaker_notes
from treeviz.tree.tree import Node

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
    frames, figure, theme = frames_of(subject)
    if figure.is_folded:
        note(folding_advice(subject).replace(", --node N or -o tree.html", " or --node N"))
    drawings = [to_dot(captioned(frame, theme)) for frame in frames]
    title = subject.name_of(figure)
    digits = max(len(str(len(drawings))), 2)
    outputs: dict[FilePath, Output] = {}
    for path, name in formats.items():
        if name == "pdf":
            outputs[path] = Picture(drawings, name, title)
            continue
        if name == "pptx":
            outputs[path] = _deck(frames, subject, theme, title)
            continue
        for number, drawing in enumerate(drawings, start=1):
            file = Path(path).with_stem(f"{Path(path).stem}-{number:0{digits}}")
            outputs[file] = SideFile(
                Picture([drawing], name, title, options["dpi"]), name, file.name
            )
    return outputs


def _deck(frames: Sequence[Frame], subject: Subject[Any], theme: Theme, title: str) -> Output:
    try:
        from treeviz.output.powerpoint import Deck, Slide
    except ImportError:
        raise missing_extra("a .pptx deck", "python-pptx") from None

    @cache
    def notes(node: Node | None) -> str:
        return document_text(speaker_notes(node, subject.options)).strip() if node else ""

    slides = [Slide(*each.caption, to_dot(each.picture), notes(each.node)) for each in frames]
    return Deck(slides, theme, title)


def frame_paths(formats: Mapping[FilePath, str]) -> Iterator[Path]:
    """These are the existing files that are named like frames of these outputs."""
    for path in (Path(path) for path, name in formats.items() if name not in _IN_ONE_FILE):
        pattern = re.compile(rf"{re.escape(path.stem)}-\d{{2,}}{re.escape(path.suffix)}")
        for neighbour in sorted(expanded(path).parent.glob("*")):
            if pattern.fullmatch(neighbour.name):
                yield path.with_name(neighbour.name)
