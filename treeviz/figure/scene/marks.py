"""A Scene is made of these marks. Any picture can be built from them, not only a tree."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

Point = tuple[float, float]
Align = Literal["left", "center", "right"]


class Stroke(NamedTuple):
    colour: str
    width: float
    is_dashed: bool = False


class Box(NamedTuple):
    """With a radius of half its side, a square is a dot."""

    x: float
    y: float
    width: float
    height: float
    fill: str | None
    radius: float = 0
    stroke: Stroke | None = None


class Text(NamedTuple):
    """A Text is one line. `y` is its baseline, and `x` its left end, middle or right end."""

    x: float
    y: float
    text: str
    size: float
    colour: str
    bold: bool = False
    align: Align = "left"


class Path(NamedTuple):
    points: tuple[Point, ...]
    stroke: Stroke | None
    fill: str | None = None
    is_curved: bool = False
    """The points are a cubic spline: a start, then two controls and an end for each bend."""


class Group(NamedTuple):
    """A Group's marks are measured and moved together, from its top left corner."""

    width: float
    height: float
    marks: "Iterable[Mark]" = ()
    x: float = 0
    y: float = 0

    def at(self, x: float, y: float) -> "Group":
        return Group(self.width, self.height, self.marks, x, y)

    @property
    def centre(self) -> Point:
        return self.x + self.width / 2, self.y + self.height / 2


Mark: TypeAlias = Box | Text | Path | Group


def flattened(marks: Iterable[Mark], x: float = 0, y: float = 0) -> list[Box | Text | Path]:
    """List the marks in the order of painting, with every group opened and its offset applied."""
    flat = []
    for mark in marks:
        if isinstance(mark, Group):
            flat += flattened(mark.marks, x + mark.x, y + mark.y)
        elif x == y == 0:
            flat.append(mark)
        elif isinstance(mark, Path):
            flat.append(Path(tuple([(x + dx, y + dy) for dx, dy in mark.points]), *mark[1:]))
        elif isinstance(mark, Text):
            flat.append(Text(x + mark.x, y + mark.y, *mark[2:]))
        else:
            flat.append(Box(x + mark.x, y + mark.y, *mark[2:]))
    return flat


def texts_in(marks: Iterable[Mark]) -> list[Text]:
    return [mark for mark in flattened(marks) if isinstance(mark, Text)]


class CardColours(NamedTuple):
    fill: str
    border: Stroke
    ink: str
    layer: int
    """Where branches overlap, the one to the card with the higher layer shows."""


class Branch(NamedTuple):
    parent: int
    """The parent is an index into the scene's cards."""
    line: Path
    label: Group


class PlacedCard(NamedTuple):
    body: Group
    colours: CardColours
    branch: Branch | None
    """This branch leads to the card."""


@dataclass(frozen=True)
class Scene:
    width: float
    height: float
    paper: str
    marks: tuple[Mark, ...] = ()
    """These marks are all that is not a card or a branch: a heading, a key or a plot."""
    cards: tuple[PlacedCard, ...] = ()
    """The cards are in the order of the Figure's."""
    scale: float = 1
    """The scene is printed at this multiple of its size."""

    def painted(self) -> Iterator[Box | Text | Path]:
        branches = [card.branch for card in self.cards if card.branch]
        # Siblings' lines share a stem, where the one that matters most must lie on top.
        by_layer = sorted(self.cards, key=lambda card: card.colours.layer)
        yield from (card.branch.line for card in by_layer if card.branch)
        yield from flattened(self.marks)
        yield from flattened(branch.label for branch in branches)
        yield from flattened(card.body for card in self.cards)
