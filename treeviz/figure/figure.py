"""The one figure model: a tree of cards, with every word and number already decided."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from treeviz.figure.charts.model import Chart
from treeviz.tree.tree import Tree
from treeviz.wording.wording import Wording

Kind = Literal["split", "leaf", "empty", "folded", "rest"]
Emphasis = Literal["plain", "strong", "faded", "former"]


class Swatch(NamedTuple):
    colour: int
    """A place in the theme's class colours, or past their end for grey."""
    text: str
    share: float = 0.0


class Row(NamedTuple):
    """A candidate."""

    name: str
    values: tuple[str, ...]
    bar: float | None = None
    """The share of the node's impurity that it removes."""
    mark: str = ""
    wins: bool = False
    contends: bool = False
    """Whether it ties with the winner, or was the winner before."""

    @property
    def text(self) -> str:
        text = f"{self.name} {' / '.join(self.values)}"
        return f"{text} ({self.mark})" if self.mark else text


class Card(NamedTuple):
    kind: Kind
    title: str
    number: str = ""
    branch: str = ""
    flow: float = 0.0
    """Its share of the samples at the top, which sets the width of its edge."""
    colour: int | None = None
    """That of its majority class."""
    bar: tuple[Swatch, ...] = ()
    counts: tuple[Swatch, ...] = ()
    share: str = ""
    """How much of it the majority class is: "97% of 94"."""
    samples: str = ""
    impurity: str = ""
    """Its entropy, Gini value or variance: the captions say which."""
    mean: str = ""
    deviation: str = ""
    ids: str = ""
    remarks: tuple[str, ...] = ()
    stop: str = ""
    """The one of its remarks that says why a leaf of mixed classes was not split."""
    headings: tuple[str, ...] = ()
    rows: tuple[Row, ...] = ()
    more_rows: str = ""
    hides: str = ""
    badge: str = ""
    emphasis: Emphasis = "plain"
    chart: Chart | None = None

    @property
    def has_dashed_edge(self) -> bool:
        return self.kind == "empty" or self.emphasis == "former"

    @property
    def edge_width(self) -> float:
        width = 0.8 + 2.4 * min(self.flow, 1)
        return max(width, 1.6) if self.emphasis == "strong" else width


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
    """What the bar of a numeric target shows."""

    @classmethod
    def of(cls, say: Wording, tree: Tree | None = None) -> "Captions":
        impurity = say.impurity_name(tree) if tree else say("entropy")
        others = "ids", "candidate", "classes", "card_mean", "card_deviation", "bar_key"
        return cls(say("samples"), impurity, *map(say, others))

    def facts(self, card: Card) -> list[tuple[str, str]]:
        """The short facts that a card has, each after its caption."""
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
    cards: list[Card]
    """In preorder."""
    parents: list[int | None]
    """A diff may have two roots: a tree and its replacement."""
    key: tuple[tuple[Emphasis, str], ...] = ()
    """What each emphasis means."""
    is_folded: bool = False
    shows_flow: bool = False
    """Whether a branch is a ribbon, as wide as its samples and coloured by their majority."""


def depths_of(parents: Sequence[int | None]) -> list[int]:
    """Of cards in preorder, from the place of each one's parent."""
    depths: list[int] = []
    for parent in parents:
        depths.append(0 if parent is None else depths[parent] + 1)
    return depths
