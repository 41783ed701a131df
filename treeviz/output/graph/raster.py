"""Graphviz's drawing as pixels in memory.

Its own PNG writer spends most of the time trying filters and compressing hard, which gains
next to nothing on flat colours. So on Linux it paints on our canvas, and `png.py` packs that.
"""

import sys
from ctypes import c_char_p, c_int, c_void_p
from typing import Any

import numpy as np
from numpy.typing import NDArray

from treeviz.output.graph.native import c_function, call

_CAIRO_ARGB32 = 0
_OPAQUE = 255


def can_paint() -> bool:
    has_cairo = c_function("cairo", "cairo_create", c_void_p, c_void_p) is not None
    return sys.platform == "linux" and sys.byteorder == "little" and has_cairo


def paint(graph: Any, width: int, height: int) -> NDArray[np.uint8]:
    """Rows of red, green and blue, for a pygraphviz graph whose nodes are placed."""
    canvas = np.zeros((height, width, 4), np.uint8)
    surface = call(
        "cairo",
        "cairo_image_surface_create_for_data",
        c_void_p(canvas.ctypes.data),
        *map(c_int, (_CAIRO_ARGB32, width, height, canvas.strides[0])),
    )
    try:
        paint_on(surface, graph)
    finally:
        call("cairo", "cairo_surface_destroy", surface)
    # Graphviz's page may end a little short of the canvas, which is left transparent there.
    opacity = canvas[..., 3]
    bottom = np.flatnonzero(opacity[:, width // 2] == _OPAQUE)[-1]
    right = np.flatnonzero(opacity[height // 2] == _OPAQUE)[-1]
    return canvas[: bottom + 1, : right + 1, 2::-1]


def paint_on(surface: c_void_p, graph: Any) -> None:
    """On any of cairo's surfaces."""
    from pygraphviz import graphviz

    brush = call("cairo", "cairo_create", surface)
    engine = graphviz.gvContextWithBuiltins()
    try:
        if graphviz.gvLayout(engine, graph.handle, b"nop2"):
            raise ValueError("the layout failed")
        # Any of cairo's formats paints with the brush, and "pdf" writes nothing afterwards.
        pointers = c_void_p(int(engine)), c_void_p(int(graph.handle))
        call("gvc", "gvRenderContext", *pointers, c_char_p(b"pdf:cairo"), brush)
        graphviz.gvFreeLayout(engine, graph.handle)
    finally:
        graphviz.gvFreeContext(engine)
        call("cairo", "cairo_destroy", brush)
