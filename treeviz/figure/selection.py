"""Which nodes show: the most telling first, until the cards or the room run out."""

import heapq
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Generic, Protocol, Self, TypeVar

from treeviz.base.errors import TreevizError
from treeviz.options.drawing import MAX_CARDS, ViewOptions
from treeviz.tree.ties import TOLERANCE

FIGURE_CARDS = 60
# A node with more branches first shows this many cards; its other branches compete by weight.
FIRST_BRANCHES = 8
# Once a split has found no room, none that is this many times less important may open.
_WIDEST_PRIORITY_RATIO = 6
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
    rest: tuple[Item, ...] = ()
    """On the one card that stands for all the branches not shown: those branches."""
    alike: tuple[Item, ...] = ()
    """On a card that leaves of one class share: all of them."""
    passed: tuple[Item, ...] = ()
    """On the card for the middle of a long way: the nodes that the way goes on to. Only the last
    has a card."""

    @property
    def items(self) -> tuple[Item, ...]:
        """The card stands for these siblings."""
        return self.rest or self.alike or (self.item,)

    @property
    def key(self) -> Self:
        """A card's text depends on whether it has a parent, but not on which."""
        return replace(self, parent=0) if self.parent else self


def _weight(item: Branching) -> float:
    return item.weight


@dataclass(frozen=True)
class Policy(Generic[Item]):
    """What shows first. Nothing with a priority below zero unfolds."""

    split_priority: Callable[[Item], float] = _weight
    branch_priority: Callable[[Item], float] = _weight
    """Of a branch, where its parent has too many to show at once."""
    sharing_key: Callable[[Item], Hashable] | None = None
    """Siblings with one key share a card, unless the key is None."""
    fits: Callable[[Sequence[Shown[Item]]], bool] | None = None
    is_needed: Callable[[Item], bool] | None = None
    """The items of one way down, which shows whatever the room."""
    skipped_splits: int = 0
    """This many splits in the middle of the needed way share one card."""


@dataclass(eq=False)
class _Slot(Generic[Item]):
    """A card, shown or still waiting."""

    items: list[Item]
    depth: int
    branch: int = 0
    children: "list[_Slot[Item]]" = field(default_factory=list)
    waiting: "list[_Slot[Item]]" = field(default_factory=list)
    """Branches not shown, the most urgent first."""
    passed: tuple[Item, ...] = ()


def select_for(
    roots: Sequence[Item],
    options: ViewOptions,
    usual_cards: int = FIGURE_CARDS,
    policy: Policy[Item] | None = None,
) -> list[Shown[Item]]:
    depth, cards = options["depth"], options["cards"]
    if cards is None and depth is not None:
        _check_depth(roots, depth)
        cards = MAX_CARDS
    return select(roots, cards or usual_cards, depth, policy)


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
    roots: Sequence[Item], cards: int, depth: int | None = None, policy: Policy[Item] | None = None
) -> list[Shown[Item]]:
    """The cards in preorder."""
    rules: Policy[Item] = policy or Policy()
    queue: list[tuple[float, int, _Slot[Item]]] = []
    arrival = count()

    def offer(slot: _Slot[Item]) -> None:
        if slot.waiting:
            priority = _branch_priority(slot.waiting[0], rules)
        elif slot.items[0].size > 1 and slot.depth != depth and not slot.children:
            priority = _rounded(rules.split_priority(slot.items[0]))
        else:
            return
        if priority >= 0:
            heapq.heappush(queue, (-priority, next(arrival), slot))

    tops = [_Slot([root], 0) for root in roots]
    opened = [slot for top in tops for slot in _with_needed_path(top, rules)]
    room = cards - len(tops) - sum(map(_cards_below, opened))
    for slot in opened:
        offer(slot)
    least = 0.0
    while queue and room > 0 and -queue[0][0] >= least:
        rank, _, slot = heapq.heappop(queue)
        shown, waiting = slot.children, slot.waiting
        cards_before = _cards_below(slot)
        branches = waiting or _branches(slot, rules)
        for adding in [1] if waiting else _first_showings(branches, room, slot.depth == 0, rules):
            # A last branch takes the card that would have stood for it.
            added = branches if len(branches) == adding + 1 else branches[:adding]
            slot.children, slot.waiting = shown + added, branches[len(added) :]
            if rules.fits is None or rules.fits(_in_preorder(tops)):
                room -= _cards_below(slot) - cards_before
                for each in (*added, slot):
                    offer(each)
                break
            slot.children, slot.waiting = shown, waiting
        else:
            # A priority over 1 is a way that was asked for, and says nothing of impurity.
            if rules.fits and -rank <= 1:
                least = max(least, -rank / _WIDEST_PRIORITY_RATIO)
    return _in_preorder(tops)


