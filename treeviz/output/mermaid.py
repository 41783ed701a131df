"""A Figure is written as a Mermaid flowchart."""

import re

from treeviz.base.notes import warn
from treeviz.base.text import visible
from treeviz.figure.figure import Captions, Card, Figure
from treeviz.figure.themes import Theme, light_and_dark

# Mermaid's own limits, which a page's author cannot raise on GitHub.
_MOST_CHARACTERS = 50_000
_MOST_EDGES = 500
# Labels are read as Mermaid, then Markdown, then HTML. An entity code survives all three.
_MARKS = re.compile(r"""["#$%&'*;<>@\[\\\]^_`{|}~!]|:(?! )|^[-+=]|(?<=\d)[.)](?= |$)|(?<=www)\.""")


def escape(text: str) -> str:
    coded = _MARKS.sub(lambda mark: f"#{ord(mark[0])};", visible(text))
    # Mermaid 11 looks for $$ math and for icons after it has decoded the entities.
    return re.sub("#36;(?=#36;)|#58;(?=fa-)", r"\g<0><i></i>", coded)


def to_mermaid(figure: Figure, theme: Theme, is_sideways: bool) -> str:
    lines = [
        '%%{init: {"flowchart": {"nodeSpacing": 16, "rankSpacing": 36, "wrappingWidth": 320}}}%%',
        f"flowchart {'LR' if is_sideways else 'TD'}",
    ]
    title = [_bold(figure.title)] if figure.title else []
    # A diff's key is of no use without its swatches.
    legend = [text for _, text in figure.key] if len(figure.key) == 1 else []
    if heading := [*title, *map(escape, (*figure.subtitles, *legend))]:
        lines.append(f'  heading["{"<br/>".join(heading)}"]')
        fill, ink = _light(theme.wash), _light(theme.ink)
        lines.append(f"  style heading fill:{fill},stroke:none,color:{ink}")
    styles: dict[str, list[str]] = {}
    for at, (card, parent) in enumerate(zip(figure.cards, figure.parents, strict=True), start=1):
        lines.append(f'  n{at}("{"<br/>".join(_lines(card, figure.captions))}")')
        styles.setdefault(_style(card, theme), []).append(f"n{at}")
        if parent is not None:
            arrow = "-.-" if card.has_dashed_edge else "===" if card.emphasis == "strong" else "---"
            lines.append(f'  n{parent + 1} {arrow}|"{escape(card.branch) or "#32;"}"| n{at}')
    for at, (style, names) in enumerate(styles.items(), start=1):
        lines += [f"  classDef look{at} {style}", f"  class {','.join(names)} look{at}"]
    text = "\n".join(lines) + "\n"
    if len(text) > _MOST_CHARACTERS or len(figure.cards) > _MOST_EDGES:
        warn("this is more than Mermaid draws by default; lower --cards, or use --detail compact")
    return text


def _bold(text: str) -> str:
    return f"<b>{escape(text)}</b>"


def _lines(card: Card, captions: Captions) -> list[str]:
    above = [
        ", ".join(count.text for count in card.counts),
        card.share,
        ", ".join(f"{caption} {value}" for caption, value in captions.facts(card)),
        card.ids and f"{captions.ids} {card.ids}",
        *card.remarks,
    ]
    rows = [(_bold if row.wins else escape)(row.text) for row in card.rows]
    lines = [
        card.badge and f"<i>{escape(card.badge)}</i>",
        f"{_bold(card.full_title)} {escape(card.number)}".rstrip(),
        *map(escape, above),
        f"<u>{escape(' / '.join(card.headings))}</u>" if rows else "",
        *rows,
        *map(escape, (card.more_rows, card.hides)),
    ]
    return list(filter(None, lines))


def _style(card: Card, theme: Theme) -> str:
    fill, border, ink, _ = theme.colours_of(card)
    dashes = ",stroke-dasharray:4 3" if border.is_dashed else ""
    stroke = f"stroke:{_light(border.colour)},stroke-width:{border.width * 1.5:g}px{dashes}"
    return f"fill:{_light(fill)},color:{_light(ink)},{stroke}"


def _light(colour: str) -> str:
    """A flowchart's styles cannot follow the page, but its cards have their own ground."""
    return light_and_dark(colour)[0]
