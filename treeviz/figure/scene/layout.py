"""A tidy tree has its siblings level, its parents centred, and its subtrees as close as they fit.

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
class Extent:
    across: float
    along: float
    lead: float
    """The name of the card's branch needs this length before it."""


@dataclass(frozen=True)
class Position:
    centre: float
    top: float
    fork: float
    """The edges to the card's level fork this far along the tree."""


@dataclass
class _Contour:
    """A contour is a subtree's two edges at each depth, deepest first, as offsets from `shift`."""

    edges: list[tuple[float, float]]
    shift: float = 0

    def distance_to(self, other: "_Contour") -> float:
        pairs = zip(reversed(self.edges), reversed(other.edges), strict=False)
        gaps = (
            ours[1] - theirs[0] + (_COUSIN_GAP if depth else _SIBLING_GAP)
            for depth, (ours, theirs) in enumerate(pairs)
        )
        return max(gaps) + self.shift - other.shift

    def joined(self, other: "_Contour") -> "_Contour":
        """The deeper contour is reused, so that a very deep tree takes linear time."""
        deeper = self if len(self.edges) >= len(other.edges) else other
        for depth in range(1, min(len(self.edges), len(other.edges)) + 1):
            left = self.edges[-depth][0] + self.shift - deeper.shift
            right = other.edges[-depth][1] + other.shift - deeper.shift
            deeper.edges[-depth] = left, right
        return deeper


def lay_out(
    extents: Sequence[Extent], parents: Sequence[int | None], stem: float
) -> list[Position]:
    """Position cards given in preorder. An edge runs for `stem` before and after it forks."""
    children: dict[int | None, list[int]] = {}
    for at, parent in enumerate(parents):
        children.setdefault(parent, []).append(at)
    centres = _offsets(extents, children)
    for at, parent in enumerate(parents):
        centres[at] += 0 if parent is None else centres[parent]
    leftmost = min(
        centre - extent.across / 2 for centre, extent in zip(centres, extents, strict=True)
    )

    depths = depths_of(parents)
    lengths, leads = [0.0] * (max(depths) + 1), [0.0] * (max(depths) + 1)
    for extent, depth in zip(extents, depths, strict=True):
        lengths[depth] = max(lengths[depth], extent.along)
        leads[depth] = max(leads[depth], extent.lead)
    steps = (length + 2 * stem + lead for length, lead in zip(lengths, leads[1:], strict=False))
    tops = list(accumulate(steps, initial=0.0))
    return [
        Position(centre - leftmost, tops[depth], tops[depth] - leads[depth] - stem)
        for centre, depth in zip(centres, depths, strict=True)
    ]


def _offsets(extents: Sequence[Extent], children: dict[int | None, list[int]]) -> list[float]:
    """Return each card's centre, measured from its parent's."""
    offsets = [0.0] * len(extents)
    contours: dict[int, _Contour] = {}

    def pack(siblings: list[int]) -> _Contour:
        packed = contours.pop(siblings[0])
        for sibling in siblings[1:]:
            contour = contours.pop(sibling)
            offsets[sibling] = packed.distance_to(contour)
            contour.shift += offsets[sibling]
            packed = packed.joined(contour)
        _spread_leaves(siblings, offsets, extents, children)
        middle = offsets[siblings[-1]] / 2
        for sibling in siblings:
            offsets[sibling] -= middle
        packed.shift -= middle
        return packed

    for at in reversed(range(len(extents))):
        contour = pack(children[at]) if at in children else _Contour([])
        half = extents[at].across / 2
        contour.edges.append((-half - contour.shift, half - contour.shift))
        contours[at] = contour
    pack(children[None])
    return offsets


def _spread_leaves(
    siblings: list[int],
    offsets: list[float],
    extents: Sequence[Extent],
    children: dict[int | None, list[int]],
) -> None:
    """Leaves between two subtrees spread out evenly, instead of crowding to the left."""
    previous = 0
    for index, sibling in enumerate(siblings[1:], start=1):
        if sibling in children:
            before = siblings[index - 1]
            touching = (extents[before].across + extents[sibling].across) / 2 + _SIBLING_GAP
            slack = offsets[sibling] - offsets[before] - touching
            for step, leaf in enumerate(siblings[previous + 1 : index], start=1):
                offsets[leaf] += slack * step / (index - previous)
            previous = index
