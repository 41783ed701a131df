"""The one figure model: a tree of cards, with every word and number already decided."""

from dataclasses import dataclass
from typing import Literal

Kind = Literal["split", "leaf", "empty", "rest"]
Emphasis = Literal["plain", "strong", "faded", "former"]


@dataclass(frozen=True, slots=True)
class Swatch:
    colour: int
    """A place in the theme's class colours, or past their end for grey."""
    text: str
    share: float = 0.0


@dataclass(frozen=True, slots=True)
class Row:
    """A candidate."""

    name: str
    values: tuple[str, ...]
    bar: float | None = None
    """The share of the node's entropy that it removes."""
    mark: str = ""
    wins: bool = False


@dataclass(frozen=True, slots=True)
class Card:
    kind: Kind
    title: str
    number: str = ""
    branch: str = ""
    flow: float = 0.0
    """Its share of the samples at the top, which sets the width of its edge."""
    colour: int | None = None
    bar: tuple[Swatch, ...] = ()
    counts: tuple[Swatch, ...] = ()
    samples: str = ""
    entropy: str = ""
    ids: str = ""
    remarks: tuple[str, ...] = ()
    headings: tuple[str, ...] = ()
    rows: tuple[Row, ...] = ()
    more_rows: str = ""
    hides: str = ""
    badge: str = ""
    emphasis: Emphasis = "plain"


@dataclass(frozen=True)
class Captions:
    samples: str
    entropy: str
    ids: str
    candidate: str
    classes: str


@dataclass(frozen=True)
class Figure:
    title: str
    subtitles: tuple[str, ...]
    legend: tuple[Swatch, ...]
    captions: Captions
    cards: list[Card]
    """In preorder."""
    parents: list[int | None]
    """A diff may have two roots: a tree and its replacement."""
    key: tuple[tuple[Emphasis, str], ...] = ()
    """What each emphasis means."""
    is_folded: bool = False
