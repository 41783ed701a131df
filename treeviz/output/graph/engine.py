"""Running the Graphviz that pygraphviz carries, in this process."""

import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import CFUNCTYPE, c_char_p, c_int, c_void_p

from treeviz.base.errors import TreevizError
from treeviz.output.graph.font_setup import add_packaged_font
from treeviz.output.graph.native import c_function

# Graphviz and its font libraries keep global state.
ENGINE_LOCK = threading.Lock()
_Listener = CFUNCTYPE(c_int, c_char_p)


def run_graphviz(dot: str, output_format: str, dpi: int | None = None) -> bytes:
    import pygraphviz

    drawn = b""
    with ENGINE_LOCK, _messages() as messages:
        add_packaged_font()
        try:
            graph = pygraphviz.AGraph(string=dot)
            # Claiming a layout picks nop2, and spares a warning about graphs being large.
            graph.has_layout = True
            drawn = graph.draw(format=output_format, args=f"-Gdpi={dpi}" if dpi else "")
            graph.close()
        except ValueError as error:
            messages += f"\nError: {error}".encode()
        except OSError as error:
            raise TreevizError(
                f"drawing needs a temporary file: {error.strerror}. "
                "Set TMPDIR to a folder that can be written to."
            ) from None
    # A label that Graphviz cannot parse raises nothing, and is drawn as an empty shape.
    if fault := re.search(r"^Error: *(.*)", messages.decode(errors="replace"), re.MULTILINE):
        raise TreevizError(f"Graphviz could not draw this figure: {fault[1]}")
    return drawn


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
