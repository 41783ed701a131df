"""Making Graphviz's SVG safe to show with other fonts, and beside other figures on a page."""

import re
from html import escape, unescape

from treeviz.base.text import visible
from treeviz.figure.scene.metrics import drawn_width
from treeviz.output.graph.fonts import BOLD_FONT, FONT_STACK
from treeviz.output.graph.xdot import SCALE

_TEXT = re.compile(r'<text (.*?)font-family="(.*?)"(.*?font-size="(.*?)".*?)>(.*?)</text>')


def finish_svg(svg: str, title: str) -> str:
    svg = re.sub(r"<!--.*?-->\n?|<!DOCTYPE.*?>\n?", "", svg, flags=re.DOTALL)
    svg = re.sub(r'<g id="[^"]*"', "<g", svg)
    svg = re.sub(r"<title>.*?</title>\n", "", svg)
    svg = re.sub(
        r'stroke-dasharray="[\d,]+"', f'stroke-dasharray="{3.5 * SCALE:g},{2.5 * SCALE:g}"', svg
    )
    opening = f' font-family="{FONT_STACK}">\n<title>{escape(visible(title))}</title>'
    svg = re.sub(r"(<svg[^>]*)>", lambda tag: tag[1] + opening, svg, count=1)
    return _TEXT.sub(_pinned, svg)


def _pinned(text: re.Match[str]) -> str:
    """Give a text its width, so that a viewer's wider font is squeezed and stays in its card."""
    before, font, after, size, content = text.groups()
    content = re.sub(r"(?: |&#160;)+$", "", content)
    is_bold = font == BOLD_FONT
    if is_bold:
        after += ' font-weight="bold"'
    if width := drawn_width(unescape(content).replace("\xa0", " "), float(size), is_bold):
        after += f' textLength="{width:.1f}" lengthAdjust="spacingAndGlyphs"'
    return f"<text {before}{after.lstrip()}>{content}</text>"
