"""Selection unfolds nodes in order of priority, until the cards run out or no more fit."""

import heapq
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from operator import attrgetter
from typing import Generic, Protocol, Self, TypeVar

from treeviz.base.errors import TreevizError
from treeviz.options.drawing import MAX_CARDS, ViewOptions
from treeviz.tree.ties import TOLERANCE

FIGURE_CARDS = 60
# A node with more branches first shows this many cards; its other branches compete by weight.
FIRST_BRANCHES = 8
# Once a split has failed to fit, none that is this many times less important may open.
_WIDEST_PRIORITY_RATIO = 6
NEVER = -1_000
"""Added to a priority, this keeps a node folded even if it would fit."""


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
    """The card stands for these branches, which do not show."""
    alike: tuple[Item, ...] = ()
    """These leaves have one answer, and share the card."""
    skipped: tuple[Item, ...] = ()
    """The card stands for the middle of a long path, down to the last of these nodes."""

    @property
    def items(self) -> tuple[Item, ...]:
        """The card stands for these siblings."""
        return self.rest or self.alike or (self.item,)

    @property
    def key(self) -> Self:
        """A card's text depends on whether it has a parent, but not on which."""
        return replace(self, parent=0) if self.parent else self


@dataclass(frozen=True)
class Policy(Generic[Item]):
    """A Policy says what shows first. Nothing with a priority below zero unfolds."""

    split_priority: Callable[[Item], float] = attrgetter("weight")
    branch_priority: Callable[[Item], float] = attrgetter("weight")
    """This ranks the branches of a parent that has too many to show at once."""
    sharing_key: Callable[[Item], Hashable] | None = None
    """Siblings with one key share a card, unless the key is None."""
    fits: Callable[[Sequence[Shown[Item]]], bool] | None = None
    is_needed: Callable[[Item], bool] | None = None
    """This picks out one path, which shows whether or not it fits."""
    skipped_splits: int = 0
    """This many splits in the middle of the needed path share one card."""


@dataclass(eq=False)
class _Entry(Generic[Item]):
    """An entry is a card that shows, or that is still waiting to."""

    items: list[Item]
    depth: int
    branch: int = 0
    children: "list[_Entry[Item]]" = field(default_factory=list)
    waiting: "list[_Entry[Item]]" = field(default_factory=list)
    """These branches do not show yet. The most urgent comes first."""
    skipped: tuple[Item, ...] = ()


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
    """Return the cards that show, in preorder."""
    rules: Policy[Item] = policy or Policy()
    queue: list[tuple[float, int, _Entry[Item]]] = []
    arrival = count()

    def offer(entry: _Entry[Item]) -> None:
        if entry.waiting:
            priority = _branch_priority(entry.waiting[0], rules)
        elif entry.items[0].size > 1 and entry.depth != depth and not entry.children:
            priority = _rounded(rules.split_priority(entry.items[0]))
        else:
            return
        if priority >= 0:
            heapq.heappush(queue, (-priority, next(arrival), entry))

    tops = [_Entry([root], 0) for root in roots]
    opened = [entry for top in tops for entry in _with_needed_path(top, rules)]
    spare = cards - len(tops) - sum(map(_cards_below, opened))
    for entry in opened:
        offer(entry)
    least = 0.0
    while queue and spare > 0 and -queue[0][0] >= least:
        rank, _, entry = heapq.heappop(queue)
        shown, waiting = entry.children, entry.waiting
        cards_before = _cards_below(entry)
        branches = waiting or _branches(entry, rules)
        for adding in [1] if waiting else _first_showings(branches, spare, entry.depth == 0, rules):
            # A last branch takes the card that would have stood for it.
            added = branches if len(branches) == adding + 1 else branches[:adding]
            entry.children, entry.waiting = shown + added, branches[len(added) :]
            if rules.fits is None or rules.fits(_in_preorder(tops)):
                spare -= _cards_below(entry) - cards_before
                for each in (*added, entry):
                    offer(each)
                break
            entry.children, entry.waiting = shown, waiting
        else:
            # A priority over 1 is a path that was asked for, and says nothing of impurity.
            if rules.fits and -rank <= 1:
                least = max(least, -rank / _WIDEST_PRIORITY_RATIO)
    return _in_preorder(tops)


