"""Frames as files: the pages of one PDF, or a numbered picture each."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from treeviz.base.errors import TreevizError
from treeviz.base.files import FilePath, expanded, is_stream
from treeviz.base.notes import note
from treeviz.figure.steps.frames import frames_of
from treeviz.figure.subject import Subject
from treeviz.output.formats import Output, folding_advice
from treeviz.output.graph.dot import to_dot
from treeviz.output.graph.picture import Pages, Picture
from treeviz.output.graph.stamp import has_stamp, stamped, unstamped


@dataclass(frozen=True)
class Frame:
    """A second stamp, made from its name alone, tells a later run that this is a frame of ours."""

    picture: Picture
    name: str

    def content(self) -> bytes:
        return stamped(self.picture.content(), self.picture.format, self.name)

    def is_current(self, existing: bytes) -> bool:
        file_format = self.picture.format
        is_frame = has_stamp(existing, file_format, self.name)
        return is_frame and self.picture.is_current(unstamped(existing, file_format))


def check_formats(formats: Mapping[FilePath, str]) -> None:
    for path, name in formats.items():
        if name not in ("pdf", "png", "svg"):
            raise TreevizError(f"--steps writes .pdf, .png or .svg, not .{name}.")
        if expanded(path).is_dir():
            raise TreevizError(f"cannot write {path}: it is a folder, not a file.")
        if name != "pdf" and is_stream(path):
            raise TreevizError(
                f"--steps writes a .{name} file for each frame, so -o must name one. "
                "For a single stream, add --format pdf."
            )


def frame_outputs(subject: Subject[Any], formats: Mapping[FilePath, str]) -> dict[FilePath, Output]:
    options = subject.options
    if len(subject.trees) > 1:
        raise TreevizError("--steps is for one tree, not a diff.")
    if options["layout"] == "outline":
        raise TreevizError("--steps is for --layout tree, not an outline.")
    if options["rows"]:
        raise TreevizError("--rows is for an .html page.")
    scenes, figure = frames_of(subject)
    if figure.is_folded:
        note(folding_advice(subject).replace(", --node N or -o tree.html", " or --node N"))
    drawings, title = list(map(to_dot, scenes)), subject.name_of(figure)
    digits = max(len(str(len(drawings))), 2)
    outputs: dict[FilePath, Output] = {}
    for path, name in formats.items():
        if name == "pdf":
            outputs[path] = Pages(drawings)
            continue
        for number, drawing in enumerate(drawings, start=1):
            file = Path(path).with_stem(f"{Path(path).stem}-{number:0{digits}}")
            outputs[file] = Frame(Picture(drawing, name, title, options["dpi"]), file.name)
    return outputs


def protect_others(outputs: Mapping[FilePath, Output]) -> None:
    """The user named step.png, and may not have thought of a step-01.png of their own."""
    for path, output in outputs.items():
        with suppress(OSError):
            if isinstance(output, Frame) and b"treeviz" not in expanded(path).read_bytes():
                raise TreevizError(
                    f"a frame would replace {path}, which treeviz did not draw. "
                    "Move it, or choose another name for the output."
                )


def leftovers(formats: Mapping[FilePath, str], current: Collection[FilePath]) -> Iterator[Path]:
    """The frames of a longer run under these names, unless they were edited or renamed since."""
    for path, name in formats.items():
        path = Path(path)
        pattern = re.compile(rf"{re.escape(path.stem)}-\d{{2,}}{re.escape(path.suffix)}")
        for near in [] if name == "pdf" else sorted(expanded(path).parent.glob("*")):
            file = path.with_name(near.name)
            if pattern.fullmatch(near.name) and file not in current and _is_frame(near, name):
                yield file


def remove(paths: Iterable[Path]) -> None:
    for path in paths:
        try:
            expanded(path).unlink(missing_ok=True)
        except OSError as error:
            raise TreevizError(f"cannot remove the old frame {path}: {error.strerror}.") from None


def _is_frame(path: Path, file_format: str) -> bool:
    try:
        return path.is_file() and has_stamp(path.read_bytes(), file_format, path.name)
    except OSError:
        return False
