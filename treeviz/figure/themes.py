"""A Theme holds colours. A class is always named beside its colour, which never stands alone."""

from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import NamedTuple

from treeviz.figure.figure import Card

# Okabe and Ito's palette for colour-blind readers, then two of Paul Tol's. No larger set stays
# distinct for them, so further classes are grey.
_DISTINCT = (
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442"),
    *("#332288", "#882255"),
)
COLOURED_CLASSES = len(_DISTINCT)
TRACK = COLOURED_CLASSES + 1
"""An empty axis has this index in the palette. The shades of a numeric target come after it."""
FIRST_SHADE = TRACK + 1
SHADES = 41
_LAYERS = {"faded": 0, "former": 1, "plain": 2, "strong": 3}


class Appearance(NamedTuple):
    """An Appearance has the colours of one card, and of the edge that leads to it."""

    fill: str
    border: str
    pen: float
    is_dashed: bool
    ink: str
    edge: str
    layer: int
    """Where edges overlap, the one with the higher layer shows."""


@dataclass(frozen=True)
class Theme:
    paper: str
    card: str
    ink: str
    muted: str
    line: str
    wash: str
    classes: tuple[str, ...]
    other_class: str
    tint: float
    """A leaf takes this much of its class's colour."""
    ramp: tuple[str, ...]
    """The ramp runs from a low number or rate to a high one, in order of lightness."""
    track: str

    def colour(self, index: int) -> str:
        if index >= FIRST_SHADE:
            along = (index - FIRST_SHADE) / (SHADES - 1) * (len(self.ramp) - 1)
            stop = min(int(along), len(self.ramp) - 2)
            return blend(self.ramp[stop + 1], self.ramp[stop], along - stop)
        if index == TRACK:
            return self.track
        return self.classes[index] if index < len(self.classes) else self.other_class

    @cached_property
    def faded(self) -> "Theme":
        classes, ramp = (
            tuple(blend(colour, self.card, 0.5) for colour in colours)
            for colours in (self.classes, self.ramp)
        )
        line = blend(self.line, self.paper, 0.6)
        return replace(self, ink=self.muted, classes=classes, ramp=ramp, line=line)

    @property
    def palette(self) -> list[str]:
        """The palette has the classes' colours, grey, the track, and then the shades."""
        return list(map(self.colour, range(FIRST_SHADE + SHADES)))

    def behind(self, card: Card) -> "Theme":
        if card.emphasis == "faded":
            return self.faded
        if card.is_shaded:
            return self._behind_rate
        if card.strength is not None:
            return self._behind_addition
        is_shaded = card.kind == "leaf" and (card.colour or 0) >= FIRST_SHADE
        return self._shaded if is_shaded else self

    @cached_property
    def _shaded(self) -> "Theme":
        """Shades differ less than classes do, so a leaf takes more, and stronger text."""
        return replace(self, tint=0.3, muted=blend(self.ink, self.muted, 0.55), track=self.card)

    @cached_property
    def _behind_rate(self) -> "Theme":
        """Grey would be lost on the deep shade of a high rate."""
        muted = blend(self.ink, self.muted, 0.85)
        return replace(self._shaded, muted=muted, other_class=self.card)

    @cached_property
    def _behind_addition(self) -> "Theme":
        return replace(self._shaded, muted=self._behind_rate.muted)

    def addition(self, colour: int, strength: float) -> str:
        """A boosted tree's leaf takes more of its side's colour, the more that it adds."""
        return blend(self.colour(colour), self.card, 0.03 + 0.37 * strength)

    def ribbon(self, card: Card) -> str:
        if card.colour is None or card.has_dashed_edge:
            return self.line
        strength = {"strong": 1, "faded": 0.25}.get(card.emphasis, 0.5)
        return blend(self.colour(card.colour), self.paper, strength)

    def appearance(self, card: Card) -> Appearance:
        theme, is_strong = self.behind(card), card.emphasis == "strong"
        fill, border, pen = theme.card, theme.line, 0.8
        if card.kind == "leaf" and card.colour is not None:
            border, pen = theme.colour(card.colour), 1.0
            fill = blend(border, theme.card, theme.tint)
        elif card.kind in ("folded", "rest") and card.colour is not None:
            border = theme.colour(card.colour)
            fill = blend(border, theme.card, theme.tint / 3)
        if card.is_shaded and card.colour is not None:
            # A higher rate takes more of its colour, so that it stands out even in grey.
            along = max(card.colour - FIRST_SHADE, 0) / (SHADES - 1)
            tint = (0.1 + 0.36 * along) * (0.5 if card.emphasis == "faded" else 1)
            fill = blend(theme.colour(card.colour), theme.card, tint)
        if card.strength is not None and card.colour is not None:
            fill = theme.addition(card.colour, card.strength)
        return Appearance(
            theme.wash if card.emphasis == "former" else fill,
            theme.ink if is_strong else border,
            2.2 if is_strong else pen,
            card.has_dashed_edge or card.kind == "rest",
            theme.ink,
            theme.ink if is_strong else theme.line,
            _LAYERS[card.emphasis],
        )


@cache
def blend(colour: str, ground: str, share: float) -> str:
    channels = zip(bytes.fromhex(colour[1:]), bytes.fromhex(ground[1:]), strict=True)
    return "#" + bytes(round(top * share + under * (1 - share)) for top, under in channels).hex()


THEMES = {
    "default": Theme(
        paper="#ffffff",
        card="#ffffff",
        ink="#1b2430",
        muted="#5c6877",
        line="#a3adba",
        wash="#edf0f4",
        classes=_DISTINCT,
        other_class="#b0b0b0",
        tint=0.13,
        track="#dfe3e8",
        ramp=("#f2c230", "#7cc25a", "#1f9e8f", "#2f689e", "#46287c"),
    ),
    "print": Theme(
        paper="#ffffff",
        card="#ffffff",
        ink="#000000",
        muted="#444444",
        line="#808080",
        wash="#ebebeb",
        classes=("#222222", "#bbbbbb", "#707070", "#969696", "#4a4a4a"),
        other_class="#d6d6d6",
        tint=0.11,
        track="#e6e6e6",
        ramp=("#b4b4b4", "#111111"),
    ),
    "dark": Theme(
        paper="#12161c",
        card="#1c222b",
        ink="#eef1f5",
        muted="#a5b0bf",
        line="#5d6a7b",
        wash="#2e3744",
        classes=("#56b4e9", *_DISTINCT[1:4], "#1f7fc4", *_DISTINCT[5:7], "#8f80e8", "#b8457e"),
        other_class="#858585",
        tint=0.2,
        track="#333c49",
        ramp=("#6b55b8", "#3a7fbd", "#25ab9b", "#86cc63", "#f7d548"),
    ),
}
