"""The MkDocs plugin writes a figure as Markdown's own elements.

MkDocs points an image at its file from whichever page shows it, such as a blog's list of excerpts.
It does not do so for raw HTML, and Markdown has no syntax for a caption or a width.
"""

from urllib.parse import parse_qsl, urlencode
from xml.etree.ElementTree import Element, SubElement

from markdown import Extension, Markdown
from markdown.blockprocessors import BlockProcessor
from markdown.util import AtomicString

from treeviz.embed.request import IMAGE_CLASS

EXTENSION_NAME = f"{__name__}:FigureExtension"
_OPENING = "treeviz-figure?"
# This priority is above that of every built-in kind of block.
_PRIORITY = 200


def figure_line(**settings: str) -> str:
    """FigureExtension makes a figure of this line, from a caption and the image's attributes."""
    return _OPENING + urlencode(settings)


class _FigureProcessor(BlockProcessor):
    def test(self, parent: Element, block: str) -> bool:
        return block.lstrip("\n").startswith(_OPENING)

    def run(self, parent: Element, blocks: list[str]) -> None:
        # Empty settings are dropped here.
        attributes = dict(parse_qsl(blocks.pop(0).strip().removeprefix(_OPENING)))
        caption = attributes.pop("caption", "")
        figure = SubElement(parent, "figure", {"class": "treeviz"})
        SubElement(figure, "img", attributes | {"class": IMAGE_CLASS})
        if caption:
            SubElement(figure, "figcaption").text = AtomicString(caption)


class FigureExtension(Extension):
    def extendMarkdown(self, md: Markdown) -> None:
        md.parser.blockprocessors.register(_FigureProcessor(md.parser), "treeviz", _PRIORITY)
