"""The Graphviz that pygraphviz carries draws DOT as SVG, PNG or PDF, within the limits of each."""

import re
import struct
import threading
import zlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from html import escape, unescape
from io import BytesIO
from math import floor, sqrt

from treeviz.base.errors import TreevizError, listed
from treeviz.base.notes import warn_of_loss
from treeviz.base.text import visible
from treeviz.figure.scene.text import drawn_width
from treeviz.output.graph.dot import SCALE, DotGraph
from treeviz.output.graph.fonts import (
    BOLD_FONT,
    FONT_STACK,
    add_packaged_font,
    texts_without_glyphs,
    with_platform_fonts,
)
from treeviz.output.graph.stamp import has_stamp, png_chunk, stamped

MAX_PNG_SIDE = 32_000
MAX_PNG_PIXELS = 100_000_000
MAX_PDF_TEX_POINTS = 16_383
SCREEN_DPI = 96
_POINTS_PER_INCH = 72
_TEX_POINTS_PER_INCH = 72.27
_METRES_PER_INCH = 0.0254
_PNG_HEADER_SIZE = 33
_TEXT = re.compile(r'<text (.*?)font-family="(.*?)"(.*?font-size="(.*?)".*?)>(.*?)</text>')
# Graphviz and its font libraries keep global state.
_GRAPHVIZ_LOCK = threading.Lock()


@dataclass(frozen=True)
class Picture:
    """A Picture is an SVG or PNG of one drawing, or a PDF with a page for each."""

    drawings: Sequence[DotGraph]
    format: str
    title: str
    dpi: int = SCREEN_DPI

    def content(self) -> bytes:
        if self.format == "svg":
            svg = run_graphviz(self.drawings[0].dot, "svg").decode()
            svg = finish_svg(svg, self.title)
            body = _with_dark_scheme(svg, self.drawings[0].dark_colours).encode()
        else:
            body = _png(self.drawings[0], self.dpi) if self.format == "png" else _pdf(self.drawings)
            texts = (text for drawing in self.drawings for text in drawing.texts)
            warn_of_boxes(texts, instead="SVG")
        return stamped(body, self.format, self._source)

    def is_current(self, existing: bytes) -> bool:
        return has_stamp(existing, self.format, self._source)

    @property
    def _source(self) -> str:
        """The source is all that decides the picture, but for the machine's fonts."""
        dot = "".join(drawing.dot for drawing in self.drawings)
        dot += "".join(self.drawings[0].dark_colours.values())
        return f"{dot}{self.dpi}" if self.format == "png" else dot


def run_graphviz(dot: str, output_format: str, **attributes: object) -> bytes:
    import pygraphviz

    with _GRAPHVIZ_LOCK:
        add_packaged_font()
        try:
            graph = pygraphviz.AGraph(string=dot)
            graph.graph_attr.update(attributes)
            # Claiming a layout picks nop2, and spares a warning about graphs being large.
            graph.has_layout = True
            drawn = graph.draw(format=output_format)
            graph.close()
        except ValueError as error:
            raise TreevizError(f"Graphviz could not draw this figure: {error}") from None
        except OSError as error:
            raise TreevizError(
                f"drawing needs a temporary file: {error.strerror}. "
                "Set TMPDIR to a folder that can be written to."
            ) from None
    return drawn


def finish_svg(svg: str, title: str) -> str:
    """The SVG is made safe to show with other fonts, and beside other figures on a page."""
    svg = re.sub(r"<!--.*?-->\n?|<!DOCTYPE.*?>\n?", "", svg, flags=re.DOTALL)
    svg = re.sub(r'<g id="[^"]*"', "<g", svg)
    svg = re.sub(r"<title>.*?</title>\n", "", svg)
    svg = re.sub(
        r'stroke-dasharray="[\d,]+"', f'stroke-dasharray="{3.5 * SCALE:g},{2.5 * SCALE:g}"', svg
    )
    opening = f' font-family="{FONT_STACK}">\n<title>{escape(visible(title))}</title>'
    svg = re.sub(r"(<svg[^>]*)>", lambda tag: tag[1] + opening, svg, count=1)
    return _TEXT.sub(_pinned, svg)


