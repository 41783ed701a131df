"""What the card of a node says."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from math import fsum

import numpy as np

from treeviz.base.segments import Floats
from treeviz.figure.model import Card, Kind, Row, Swatch
from treeviz.figure.themes import COLOURED_CLASSES
from treeviz.tree.node import Candidate, Node
from treeviz.tree.parts import Reason
from treeviz.tree.tree import Tree
from treeviz.wording.id_list import id_list
from treeviz.wording.wording import NAME_LENGTH, Wording

ID_ROOM = 64
_ALL_CANDIDATES_UP_TO = 12
_USUAL_TOP = 8
_LISTED_CLASSES = 6
Mix = tuple[tuple[Swatch, ...], tuple[Swatch, ...]]
"""The bar of a node's classes, and the counts that label it."""


def class_colours(trees: Sequence[Tree]) -> dict[str, int]:
    """Colours go in the table's order, and to the heaviest classes when they run short."""
    weights: dict[str, float] = {}
    for tree in trees:
        samples = tree.samples
        totals = np.bincount(samples.classes, samples.weights, len(tree.schema.classes))
        for name, weight in zip(tree.schema.classes, totals.tolist(), strict=True):
            weights[name] = weights.get(name, 0) + weight
    heaviest = set(sorted(weights, key=lambda name: -round(weights[name], 6))[:COLOURED_CLASSES])
    places = {name: at for at, name in enumerate(name for name in weights if name in heaviest)}
    return {name: places.get(name, COLOURED_CLASSES) for name in weights}


def legend(colours: Mapping[str, int], say: Wording) -> tuple[Swatch, ...]:
    named = [Swatch(at, say.name(name)) for name, at in colours.items() if at < COLOURED_CLASSES]
    others = len(colours) - len(named)
    return (*named, *[Swatch(COLOURED_CLASSES, say("other_classes", n=others))] * bool(others))


