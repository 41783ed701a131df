"""A Theme holds colours. A class is always named beside its colour, which never stands alone."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cache, cached_property
from itertools import cycle
from math import dist
from typing import Any

from treeviz.figure.figure import Card
from treeviz.figure.scene.marks import CardColours, Stroke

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
# WCAG asks this contrast of small text.
_LEGIBLE = 4.5
# Ink is written on tints of up to the first share of a colour, and muted text up to the second.
_DEEPEST_TINT = 0.46
_DEEPEST_MUTED_TINT = 0.21
# Colours that are nearer than this in RGB could be taken for each other.
_ALIKE = 140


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
    tints: tuple[float, ...]
    """A leaf takes this much of its class's colour. A `paired` theme has a tint for each scheme."""
    ramp: tuple[str, ...]
    """The ramp runs from a low number to a high one, in order of lightness."""
    positive: str
    """The positive class may be good or bad, so its colour suggests neither."""
    track: str

    def colour(self, index: int) -> str:
        if index >= FIRST_SHADE:
            along = (index - FIRST_SHADE) / (SHADES - 1) * (len(self.ramp) - 1)
            stop = min(int(along), len(self.ramp) - 2)
            return blend(self.ramp[stop + 1], self.ramp[stop], along - stop)
        if index == TRACK:
            return self.track
        return self.classes[index] if index < len(self.classes) else self.other_class

    def for_classes(
        self, indices: Mapping[str, int], order: Sequence[str], chosen: Mapping[str, str]
    ) -> "Theme":
        """Put each class's colour at its index. Those not `chosen` take the theme's in `order`."""
        colours = {name: self._fitted(colour) for name, colour in chosen.items()}

        def is_taken(colour: str) -> bool:
            return any(dist(_channels(colour), _channels(c)) < _ALIKE for c in chosen.values())

        spare = iter(sorted(self.classes, key=is_taken))
        classes, ramp = list(map(self.colour, range(COLOURED_CLASSES))), self.ramp
        for name in order:
            if indices[name] < COLOURED_CLASSES:
                classes[indices[name]] = colours.get(name) or next(spare, self.other_class)
            elif indices[name] >= FIRST_SHADE:
                ramp = blend(self.line, self.card, 0.7), colours.get(name, self.positive)
        tints = [blend(colour, self.card, _DEEPEST_MUTED_TINT) for colour in colours.values()]
        muted = _moved(
            self.muted, self.ink, lambda text: all(_contrast(text, t) >= _LEGIBLE for t in tints)
        )
        return replace(self, classes=tuple(classes), ramp=ramp, muted=muted)

    def _fitted(self, colour: str) -> str:
        """Change a colour only until it shows on a card, and ink shows on its deepest tint."""
        card, ink = self.card, self.ink
        faintest = min(_contrast(own, card) for own in self.classes)
        colour = _moved(colour, ink, lambda new: _contrast(new, card) >= faintest)
        return _moved(
            colour, card, lambda new: _contrast(ink, blend(new, card, _DEEPEST_TINT)) >= _LEGIBLE
        )

    @cached_property
    def faded(self) -> "Theme":
        classes = tuple(blend(colour, self.card, 0.5) for colour in self.classes)
        ramp = tuple(blend(colour, self.card, 0.5) for colour in self.ramp)
        line = blend(self.line, self.paper, 0.6)
        return replace(self, ink=self.muted, classes=classes, ramp=ramp, line=line)

    @property
    def palette(self) -> list[str]:
        """The palette has the classes' colours, grey, the track, and then the shades."""
        return list(map(self.colour, range(FIRST_SHADE + SHADES)))

    def around(self, card: Card) -> "Theme":
        """Return the theme for a card's branch, and for its row in an outline."""
        return self.faded if card.emphasis == "faded" else self

    def on_card(self, card: Card) -> "Theme":
        """Return the theme for what is drawn on a card, which may be faded or deeply shaded."""
        if card.emphasis == "faded":
            return self.faded
        if card.has_rate:
            # No one grey would show on both the pale shade of a low rate and that of a high one.
            grey = blend(self.ink, self.shade(card.colour or 0, card.strength or 0), 0.2)
            return replace(self._shaded, other_class=grey, track=grey)
        is_on_scale = card.kind == "leaf" and (card.colour or 0) >= FIRST_SHADE
        return self._shaded if is_on_scale or card.strength is not None else self

    @cached_property
    def _shaded(self) -> "Theme":
        """Shades differ less than classes do, so a leaf takes more, and stronger text."""
        return replace(self, tints=(0.3,), muted=self.ink, track=self.card)

    def shade(self, colour: int, strength: float) -> str:
        """A card takes more of its colour, the greater its strength."""
        return blend(self.colour(colour), self.card, 0.03 + 0.37 * strength)

    def chip(self, colour: int) -> str:
        """An outline's answer is small, so it takes twice the tint of a leaf."""
        return blend(self.colour(colour), self.paper, *(2 * tint for tint in self.tints))

    def colours_of(self, card: Card) -> CardColours:
        theme, is_dashed = self.on_card(card), card.has_dashed_edge or card.kind == "rest"
        fill, border = theme.card, Stroke(theme.line, 0.8, is_dashed)
        if card.kind in ("leaf", "folded", "rest") and card.colour is not None:
            is_leaf, colour = card.kind == "leaf", theme.colour(card.colour)
            fill = blend(
                colour, theme.card, *(tint if is_leaf else tint / 3 for tint in theme.tints)
            )
            border = Stroke(colour, 1 if is_leaf else 0.8, is_dashed)
        if card.strength is not None and card.colour is not None:
            fill = theme.shade(card.colour, card.strength)
        if card.emphasis == "strong":
            border = Stroke(theme.ink, 2.2, is_dashed)
        fill = theme.wash if card.emphasis == "former" else fill
        return CardColours(fill, border, theme.ink, _LAYERS[card.emphasis])


