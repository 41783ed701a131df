"""A drawn leaf has one short line on why it is a leaf. What leaves share goes in the heading."""

from collections import Counter
from dataclasses import replace

from treeviz.figure.figure import Card, Figure
from treeviz.wording.wording import Wording


def with_stops_in_heading(figure: Figure, say: Wording) -> Figure:
    """Say once the reason that most leaves have, and what the short lines on the others mean."""
    stops = Counter(card.stop for card in figure.cards if card.kind == "leaf" and card.stop)
    usual, count = next(iter(stops.most_common(1)), ("", 0))
    lines, cards = [], figure.cards
    if count >= 2 and 2 * count > stops.total():
        lines.append(say("every_stop" if len(stops) == 1 else "usual_stop", reason=usual))
        cards = [_without(card, usual) if card.stop == usual else card for card in cards]
    cards = [
        card._replace(remarks=(card.unused,)) if card.unused and not card.remarks else card
        for card in cards
    ]
    meanings = (card.meaning for card in cards if not card.unused or card.unused in card.remarks)
    lines += filter(None, dict.fromkeys(meanings))
    return replace(figure, subtitles=(*figure.subtitles, *lines), cards=cards)


def _without(card: Card, stop: str) -> Card:
    return card._replace(remarks=tuple(remark for remark in card.remarks if remark != stop))
