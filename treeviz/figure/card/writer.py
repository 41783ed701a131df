"""A CardWriter records a node's facts on a Card, and keeps those that its style shows."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import fsum

import numpy as np

from treeviz.base.segments import Floats, Ints, tally
from treeviz.figure.card.candidates import CandidateWriter
from treeviz.figure.card.counts import counts_of
from treeviz.figure.figure import Card
from treeviz.tree.model import Reason
from treeviz.tree.tree import Node
from treeviz.wording.id_list import all_ids, first_ids, id_list
from treeviz.wording.method import raising
from treeviz.wording.wording import Wording, shift_text

_LISTED_CONDITIONS = 8
# A reader can count this many IDs at a glance, and needs no n beside them.
_COUNTABLE_IDS = 12
# So many characters of IDs, with "+530 more", fill one line of a leaf and of a split.
_LEAF_IDS, _SPLIT_IDS = 11, 20
_WITH_SHORT_FORM = Reason.COLLAPSED, Reason.ERROR_PRUNED, Reason.PRE_PRUNED, Reason.POST_PRUNED


@dataclass(frozen=True)
class CardWriter(CandidateWriter):
    total_weight: float
    """The figure's top node has this weight."""

    def facts(self, node: Node) -> Card:
        """Record all that is known of a node but its candidates, whatever the style."""
        card = self._titled(node)._replace(remarks=self.remarks(node))
        if not node.weight:
            return self.target.at_least(card, [node], self.say)
        card = self._with_ids(card, node, *node.entries) if self.style.shortens else card
        return self._in_full(card, [node])._replace(
            samples=counts_of(node.tree, self.say).size([node]),
            impurity=self.say.impurity(node),
            stop=_stop(node, card.remarks[0]) if card.remarks and card.kind == "leaf" else "",
            remarks=(*card.remarks, *self._shift(node)),
        )

    def card(self, node: Node) -> Card:
        """Write the card of a node in this writer's style."""
        card = self._styled(node)
        return self.target.headlined(card, self.say) if self.style.is_drawn else card

    def _styled(self, node: Node) -> Card:
        # A pure leaf's answer tells all, unless it is a kept one that its samples do not share.
        style = self.style
        is_pure = node.reason == Reason.PURE and not (self.dispute(node) or self._shift(node))
        if not style.shows_working:
            return self._in_brief(self._titled(node), [node])
        card = self.facts(node)
        if not node.weight:
            return card if style.shows_obvious else card._replace(remarks=())
        if is_pure and not style.shows_obvious:
            samples = card.samples if node.n_samples > _COUNTABLE_IDS else ""
            card = self._titled(node)._replace(
                samples=samples, ids=card.ids, has_more_ids=card.has_more_ids
            )
            return self.target.at_least(card, [node], self.say)
        if (is_pure or not style.shows_obvious) and self.target.counts_give_size(node):
            card = card._replace(samples="")
        if card.stop and self._meaning(node):
            remarks = (self.say.reason(node, is_short=True), *card.remarks[1:])
            card = card._replace(remarks=remarks, meaning=self._meaning(node))
        if card.kind == "leaf" and not self.lists_leaf_candidates:
            # With no decreases in variance beside it, the variance only repeats the deviation.
            card = card._replace(impurity="") if card.deviation else card
            return card if _has_verdict(node) else self.with_best_unused(card, node)
        listed, more_rows = self.listed_candidates(node)
        return card._replace(
            headings=self.headings(node.tree) if listed else (),
            rows=self.rows(node, listed),
            more_rows=more_rows,
        )

    def folded(self, node: Node) -> Card:
        """Write the small card of a folded subtree, with what it would predict as a leaf."""
        card = self._titled(node)._replace(kind="folded", title=self.say.answer(node))
        card = card._replace(badge="", is_disputed=False) if card.is_disputed else card
        return self.target.headlined(self._in_brief(card, [node]), self.say)

    def shared(self, leaves: Sequence[Node]) -> Card:
        """Write one card for sibling leaves with the same answer."""
        say, filled = self.say, [leaf for leaf in leaves if leaf.weight]
        card = self.card((filled or leaves)[0])
        card = card._replace(branch=say.branches(leaves), flow=self._flow(filled))
        if len(filled) < 2:
            return card
        if not self.style.shows_working:
            return self._in_brief(card, filled)
        entries = zip(*(leaf.entries for leaf in filled), strict=True)
        rows, weights = tally(*map(np.concatenate, entries))
        card = Card("leaf", card.title, f"{card.number}…", card.branch, card.flow, card.colour)
        return self._in_full(
            self._with_stops(self._with_ids(card, filled[0], rows, weights), filled), filled
        )

    def rest(self, nodes: Sequence[Node]) -> Card:
        """Write one card for the branches of a split that do not show."""
        say, filled = self.say, [node for node in nodes if node.weight]
        card = Card("rest", say("rest", n=len(nodes)), branch="…", flow=self._flow(filled))
        if self.style.is_drawn and filled:
            title, colour = self.target.joint_answer(filled, say)
            card = self._in_brief(
                card._replace(title=title, branch=card.title, colour=colour), filled
            )
            return card if _all_answer(filled, title, say) else self._without_answer(card, filled)
        if not self.style.shows_target:
            return card
        if len(filled) < len(nodes):
            card = card._replace(remarks=(say("rest_empty", n=len(nodes) - len(filled)),))
        if not filled:
            return card
        return self._in_full(card, filled)._replace(samples=self.size(filled))

    def skipped(self, path: Sequence[Node]) -> Card:
        """Write one card for the splits from the first of these nodes down to the last."""
        say, first, last = self.say, path[0], path[-1]
        return Card(
            "rest",
            say("passed_splits", n=len(path) - 1),
            branch=say.branch(first),
            flow=self._flow([first]),
            colour=self.target.colour(first),
            bar=self.target.bar([first]) if first.weight else (),
            remarks=self._at_most(say.by_attribute(last.path[first.depth :]), _LISTED_CONDITIONS),
            hides=self.hides(first.size - last.size, 0),
        )

    def title(self, node: Node) -> str:
        if node.split is None:
            return self.say.answer(node)
        return self.say.name(node.split).rstrip("?？") + "?"

    def ids(self, node: Node) -> str:
        if not self.style.shortens:
            return ""
        return id_list(node.tree.samples, *node.entries, self.say, self.style.id_length)

    def size(self, nodes: Sequence[Node]) -> str:
        """Write how many samples these nodes hold, so that all the cards of a figure add up."""
        return counts_of(nodes[0].tree, self.say, not self.style.shows_working).size(nodes)

    def remarks(self, node: Node) -> tuple[str, ...]:
        if raised := raising(node, self.say):
            return (raised,)
        if node.split is not None and node.is_kept:
            return self._unbranched(node)
        # The model stops at every leaf of a boosted tree, whose samples are seldom of one class.
        if node.reason in (None, Reason.PURE) or (node.tree.is_boosted and node.weight):
            return ()
        reason = self.say.reason(node)
        return (reason, self.say("tied_majority")) if node.label_tied else (reason,)

    def hides(self, nodes: int, changes: int) -> str:
        text = self.say("hides_short" if self.style.is_drawn else "hides", n=nodes)
        return text + self.say("comma") + self.say("hides_changes", n=changes) if changes else text

    def _unbranched(self, split: Node) -> tuple[str, ...]:
        """Say why a kept split's branches hold no samples, or fewer than it does."""
        say, (rows, weights) = self.say, split.stopped
        if not len(rows):
            return (say("no_samples"),) if split.is_empty else ()
        ids = id_list(split.tree.samples, rows, weights, say, self.style.id_length)
        return (say("stopped", ids=ids),)

    def _shift(self, node: Node) -> tuple[str, ...]:
        """Say how far the mean of a leaf's samples is from the number that it keeps answering."""
        say, tree, mean = self.say, node.tree, node.mean
        if mean is None or node.split is not None or not node.is_kept:
            return ()
        if say.quantity(tree, mean) == say.answer(node):
            return ()
        return (say("mean_shift", shift=shift_text(mean - float(node.prediction), tree, say)),)

    def _titled(self, node: Node) -> Card:
        """Start a card with the facts that every style shows."""
        dispute, style = self.dispute(node), self.style
        has_number = style.shows_working or (style.numbers_leaves and node.split is None)
        return Card(
            "split" if node.split is not None else "leaf" if node.weight else "empty",
            self.title(node),
            number=f"#{node.number}" if has_number else "",
            branch=self.say.branch(node),
            flow=self._flow([node]),
            colour=self.target.colour(node),
            badge=self.say("forced") if node.is_forced else dispute,
            is_disputed=bool(dispute),
        )

    def _in_full(self, card: Card, nodes: Sequence[Node]) -> Card:
        return self.target.in_full(card, nodes, self.say, self.style.listed_classes)

    def _in_brief(self, card: Card, nodes: Sequence[Node]) -> Card:
        if not self.style.shows_target:
            return self.target.at_least(card, nodes, self.say)
        if not nodes[0].weight:
            card = card._replace(remarks=(self.say("no_samples"),))
            return self.target.at_least(card, nodes, self.say)
        return self.target.in_brief(card, nodes, self.say, self.size(nodes))

    def _without_answer(self, card: Card, nodes: Sequence[Node]) -> Card:
        """Remove a card's answer. A shade stays where it stands for the card's mean or rate."""
        samples = self.size(nodes) if self.style.shows_target else ""
        colour = card.colour if card.mean else None
        return card._replace(title=self.say("varies"), share="", samples=samples, colour=colour)

    def _flow(self, nodes: Sequence[Node]) -> float:
        return fsum(node.weight for node in nodes) / (self.total_weight or 1)

    def _with_ids(self, card: Card, node: Node, rows: Ints, weights: Floats) -> Card:
        style, entries = self.style, (node.tree.samples, rows, weights, self.say)
        if not style.is_drawn:
            return card._replace(ids=id_list(*entries, style.id_length))
        if everything := all_ids(*entries, style.id_length):
            return card._replace(ids=everything)
        width = min(_SPLIT_IDS if card.kind == "split" else _LEAF_IDS, 0.45 * style.id_length)
        return card._replace(ids=first_ids(*entries, width), has_more_ids=True)

    def _meaning(self, leaf: Node) -> str:
        """Explain the short form of a pruned leaf's reason, where a card uses one."""
        is_own = _has_verdict(leaf) and not leaf.is_empty
        is_short = self.style.is_drawn and is_own and leaf.reason in _WITH_SHORT_FORM
        return self.say(f"meaning_{leaf.reason}") if is_short else ""

    def _with_stops(self, card: Card, leaves: Sequence[Node]) -> Card:
        """Say why the leaves that share a card are leaves: once, or else for the largest."""
        stops = {leaf: remark for leaf in leaves for remark in self.remarks(leaf)[:1]}
        if not stops:
            return card
        largest = max(stops, key=lambda leaf: leaf.weight)
        stop, meaning = stops[largest], self._meaning(largest)
        if len(set(stops.values())) > 1 or _has_verdict(largest):
            stop = self.say.reason(largest, is_short=True) if meaning else stop
            stop = f"#{largest.number} {stop}"
        return card._replace(remarks=(stop,), stop=stop, meaning=meaning)

    def _at_most(self, lines: Sequence[str], most: int) -> tuple[str, ...]:
        if len(lines) <= most:
            return tuple(lines)
        return (*lines[: most - 1], self.say("more", n=len(lines) - most + 1))


def _all_answer(nodes: Sequence[Node], answer: str, say: Wording) -> bool:
    """Tell whether every leaf under these nodes gives this answer."""
    waiting = list(nodes)
    for node in waiting:
        if node.split is None and say.answer(node) != answer:
            return False
        waiting += node.children
    return True


def _has_verdict(leaf: Node) -> bool:
    """Tell whether pruning made this leaf, by numbers of its own."""
    return bool(leaf.errors or leaf.costs or leaf.accuracies)


def _stop(leaf: Node, remark: str) -> str:
    """Make a remark with a leaf's own numbers unique, so that it never moves to the heading."""
    return f"#{leaf.number} {remark}" if _has_verdict(leaf) else remark
