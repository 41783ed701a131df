"""What the card of a node says."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from math import fsum

import numpy as np

from treeviz.base.segments import Floats, tally
from treeviz.figure.model import Card, Kind, Row, Swatch
from treeviz.figure.themes import COLOURED_CLASSES
from treeviz.tree.candidates import Candidate
from treeviz.tree.node import Node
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


def _class_weights(nodes: Sequence[Node]) -> Floats:
    return np.asarray(sum(node.class_weights for node in nodes))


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
    named = [Swatch(at, say.label(name)) for name, at in colours.items() if at < COLOURED_CLASSES]
    others = len(colours) - len(named)
    if others:
        named.append(Swatch(COLOURED_CLASSES, say("other_classes", n=others)))
    return tuple(named)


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
    saves_room: bool = False
    """True in a drawn figure, where a leaf or a folded subtree lists no candidates."""

    def card(self, node: Node) -> Card:
        say = self.say
        kind: Kind = "empty" if node.is_empty else "leaf" if node.split is None else "split"
        card = Card(
            kind,
            self.title(node),
            number=f"#{node.number}" if self.shows_working else "",
            branch=say.branch(node),
            flow=node.weight / self.whole if self.whole else 0,
            colour=self.colours[node.label],
        )
        if self.detail == "minimal":
            return card
        if self.detail == "summary":
            return self._summed_up(card, [node])
        if node.is_empty:
            return card._replace(remarks=self.remarks(node) if self.detail == "full" else ())
        is_pure = node.reason == Reason.PURE
        if self.detail == "compact" and is_pure:
            return card._replace(ids=self.ids(node))
        bar, counts = self._classes(node.tree, node.class_weights)
        remarks = self.remarks(node)
        card = card._replace(
            bar=bar,
            counts=counts,
            samples="" if is_pure or self.detail == "compact" else say.weight(node.weight),
            entropy=say.measure(node.entropy),
            ids=self.ids(node),
            remarks=remarks,
            stop=remarks[0] if remarks else "",
        )
        if kind == "leaf" and self.saves_room and self.top is None:
            return card._replace(remarks=(*remarks, *self._best_unused(node)))
        listed, more_rows = self.listed_candidates(node)
        return card._replace(
            headings=self.headings(node.tree) if listed else (),
            rows=self.rows(node, listed) if listed else (),
            more_rows=more_rows,
        )

    def folded(self, node: Node) -> Card:
        """The small card of a subtree: what it would predict as a leaf."""
        card = replace(self, detail="minimal").card(node)
        card = card._replace(
            kind="folded",
            title=self.say.label(node.label),
            number=f"#{node.number}" if self.shows_working else "",
        )
        return card if self.detail == "minimal" else self._summed_up(card, [node])

    def shared(self, leaves: Sequence[Node]) -> Card:
        """One card for sibling leaves of one class."""
        say, filled = self.say, [leaf for leaf in leaves if not leaf.is_empty]
        weight = fsum(leaf.weight for leaf in filled)
        card = self.card((filled or leaves)[0])
        card = card._replace(branch=say.branches(leaves), flow=weight / self.whole)
        if len(filled) < 2 or self.detail == "minimal":
            return card
        if self.detail == "summary":
            return self._summed_up(card, filled)
        entries = zip(*(leaf.entries for leaf in filled), strict=True)
        rows, weights = tally(*map(np.concatenate, entries))
        ids = id_list(filled[0].tree.samples, rows, weights, say, self.id_room or ID_ROOM)
        bar, counts = self._classes(filled[0].tree, _class_weights(filled))
        stops = dict.fromkeys(remark for leaf in filled for remark in self.remarks(leaf)[:1])
        stop = say("comma").join(stops)
        return Card(
            "leaf", card.title, f"{card.number}…", card.branch, card.flow, card.colour
        )._replace(bar=bar, counts=counts, ids=ids, remarks=(stop,) if stop else (), stop=stop)

    def _summed_up(self, card: Card, nodes: Sequence[Node]) -> Card:
        if card.kind == "empty":
            return card._replace(remarks=(self.say("no_samples"),))
        weights = _class_weights(nodes)
        bar, total = self._classes(nodes[0].tree, weights)[0], fsum(weights.tolist())
        if card.kind == "split":
            return card._replace(bar=bar, samples=self.say.rough_weight(total))
        part = weights.max() if card.kind == "rest" else weights[nodes[0].label_code]
        return card._replace(bar=bar, share=self.say.share(part, total))

    def _best_unused(self, leaf: Node) -> tuple[str, ...]:
        best = next((each for each in leaf.candidates if each.eligible), None)
        if best is None or self.detail != "full":
            return ()
        score = f"{self.headings(leaf.tree)[-1]} {self.say.measure(best.score)}"
        return (self.say("best_unused", candidate=self.candidate_name(best), score=score),)

    @property
    def shows_working(self) -> bool:
        """Whether cards have numbers, IDs and scores."""
        return self.detail in ("full", "compact")

    @property
    def may_abridge(self) -> bool:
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
            and max(map(len, chain(names, self.colours, self.say.class_names.values())))
            <= NAME_LENGTH
        )

    def hides(self, nodes: int, changes: int) -> str:
        text = self.say("piled" if self.saves_room else "hides", n=nodes)
        return text + self.say("comma") + self.say("hides_changes", n=changes) if changes else text

    def rest(self, nodes: Sequence[Node]) -> Card:
        """One card for several branches."""
        say, filled = self.say, [node for node in nodes if not node.is_empty]
        weight = fsum(node.weight for node in filled)
        card = Card("rest", say("rest", n=len(nodes)), branch="…", flow=weight / self.whole)
        if self.saves_room and filled:
            name = filled[0].tree.schema.classes[_class_weights(filled).round(6).argmax()]
            card = card._replace(
                title=say.label(name), branch=card.title, colour=self.colours[name]
            )
            return card if self.detail == "minimal" else self._summed_up(card, filled)
        if self.detail == "minimal":
            return card
        if len(filled) < len(nodes):
            card = card._replace(remarks=(say("rest_empty", n=len(nodes) - len(filled)),))
        if not filled:
            return card
        bar, counts = self._classes(filled[0].tree, _class_weights(filled))
        return card._replace(bar=bar, counts=counts, samples=say.weight(weight))

    def title(self, node: Node) -> str:
        if node.split is None:
            return self.say.label(node.label)
        return self.say.name(node.split).rstrip("?？") + "?"

    def ids(self, node: Node) -> str:
        if self.id_room is None:
            return ""
        return id_list(node.tree.samples, *node.entries, self.say, self.id_room)

    def remarks(self, node: Node) -> tuple[str, ...]:
        if node.reason in (None, Reason.PURE):
            return ()
        reason = self.say.reason(node)
        return (reason, self.say("tied_majority")) if node.label_tied else (reason,)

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
        columns = len(self.headings(node.tree))
        tie, passed_over = say("tie"), say("below_average")
        return tuple(
            Row(
                self.candidate_name(each),
                (say.measure(each.gain), say.measure(each.score))[:columns],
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
            text = f"{say('other_classes', n=others)}: {say.weight(weight)}"
            counts.append(Swatch(COLOURED_CLASSES, text))
        return bar, tuple(counts)