@dataclass(frozen=True)
class CardWriter:
    say: Wording
    colours: Mapping[str, int]
    whole: float
    """The weight of the figure's top node."""
    detail: str = "full"
    top: int | None = None
    id_room: int | None = ID_ROOM
    """None for an explorer's panel, which shortens nothing and lists a node's IDs itself."""
    listed_classes: int = _LISTED_CLASSES

    def card(self, node: Node) -> Card:
        say, split = self.say, node.split
        kind: Kind = "empty" if node.is_empty else "leaf" if split is None else "split"
        card = Card(
            kind,
            self.title(node),
            number="" if self.detail == "minimal" else f"#{node.number}",
            branch=say.branch(node),
            flow=node.weight / self.whole if self.whole else 0,
            colour=self.colours[node.label] if split is None else None,
        )
        if self.detail == "minimal":
            return card
        if node.is_empty:
            return card._replace(remarks=self.remarks(node) if self.detail == "full" else ())
        is_pure = node.reason == Reason.PURE
        if self.detail == "compact" and is_pure:
            return card._replace(ids=self.ids(node))
        bar, counts = self._classes(node.tree, node.class_weights)
        listed, more_rows = self.listed_candidates(node)
        return card._replace(
            bar=bar,
            counts=counts,
            samples="" if is_pure or self.detail == "compact" else say.weight(node.weight),
            entropy=say.measure(node.entropy),
            ids=self.ids(node),
            remarks=self.remarks(node),
            headings=self.headings(node.tree) if listed else (),
            rows=self.rows(node, listed) if listed else (),
            more_rows=more_rows,
        )

    @property
    def recedes(self) -> bool:
        """Whether a card that is beside the point may say less than the others."""
        return self.detail == "full" and self.id_room is not None

    def shortens_nothing(self, trees: Sequence[Tree]) -> bool:
        """Whether every name and class of these trees fits on a card."""
        names = (
            name
            for tree in trees
            for each in tree.schema.attributes
            for name in (each.name, *(each.values or ()))
        )
        return (
            self.detail == "full"
            and len(self.colours) <= self.listed_classes
            and max(map(len, chain(names, self.colours))) <= NAME_LENGTH
        )

    def hides(self, nodes: int, changes: int) -> str:
        text = self.say("hides", n=nodes)
        return text + self.say("comma") + self.say("hides_changes", n=changes) if changes else text

    def rest(self, nodes: Sequence[Node]) -> Card:
        """One card for several branches."""
        say, filled = self.say, [node for node in nodes if not node.is_empty]
        weight = fsum(node.weight for node in filled)
        card = Card("rest", say("rest", n=len(nodes)), branch="…", flow=weight / self.whole)
        if self.detail == "minimal":
            return card
        if len(filled) < len(nodes):
            card = card._replace(remarks=(say("rest_empty", n=len(nodes) - len(filled)),))
        if not filled:
            return card
        tree = filled[0].tree
        class_weights = sum(node.class_weights for node in filled)
        bar, counts = self._classes(tree, np.asarray(class_weights))
        return card._replace(bar=bar, counts=counts, samples=say.weight(weight))

    def title(self, node: Node) -> str:
        if node.split is None:
            return self.say.name(node.label)
        return self.say.name(node.split).rstrip("?？") + "?"

    def ids(self, node: Node) -> str:
        if self.id_room is None:
            return ""
        return id_list(node.tree.samples, *node.entries, self.say, self.id_room)

    def remarks(self, node: Node) -> tuple[str, ...]:
        if node.reason in (None, Reason.PURE):
            return ()
        return (self.say.reason(node), *[self.say("tied_majority")] * node.label_tied)

    def headings(self, tree: Tree) -> tuple[str, ...]:
        return tuple(map(self.say, dict.fromkeys(("gain", tree.growth.criterion))))

    def room_for(self, candidates: int) -> int:
        if self.top is not None:
            return self.top
        if self.detail == "compact":
            return 1
        return candidates if candidates <= _ALL_CANDIDATES_UP_TO else _USUAL_TOP

    def listed_candidates(self, node: Node) -> tuple[list[Candidate], str]:
        candidates = node.candidates
        room = self.room_for(len(candidates))
        # An imported tree may have chosen a weak candidate, and that one must still show.
        split = node.split
        kept = sorted(candidates, key=lambda candidate: candidate.attribute != split)
        hidden = kept[room:]
        if not hidden:
            return candidates, ""
        names = {candidate.attribute for candidate in kept[:room]}
        listed = [candidate for candidate in candidates if candidate.attribute in names]
        if self.detail == "compact" and self.top is None:
            return listed if node.split else [], ""
        if tied := sum(candidate.tied for candidate in hidden):
            return listed, self.say("more_tied", n=len(hidden), tied=tied)
        best = self.say.measure(max(candidate.gain for candidate in hidden))
        return listed, self.say("more_rows", n=len(hidden), gain=best)

    def rows(self, node: Node, candidates: Sequence[Candidate]) -> tuple[Row, ...]:
        say, split, entropy = self.say, node.split, node.entropy or 1
        has_score = node.tree.growth.criterion != "gain"
        tie, passed_over = say("tie"), say("below_average")
        return tuple(
            Row(
                self.candidate_name(each),
                (say.measure(each.gain), *[say.measure(each.score)] * has_score),
                None if self.detail == "compact" else round(min(each.gain / entropy, 1), 4),
                tie if each.tied else passed_over if each.separates and not each.eligible else "",
                each.attribute == split,
                each.tied,
            )
            for each in candidates
        )

    def candidate_name(self, candidate: Candidate) -> str:
        name = self.say.name(candidate.attribute)
        return name if candidate.threshold is None else f"{name} ≤ {candidate.threshold_text}"

    def _classes(self, tree: Tree, weights: Floats) -> Mix:
        places = weights.nonzero()[0]
        names = [tree.schema.classes[at] for at in places.tolist()]
        counts = tuple(zip(names, weights[places].tolist(), strict=True))
        if counts not in self._mixes:
            self._mixes[counts] = self._mix(dict(counts))
        return self._mixes[counts]

    @cached_property
    def _mixes(self) -> dict[object, Mix]:
        """Most nodes of a large tree are small, and share a few mixes of classes."""
        return {}

    def _mix(self, present: dict[str, float]) -> Mix:
        say, names = self.say, list(present)
        total = fsum(present.values())
        by_colour: dict[int, float] = {}
        for name, weight in present.items():
            by_colour[self.colours[name]] = by_colour.get(self.colours[name], 0) + weight / total
        bar = tuple(Swatch(colour, "", share) for colour, share in sorted(by_colour.items()))
        listed = names
        if len(names) > self.listed_classes:
            listed = sorted(names, key=lambda name: -round(present[name], 6))
            listed = listed[: self.listed_classes - 1]
        counts = [Swatch(self.colours[name], say.count(name, present[name])) for name in listed]
        if others := len(names) - len(listed):
            weight = total - fsum(present[name] for name in listed)
            counts.append(
                Swatch(COLOURED_CLASSES, say.count(say("other_classes", n=others), weight))
            )
        return bar, tuple(counts)
