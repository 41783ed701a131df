"""What the card of a node says."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import fsum

import numpy as np

from treeviz.base.segments import tally
from treeviz.figure.card.candidates import ID_ROOM, RankingWriter
from treeviz.figure.card.targets import Shading, TargetWriter, n_samples
from treeviz.figure.figure import Card, Kind, Swatch
from treeviz.figure.themes import COLOURED_CLASSES
from treeviz.tree.model import Reason
from treeviz.tree.tree import Node, Tree
from treeviz.wording.id_list import id_list
from treeviz.wording.method import raising
from treeviz.wording.wording import largest_classes

_LISTED_CLASSES = 6
_LISTED_STOPS = 3
_LISTED_CONDITIONS = 8
# A reader can count this many IDs at a glance, and needs no n beside them.
_COUNTABLE_IDS = 12


def class_colours(trees: Sequence[Tree]) -> dict[str, int]:
    """Colours go in the table's order, and to the heaviest classes when they run short."""
    weights: dict[str, float] = {}
    for tree in (tree for tree in trees if not tree.schema.is_regression):
        samples = tree.samples
        totals = np.bincount(samples.classes, samples.weights, len(tree.schema.classes))
        for name, weight in zip(tree.schema.classes, totals.tolist(), strict=True):
            weights[name] = weights.get(name, 0) + weight
    coloured = set(largest_classes(weights, COLOURED_CLASSES))
    places = {name: at for at, name in enumerate(name for name in weights if name in coloured)}
    return {name: places.get(name, COLOURED_CLASSES) for name in weights}


def _was_judged(leaf: Node) -> bool:
    """Whether pruning made it a leaf, by numbers of its own."""
    return bool(leaf.errors or leaf.costs or leaf.accuracies)


def _stop(leaf: Node, remark: str) -> str:
    """A leaf's own numbers stay on its card, even where another's happen to be the same."""
    return f"#{leaf.number} {remark}" if _was_judged(leaf) else remark


