"""A tidy tree has its siblings level, its parents centred, and its subtrees as close as they fit.

Graphviz's own layout centres a level's cards on one line and lets parents drift. Positions here are
*across* the tree and *along* it, so one layout serves both directions.
"""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from treeviz.figure.figure import depths_of

_SIBLING_GAP = 11
_COUSIN_GAP = 16


class Extent(NamedTuple):
    across: float
    along: float
    lead: float
    """The name of the card's branch needs this length before it."""


class Position(NamedTuple):
    centre: float
    top: float
    fork: float
    """The edges to the card's level fork this far along the tree."""


def lay_out(
    extents: Sequence[Extent], parents: Sequence[int | None], stem: float
) -> list[Position]:
    """Position cards given in preorder. An edge runs for `stem` before and after it forks."""
    depths = depths_of(parents)
    lengths, leads = [0.0] * (max(depths) + 1), [0.0] * (max(depths) + 1)
    for extent, depth in zip(extents, depths, strict=True):
        lengths[depth] = max(lengths[depth], extent.along)
        leads[depth] = max(leads[depth], extent.lead)
    steps = (length + 2 * stem + lead for length, lead in zip(lengths, leads[1:], strict=False))
    tops = list(accumulate(steps, initial=0.0))
    centres = _centres([extent.across for extent in extents], parents)
    return [
        Position(centre, tops[depth], tops[depth] - leads[depth] - stem)
        for centre, depth in zip(centres, depths, strict=True)
    ]


class _Contour:
    """A contour is a subtree's two edges at each depth, deepest first, as offsets from `shift`."""

    def __init__(self) -> None:
        self.edges: list[tuple[float, float]] = []
        self.shift = 0.0

    def distance_to(self, other: "_Contour") -> float:
        pairs = zip(reversed(self.edges), reversed(other.edges), strict=False)
        gaps = (
            right - left + (_COUSIN_GAP if depth else _SIBLING_GAP)
            for depth, ((_, right), (left, _)) in enumerate(pairs)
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


def _centres(widths: Sequence[float], parents: Sequence[int | None]) -> list[float]:
    """Pack the subtrees from the leaves up, and return each card's centre from the tree's side."""
    children: dict[int | None, list[int]] = {}
    for at, parent in enumerate(parents):
        children.setdefault(parent, []).append(at)
    # Until the end, a centre is measured from its parent's.
    centres = [0.0] * len(widths)
    contours: dict[int, _Contour] = {}

    def packed(siblings: list[int]) -> _Contour:
        contour, anchor = contours.pop(siblings[0]), 0
        for index, (before, at) in enumerate(pairwise(siblings), start=1):
            centres[at] = contour.distance_to(contours[at])
            contours[at].shift += centres[at]
            contour = contour.joined(contours.pop(at))
            if at in children:
                # Leaves between two subtrees spread out evenly, instead of crowding to the left.
                touching = (widths[before] + widths[at]) / 2 + _SIBLING_GAP
                slack = centres[at] - centres[before] - touching
                for step, leaf in enumerate(siblings[anchor + 1 : index], start=1):
                    centres[leaf] += slack * step / (index - anchor)
                anchor = index
        middle = centres[siblings[-1]] / 2
        for at in siblings:
            centres[at] -= middle
        contour.shift -= middle
        return contour

    for at in reversed(range(len(widths))):
        contours[at] = contour = packed(children[at]) if at in children else _Contour()
        contour.edges.append((-widths[at] / 2 - contour.shift, widths[at] / 2 - contour.shift))
    packed(children[None])
    for at, parent in enumerate(parents):
        centres[at] += 0 if parent is None else centres[parent]
    leftmost = min(centre - width / 2 for centre, width in zip(centres, widths, strict=True))
    return [centre - leftmost for centre in centres]
