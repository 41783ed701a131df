"""A drawing as SVG, PNG or PDF, within the limits of each."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import floor, sqrt

from treeviz.base.errors import TreevizError, listed
from treeviz.base.notes import warn_of_loss
from treeviz.output.graph.dot import Drawing
from treeviz.output.graph.engine import draw_png, run_graphviz
from treeviz.output.graph.fonts import with_platform_fonts
from treeviz.output.graph.glyphs import texts_without_glyphs
from treeviz.output.graph.png import with_resolution
from treeviz.output.graph.stamp import has_stamp, stamped
from treeviz.output.graph.svg import finish_svg

MAX_PNG_SIDE = 32_000
MAX_PNG_PIXELS = 100_000_000
MAX_PDF_TEX_POINTS = 16_383
_POINTS_PER_INCH = 72
_TEX_POINTS_PER_INCH = 72.27


@dataclass(frozen=True)
class Picture:
    drawing: Drawing
    format: str
    title: str
    dpi: int

    def content(self) -> bytes:
        return stamped(self.unstamped(), self.format, self.recipe)

    def is_current(self, existing: bytes) -> bool:
        return has_stamp(existing, self.format, self.recipe)

    @property
    def recipe(self) -> str:
        """All that decides the picture, but for the machine's fonts."""
        return f"{self.drawing.dot}{self.dpi}" if self.format == "png" else self.drawing.dot

    def unstamped(self) -> bytes:
        if self.format == "svg":
            return finish_svg(run_graphviz(self.drawing.dot, "svg").decode(), self.title).encode()
        width, height = (
            side / _POINTS_PER_INCH for side in (self.drawing.width, self.drawing.height)
        )
        dot = with_platform_fonts(self.drawing.dot)
        if self.format == "pdf":
            _check_pdf_size(width, height)
            drawn = run_graphviz(dot, "pdf")
        else:
            _check_png_size(width, height, self.dpi)
            png = draw_png(dot, self.dpi, floor(width * self.dpi), floor(height * self.dpi))
            drawn = with_resolution(png, self.dpi)
        _warn_of_boxes(self.drawing.texts)
        return drawn


@dataclass(frozen=True)
class Pages:
    """Drawings of one size, as one PDF."""

    drawings: Sequence[Drawing]

    def content(self) -> bytes:
        from treeviz.output.graph.pdf_pages import pdf_of

        width, height = self.drawings[0].width, self.drawings[0].height
        _check_pdf_size(width / _POINTS_PER_INCH, height / _POINTS_PER_INCH)
        pdf = pdf_of([with_platform_fonts(each.dot) for each in self.drawings], width, height)
        _warn_of_boxes(tuple(dict.fromkeys(text for each in self.drawings for text in each.texts)))
        return stamped(pdf, "pdf", self._recipe)

    def is_current(self, existing: bytes) -> bool:
        return has_stamp(existing, "pdf", self._recipe)

    @property
    def _recipe(self) -> str:
        return "".join(drawing.dot for drawing in self.drawings)


def _warn_of_boxes(texts: tuple[str, ...]) -> None:
    if boxed := texts_without_glyphs(texts):
        warn_of_loss(
            f"no font here has every character of {listed(boxed)}, so boxes are drawn. "
            "Install a font that has them, or write SVG, which uses the viewer's fonts."
        )


def _check_pdf_size(width_inches: float, height_inches: float) -> None:
    side = max(width_inches, height_inches) * _TEX_POINTS_PER_INCH
    if side > MAX_PDF_TEX_POINTS:
        raise TreevizError(
            f"the PDF would be {side:,.0f} pt across, and TeX's limit is {MAX_PDF_TEX_POINTS:,}. "
            "Write SVG, or lower --cards or --depth."
        )


def _check_png_size(width_inches: float, height_inches: float, dpi: int) -> None:
    highest_dpi = min(
        MAX_PNG_SIDE / max(width_inches, height_inches),
        sqrt(MAX_PNG_PIXELS / (width_inches * height_inches)),
    )
    if dpi > highest_dpi:
        raise TreevizError(
            f"the PNG would be {width_inches * dpi:,.0f} by {height_inches * dpi:,.0f} pixels, and "
            f"the limit is {MAX_PNG_SIDE:,} a side and {MAX_PNG_PIXELS:,} in all. "
            f"Write SVG, or lower --depth, or lower --dpi to {floor(highest_dpi)}."
        )