def _cards_below(slot: _Slot[Item]) -> int:
    """One for each child, and one for all the branches that are waiting."""
    return len(slot.children) + (1 if slot.waiting else 0)


def _with_needed_path(top: _Slot[Item], policy: Policy[Item]) -> list[_Slot[Item]]:
    """Unfold the needed way, with one card for all that is beside each step. Gives its slots."""
    way = needed_path(top.items[0], policy.is_needed) if policy.is_needed else []
    skipped = policy.skipped_splits
    slots, slot = [top], top
    while slot.depth < len(way):
        if skipped and slot.depth == (len(way) - skipped + 1) // 2:
            slot.passed = tuple(way[slot.depth : slot.depth + skipped])
            step = _Slot([slot.passed[-1]], slot.depth + skipped)
            slot.children = [step]
        else:
            branches = _branches(slot, policy)
            step = next(branch for branch in branches if way[slot.depth] in branch.items)
            slot.children = branches if len(branches) <= 2 else [step]
            slot.waiting = [branch for branch in branches if branch not in slot.children]
        slots += slot.children
        slot = step
    return slots


def needed_path(top: Item, is_needed: Callable[[Item], bool]) -> list[Item]:
    """The items of the way below its top: one for each split that it passes."""
    way, item = [], top
    while is_needed(item) and (step := next(filter(is_needed, item.children), None)):
        way.append(step)
        item = step
    return way


def _rounded(priority: float) -> float:
    """Priorities that differ only in the last digits of a sum are equal in the queue."""
    return round(priority / TOLERANCE) * TOLERANCE


def _branch_priority(slot: _Slot[Item], policy: Policy[Item]) -> float:
    return _rounded(max(map(policy.branch_priority, slot.items)))


def _branches(parent: _Slot[Item], policy: Policy[Item]) -> list[_Slot[Item]]:
    """The most urgent first."""
    slots: dict[Hashable, _Slot[Item]] = {}
    for branch, child in enumerate(parent.items[0].children):
        key = policy.sharing_key(child) if policy.sharing_key else None
        slot = slots.setdefault(
            (key, branch if key is None else 0), _Slot([], parent.depth + 1, branch)
        )
        slot.items.append(child)
    return sorted(slots.values(), key=lambda slot: -_branch_priority(slot, policy))


def _first_showings(
    branches: Sequence[_Slot[Item]], room: int, is_top: bool, policy: Policy[Item]
) -> Sequence[int]:
    """How many branches to show as a node unfolds, and then fewer, in case those do not fit."""
    if len(branches) <= min(room, FIRST_BRANCHES):
        most = len(branches)
    elif len(branches) <= FIRST_BRANCHES and not is_top:
        return []
    else:
        filled = sum(any(item.weight > 0 for item in slot.items) for slot in branches)
        most = min(room - 1, FIRST_BRANCHES - 1, max(1, filled))
    fewer = range(min(most - 1, len(branches) - 2), 0 if is_top else 1, -1) if policy.fits else []
    return [most, *fewer] if most else []


def _in_preorder(tops: list[_Slot[Item]]) -> list[Shown[Item]]:
    shown: list[Shown[Item]] = []
    stack: list[tuple[_Slot[Item], int | None] | Shown[Item]] = [(top, None) for top in tops[::-1]]
    while stack:
        entry = stack.pop()
        if isinstance(entry, Shown):
            shown.append(entry)
            continue
        slot, parent = entry
        if slot.waiting:
            waiting = sorted(slot.waiting, key=lambda each: each.branch)
            rest = tuple(item for each in waiting for item in each.items)
            stack.append(Shown(rest[0], len(shown), rest=rest))
        for child in sorted(slot.children, key=lambda child: -child.branch):
            stack.append((child, len(shown)))
        item, alike = slot.items[0], tuple(slot.items) if len(slot.items) > 1 else ()
        is_folded = item.size > 1 and not slot.children
        shown.append(Shown(item, parent, is_folded, alike=alike, passed=slot.passed))
    return shown
