"""Running the Graphviz that pygraphviz carries, in this process."""

import os
import re
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from html import escape
from importlib.util import find_spec
from pathlib import Path

from treeviz.base.errors import TreevizError

# Graphviz keeps global state, and the standard error and environment are borrowed while it runs.
_ENGINE = threading.Lock()
_FONT_SETTING = "FONTCONFIG_FILE"
_SYSTEM_FONTS = "/etc/fonts/fonts.conf"


def run_graphviz(dot: str, output_format: str, dpi: int | None = None) -> bytes:
    import pygraphviz

    with _ENGINE, tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        log = Path(folder, "log")
        drawn = b""
        with _packaged_font(Path(folder)), _errors_to(log):
            try:
                graph = pygraphviz.AGraph(string=dot)
                # Claiming a layout picks nop2, and spares a warning about graphs being large.
                graph.has_layout = True
                drawn = graph.draw(format=output_format, args=f"-Gdpi={dpi}" if dpi else "")
                graph.close()
            except ValueError as error:
                os.write(2, f"Error: {error}\n".encode())
        # A label that Graphviz cannot parse raises nothing, and is drawn as an empty shape.
        if fault := re.search(r"^Error: *(.*)", log.read_text("utf-8", "replace"), re.MULTILINE):
            raise TreevizError(f"Graphviz could not draw this figure: {fault[1]}")
    return drawn


@contextmanager
def _packaged_font(folder: Path) -> Iterator[None]:
    """Add the packaged Chinese font to the system's. Windows and macOS have their own."""
    package = find_spec("noto_cjk_sans_otc")
    if package is None or package.origin is None:
        yield
        return
    before = os.environ.get(_FONT_SETTING)
    settings = folder / "fonts.conf"
    settings.write_text(
        f'<fontconfig><include ignore_missing="yes">{escape(before or _SYSTEM_FONTS)}</include>'
        f"<dir>{escape(str(Path(package.origin).parent))}</dir>"
        f'<cachedir prefix="xdg">fontconfig</cachedir>{_EMBOLDEN}</fontconfig>',
        "utf-8",
    )
    os.environ[_FONT_SETTING] = str(settings)
    try:
        yield
    finally:
        if before is None:
            del os.environ[_FONT_SETTING]
        else:
            os.environ[_FONT_SETTING] = before


# The packaged font has no bold, and a bare system has no rule that makes one.
_EMBOLDEN = (
    '<match target="font"><test name="weight" compare="less_eq"><const>medium</const></test>'
    '<test target="pattern" name="weight" compare="more_eq"><const>bold</const></test>'
    '<edit name="embolden"><bool>true</bool></edit></match>'
)


@contextmanager
def _errors_to(log: Path) -> Iterator[None]:
    """Graphviz and fontconfig write straight to file descriptor 2."""
    if sys.stderr:
        sys.stderr.flush()
    with log.open("wb") as stream:
        original = os.dup(2)
        os.dup2(stream.fileno(), 2)
        try:
            yield
        finally:
            os.dup2(original, 2)
            os.close(original)
