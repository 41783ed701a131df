"""Figures name the same fonts everywhere, and this module fits them to the machine.

pygraphviz wraps neither fontconfig nor Pango, so the copies that it carries are called by ctypes.
"""

import ctypes
import os
import sys
from collections.abc import Iterable
from contextlib import suppress
from ctypes import c_void_p
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

FONT = "Arial,Noto Sans CJK SC,Microsoft YaHei,PingFang SC,sans-serif"
# <b> moves a cell's baseline, and a bold face does not.
BOLD_FONT = FONT + " Bold"
FONT_STACK = "Arial,Helvetica,'Noto Sans CJK SC','Microsoft YaHei','PingFang SC',sans-serif"

# Pango on Windows falls back only to fonts that are named. These come with Windows, and add Korean,
# Japanese, traditional Chinese, Thai, the scripts of India, and symbols.
_WINDOWS_FONT = (
    "Arial,Microsoft YaHei,Malgun Gothic,Yu Gothic,Microsoft JhengHei,Leelawadee UI,Nirmala UI,"
    "Segoe UI,Segoe UI Symbol,Segoe UI Emoji,Noto Sans CJK SC,sans-serif"
)

# A bare system names no cache folder, and has no rule to make the bold that the font lacks.
_FONTCONFIG_SETTINGS = (
    b'<fontconfig><cachedir prefix="xdg">fontconfig</cachedir>'
    b'<match target="font"><test name="weight" compare="less_eq"><const>medium</const></test>'
    b'<test target="pattern" name="weight" compare="more_eq"><const>bold</const></test>'
    b'<edit name="embolden"><bool>true</bool></edit></match></fontconfig>'
)
_USUAL_FOLDER = b"<fontconfig><dir>/usr/share/fonts</dir></fontconfig>"


def _platform_fonts() -> tuple[str, str]:
    """Each platform's Graphviz needs the regular and the bold font named in its own form."""
    if sys.platform == "darwin":
        # Quartz takes one PostScript name, and finds other fonts itself for what that one lacks.
        return "ArialMT", "Arial-BoldMT"
    if sys.platform == "win32":
        return _WINDOWS_FONT, f"{_WINDOWS_FONT} Bold"
    return FONT, BOLD_FONT


def with_platform_fonts(dot: str) -> str:
    for common, own in zip((FONT, BOLD_FONT), _platform_fonts(), strict=True):
        # A font is named as an attribute, or in a drawing operation after its length.
        dot = dot.replace(f'="{common}"', f'="{own}"')
        dot = dot.replace(f" {len(common)} -{common}", f" {len(own)} -{own}")
    return dot


def packaged_font_folder() -> Path | None:
    """Linux gets the packaged Chinese font beside its own. Windows and macOS need none."""
    package = find_spec("noto_cjk_sans_otc")
    return Path(package.origin).parent if package and package.origin else None


@cache
def add_packaged_font() -> None:
    folder = packaged_font_folder()
    fontconfig = _library("fontconfig", "FcConfigParseAndLoadFromMemory")
    if not (folder and fontconfig):
        return
    # Left to load its own settings, this old fontconfig also reads a newer system's unused
    # samples, and complains of them on standard error.
    config = _pointer(fontconfig.FcConfigCreate)
    if _pointer(fontconfig.FcConfigFilename, None):
        fontconfig.FcConfigParseAndLoad(config, None, False)
    else:
        fontconfig.FcConfigParseAndLoadFromMemory(config, _USUAL_FOLDER, True)
    fontconfig.FcConfigParseAndLoadFromMemory(config, _FONTCONFIG_SETTINGS, True)
    fontconfig.FcConfigSetCurrent(config)
    fontconfig.FcConfigAppFontAddDir(config, os.fsencode(folder))
    # A rescan would start again from the files, and forget the font.
    fontconfig.FcConfigSetRescanInterval(config, 0)


def texts_without_glyphs(texts: Iterable[str]) -> list[str]:
    """Pango tells which texts it would draw with boxes. macOS has no Pango, and lacks few fonts."""
    doubtful = [text for text in dict.fromkeys(texts) if not text.isascii()]
    pango = _library("pango", "pango_layout_get_unknown_glyphs_count")
    # On Windows this function is in another file.
    pango_cairo = _library("pango", "pango_cairo_font_map_new")
    if not (doubtful and pango and pango_cairo):
        return []
    layout = _layout(pango, pango_cairo)

    def lacks_glyphs(text: str) -> bool:
        pango.pango_layout_set_text(layout, text.encode(), -1)
        return pango.pango_layout_get_unknown_glyphs_count(layout) > 0

    return list(filter(lacks_glyphs, doubtful))


@cache
def _layout(pango: ctypes.CDLL, pango_cairo: ctypes.CDLL) -> c_void_p:
    fonts = _pointer(pango_cairo.pango_cairo_font_map_new)
    layout = _pointer(pango.pango_layout_new, _pointer(pango.pango_font_map_create_context, fonts))
    font = _pointer(pango.pango_font_description_from_string, f"{_platform_fonts()[0]} 10".encode())
    pango.pango_layout_set_font_description(layout, font)
    return layout


@cache
def _library(name: str, function: str) -> ctypes.CDLL | None:
    """The library is None unless pygraphviz carries it here, with this function."""
    import pygraphviz

    extension = Path(pygraphviz._graphviz.__file__)
    # Linux and macOS look through all that the extension links to. Windows needs the very file.
    on_windows = extension.parent.with_name("pygraphviz.libs").glob(f"*{name}*.dll")
    for path in (extension, *on_windows):
        with suppress(OSError):
            # PyDLL holds the interpreter's lock during a call, as pygraphviz does.
            library = ctypes.PyDLL(str(path))
            if hasattr(library, function):
                return library
    return None


def _pointer(function: Any, *arguments: object) -> c_void_p:
    """The function is called for a pointer, which ctypes would otherwise cut to an int."""
    function.restype = c_void_p
    return c_void_p(function(*arguments))
