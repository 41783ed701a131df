"""A Figure is a tree of Cards, with every word and number already decided."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, NamedTuple

from treeviz.figure.card.styles import CardStyle

if TYPE_CHECKING:
    from treeviz.figure.charts.chart import Chart

CardKind = Literal["split", "leaf", "empty", "folded", "rest"]
Emphasis = Literal["plain", "strong", "faded", "former"]


class Swatch(NamedTuple):
    colour: int
    """The colour is an index into the theme's palette."""
    text: str
    share: float = 0.0


class Row(NamedTuple):
    """A Row words one candidate."""

    name: str
    values: tuple[str, ...]
    bar: float | None = None
    """The candidate's gain fills this share of its bar."""
    mark: str = ""
    wins: bool = False
    contends: bool = False
    """The candidate ties with the winner, or was the winner before."""

    @property
    def text(self) -> str:
        text = f"{self.name} {' / '.join(self.values)}"
        return f"{text} ({self.mark})" if self.mark else text


class Card(NamedTuple):
    """A Card records a node's facts as text, for trees, outlines and the explorer alike."""

    kind: CardKind
    title: str
    number: str = ""
    branch: str = ""
    flow: float = 0.0
    """The node has this share of the top node's samples, which sets the width of its edge."""
    colour: int | None = None
    """A card has the colour of its answer."""
    bar: tuple[Swatch, ...] = ()
    counts: tuple[Swatch, ...] = ()
    share: str = ""
    """The share says how many of the samples have the answer's class: "97% of 94"."""
    samples: str = ""
    impurity: str = ""
    """The impurity is an entropy, a Gini value or a variance: the captions say which."""
    mean: str = ""
    has_rate: bool = False
    """The mean is the rate of the positive class, and not that of a numeric target."""
    deviation: str = ""
    ids: str = ""
    has_more_ids: bool = False
    remarks: tuple[str, ...] = ()
    stop: str = ""
    """This one of the remarks says why an impure leaf was not split."""
    unused: str = ""
    """A leaf that has no remark to make names its best candidate."""
    meaning: str = ""
    """This line of the heading explains `unused`, or else the short form of a remark."""
    headings: tuple[str, ...] = ()
    rows: tuple[Row, ...] = ()
    more_rows: str = ""
    hides: str = ""
    badge: str = ""
    emphasis: Emphasis = "plain"
    chart: "Chart | None" = None
    is_disputed: bool = False
    """The badge says that the samples would choose another split or answer."""
    towards: str = ""
    """A number in the title favours a class: "towards yes", or "answer: good" for a rate."""
    strength: float | None = None
    """A rate, or what a boosted leaf adds, lies this far along its scale, and shades the card."""

    @property
    def full_title(self) -> str:
        return f"{self.title} ({self.towards})" if self.towards else self.title

    @property
    def has_dashed_edge(self) -> bool:
        is_unreached = self.kind in ("split", "folded") and not self.flow
        return self.kind == "empty" or is_unreached or self.emphasis == "former"


@dataclass(frozen=True)
class Captions:
    samples: str
    impurity: str
    ids: str
    candidate: str
    classes: str
    mean: str
    deviation: str
    bar: str
    """This caption explains the bar and the shades of a number or a rate."""

    def facts(self, card: Card) -> list[tuple[str, str]]:
        """List the short facts that a card has, each after its caption."""
        facts = (
            (self.mean, "" if card.mean == card.title else card.mean),
            (self.deviation, card.deviation),
            (self.impurity, card.impurity),
            (self.samples, card.samples),
        )
        return [(caption, value) for caption, value in facts if value]


@dataclass(frozen=True)
class Figure:
    title: str
    subtitles: tuple[str, ...]
    legend: tuple[Swatch, ...]
    captions: Captions
    style: CardStyle
    cards: list[Card]
    """The cards are in preorder."""
    parents: list[int | None]
    """A diff may have two roots: a tree and its replacement."""
    key: tuple[tuple[Emphasis, str], ...] = ()
    """The key says what each emphasis means."""
    is_folded: bool = False
    sides: tuple[Swatch, ...] = ()
    """These are the two ends of the scale that shades a boosted tree's leaves."""


def depths_of(parents: Sequence[int | None]) -> list[int]:
    """Return the depths of cards in preorder: parents None, 0, 1, 0 give 0, 1, 2, 1."""
    depths: list[int] = []
    for parent in parents:
        depths.append(0 if parent is None else depths[parent] + 1)
    return depths
