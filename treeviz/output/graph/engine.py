"""Running the Graphviz that pygraphviz carries, in this process."""

import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import CFUNCTYPE, c_char_p, c_int, c_void_p
from typing import Any

from treeviz.base.errors import TreevizError
from treeviz.output.graph import raster
from treeviz.output.graph.font_setup import add_packaged_font
from treeviz.output.graph.native import c_function
from treeviz.output.graph.png import to_png

# Graphviz and its font libraries keep global state.
ENGINE_LOCK = threading.Lock()
_Listener = CFUNCTYPE(c_int, c_char_p)


def run_graphviz(dot: str, output_format: str) -> bytes:
    with placed_graph(dot) as graph:
        return graph.draw(format=output_format)


def draw_png(dot: str, dpi: int, width: int, height: int) -> bytes:
    with placed_graph(dot) as graph:
        graph.graph_attr["dpi"] = dpi
        if not raster.can_paint():
            return graph.draw(format="png")
        pixels = raster.paint(graph, width, height)
    return to_png(pixels)


@contextmanager
def placed_graph(dot: str) -> Iterator[Any]:
    """The graph, with Graphviz reserved for drawing it. Graphviz's errors are raised at the end."""
    import pygraphviz

    with ENGINE_LOCK, _messages() as messages:
        add_packaged_font()
        try:
            graph = pygraphviz.AGraph(string=dot)
            # Claiming a layout picks nop2, and spares a warning about graphs being large.
            graph.has_layout = True
            yield graph
            graph.close()
        except ValueError as error:
            raise _failure(_first_error(messages) or str(error)) from None
        except OSError as error:
            raise TreevizError(
                f"drawing needs a temporary file: {error.strerror}. "
                "Set TMPDIR to a folder that can be written to."
            ) from None
    # A label that Graphviz cannot parse raises nothing, and is drawn as an empty shape.
    if fault := _first_error(messages):
        raise _failure(fault)


def _first_error(messages: bytearray) -> str | None:
    found = re.search(r"^Error: *(.*)", messages.decode(errors="replace"), re.MULTILINE)
    return found[1] if found else None


def _failure(fault: str) -> TreevizError:
    return TreevizError(f"Graphviz could not draw this figure: {fault}")


@contextmanager
def _messages() -> Iterator[bytearray]:
    """What Graphviz would have written to standard error, which belongs to the whole process."""
    messages = bytearray()
    set_listener = c_function("cgraph", "agseterrf", c_void_p, c_void_p)
    if set_listener is None:
        yield messages
        return

    @_Listener  # type: ignore[untyped-decorator]
    def listen(piece: bytes) -> int:
        messages.extend(piece)
        return 0

    former = set_listener(listen)
    try:
        yield messages
    finally:
        set_listener(former)