def _with_dark_scheme(svg: str, dark_colours: Mapping[str, str]) -> str:
    """A viewer that knows no CSS shows the light colours, and so does a printed page."""
    if not dark_colours:
        return svg
    # Where the SVG is pasted into a page, its rules must not reach other figures.
    scope = f"treeviz-{zlib.crc32(repr(dark_colours).encode()):x}"
    rules = "".join(
        f'.{scope} [{part}="{light}"]{{{part}:{dark}}}\n'
        for light, dark in dark_colours.items()
        for part in ("fill", "stroke")
        if f'{part}="{light}"' in svg
    )
    style = f"<style>@media screen and (prefers-color-scheme:dark){{\n{rules}}}</style>"
    svg = svg.replace("<svg ", f'<svg class="{scope}" ', 1)
    return svg.replace("</title>", f"</title>\n{style}", 1)


def _pinned(text: re.Match[str]) -> str:
    """Give a text its width, so that a viewer's wider font is squeezed and stays in its card."""
    before, font, after, size, content = text.groups()
    content = re.sub(r"(?: |&#160;)+$", "", content)
    is_bold = font == BOLD_FONT
    if is_bold:
        after += ' font-weight="bold"'
    if width := drawn_width(unescape(content).replace("\xa0", " "), float(size), is_bold):
        after += f' textLength="{width:.1f}" lengthAdjust="spacingAndGlyphs"'
    return f"<text {before}{after.lstrip()}>{content}</text>"


def _png(drawing: DotGraph, dpi: int) -> bytes:
    width, height = drawing.width / _POINTS_PER_INCH, drawing.height / _POINTS_PER_INCH
    highest_dpi = min(MAX_PNG_SIDE / max(width, height), sqrt(MAX_PNG_PIXELS / (width * height)))
    if dpi > highest_dpi:
        raise TreevizError(
            f"the PNG would be {width * dpi:,.0f} by {height * dpi:,.0f} pixels, and "
            f"the limit is {MAX_PNG_SIDE:,} a side and {MAX_PNG_PIXELS:,} in all. "
            f"Write SVG, or lower --depth, or lower --dpi to {floor(highest_dpi)}."
        )
    # A page that ends inside a pixel would leave the last row and column half transparent.
    pixel = _POINTS_PER_INCH / dpi
    width, height = (floor(side / pixel) * pixel for side in (drawing.width, drawing.height))
    viewport = f"{width},{height},{drawing.focus}"
    png = run_graphviz(with_platform_fonts(drawing.dot), "png", dpi=dpi, viewport=viewport)
    # With its resolution recorded, Word and PowerPoint show a PNG at its true size.
    per_metre = round(dpi / _METRES_PER_INCH)
    resolution = png_chunk(b"pHYs", struct.pack(">IIB", per_metre, per_metre, 1))
    return png[:_PNG_HEADER_SIZE] + resolution + png[_PNG_HEADER_SIZE:]


def _pdf(drawings: Sequence[DotGraph]) -> bytes:
    side = max(drawings[0].width, drawings[0].height) / _POINTS_PER_INCH * _TEX_POINTS_PER_INCH
    if side > MAX_PDF_TEX_POINTS:
        raise TreevizError(
            f"the PDF would be {side:,.0f} pt across, and TeX's limit is {MAX_PDF_TEX_POINTS:,}. "
            "Write SVG, or lower --cards or --depth."
        )
    pages = [run_graphviz(with_platform_fonts(drawing.dot), "pdf") for drawing in drawings]
    if len(pages) == 1:
        return pages[0]
    from pypdf import PdfWriter

    writer, joined = PdfWriter(), BytesIO()
    for page in pages:
        writer.append(BytesIO(page))
    writer.compress_identical_objects()
    writer.write(joined)
    return joined.getvalue()


def warn_of_boxes(texts: Iterable[str], instead: str) -> None:
    with _GRAPHVIZ_LOCK:
        add_packaged_font()
        boxed = texts_without_glyphs(texts)
    if boxed:
        warn_of_loss(
            f"no font here has every character of {listed(boxed)}, so boxes are drawn. "
            f"Install a font that has them, or write {instead}, which uses the viewer's fonts."
        )
