"""SVG, PNG and PDF, each stamped with the drawing that it came from.

Their bytes depend on a machine's fonts, and DOT does not. So `--check` compares the stamp.
"""

import hashlib
import re
import struct
import zlib
from dataclasses import dataclass

from treeviz.base.errors import TreevizError
from treeviz.output.graph.dot import Drawing
from treeviz.output.graph.engine import run_graphviz
from treeviz.output.graph.svg import finish_svg

MAX_PNG_SIDE = 32_000
_PNG_HEADER_END = 33
_PNG_END = 12
_INCH = 0.0254


@dataclass(frozen=True)
class Picture:
    drawing: Drawing
    format: str
    title: str
    dpi: int

    def content(self) -> bytes:
        return self._stamped(self._drawn())

    def is_current(self, existing: bytes) -> bool:
        if self.format == "svg":
            existing = existing.replace(b"\r\n", b"\n")
        stamp = re.search(rb"treeviz[ \0][0-9a-f]{32}", existing[-100:])
        if stamp is None:
            return False
        end = len(existing) - _PNG_END * (self.format == "png")
        return (
            self._stamped(existing[: end - len(self._stamp("0" * 32))] + existing[end:]) == existing
        )

    def _drawn(self) -> bytes:
        dot = self.drawing.dot
        if self.format == "svg":
            return finish_svg(run_graphviz(dot, "svg").decode(), self.title).encode()
        if self.format == "pdf":
            return run_graphviz(dot, "pdf")
        side = max(self.drawing.width, self.drawing.height) / 72 * self.dpi
        if side > MAX_PNG_SIDE:
            raise TreevizError(
                f"the PNG would be {side:,.0f} pixels across, and the limit is {MAX_PNG_SIDE:,}. "
                "Write SVG, or lower --depth or --dpi."
            )
        png = run_graphviz(dot, "png", self.dpi)
        # With its resolution recorded, Word and PowerPoint place a PNG at its true size.
        resolution = _png_chunk(b"pHYs", struct.pack(">IIB", *[round(self.dpi / _INCH)] * 2, 1))
        return png[:_PNG_HEADER_END] + resolution + png[_PNG_HEADER_END:]

    def _stamped(self, body: bytes) -> bytes:
        """The digest covers the body too, so that an edited or damaged file is stale."""
        recipe = f"{self.drawing.dot}{self.dpi if self.format == 'png' else ''}".encode()
        digest = hashlib.sha256(recipe + body).hexdigest()[:32]
        end = len(body) - _PNG_END * (self.format == "png")
        return body[:end] + self._stamp(digest) + body[end:]

    def _stamp(self, digest: str) -> bytes:
        if self.format == "png":
            return _png_chunk(b"tEXt", f"treeviz\0{digest}".encode())
        comment = "<!-- treeviz {} -->\n" if self.format == "svg" else "% treeviz {}\n%%EOF\n"
        return comment.format(digest).encode()


def _png_chunk(kind: bytes, data: bytes) -> bytes:
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
