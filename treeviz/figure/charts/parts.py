"""Marks that several kinds of chart share."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import sqrt

from treeviz.figure.charts.model import Cloud, Mix, Ruler, Tick, weight_of
from treeviz.figure.scene.marks import Box, Group, Path, Point, Stroke
from treeviz.figure.scene.stack import Style
from treeviz.figure.themes import Theme

_BETWEEN_LABELS = 4
_FEW_DOTS = 30
_LEAST_DOT = 0.3
_SEE_THROUGH = "b0"
# A bar is never so short that a sample goes unseen.
LEAST_LENGTH = 0.9


@dataclass(frozen=True)
class Pen:
    theme: Theme
    size: float

    @property
    def muted(self) -> Style:
        return Style(self.theme.muted, self.size)

    @property
    def ink(self) -> Style:
        return Style(self.theme.ink, self.size)

    @property
    def bold(self) -> Style:
        return Style(self.theme.ink, self.size, bold=True)

    @property
    def line_height(self) -> float:
        return self.size * 1.25

    def rule(self, start: Point, end: Point) -> Path:
        return Path((start, end), Stroke(self.theme.line, 0.6))

    def stacked(self, mix: Mix, length: float) -> Iterator[tuple[float, float, str]]:
        """Where each class's part of a bar starts, its length and its colour."""
        start, whole = 0.0, weight_of(mix)
        for colour, weight in mix:
            part = max(length, LEAST_LENGTH) * weight / whole
            yield start, part, self.theme.colour(colour)
            start += part

    def mean(self, start: Point, end: Point) -> Path:
        return Path((start, end), Stroke(self.theme.ink, 1.3))

    def dot(self, centre: Point, largest: float, size: float, colour: int) -> Path:
        """Two bends are round enough at this size, and a quarter of a rounded box's points."""
        (x, y), radius = centre, largest * sqrt(max(size, _LEAST_DOT))
        left, right, top, bottom = x - radius, x + radius, y - radius * 4 / 3, y + radius * 4 / 3
        upper = (left, y), (left, top), (right, top), (right, y)
        lower = (right, bottom), (left, bottom), (left, y)
        return Path((*upper, *lower), None, self.theme.colour(colour) + _SEE_THROUGH, True)

    def tails(self, ruler: Ruler, width: float, height: float) -> Iterator[Box | Path]:
        """A tail has a ground of its own, and two strokes that break the axis under it."""
        for start, end in ruler.tails:
            yield Box(start * width, 0, (end - start) * width, height, self.theme.wash)
            joint = width * (start + 0.012 if start else end - 0.012)
            for x in (joint - 1, joint + 1):
                slash = (x - 1, height + 2), (x + 1, height - 2.5)
                yield Path(slash, Stroke(self.theme.muted, 0.6))

    def labels(self, ruler: Ruler, width: float, cut: Tick | None = None) -> Group:
        """The values under an axis. One that has no room is left out, but never the cut."""
        style, kept = self.muted, []
        corners = [_under(at, end.text, style, width) for at, end in enumerate(ruler.ends)]
        if cut:
            label = _under(cut.place, cut.text, self.bold, width)
            kept.append(_clear_of(label, cut.place * width, corners))
        for end, corner in zip(dict.fromkeys(ruler.ends), corners, strict=False):
            texts = [end.tail, end.text] if 0 < style.room(end.tail) < width / 2 else [end.text]
            choices = [*(_under(end.place, text, style, width) for text in texts), corner]
            kept += [cell for cell in choices if not _collides(cell, kept)][:1]
        return Group(width, self.muted.height, tuple(kept))


def dot_radius(clouds: Sequence[Cloud]) -> float:
    return 2.2 if sum(len(cloud.dots) for cloud in clouds) <= _FEW_DOTS else 1.4


def elided(text: str, style: Style, width: float) -> str:
    """Long names tend to differ at their ends, so the middle goes."""
    shown, length = text, len(text)
    while style.room(shown) > width + 0.01 and length > 1:
        length -= 1
        shown = f"{text[: length - length // 3].rstrip()}…{text[len(text) - length // 3 :]}"
    return shown


def _under(place: float, text: str, style: Style, width: float) -> Group:
    text = elided(text, style, width)
    room = style.room(text)
    left = min(max(place * width - room / 2, 0), width - room)
    return style.cell(text, align="center").at(left, 0)


def _clear_of(label: Group, x: float, ends: Sequence[Group]) -> Group:
    """The cut's label steps aside for an end's, as long as it still reaches the cut at `x`."""
    low, high = ends
    least, most = low.x + low.width + _BETWEEN_LABELS, high.x - _BETWEEN_LABELS - label.width
    left = min(max(label.x, least), most)
    return label.at(left, 0) if least <= most and left - 2 <= x <= left + label.width + 2 else label


def _collides(label: Group, others: Sequence[Group]) -> bool:
    gaps = (max(label.x - each.x - each.width, each.x - label.x - label.width) for each in others)
    return any(gap < _BETWEEN_LABELS - 0.01 for gap in gaps)
