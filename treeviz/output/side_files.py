"""Side files are those that the user did not name: a solution's figure, and numbered frames.

One is replaced or removed only if treeviz wrote it as a side file under that name, and nobody has
changed it. The name tells the kind of command, since a figure's ends in `-tree` and a frame's in a
number.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from os.path import lexists
from pathlib import Path

from treeviz.base.errors import TreevizError
from treeviz.base.files import FilePath, expanded
from treeviz.output.formats import Output
from treeviz.output.graph.picture import Picture
from treeviz.output.graph.stamp import has_stamp, stamped, unstamped


@dataclass(frozen=True)
class SideFile:
    """A side file is a picture with a second stamp, made from its name and its own bytes."""

    picture: Picture
    name: str

    def content(self) -> bytes:
        return stamped(self.picture.content(), self.picture.format, self.name)

    def is_current(self, existing: bytes) -> bool:
        file_format = self.picture.format
        is_side_file = has_stamp(existing, file_format, self.name)
        return is_side_file and self.picture.is_current(unstamped(existing, file_format))


def is_untouched_side_file(path: FilePath) -> bool:
    file = expanded(path)
    try:
        content = file.read_bytes() if file.is_file() and not file.is_symlink() else b""
    except OSError:
        return False
    return any(has_stamp(content, each, file.name) for each in ("svg", "png", "pdf"))


def protect_users_files(outputs: Mapping[FilePath, Output]) -> None:
    for path, output in outputs.items():
        is_in_the_way = isinstance(output, SideFile) and lexists(expanded(path))
        if is_in_the_way and not is_untouched_side_file(path):
            raise TreevizError(
                f"{Path(path)} is in the way: this command did not write it, or it has been "
                "changed since. Move or delete it, or choose another name for the output."
            )
