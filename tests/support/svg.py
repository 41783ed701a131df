"""Reading a drawn figure back: its cards and texts, with their geometry in printed points."""

import re
import unicodedata
from dataclasses import dataclass
from xml.etree import ElementTree

import treeviz

NAMESPACE = "{http://www.w3.org/2000/svg}"


@dataclass
class Area:
    left: float
    top: float
    right: float
    bottom: float

    @property
    def centre(self):
        return (self.left + self.right) / 2

    def overlaps(self, other):
        is_level = self.top < other.bottom and other.top < self.bottom
        return is_level and self.left < other.right and other.left < self.right

    def holds(self, other):
        is_within = self.left <= other.left and other.right <= self.right
        return is_within and self.top <= other.top and other.bottom <= self.bottom


@dataclass
class Written(Area):
    text: str
    size: float


@dataclass
class Drawn(Area):
    written: list
    dashed: bool
    pen: float

    @property
    def texts(self):
        return [each.text for each in self.written]

    @property
    def number(self):
        return next((int(text[1:]) for text in self.texts if re.fullmatch(r"#\d+", text)), None)


class Sheet:
    """One figure. A card is an outlined, filled shape with text on it."""

    def __init__(self, source, **options):
        svg = source if isinstance(source, bytes) else treeviz.draw(source, **options)
        self.root = ElementTree.fromstring(svg)
        self.width, self.height = (float(self.root.get(s)[:-2]) for s in ("width", "height"))
        transform = self.root.find(f".//{NAMESPACE}g[@transform]").get("transform")
        self._scale, _, _, self._dx, self._dy = _numbers(transform)
        self.written = list(map(self._written, self.root.iter(f"{NAMESPACE}text")))
        self.texts = [each.text for each in self.written]
        self.cards = []
        for path in self.root.iter(f"{NAMESPACE}path"):
            if "none" not in (path.get("fill"), path.get("stroke")):
                self._add_card(path)

    def _area(self, left, top, right, bottom):
        shifted = left + self._dx, top + self._dy, right + self._dx, bottom + self._dy
        return [self._scale * side for side in shifted]

    def _written(self, element):
        x, y, size = (float(element.get(name)) for name in ("x", "y", "font-size"))
        text = element.text.replace("\xa0", " ")
        guess = size * sum(1 if unicodedata.east_asian_width(c) in "WF" else 0.6 for c in text)
        width = float(element.get("textLength", guess))
        left = x - width * {"start": 0, "middle": 0.5, "end": 1}[element.get("text-anchor")]
        area = self._area(left, y - 0.85 * size, left + width, y + 0.2 * size)
        return Written(*area, text, size * self._scale)

    def shapes(self, pattern):
        return self.root.findall(f".//{NAMESPACE}{pattern}")

    def points(self, shape):
        numbers = _numbers(shape.get("d") or shape.get("points"))
        return list(zip(numbers[::2], numbers[1::2], strict=True))

    def around(self, shape):
        xs, ys = zip(*self.points(shape), strict=True)
        return Area(*self._area(min(xs), min(ys), max(xs), max(ys)))

    def _add_card(self, path):
        dashed = path.get("stroke-dasharray") is not None
        pen = float(path.get("stroke-width", 1)) * self._scale
        card = Drawn(**vars(self.around(path)), written=[], dashed=dashed, pen=pen)
        card.written = list(filter(card.overlaps, self.written))
        if card.texts:
            # A folded card lies on another frame, which was painted just before it.
            is_on_pile = (
                self.cards and self.cards[-1].overlaps(card) and card.top < self.cards[-1].top
            )
            if is_on_pile and self.cards[-1].texts == card.texts:
                self.cards.pop()
            self.cards.append(card)

    def assert_legible(self):
        page = Area(0, 0, self.width, self.height)
        for one, other in [*_level_pairs(self.written), *_level_pairs(self.cards)]:
            assert not one.overlaps(other), (one, other)
        for each in [*self.written, *self.cards]:
            assert page.holds(each), each
        for card in self.cards:
            assert all(map(card.holds, card.written)), card


def _level_pairs(areas):
    """The pairs that share some height. No others can overlap, and a figure has a million."""
    above = []
    for area in sorted(areas, key=lambda area: area.top):
        above = [each for each in above if each.bottom > area.top]
        yield from ((each, area) for each in above)
        above.append(area)


def _numbers(text):
    return list(map(float, re.findall(r"-?[\d.]+", text)))


def texts_of(element):
    return [text.text.replace("\xa0", " ") for text in element.iter(f"{NAMESPACE}text")]


def all_text(source, **options):
    return texts_of(ElementTree.fromstring(treeviz.draw(source, **options)))


def cards_of(source, **options):
    return Sheet(source, **options).cards


def by_number(source, **options):
    return {card.number: card for card in cards_of(source, **options)}
