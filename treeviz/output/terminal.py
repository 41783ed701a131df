"""A Figure is written for the terminal, in columns that stay aligned with Chinese."""

from collections.abc import Sequence

from rich.cells import cell_len

from treeviz.base.text import visible
from treeviz.figure.figure import Card, Figure

_STYLES = {"strong": "1", "faint": "2", "removed": "1;31", "added": "1;32", "changed": "1;33"}
_DEEPEST_GUIDE = 24


def styled(text: str, tone: str, colour: bool) -> str:
    return f"\x1b[{_STYLES[tone]}m{text}\x1b[0m" if colour and tone in _STYLES and text else text


def tree_text(figure: Figure, colour: bool = False) -> str:
    captions = figure.captions
    guides = _guides(figure.parents)
    is_numeric = any(card.deviation for card in figure.cards)
    rate = captions.mean if any(card.mean for card in figure.cards) else ""
    target = [captions.mean, captions.deviation, "n"] if is_numeric else [rate, captions.classes]
    table = [("", "", captions.impurity, *target, captions.ids)]
    for card, (lead, _) in zip(figure.cards, guides, strict=True):
        title = card.full_title
        says = f"{card.branch} → {title}" if card.branch and card.kind != "rest" else title
        counts = ", ".join(count.text for count in card.counts)
        target = [card.mean, card.deviation, card.samples] if is_numeric else [card.mean, counts]
        table.append((card.number, lead + says, card.impurity, *target, card.ids))
    heading, *rows = aligned(table)
    margin = " " * (max(len(card.number) for card in figure.cards) + 2)
    lines = [styled(visible(figure.title), "strong", colour), *figure.subtitles, ""]
    lines.append(styled(heading, "faint", colour))
    for card, row, (_, trail) in zip(figure.cards, rows, guides, strict=True):
        lines.append(row)
        stem = "│  " if card.kind == "split" and not card.hides else "   "
        lines += [margin + trail + stem + styled(aside, "faint", colour) for aside in _asides(card)]
    return "\n".join(lines) + "\n"


def _asides(card: Card) -> list[str]:
    scores = [f"*{row.text}" if row.wins else row.text for row in card.rows]
    ranking = f"{' / '.join(card.headings)}: {', '.join(filter(None, [*scores, card.more_rows]))}"
    dispute = f"! {card.badge}" if card.is_disputed else ""
    return list(filter(None, [dispute, ranking if scores else "", *card.remarks, card.hides]))


def _guides(parents: Sequence[int | None]) -> list[tuple[str, str]]:
    """Each card has the guide lines that lead to it, and those that pass on below it."""
    youngest = {parent: at for at, parent in enumerate(parents)}
    guides: list[tuple[str, str]] = []
    for at, parent in enumerate(parents):
        if parent is None:
            guides.append(("", ""))
            continue
        trail = guides[parent][1]
        if len(trail) > 3 * _DEEPEST_GUIDE:
            trail = "…  " + trail[6:]
        lead, below = ("└─ ", "   ") if youngest[parent] == at else ("├─ ", "│  ")
        guides.append((trail + lead, trail + below))
    return guides


def aligned(table: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(cell_len, column)) for column in zip(*table, strict=True)]
    return [
        "  ".join(
            cell + " " * (width - cell_len(cell))
            for cell, width in zip(row, widths, strict=True)
            if width
        ).rstrip()
        for row in table
    ]