def _cards_below(entry: _Entry[Item]) -> int:
    """Count a card for each child, and one for all the branches that are waiting."""
    return len(entry.children) + (1 if entry.waiting else 0)


def _with_needed_path(top: _Entry[Item], policy: Policy[Item]) -> list[_Entry[Item]]:
    """Unfold the needed path, with one card for all that is beside each step; list its entries."""
    path = needed_path(top.items[0], policy.is_needed) if policy.is_needed else []
    skip_count = policy.skipped_splits
    entries, entry = [top], top
    while entry.depth < len(path):
        if skip_count and entry.depth == (len(path) - skip_count + 1) // 2:
            entry.skipped = tuple(path[entry.depth : entry.depth + skip_count])
            step = _Entry([entry.skipped[-1]], entry.depth + skip_count)
            entry.children = [step]
        else:
            branches = _branches(entry, policy)
            step = next(branch for branch in branches if path[entry.depth] in branch.items)
            entry.children = branches if len(branches) <= 2 else [step]
            entry.waiting = [branch for branch in branches if branch not in entry.children]
        entries += entry.children
        entry = step
    return entries


def needed_path(top: Item, is_needed: Callable[[Item], bool]) -> list[Item]:
    """List the items of the needed path below its top: one for each split that it passes."""
    path, item = [], top
    while is_needed(item) and (step := next(filter(is_needed, item.children), None)):
        path.append(step)
        item = step
    return path


def _rounded(priority: float) -> float:
    """Priorities that differ only in the last digits of a sum are equal in the queue."""
    return round(priority / TOLERANCE) * TOLERANCE


def _branch_priority(entry: _Entry[Item], policy: Policy[Item]) -> float:
    return _rounded(max(map(policy.branch_priority, entry.items)))


def _branches(parent: _Entry[Item], policy: Policy[Item]) -> list[_Entry[Item]]:
    """Return an entry for each branch or group of alike leaves, the most urgent first."""
    entries: dict[Hashable, _Entry[Item]] = {}
    for branch, child in enumerate(parent.items[0].children):
        key = policy.sharing_key(child) if policy.sharing_key else None
        entry = entries.setdefault(
            (key, branch if key is None else 0), _Entry([], parent.depth + 1, branch)
        )
        entry.items.append(child)
    return sorted(entries.values(), key=lambda entry: -_branch_priority(entry, policy))


def _first_showings(
    branches: Sequence[_Entry[Item]], spare: int, is_top: bool, policy: Policy[Item]
) -> Sequence[int]:
    """List how many branches to show as a node unfolds, then fewer in case those do not fit."""
    if len(branches) <= min(spare, FIRST_BRANCHES):
        most = len(branches)
    elif len(branches) <= FIRST_BRANCHES and not is_top:
        return []
    else:
        filled = sum(any(item.weight > 0 for item in entry.items) for entry in branches)
        most = min(spare - 1, FIRST_BRANCHES - 1, max(1, filled))
    fewer = range(min(most - 1, len(branches) - 2), 0 if is_top else 1, -1) if policy.fits else []
    return [most, *fewer] if most else []


def _in_preorder(tops: list[_Entry[Item]]) -> list[Shown[Item]]:
    shown: list[Shown[Item]] = []
    stack: list[tuple[_Entry[Item], int | None] | Shown[Item]] = [(top, None) for top in tops[::-1]]
    while stack:
        next_up = stack.pop()
        if isinstance(next_up, Shown):
            shown.append(next_up)
            continue
        entry, parent = next_up
        if entry.waiting:
            waiting = sorted(entry.waiting, key=lambda each: each.branch)
            rest = tuple(item for each in waiting for item in each.items)
            stack.append(Shown(rest[0], len(shown), rest=rest))
        for child in sorted(entry.children, key=lambda child: -child.branch):
            stack.append((child, len(shown)))
        item, alike = entry.items[0], tuple(entry.items) if len(entry.items) > 1 else ()
        is_folded = item.size > 1 and not entry.children
        shown.append(Shown(item, parent, is_folded, alike=alike, skipped=entry.skipped))
    return shown
