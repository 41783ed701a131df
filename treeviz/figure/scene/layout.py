"""A tidy tree: siblings level at the top, parents centred, subtrees as close as they fit.

Graphviz's own layout centres a level's cards on one line and lets parents drift. Positions here are
*across* the tree and *along* it, so one layout serves both directions.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

from treeviz.figure.figure import depths_of

_SIBLING_GAP = 11
_COUSIN_GAP = 16


@dataclass(frozen=True)
class Slot:
    across: float
    along: float
    lead: float
    """The room that its branch's name needs before it."""


@dataclass(frozen=True)
class Position:
    centre: float
    top: float
    fork: float
    """Where along the tree the edges to its level part."""


@dataclass
class _Outline:
    """A subtree's two edges at each depth, the deepest first, as offsets from `shift`."""

    edges: list[tuple[float, float]]
    shift: float = 0

    def distance_to(self, other: "_Outline") -> float:
        pairs = zip(reversed(self.edges), reversed(other.edges), strict=False)
        gaps = (
            ours[1] - theirs[0] + (_COUSIN_GAP if depth else _SIBLING_GAP)
            for depth, (ours, theirs) in enumerate(pairs)
        )
        return max(gaps) + self.shift - other.shift

    def joined(self, other: "_Outline") -> "_Outline":
        """Reuses the deeper outline, so that a very deep tree takes linear time."""
        deeper = self if len(self.edges) >= len(other.edges) else other
        for depth in range(1, min(len(self.edges), len(other.edges)) + 1):
            left = self.edges[-depth][0] + self.shift - deeper.shift
            right = other.edges[-depth][1] + other.shift - deeper.shift
            deeper.edges[-depth] = left, right
        return deeper


def lay_out(slots: Sequence[Slot], parents: Sequence[int | None], stem: float) -> list[Position]:
    """`slots` are in preorder. `stem` is the length of an edge before and after it forks."""
    children: dict[int | None, list[int]] = {}
    for at, parent in enumerate(parents):
        children.setdefault(parent, []).append(at)
    centres = _offsets(slots, children)
    for at, parent in enumerate(parents):
        centres[at] += 0 if parent is None else centres[parent]
    leftmost = min(centre - slot.across / 2 for centre, slot in zip(centres, slots, strict=True))

    depths = depths_of(parents)
    lengths, leads = [0.0] * (max(depths) + 1), [0.0] * (max(depths) + 1)
    for slot, depth in zip(slots, depths, strict=True):
        lengths[depth], leads[depth] = max(lengths[depth], slot.along), max(leads[depth], slot.lead)
    steps = (length + 2 * stem + lead for length, lead in zip(lengths, leads[1:], strict=False))
    tops = list(accumulate(steps, initial=0.0))
    return [
        Position(centre - leftmost, tops[depth], tops[depth] - leads[depth] - stem)
        for centre, depth in zip(centres, depths, strict=True)
    ]


def _offsets(slots: Sequence[Slot], children: dict[int | None, list[int]]) -> list[float]:
    """Each card's centre, measured from its parent's."""
    offsets = [0.0] * len(slots)
    outlines: dict[int, _Outline] = {}

    def pack(siblings: list[int]) -> _Outline:
        whole = outlines.pop(siblings[0])
        for sibling in siblings[1:]:
            outline = outlines.pop(sibling)
            offsets[sibling] = whole.distance_to(outline)
            outline.shift += offsets[sibling]
            whole = whole.joined(outline)
        _spread_leaves(siblings, offsets, slots, children)
        middle = offsets[siblings[-1]] / 2
        for sibling in siblings:
            offsets[sibling] -= middle
        whole.shift -= middle
        return whole

    for at in reversed(range(len(slots))):
        outline = pack(children[at]) if at in children else _Outline([])
        half = slots[at].across / 2
        outline.edges.append((-half - outline.shift, half - outline.shift))
        outlines[at] = outline
    pack(children[None])
    return offsets


def _spread_leaves(
    siblings: list[int],
    offsets: list[float],
    slots: Sequence[Slot],
    children: dict[int | None, list[int]],
) -> None:
    """Leaves between two subtrees share the room there, instead of crowding to the left."""
    previous = 0
    for place, sibling in enumerate(siblings[1:], start=1):
        if sibling in children:
            before = siblings[place - 1]
            touching = (slots[before].across + slots[sibling].across) / 2 + _SIBLING_GAP
            slack = offsets[sibling] - offsets[before] - touching
            for step, leaf in enumerate(siblings[previous + 1 : place], start=1):
                offsets[leaf] += slack * step / (place - previous)
            previous = place
