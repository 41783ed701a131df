"""Word and PowerPoint files share their text, their pictures and their packing."""

from datetime import datetime
from io import BytesIO
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from treeviz.base.text import visible
from treeviz.figure.scene.text import text_width
from treeviz.output.graph.dot import DotGraph
from treeviz.output.graph.picture import Picture
from treeviz.output.paper import RIGHT_TO_LEFT_WORDS

LATIN_FONT = "Arial"
EAST_ASIAN_FONT = "Microsoft YaHei"
# A reader without Arial may get a font that is this much wider.
WIDER_FONT = 1.22
_PRINT_DPI = 300
_EARLIEST_ZIP_DATE = datetime(1980, 1, 1)


def office_text(text: str) -> str:
    """The text is made fit for XML, and keeps its order around right-to-left words.

    Without a left-to-right mark after such a name, "name ≤ 3" would be shown as "3 ≥ name".
    """
    return RIGHT_TO_LEFT_WORDS.sub("\\1\u200e", visible(text))


def safe_width(text: str, size: float) -> float:
    """This width holds the text even in bold, and in a reader's wider font."""
    return text_width(text, size * WIDER_FONT, bold=True)


def sharp_png(drawing: DotGraph) -> BytesIO:
    return BytesIO(Picture([drawing], "png", "", _PRINT_DPI).content())


def packed(document: Any, title: str) -> bytes:
    """A document or a deck is saved without the time, or the author of its library's template."""
    properties = document.core_properties
    # The libraries refuse a longer property.
    properties.title = visible(title)[:255]
    properties.author = properties.last_modified_by = properties.comments = ""
    properties.created = properties.modified = _EARLIEST_ZIP_DATE
    saved, repacked = BytesIO(), BytesIO()
    document.save(saved)
    with ZipFile(saved) as source, ZipFile(repacked, "w") as archive:
        for name in source.namelist():
            entry = ZipInfo(name)
            # Otherwise the entry would name the platform.
            entry.create_system = 0
            archive.writestr(entry, source.read(name), ZIP_DEFLATED)
    return repacked.getvalue()