@cache
def blend(colour: str, ground: str, *shares: float) -> str:
    """Lay a share of a colour over a ground. `paired` colours may have a share for each scheme."""
    of_channels = cycle(share for share in shares for _ in "rgb")
    channels = zip(_channels(colour), _channels(ground), of_channels, strict=False)
    mixed = (round(top * share + under * (1 - share)) for top, under, share in channels)
    return "#" + bytes(mixed).hex()


def _channels(colour: str) -> bytes:
    return bytes.fromhex(colour[1:])


def _contrast(one: str, other: str) -> float:
    """Return WCAG's contrast ratio, from 1 to 21."""
    darker, lighter = sorted(map(_luminance, (one, other)))
    return (lighter + 0.05) / (darker + 0.05)


def _luminance(colour: str) -> float:
    shares = (channel / 255 for channel in _channels(colour))
    red, green, blue = (s / 12.92 if s <= 0.04045 else ((s + 0.055) / 1.055) ** 2.4 for s in shares)
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


def _moved(colour: str, goal: str, is_enough: Callable[[str], bool]) -> str:
    return next(filter(is_enough, (blend(goal, colour, step / 50) for step in range(50))), goal)


def paired(light: Theme, dark: Theme) -> Theme:
    """Make the theme `auto`, whose colours have six channels: the light ones, then the dark.

    Such colours blend as any others do, so one layout serves both schemes.
    """

    def pair(one: Any, other: Any) -> Any:
        return one + other[1:] if isinstance(one, str) else tuple(map(pair, one, other))

    names = asdict(light).keys() - {"tints"}
    colours = {name: pair(getattr(light, name), getattr(dark, name)) for name in names}
    return Theme(**colours, tints=light.tints + dark.tints)


def light_and_dark(colour: str) -> tuple[str, str]:
    """Give a colour's light and dark forms, each with any opacity. Only `paired` ones differ."""
    if len(colour) < len("#rrggbbrrggbb"):
        return colour, colour
    return colour[:7] + colour[13:], f"#{colour[7:]}"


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
        tints=(0.13,),
        track="#dfe3e8",
        ramp=("#f2c230", "#7cc25a", "#1f9e8f", "#2f689e", "#46287c"),
        positive="#5b34a8",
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
        tints=(0.11,),
        track="#e6e6e6",
        ramp=("#b4b4b4", "#111111"),
        positive="#111111",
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
        tints=(0.2,),
        track="#333c49",
        ramp=("#6b55b8", "#3a7fbd", "#25ab9b", "#86cc63", "#f7d548"),
        positive="#c0a4ff",
    ),
}
THEMES["auto"] = paired(THEMES["default"], THEMES["dark"])
