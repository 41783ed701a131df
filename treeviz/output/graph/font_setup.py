"""Adding the packaged Chinese font to those of Linux. Windows and macOS have their own."""

import ctypes
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from ctypes import byref, c_char_p, c_int, c_size_t, c_void_p
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from treeviz.output.graph.native import c_function

# A bare system names no cache folder, and has no rule to make the bold that the font lacks.
_SETTINGS = (
    b'<fontconfig><cachedir prefix="xdg">fontconfig</cachedir>'
    b'<match target="font"><test name="weight" compare="less_eq"><const>medium</const></test>'
    b'<test target="pattern" name="weight" compare="more_eq"><const>bold</const></test>'
    b'<edit name="embolden"><bool>true</bool></edit></match></fontconfig>'
)


@cache
def add_packaged_font() -> None:
    """Through fontconfig's calls: it reads its files once, maybe for someone's earlier drawing."""
    package = find_spec("noto_cjk_sans_otc")
    load = c_function("fontconfig", "FcConfigGetCurrent", c_void_p)
    add_settings = c_function(
        "fontconfig", "FcConfigParseAndLoadFromMemory", c_int, c_void_p, c_char_p, c_int
    )
    add_folder = c_function("fontconfig", "FcConfigAppFontAddDir", c_int, c_void_p, c_char_p)
    set_rescan = c_function("fontconfig", "FcConfigSetRescanInterval", c_int, c_void_p, c_int)
    if not (package and package.origin and load and add_settings and add_folder and set_rescan):
        return
    with _without_fontconfigs_complaints():
        config = load()
        add_settings(config, _SETTINGS, True)
        add_folder(config, os.fsencode(Path(package.origin).parent))
    # A rescan would start again from the files, and forget the font.
    set_rescan(config, 0)


@contextmanager
def _without_fontconfigs_complaints() -> Iterator[None]:
    """The fontconfig that pygraphviz carries is old, and complains of newer systems' settings.

    It prints to C's `stderr`, a variable in glibc. Python does not write through that variable,
    and what other C code prints meanwhile is passed on.
    """
    libc = ctypes.PyDLL(None) if sys.platform == "linux" else None
    if libc is None or not hasattr(libc, "gnu_get_libc_version"):
        yield
        return
    stderr = c_void_p.in_dll(libc, "stderr")
    original = stderr.value
    libc.open_memstream.restype = c_void_p
    stderr.value = held = libc.open_memstream(byref(_held_text), byref(_held_size))
    try:
        yield
    finally:
        stderr.value = original
        libc.fflush(c_void_p(held))
        for line in (_held_text.value or b"").splitlines(keepends=True):
            if not line.startswith(b"Fontconfig "):
                with suppress(OSError):
                    os.write(2, line)


# The stream that fills these is never closed, as another thread may still be about to use it.
_held_text, _held_size = c_char_p(), c_size_t()
