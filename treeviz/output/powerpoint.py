"""The frames of `--steps` are written as a PowerPoint deck."""

import zlib
from hashlib import sha256
from io import BytesIO
from typing import Any
from zipfile import BadZipFile, ZipFile

import pptx
from pptx.dml.color import RGBColor
from pptx.enum.text import MSO_ANCHOR
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls, qn
from pptx.util import Pt

from treeviz.figure.steps.slides import DETAIL_SIZE, MARGIN, SLIDE_SIZE, STATEMENT_SIZE, Slides
from treeviz.figure.themes import Theme
from treeviz.output.graph.dot import DotGraph, to_dot
from treeviz.output.office import (
    EAST_ASIAN_FONT,
    LATIN_FONT,
    office_text,
    packed,
    safe_width,
    sharp_png,
)
from treeviz.output.plain import document_text
from treeviz.report.solution import speaker_notes

_PROPERTIES = "docProps/core.xml"
# These lengths are in points.
_TEXT_WIDTH = SLIDE_SIZE[0] - 2 * MARGIN
_TITLE_HEIGHT, _DETAIL_HEIGHT = 40, 36
_STYLE = f"""<a:lvl1pPr {nsdecls("a")} marL="0" indent="0" algn="l">
<a:spcBef><a:spcPts val="0"/></a:spcBef><a:buNone/><a:defRPr sz="{{size}}00" b="{{is_bold:d}}">
<a:solidFill><a:srgbClr val="{{ink}}"/></a:solidFill>
<a:latin typeface="{LATIN_FONT}"/><a:ea typeface="{EAST_ASIAN_FONT}"/>
</a:defRPr></a:lvl1pPr>"""


class Deck:
    def __init__(self, slides: Slides, title: str) -> None:
        self._theme, self._title, self._slides = slides.subject.theme, title, []
        nodes = {frame.node for frame in slides.frames if frame.node}
        notes = {node: document_text(speaker_notes(node, slides.subject.options)) for node in nodes}
        for frame in slides.frames:
            picture = to_dot(slides.under_caption(frame))
            own_notes = notes[frame.node] if frame.node else ""
            self._slides.append((frame.statement, slides.detail(frame), picture, own_notes))

    def content(self) -> bytes:
        deck = _empty_deck(self._theme)
        for slide in self._slides:
            _add_slide(deck, *slide)
        deck.save(unstamped := BytesIO())
        deck.core_properties.identifier = self._stamp(unstamped.getvalue())
        return packed(deck, self._title)

    def is_current(self, existing: bytes) -> bool:
        try:
            return self._stamp(existing).encode() in ZipFile(BytesIO(existing)).read(_PROPERTIES)
        except (BadZipFile, KeyError, zlib.error):
            return False

    def _stamp(self, package: bytes) -> str:
        """The stamp is a digest of the deck's source, and of every part but the one it is in."""
        digest = sha256(ascii((self._title, self._slides)).encode())
        archive = ZipFile(BytesIO(package))
        for name in archive.namelist():
            digest.update(b"" if name == _PROPERTIES else archive.read(name))
        return digest.hexdigest()


def _empty_deck(theme: Theme) -> Any:
    """The deck has one layout, so that a slide which the speaker adds looks like the others."""
    deck: Any = pptx.Presentation()
    deck.slide_width, deck.slide_height = map(Pt, SLIDE_SIZE)
    deck.element.sldSz.attrib.pop("type")
    master, layout = deck.slide_master, deck.slide_layouts[1]
    for other in [each for each in deck.slide_layouts if each != layout]:
        deck.slide_layouts.remove(other)
    # The picture covers all of this but a band behind the caption.
    fill = master.background.fill
    fill.solid()
    fill.fore_color.rgb = RGBColor.from_string(theme.wash[1:7])  # type: ignore[no-untyped-call]
    for page in (master, layout):
        title, detail, *footers = page.placeholders
        for footer in footers:
            footer.element.getparent().remove(footer.element)
        _place(title, 0, _TITLE_HEIGHT, MSO_ANCHOR.BOTTOM)
        _place(detail, _TITLE_HEIGHT, _DETAIL_HEIGHT, MSO_ANCHOR.TOP)
    for name, size in (("title", STATEMENT_SIZE), ("body", DETAIL_SIZE)):
        style = master.element.find(f".//{qn(f'p:{name}Style')}")
        level = _STYLE.format(size=size, is_bold=name == "title", ink=theme.ink[1:7])
        style.replace(style[0], parse_xml(level))
    return deck


def _place(shape: Any, top: int, height: int, anchor: MSO_ANCHOR) -> None:
    shape.left, shape.top, shape.width, shape.height = map(Pt, (MARGIN, top, _TEXT_WIDTH, height))
    frame = shape.text_frame
    frame.margin_left = frame.margin_top = frame.margin_right = frame.margin_bottom = 0
    frame.vertical_anchor = anchor


def _add_slide(deck: Any, statement: str, detail: str, drawing: DotGraph, notes: str) -> None:
    page = deck.slides.add_slide(deck.slide_layouts[0])
    title, body = page.placeholders
    _write(title, statement, STATEMENT_SIZE, _TEXT_WIDTH)
    _write(body, detail, DETAIL_SIZE, 2 * _TEXT_WIDTH)
    box = map(Pt, (0, SLIDE_SIZE[1] - drawing.height, drawing.width, drawing.height))
    picture = page.shapes.add_picture(sharp_png(drawing), *box)
    picture.element.nvPicPr.cNvPr.set("descr", office_text(f"{statement} {detail}".strip()))
    if notes:
        text = page.notes_slide.notes_text_frame
        text.text = "\n".join(map(office_text, notes.strip().split("\n")))
        # The columns of a table line up only in such a font.
        for run in (run for line in text.paragraphs for run in line.runs):
            run.font.name, run.font.size = "Courier New", Pt(9)


def _write(shape: Any, text: str, size: int, box_width: float) -> None:
    """PowerPoint shrinks a text to fit only once it is edited, so a long one is shrunk here."""
    if not text:
        shape.element.getparent().remove(shape.element)
        return
    run = shape.text_frame.paragraphs[0].add_run()
    run.text = office_text(text)
    if (width := safe_width(text, size)) > box_width:
        run.font.size = Pt(max(size * box_width // width, size // 2))
