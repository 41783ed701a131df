"""A report's blocks become files here. Each format has a writer, and a place for its pictures."""

import re
from base64 import b64encode
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from pkgutil import resolve_name
from typing import NamedTuple, get_args

from treeviz.base.errors import TreevizError, missing_extra
from treeviz.base.files import FilePath, expanded, is_stream
from treeviz.base.notes import note
from treeviz.output.files import Output, PlainOutput, SideFile, deliver, format_of
from treeviz.output.graph.dot import to_dot
from treeviz.output.graph.picture import Picture
from treeviz.report.document import Block, Illustration, IllustrationName, Medium

Report = Callable[[Medium], Iterable[Block]]


class ReportFormat(NamedTuple):
    writer: str
    """The writer is named, so that it is imported only when it is used."""
    medium: Medium
    side_format: str | None = None
    """Pictures go beside the report in this format. Without one, they go inside it."""
    needs: tuple[str, str] | None = None
    """The writer needs this module, which comes in this package of the extra `documents`."""


REPORT_FORMATS = {
    "txt": ReportFormat("plain:document_text", "text"),
    "md": ReportFormat("markdown:to_markdown", "screen", side_format="svg"),
    "tex": ReportFormat("latex:to_latex", "paper", side_format="pdf"),
    "docx": ReportFormat("word:to_docx", "paper", needs=("docx", "python-docx")),
    "pdf": ReportFormat("typst:to_pdf", "paper", needs=("typst", "typst")),
}


def formats_of(
    paths: Sequence[FilePath], given: str | None, others: Collection[str] = ()
) -> dict[FilePath, str]:
    """Tell each path's format, which is a report's or one of the `others`."""
    choices = dict.fromkeys([*REPORT_FORMATS, *others])
    formats = {path: format_of(path, given, choices) for path in paths}
    for name in formats.values():
        needs = None if name in others else REPORT_FORMATS[name].needs
        if needs and find_spec(needs[0]) is None:
            raise missing_extra(f"a .{name} report", needs[1])
    return formats


def report_content(blocks: Iterable[Block], name: str) -> bytes:
    """Write the blocks in the format of this name. Only text keeps their advice."""
    kept = [b for b in blocks if name == "txt" or getattr(b, "tone", None) != "advice"]
    written = resolve_name(f"treeviz.output.{REPORT_FORMATS[name].writer}")(kept)
    return written.encode() if isinstance(written, str) else written


def write_report(
    report: Report, formats: Mapping[FilePath, str], others: Mapping[FilePath, bytes]
) -> dict[FilePath, bytes]:
    """Write the report to each path that `others` has no content for: all the files, or none.

    The result is each named file's content.
    """
    blocks_for = cache(lambda medium: list(report(medium)))
    contents = dict(others)
    pictures: dict[FilePath, Output] = {}
    earlier: list[Path] = []
    for path in formats:
        if path in others:
            continue
        blocks = list(blocks_for(REPORT_FORMATS[formats[path]].medium))
        sides = side_paths(path, formats[path])
        earlier += sides.values()
        for at, block in enumerate(blocks):
            if isinstance(block, Illustration) and (side := sides.get(block.name)):
                picture = _picture(block, side.suffix[1:])
                pictures[side] = SideFile(picture, picture.format, side.name)
                blocks[at] = replace(block, picture=side.name)
        contents[path] = report_content(blocks, formats[path])
    named = {expanded(path).absolute() for path in contents}
    if clashes := [side for side in earlier if expanded(side).absolute() in named]:
        raise TreevizError(f"{clashes[0]} is the name of the report's own figure. Choose another.")
    outputs = {path: PlainOutput(content) for path, content in contents.items()}
    deliver({**outputs, **pictures}, earlier=earlier)
    if pictures:
        note(f"keep the report together with {', '.join(map(str, pictures))}")
    return contents


def side_paths(report: FilePath, name: str) -> dict[str, Path]:
    """Give the file of each picture that a report in this format may have beside it."""
    if not (extension := REPORT_FORMATS[name].side_format) or is_stream(report):
        return {}
    # TeX cannot read a file with some signs in its name.
    stem, names = re.sub(r"[^\w .+-]|(?<= ) ", "-", Path(report).stem), get_args(IllustrationName)
    return {each: Path(report).with_name(f"{stem}-{each}.{extension}") for each in names}


def notebook_markdown(blocks: Iterable[Block]) -> str:
    """A notebook has no files beside it, so each picture is written into its address."""

    def embedded(block: Block) -> Block:
        if not isinstance(block, Illustration):
            return block
        png = b64encode(_picture(block, "png").content()).decode()
        return replace(block, picture=f"data:image/png;base64,{png}")

    return report_content(map(embedded, blocks), "md").decode()


def _picture(illustration: Illustration, file_format: str) -> Picture:
    assert illustration.scene is not None
    return Picture([to_dot(illustration.scene)], file_format, illustration.description)
