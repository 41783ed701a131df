"""Finding the texts that would be drawn as boxes, by asking the library that draws them."""

from collections.abc import Iterable
from ctypes import c_char_p, c_int, c_void_p
from functools import cache

from treeviz.output.graph.engine import ENGINE_LOCK
from treeviz.output.graph.font_setup import add_packaged_font
from treeviz.output.graph.fonts import platform_fonts
from treeviz.output.graph.native import c_function, call


def texts_without_glyphs(texts: Iterable[str]) -> list[str]:
    """Always empty on macOS, which has no Pango to ask, and fonts for nearly every script."""
    doubtful = [text for text in dict.fromkeys(texts) if not text.isascii()]
    count = c_function("pango", "pango_layout_get_unknown_glyphs_count", c_int, c_void_p)
    set_text = c_function("pango", "pango_layout_set_text", None, c_void_p, c_char_p, c_int)
    # On Windows this one is in another file.
    can_list_fonts = c_function("pango", "pango_cairo_font_map_new", c_void_p)
    if not (doubtful and count and set_text and can_list_fonts):
        return []

    def lacks_glyphs(text: str) -> bool:
        set_text(_layout(), text.encode(), -1)
        return count(_layout()) > 0

    with ENGINE_LOCK:
        return list(filter(lacks_glyphs, doubtful))


@cache
def _layout() -> c_void_p:
    add_packaged_font()
    fonts = call("pango", "pango_cairo_font_map_new")
    context = call("pango", "pango_font_map_create_context", fonts)
    layout = call("pango", "pango_layout_new", context)
    font_name = c_char_p(f"{platform_fonts()[0]} 10".encode())
    font = call("pango", "pango_font_description_from_string", font_name)
    call("pango", "pango_layout_set_font_description", layout, font)
    return layout
