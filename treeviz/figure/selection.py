"""Which nodes show: the heaviest first, until the cards run out."""

import heapq
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import Generic, Protocol, Self, TypeVar

from treeviz.base.errors import TreevizError
from treeviz.options.drawing import MAX_CARDS, ViewOptions

FIGURE_CARDS = 60
# A node with more branches first shows this many cards; its other branches compete by weight.
_FIRST_BRANCHES = 8
NEVER = -1_000
"""Added to a priority, this keeps a node folded whatever the room."""


class Branching(Protocol):
    @property
    def children(self) -> Sequence[Self]: ...
    @property
    def weight(self) -> float: ...
    @property
    def size(self) -> int: ...


Item = TypeVar("Item", bound=Branching)


@dataclass(frozen=True)
class Shown(Generic[Item]):
    item: Item
    parent: int | None
    is_folded: bool = False
    rest: Sequence[Item] = ()
    """On the one card that stands for several branches: all of them."""


@dataclass(eq=False)
class _Place(Generic[Item]):
    item: Item
    depth: int
    branch: int = 0
    children: "list[_Place[Item]]" = field(default_factory=list)
    waiting: list[tuple[int, Item]] = field(default_factory=list)
    """Branches not shown, the heaviest last."""


def select_for(
    roots: Sequence[Item],
    options: ViewOptions,
    usual_cards: int = FIGURE_CARDS,
    priority: Callable[[Item], float] | None = None,
) -> list[Shown[Item]]:
    depth, cards = options["depth"], options["cards"]
    if cards is None and depth is not None:
        _check_depth(roots, depth)
        cards = MAX_CARDS
    return select(roots, cards or usual_cards, depth, priority)


def _check_depth(level: Sequence[Branching], depth: int) -> None:
    total = len(level)
    for _ in range(depth):
        below: list[Branching] = []
        for item in level:
            below += item.children
            if total + len(below) > MAX_CARDS:
                raise TreevizError(
                    f"--depth {depth} would show over {MAX_CARDS:,} cards, which is the limit. "
                    "Lower it, add --cards, or start at a --node."
                )
        if not below:
            return
        level, total = below, total + len(below)


def select(
    roots: Sequence[Item],
    cards: int,
    depth: int | None = None,
    priority: Callable[[Item], float] | None = None,
) -> list[Shown[Item]]:
    """The cards in preorder."""
    urgency = priority or (lambda item: item.weight)
    queue: list[tuple[float, int, _Place[Item]]] = []
    arrival = count()

    def offer(place: _Place[Item], item: Item) -> None:
        # Rounding keeps noise in a fractional weight from choosing between equals.
        if (rank := round(urgency(item), 9)) >= 0:
            heapq.heappush(queue, (-rank, next(arrival), place))

    def placed(item: Item, level: int, branch: int = 0) -> _Place[Item]:
        place = _Place(item, level, branch)
        if item.size > 1 and level != depth:
            offer(place, item)
        return place

    tops = [placed(root, 0) for root in roots]
    room = cards - len(tops)
    while queue and room > 0:
        place = heapq.heappop(queue)[-1]
        if place.waiting:
            adding, room = 1, room - 1
        else:
            branches = list(enumerate(place.item.children))
            adding = _first_showing([child for _, child in branches], room, place.depth == 0)
            if not adding:
                continue
            room -= min(adding + 1, len(branches))
            place.waiting = sorted(
                branches, key=lambda each: (round(urgency(each[1]), 9), -each[0])
            )
        # A last branch takes the card that would have stood for it.
        for _ in range(adding + (len(place.waiting) == adding + 1)):
            branch, child = place.waiting.pop()
            place.children.append(placed(child, place.depth + 1, branch))
        if place.waiting:
            offer(place, place.waiting[-1][1])
    return _in_preorder(tops)


def _first_showing(children: Sequence[Branching], room: int, is_top: bool) -> int:
    if len(children) <= min(room, _FIRST_BRANCHES):
        return len(children)
    if len(children) <= _FIRST_BRANCHES and not is_top:
        return 0
    return min(room - 1, _FIRST_BRANCHES - 1, max(1, sum(child.weight > 0 for child in children)))


def _in_preorder(tops: list[_Place[Item]]) -> list[Shown[Item]]:
    shown: list[Shown[Item]] = []
    stack: list[tuple[_Place[Item], int | None] | Shown[Item]] = [(top, None) for top in tops[::-1]]
    while stack:
        entry = stack.pop()
        if isinstance(entry, Shown):
            shown.append(entry)
            continue
        place, parent = entry
        if place.waiting:
            rest = [item for _, item in sorted(place.waiting, key=lambda each: each[0])]
            stack.append(Shown(rest[0], len(shown), rest=rest))
        for child in sorted(place.children, key=lambda child: -child.branch):
            stack.append((child, len(shown)))
        shown.append(Shown(place.item, parent, place.item.size > 1 and not place.children))
    return shown
