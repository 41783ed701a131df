"""Drawings of one size as the pages of one PDF."""

from collections.abc import Sequence
from ctypes import CFUNCTYPE, c_double, c_int, c_uint, c_void_p, cast, string_at
from io import BytesIO
from typing import Any

from treeviz.output.graph import raster
from treeviz.output.graph.engine import ENGINE_LOCK, placed_graph, run_graphviz
from treeviz.output.graph.native import call

_Writer = CFUNCTYPE(c_int, c_void_p, c_void_p, c_uint)


def pdf_of(dots: Sequence[str], width: float, height: float) -> bytes:
    if raster.can_paint():
        return _painted(dots, width, height)
    return _joined([run_graphviz(dot, "pdf") for dot in dots])


def _painted(dots: Sequence[str], width: float, height: float) -> bytes:
    """On one surface, the pages share their fonts."""
    pdf = bytearray()

    @_Writer  # type: ignore[untyped-decorator]
    def write(_: int, data: int, length: int) -> int:
        pdf.extend(string_at(data, length))
        return 0

    size = c_double(width), c_double(height)
    sink = cast(write, c_void_p), c_void_p()
    surface = call("cairo", "cairo_pdf_surface_create_for_stream", *sink, *size)
    try:
        for dot in dots:
            with placed_graph(dot) as graph:
                graph.graph_attr["dpi"] = 72
                _add_page(surface, graph, size)
    finally:
        # The fonts are read and written now, and their libraries keep global state.
        with ENGINE_LOCK:
            call("cairo", "cairo_surface_destroy", surface)
    return bytes(pdf)


def _add_page(surface: c_void_p, graph: Any, size: tuple[c_double, c_double]) -> None:
    # Graphviz closes the surface that it paints on, so it is given only a window on ours.
    corner = c_double(0), c_double(0)
    window = call("cairo", "cairo_surface_create_for_rectangle", surface, *corner, *size)
    try:
        raster.paint_on(window, graph)
    finally:
        call("cairo", "cairo_surface_destroy", window)
    call("cairo", "cairo_surface_show_page", surface)


def _joined(pdfs: Sequence[bytes]) -> bytes:
    from pypdf import PdfWriter

    writer, joined = PdfWriter(), BytesIO()
    for pdf in pdfs:
        writer.append(BytesIO(pdf))
    writer.compress_identical_objects()
    writer.write(joined)
    return joined.getvalue()
