"""Selection unfolds nodes in order of priority, until the cards run out or no more fit."""

import heapq
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import count, islice
from operator import attrgetter
from typing import Generic, Protocol, Self, TypeVar

from treeviz.base.errors import TreevizError
from treeviz.options.declarations import MAX_CARDS, ViewOptions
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
    path: Sequence[Item] = ()
    """This path from the top shows, whether or not it fits."""
    skipped_splits: int = 0
    """This many splits in the middle of the path share one card."""


@dataclass(eq=False)
class _Entry(Generic[Item]):
    """An entry is a card that shows, or that is still waiting to."""

    items: list[Item]
    depth: int
    branch: int = 0
    branches: "list[_Entry[Item]]" = field(default_factory=list)
    """The most urgent branch comes first."""
    opened: int = 0
    """This many of the branches show, and one card stands for the others."""
    skipped: tuple[Item, ...] = ()

    def open(self, count: int) -> None:
        """A last branch takes the card that would have stood for it."""
        self.opened = count + 1 if count + 1 == len(self.branches) else count

    @property
    def cards_below(self) -> int:
        return min(self.opened + 1, len(self.branches)) if self.opened else 0


def select_for(
    roots: Sequence[Item],
    options: ViewOptions,
    usual_cards: int = FIGURE_CARDS,
    policy: Policy[Item] | None = None,
) -> list[Shown[Item]]:
    """Select what `--cards` and `--depth` ask for."""
    depth, cards = options["depth"], options["cards"]
    if cards is not None or depth is None:
        return select(roots, cards or usual_cards, depth, policy)
    level, total = roots, len(roots)
    for _ in range(min(depth, MAX_CARDS)):
        level = list(islice((child for item in level for child in item.children), MAX_CARDS))
        if (total := total + len(level)) > MAX_CARDS:
            raise TreevizError(
                f"--depth {depth} would show over {MAX_CARDS:,} cards, which is the limit. "
                "Lower it, add --cards, or start at a --node."
            )
    return select(roots, MAX_CARDS, depth, policy)


def select(
    roots: Sequence[Item], cards: int, depth: int | None = None, policy: Policy[Item] | None = None
) -> list[Shown[Item]]:
    """Return the cards that show, in preorder."""
    rules: Policy[Item] = policy or Policy()
    queue: list[tuple[float, int, _Entry[Item]]] = []
    arrival = count()

    def offer(entry: _Entry[Item]) -> None:
        if 0 < entry.opened < len(entry.branches):
            priority = _priority(entry.branches[entry.opened], rules.branch_priority)
        elif not entry.opened and entry.items[0].size > 1 and entry.depth != depth:
            priority = _priority(entry, rules.split_priority)
        else:
            return
        heapq.heappush(queue, (-priority, next(arrival), entry))

    tops = [_Entry([root], 0) for root in roots]
    entries = [*tops, *_along_path(tops[0], rules)]
    for entry in entries:
        offer(entry)
    spare, least = cards - len(tops) - sum(entry.cards_below for entry in entries), 0.0
    while queue and spare > 0 and -queue[0][0] >= least:
        rank, _, entry = heapq.heappop(queue)
        before, cards_before = entry.opened, entry.cards_below
        entry.branches = entry.branches or _branches(entry, rules)
        for opened in [before + 1] if before else _first_showings(entry, spare, rules):
            entry.open(opened)
            if rules.fits is None or rules.fits(_in_preorder(tops)):
                spare -= entry.cards_below - cards_before
                for each in (*entry.branches[before : entry.opened], entry):
                    offer(each)
                break
        else:
            entry.opened = before
            # A priority over 1 is a path that was asked for, and says nothing of impurity.
            if rules.fits and -rank <= 1:
                least = max(least, -rank / _WIDEST_PRIORITY_RATIO)
    return _in_preorder(tops)


def _along_path(entry: _Entry[Item], policy: Policy[Item]) -> Iterator[_Entry[Item]]:
    """Unfold the needed path, with one card for all that is beside each step. Yield what shows."""
    steps, skips = policy.path[1:], policy.skipped_splits
    while entry.depth < len(steps):
        step = steps[entry.depth]
        if skips and entry.depth == (len(steps) - skips + 1) // 2:
            entry.skipped = tuple(steps[entry.depth : entry.depth + skips])
            entry.branches = [_Entry([entry.skipped[-1]], entry.depth + skips)]
        else:
            entry.branches = sorted(_branches(entry, policy), key=lambda b: step not in b.items)
        entry.open(1)
        yield from entry.branches[: entry.opened]
        entry = entry.branches[0]


def _priority(entry: _Entry[Item], priority_of: Callable[[Item], float]) -> float:
    """Priorities that differ only in the last digits of a sum are equal in the queue."""
    return round(max(map(priority_of, entry.items)) / TOLERANCE) * TOLERANCE


def _branches(parent: _Entry[Item], policy: Policy[Item]) -> list[_Entry[Item]]:
    """Return an entry for each branch or group of alike leaves, the most urgent first."""
    entries: dict[Hashable, _Entry[Item]] = {}
    for branch, child in enumerate(parent.items[0].children):
        key = policy.sharing_key(child) if policy.sharing_key else None
        entry: _Entry[Item] = _Entry([], parent.depth + 1, branch)
        entries.setdefault(entry if key is None else key, entry).items.append(child)
    return sorted(entries.values(), key=lambda entry: -_priority(entry, policy.branch_priority))


def _first_showings(entry: _Entry[Item], spare: int, policy: Policy[Item]) -> Sequence[int]:
    """List how many branches to show as a node unfolds, then fewer in case those do not fit."""
    total, is_top = len(entry.branches), entry.depth == 0
    if total <= min(spare, FIRST_BRANCHES):
        most = total
    elif total <= FIRST_BRANCHES and not is_top:
        return []
    else:
        filled = sum(any(item.weight > 0 for item in each.items) for each in entry.branches)
        most = min(spare - 1, FIRST_BRANCHES - 1, max(1, filled))
    fewer = range(min(most - 1, total - 2), 0 if is_top else 1, -1) if policy.fits else []
    return [most, *fewer] if most else []


def _in_preorder(tops: list[_Entry[Item]]) -> list[Shown[Item]]:
    shown: list[Shown[Item]] = []
    # A list of entries is the branches that one card stands for.
    stack: list[tuple[_Entry[Item] | list[_Entry[Item]], int | None]]
    stack, by_branch = [(top, None) for top in reversed(tops)], attrgetter("branch")
    while stack:
        entry, parent = stack.pop()
        if isinstance(entry, list):
            rest = tuple(item for each in sorted(entry, key=by_branch) for item in each.items)
            shown.append(Shown(rest[0], parent, rest=rest))
            continue
        children, waiting = entry.branches[: entry.opened], entry.branches[entry.opened :]
        stack += [(waiting, len(shown))] if children and waiting else []
        stack += [(child, len(shown)) for child in sorted(children, key=by_branch, reverse=True)]
        item, alike = entry.items[0], tuple(entry.items) if len(entry.items) > 1 else ()
        is_folded = item.size > 1 and not children
        shown.append(Shown(item, parent, is_folded, alike=alike, skipped=entry.skipped))
    return shown