@dataclass(frozen=True)
class CardWriter(RankingWriter):
    colours: Mapping[str, int]
    whole: float
    """The weight of the figure's top node."""
    listed_classes: int = _LISTED_CLASSES
    saves_room: bool = False
    """True in a drawn figure, where a leaf or a folded subtree lists no candidates."""
    shading: Shading | None = None
    """The colours of a numeric target."""

    @cached_property
    def targets(self) -> TargetWriter:
        return TargetWriter(self.say, self.colours, self.shading, self.listed_classes)

    def legend(self) -> tuple[Swatch, ...]:
        return self.targets.legend()

    def colour(self, node: Node) -> int | None:
        return self.targets.colour(node)

    def card(self, node: Node) -> Card:
        say = self.say
        kind: Kind = "empty" if node.is_empty else "leaf" if node.split is None else "split"
        card = Card(
            kind,
            self.title(node),
            number=self._number(node),
            branch=say.branch(node),
            flow=node.weight / self.whole if self.whole else 0,
            colour=self.colour(node),
            badge=say("forced") if node.is_forced else "",
        )
        if self.detail == "minimal":
            return card
        if self.detail == "summary":
            return self.targets.summed_up(card, [node])
        if node.is_empty:
            return card._replace(remarks=self.remarks(node) if self.detail == "full" else ())
        is_pure = node.reason == Reason.PURE
        if self.detail == "compact" and is_pure:
            samples = say.weight(node.n_samples) if node.n_samples > _COUNTABLE_IDS else ""
            return card._replace(samples=samples, ids=self.ids(node))
        remarks = self.remarks(node)
        counts_suffice = node.mean is None and (is_pure or self.detail == "compact")
        counts_suffice &= not node.tree.samples.is_weighted
        card = self.targets.in_full(card, [node])._replace(
            samples="" if counts_suffice else say.weight(node.n_samples),
            impurity=say.impurity(node),
            ids=self.ids(node),
            remarks=remarks,
            stop=_stop(node, remarks[0]) if remarks and kind == "leaf" else "",
        )
        if kind == "leaf" and self.saves_room and self.top is None:
            # With no falls in variance beside it, the variance only repeats the deviation.
            card = card._replace(impurity="") if card.deviation else card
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
        card = card._replace(kind="folded", title=self.say.answer(node), number=self._number(node))
        return card if self.detail == "minimal" else self.targets.summed_up(card, [node])

    def shared(self, leaves: Sequence[Node]) -> Card:
        """One card for sibling leaves of one class."""
        say, filled = self.say, [leaf for leaf in leaves if not leaf.is_empty]
        weight = fsum(leaf.weight for leaf in filled)
        card = self.card((filled or leaves)[0])
        card = card._replace(branch=say.branches(leaves), flow=weight / self.whole)
        if len(filled) < 2 or self.detail == "minimal":
            return card
        if self.detail == "summary":
            return self.targets.summed_up(card, filled)
        entries = zip(*(leaf.entries for leaf in filled), strict=True)
        rows, weights = tally(*map(np.concatenate, entries))
        ids = id_list(filled[0].tree.samples, rows, weights, say, self.id_room or ID_ROOM)
        card = Card("leaf", card.title, f"{card.number}…", card.branch, card.flow, card.colour)
        return self.targets.in_full(self._with_stops(card._replace(ids=ids), filled), filled)

    def _with_stops(self, card: Card, leaves: Sequence[Node]) -> Card:
        """Why the leaves that share a card are leaves: once, or for each by its number."""
        stops = {leaf: remark for leaf in leaves for remark in self.remarks(leaf)[:1]}
        if len(set(stops.values())) == 1 and not any(map(_was_judged, stops)):
            stop = next(iter(stops.values()))
            return card._replace(remarks=(stop,), stop=stop)
        lines = self._at_most([f"#{leaf.number} {stops[leaf]}" for leaf in stops], _LISTED_STOPS)
        return card._replace(remarks=lines, stop=" ".join(lines))

    def _number(self, node: Node) -> str:
        return f"#{node.number}" if self.shows_working else ""

    def _best_unused(self, leaf: Node) -> tuple[str, ...]:
        best = next((each for each in leaf.candidates if each.eligible), None)
        if best is None or self.detail != "full":
            return ()
        name = self.headings(leaf.tree)[-1] if leaf.mean is None else self.say("decrease")
        score = f"{name} {self.scores(leaf, best)[-1]}"
        return (self.say("best_unused", candidate=self.candidate_name(best), score=score),)

    @property
    def shows_working(self) -> bool:
        """Whether cards have numbers, IDs and scores."""
        return self.detail in ("full", "compact")

    @property
    def may_abridge(self) -> bool:
        """Whether a card that is beside the point may say less than the others."""
        return self.detail == "full" and self.id_room is not None

    def hides(self, nodes: int, changes: int) -> str:
        text = self.say("piled" if self.saves_room else "hides", n=nodes)
        return text + self.say("comma") + self.say("hides_changes", n=changes) if changes else text

    def rest(self, nodes: Sequence[Node]) -> Card:
        """One card for several branches."""
        say, filled = self.say, [node for node in nodes if not node.is_empty]
        weight = fsum(node.weight for node in filled)
        card = Card("rest", say("rest", n=len(nodes)), branch="…", flow=weight / self.whole)
        if self.saves_room and filled:
            title, colour = self.targets.joint_answer(filled)
            card = card._replace(title=title, branch=card.title, colour=colour)
            return card if self.detail == "minimal" else self.targets.summed_up(card, filled)
        if self.detail == "minimal":
            return card
        if len(filled) < len(nodes):
            card = card._replace(remarks=(say("rest_empty", n=len(nodes) - len(filled)),))
        if not filled:
            return card
        return self.targets.in_full(card, filled)._replace(samples=say.weight(n_samples(filled)))

    def passage(self, way: Sequence[Node]) -> Card:
        """One card for the splits from the first of these nodes down to the last."""
        say, first, last = self.say, way[0], way[-1]
        return Card(
            "rest",
            say("passed_splits", n=len(way) - 1),
            branch=say.branch(first),
            flow=first.weight / self.whole,
            colour=self.colour(first),
            bar=self.targets.in_full(Card("rest", ""), [first]).bar,
            remarks=self._at_most(say.by_attribute(last.path[first.depth :]), _LISTED_CONDITIONS),
            hides=self.hides(first.size - last.size, 0),
        )

    def _at_most(self, lines: Sequence[str], most: int) -> tuple[str, ...]:
        if len(lines) <= most:
            return tuple(lines)
        return (*lines[: most - 1], self.say("more", n=len(lines) - most + 1))

    def title(self, node: Node) -> str:
        if node.split is None:
            return self.say.answer(node)
        return self.say.name(node.split).rstrip("?？") + "?"

    def ids(self, node: Node) -> str:
        if self.id_room is None:
            return ""
        return id_list(node.tree.samples, *node.entries, self.say, self.id_room)

    def remarks(self, node: Node) -> tuple[str, ...]:
        if raised := raising(node, self.say):
            return (raised,)
        if node.reason in (None, Reason.PURE):
            return ()
        reason = self.say.reason(node)
        return (reason, self.say("tied_majority")) if node.label_tied else (reason,)
