"""A CardWriter records a node's facts on a Card, and keeps those that its style shows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import fsum

import numpy as np

from treeviz.base.digits import whole_percent
from treeviz.base.segments import Floats, Ints, tally
from treeviz.figure.card.candidates import CandidateWriter
from treeviz.figure.card.counts import counts_of
from treeviz.figure.card.targets import class_weights
from treeviz.figure.figure import Captions, Card, CardKind
from treeviz.tree.model import Reason
from treeviz.tree.node import Node
from treeviz.tree.tree import Tree
from treeviz.wording.id_list import all_ids, first_ids, id_list
from treeviz.wording.method import raising, why_a_leaf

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

    def facts(self, node: Node, is_folded: bool = False) -> Card:
        """Record all that is known of a node but its candidates, whatever the style."""
        remarks = self.remarks(node)
        card = self._titled(node, is_folded)._replace(remarks=remarks)
        if not node.weight:
            return card
        if remarks and card.kind == "leaf":
            # A remark with a leaf's own numbers is made unique, so it never moves to the heading.
            stop = f"#{node.number} {remarks[0]}" if node.verdict else remarks[0]
            card = card._replace(stop=stop, meaning=self._meaning(node))
        return self._in_full(self._with_ids(card, node, *node.entries), [node])._replace(
            samples=counts_of(node.tree, self.say).size([node]),
            impurity=self.say.impurity(node),
            remarks=(*remarks, *self._shift(node)),
        )

    def card(self, node: Node) -> Card:
        """Write the card of a node in this writer's style."""
        if self.style.shows_working:
            card = self._with_working(node)
        else:
            card = self._in_brief(self._titled(node), [node])
        return self._headlined(self.with_win_rates(card, node))

    def folded(self, node: Node) -> Card:
        """Write the small card of a folded subtree, with what it would predict as a leaf."""
        card = self._titled(node, is_folded=True)
        card = card._replace(badge="", is_disputed=False) if card.is_disputed else card
        return self._headlined(self._in_brief(card, [node]))

    def shared(self, leaves: Sequence[Node]) -> Card:
        """Write one card for sibling leaves with the same answer."""
        filled = [leaf for leaf in leaves if leaf.weight] or leaves[:1]
        card = self._titled(filled[0]) if len(filled) > 1 else self.card(filled[0])
        card = card._replace(branch=self.say.branches(leaves), flow=self._flow(filled))
        if len(filled) == 1:
            return card
        if not self.style.shows_working:
            return self._in_brief(card, filled)
        entries = zip(*(leaf.entries for leaf in filled), strict=True)
        card = self._with_ids(card, filled[0], *tally(*map(np.concatenate, entries)))
        card = self._with_stop(self._in_full(card, filled), filled)
        samples = "" if _counts_give_size(card, filled[0]) else self.size(filled)
        return card._replace(number=f"{card.number}…", samples=samples)

    def rest(self, nodes: Sequence[Node]) -> Card:
        """Write one card for the branches of a split that do not show."""
        say, filled = self.say, [node for node in nodes if node.weight]
        card = Card("rest", say("rest", n=len(nodes)), branch="…", flow=self._flow(filled))
        if self.style.is_drawn and filled:
            card = card._replace(branch=card.title, title=say("varies"))
            first = next(_leaves(filled))
            if all(say.answer(leaf) == say.answer(first) for leaf in _leaves(nodes)):
                card = card._replace(title=say.answer(first), colour=self.target.colour(first))
                return self._in_brief(card, filled, first.label)
            return self._in_brief(card, filled)
        if self.style.shows_target and len(filled) < len(nodes):
            card = card._replace(remarks=(say("rest_empty", n=len(nodes) - len(filled)),))
        if self.style.shows_target and filled:
            card = self._in_full(card, filled)._replace(samples=self.size(filled))
        return card

    def skipped(self, path: Sequence[Node]) -> Card:
        """Write one card for the splits from the first of these nodes down to the last."""
        say, first, last = self.say, path[0], path[-1]
        conditions, most = say.by_attribute(last.path[first.depth :]), _LISTED_CONDITIONS
        if len(conditions) > most:
            conditions[most - 1 :] = [say("more", n=len(conditions) - most + 1)]
        card = self._titled(first)
        return Card(
            "rest",
            say("passed_splits", n=len(path) - 1),
            branch=card.branch,
            flow=card.flow,
            colour=card.colour,
            bar=self._in_full(card, [first]).bar if first.weight else (),
            remarks=tuple(conditions),
            hides=self.hides(first.size - last.size, 0),
        )

    def captions(self, trees: Sequence[Tree]) -> Captions:
        """Trees that have no impurity in common are both measured by their entropy."""
        say, name = self.say, self.say.label(self.target.positive)
        impurity, *others = {say.impurity_name(tree) for tree in trees}
        return Captions(
            **{each: say(each) for each in ("samples", "ids", "candidate", "classes")},
            impurity=say("impurity_entropy") if others else impurity,
            mean=say("rate_of", name=name) if name else say("card_mean"),
            deviation=say("card_deviation"),
            bar=say("rate_key", name=name) if name else say("bar_key"),
        )

    def title(self, node: Node) -> str:
        if node.split is None:
            return self.say.answer(node)
        return self.say.name(node.split).rstrip("?？") + "?"

    def ids(self, node: Node) -> str:
        return self._with_ids(Card("leaf", ""), node, *node.entries).ids

    def size(self, nodes: Sequence[Node]) -> str:
        """Write how many samples these nodes hold, so that all the cards of a figure add up."""
        return counts_of(nodes[0].tree, self.say, not self.style.shows_working).size(nodes)

    def hides(self, nodes: int, changes: int) -> str:
        text = self.say("hides_short" if self.style.is_drawn else "hides", n=nodes)
        return text + self.say("comma") + self.say("hides_changes", n=changes) if changes else text

    def remarks(self, node: Node) -> tuple[str, ...]:
        say = self.say
        if raised := raising(node, say):
            return (raised,)
        if node.split is not None and node.is_kept:
            # A kept split's branches may hold no samples, or fewer than it does.
            if ids := id_list(node.tree.samples, *node.stopped, say, self.style.id_length):
                return (say("stopped", ids=ids),)
            return (say("no_samples"),) if node.is_empty else ()
        # The model stops at every leaf of a boosted tree, whose samples are seldom of one class.
        if node.reason in (None, Reason.PURE) or (node.tree.is_boosted and node.weight):
            return ()
        reason = why_a_leaf(node, say, is_short=bool(self._meaning(node)))
        return (reason, say("tied_majority")) if node.label_tied else (reason,)

    def _meaning(self, leaf: Node) -> str:
        """Explain the short form of a pruned leaf's reason, where a card uses one."""
        is_own = leaf.verdict is not None and not leaf.is_empty
        is_short = self.style.is_drawn and is_own and leaf.reason in _WITH_SHORT_FORM
        return self.say(f"meaning_{leaf.reason}") if is_short else ""

    def _shift(self, node: Node) -> tuple[str, ...]:
        """Say how far the mean of a leaf's samples is from the number that it keeps answering."""
        say, tree, mean = self.say, node.tree, node.mean
        if mean is None or node.split is not None or not node.is_kept:
            return ()
        if say.quantity(tree, mean) == say.answer(node):
            return ()
        return (say("mean_shift", shift=say.shift(tree, mean - float(node.prediction))),)

    def _titled(self, node: Node, is_folded: bool = False) -> Card:
        """Start a card with the facts that every style shows."""
        dispute, style = self.dispute(node), self.style
        has_number = style.shows_working or (style.numbers_leaves and node.split is None)
        kind: CardKind = "split" if node.split is not None else "leaf" if node.weight else "empty"
        card = Card(
            "folded" if is_folded else kind,
            self.say.answer(node) if is_folded else self.title(node),
            number=f"#{node.number}" if has_number else "",
            branch=self.say.branch(node),
            flow=self._flow([node]),
            badge=self.say("forced") if node.is_forced else dispute,
            is_disputed=bool(dispute),
        )
        return self.target.with_answer(card, node, self.say)

    def _with_working(self, node: Node) -> Card:
        card, shows_obvious = self.facts(node), self.style.shows_obvious
        if not node.weight:
            return card if shows_obvious else card._replace(remarks=())
        # A pure leaf's answer tells all, unless it is a kept one that its samples do not share.
        is_pure = node.reason == Reason.PURE and not (card.is_disputed or card.remarks)
        if is_pure and not shows_obvious:
            samples = card.samples if node.n_samples > _COUNTABLE_IDS else ""
            return _bare(card)._replace(samples=samples)
        if (is_pure or not shows_obvious) and _counts_give_size(card, node):
            card = card._replace(samples="")
        if card.kind == "split" or self.lists_leaf_candidates:
            return self.with_candidates(card, node)
        # With no decreases in variance beside it, the variance only repeats the deviation.
        card = card._replace(impurity="") if card.deviation else card
        names_best = self.style.shows_losers and node.verdict is None
        return self.with_best_unused(card, node) if names_best else card

    def _in_full(self, card: Card, nodes: Sequence[Node]) -> Card:
        return self.target.with_samples(card, nodes, self.say, self.style.listed_classes)

    def _in_brief(self, card: Card, nodes: Sequence[Node], label: str | None = None) -> Card:
        """Add a bar and a line of round numbers. Nodes that do not show may have one `label`."""
        say, shows_target = self.say, self.style.shows_target
        if not nodes[0].weight:
            return card._replace(remarks=(say("no_samples"),)) if shows_target else card
        card = self._in_full(card, nodes)._replace(counts=(), deviation="")
        if not shows_target:
            return _bare(card)
        label = nodes[0].label if card.kind in ("leaf", "folded") else label
        if label is None or not self.target.shows_share:
            return card._replace(samples=self.size(nodes))
        # A leaf's answer need not be its majority, or even be among its samples.
        weights = class_weights(nodes)
        share = weights.get(label, 0) / fsum(weights.values())
        return card._replace(
            share=say("share_of", percent=whole_percent(share), n=self.size(nodes))
        )

    def _headlined(self, card: Card) -> Card:
        """Put the rate of the positive class, which matters most, in a drawn leaf's title."""
        if card.kind == "split" or not (card.has_rate and self.style.is_drawn):
            return card
        say = self.say
        title = say("rate_title", rate=card.mean, name=say.label(self.target.positive))
        answer = say("answer") + say("colon") + card.title
        return card._replace(title=title, mean="", towards=answer)

    def _flow(self, nodes: Sequence[Node]) -> float:
        return fsum(node.weight for node in nodes) / (self.total_weight or 1)

    def _with_ids(self, card: Card, node: Node, rows: Ints, weights: Floats) -> Card:
        style, entries = self.style, (node.tree.samples, rows, weights, self.say)
        if not style.is_drawn:
            return card._replace(ids=id_list(*entries, style.id_length)) if style.shortens else card
        if everything := all_ids(*entries, style.id_length):
            return card._replace(ids=everything)
        width = min(_LEAF_IDS if card.kind == "leaf" else _SPLIT_IDS, 0.45 * style.id_length)
        return card._replace(ids=first_ids(*entries, width), has_more_ids=True)

    def _with_stop(self, card: Card, leaves: Sequence[Node]) -> Card:
        """Say why the leaves that share a card are leaves: once, or else for the largest."""
        reasons = {leaf: remark for leaf in leaves for remark in self.remarks(leaf)[:1]}
        if not reasons:
            return card
        largest = max(reasons, key=lambda leaf: leaf.weight)
        is_common = len(set(reasons.values())) == 1 and largest.verdict is None
        stop = reasons[largest] if is_common else f"#{largest.number} {reasons[largest]}"
        return card._replace(remarks=(stop,), stop=stop, meaning=self._meaning(largest))


def _bare(card: Card) -> Card:
    """Remove what a card says of its samples' targets, but for a rate."""
    mean = card.mean if card.has_rate else ""
    return card._replace(bar=(), counts=(), mean=mean, deviation="", impurity="")


def _counts_give_size(card: Card, node: Node) -> bool:
    return bool(card.counts) and not node.tree.samples.is_weighted


def _leaves(tops: Sequence[Node]) -> Iterator[Node]:
    waiting = list(tops)
    for node in waiting:
        if node.split is None:
            yield node
        waiting += node.children
