"""A DiffSubject makes the figure of a diff."""

from collections.abc import Hashable, Sequence
from dataclasses import replace

from treeviz.analyse.diff.alignment import ChangeKind
from treeviz.analyse.diff.diff import Diff
from treeviz.base.errors import TreevizError
from treeviz.figure.card.writer import CardWriter
from treeviz.figure.diff.changes import ChangeWriter, becomes, settings, side_names, verdict
from treeviz.figure.diff.overlay import Overlay, OverlayNode
from treeviz.figure.figure import Card, Emphasis, Figure, Swatch
from treeviz.figure.selection import FIGURE_CARDS, NEVER, Policy, Shown
from treeviz.figure.subject import Subject, leaf_key
from treeviz.options.declarations import DrawOptions
from treeviz.tree.node import Node

_KEY: tuple[Emphasis, ...] = ("strong", "former", "plain", "faded")
# Inside a replaced subtree, a node with less than this share of the samples stays folded.
_TWIG = 0.1
_LONGEST_DIVISION = 50
# Of many candidates, a drawn card lists this few, to leave space for other changes.
_FEW_CANDIDATES = 4


class DiffSubject(Subject[OverlayNode]):
    def __init__(self, diff: Diff, options: DrawOptions) -> None:
        if options["highlight"] is not None:
            raise TreevizError("--highlight is for one tree. A diff highlights its changes.")
        super().__init__([diff.new, diff.old], Overlay(diff).tops(options["node"] or 1), options)
        self._diff = diff

    def policy(self, lacks_space: bool) -> Policy[OverlayNode]:
        """Where not everything fits, what is unchanged stays folded."""
        least = min(int(self.tops[0].urgency), 2) if lacks_space else 0

        def priority(item: OverlayNode) -> float:
            return item.urgency + NEVER if item.urgency < least else item.urgency

        def split_priority(item: OverlayNode) -> float:
            is_replaced_twig = item.pair is None and item.weight < _TWIG * self.writer.total_weight
            is_drawn_short = lacks_space and self.writer.style.is_drawn
            return NEVER if is_drawn_short and is_replaced_twig else priority(item)

        return Policy(split_priority, priority)

    def sharing_key(self, item: OverlayNode) -> Hashable:
        key = None if item.change else leaf_key(item.node)
        return None if key is None else (item.standing, key)

    def emphasis(self, items: Sequence[OverlayNode]) -> Emphasis:
        if all(item.standing == "old" for item in items):
            return "former"
        is_unchanged = all(item.standing == "both" and not item.change for item in items)
        return "faded" if is_unchanged else "plain"

    def folded_card(self, item: OverlayNode) -> Card:
        """A changed decision is the point of the figure, so it keeps its full card."""
        if item.is_decision:
            return self.card(item, self.writer)
        card = super().folded_card(item)
        return self._former(card) if item.standing == "old" else card

    def urgency(self, item: OverlayNode) -> float:
        return item.urgency

    def node_of(self, item: OverlayNode) -> Node:
        return item.node

    def card(self, item: OverlayNode, writer: CardWriter) -> Card:
        say, change, node = writer.say, item.change, item.node
        # The path to a deep change must be short enough for the figure to reach it.
        is_crowded = writer.style.is_drawn and self.size > FIGURE_CARDS and item not in self.tops
        is_in_full = item.standing == "new" or item.is_decision or (change and not is_crowded)
        brief = replace(writer, style=writer.style.abridged)
        own_writer = writer if is_in_full and item.standing != "old" else brief
        card = own_writer.card(node)
        if card.impurity and not self._diff.shares_an_impurity:
            card = card._replace(impurity=say.measure(node.entropy))
        if item.standing == "old":
            if change and not change.new and writer.style.shows_working:
                causes = ChangeWriter(change, writer).causes()
                card = card._replace(remarks=(*causes, *card.remarks))
            badge = say("before" if change.new else "kind_removed") if change else ""
            return self._former(card)._replace(badge=badge, is_disputed=False)
        if change:
            return _changed(card, item, ChangeWriter(change, own_writer))
        return card._replace(emphasis="faded") if item.standing == "both" else card

    def _former(self, card: Card) -> Card:
        number = card.number and self.writer.say("was_number", number=card.number)
        return card._replace(number=number, emphasis="former")

    def rest_nodes(self, items: Sequence[OverlayNode]) -> list[Node]:
        return [item.node for item in [i for i in items if i.standing != "old"] or items]

    def hidden_changes(self, items: Sequence[OverlayNode], is_folded: bool) -> int:
        total = sum(item.decisions for item in items)
        return total - 1 if total and is_folded and items[0].is_decision else total

    def figure(self, shown: Sequence[Shown[OverlayNode]], cards: list[Card]) -> Figure:
        diff, say, top = self._diff, self.writer.say, self.tops[-1].node
        # Inside a replaced subtree there is nothing to compare a node with.
        pair = self.tops[-1].pair
        verdicts = [] if pair is None else [verdict(diff, say, pair)]
        subtitles = [side_names(diff, say), *verdicts, *settings(diff, say)]
        if top.depth:
            subtitles.append(say("below", path=say.path(top.path)))
        emphases = {card.emphasis for card in cards if card.kind != "rest"}
        key = tuple((emphasis, say(f"key_{emphasis}")) for emphasis in _KEY if emphasis in emphases)
        figure = super().figure(shown, cards)
        return replace(figure, subtitles=(*subtitles, *figure.subtitles), key=key)


def _changed(card: Card, item: OverlayNode, changes: ChangeWriter) -> Card:
    """Put the numbers before and after on the new node's card."""
    writer, change, old, new = changes.cards, changes.change, changes.old, changes.new
    if item.is_decision:
        title = changes.decision() if item.is_merged else card.title
        # The card of a long division names the values that moved, and its branches show the sets.
        is_too_long = change.kind == ChangeKind.DIVISION and len(title) > _LONGEST_DIVISION
        card = card._replace(badge=writer.say(f"badge_{change.kind}"), emphasis="strong")
        card = card if is_too_long else card._replace(title=title)
    if not writer.style.shows_target:
        return card
    if change.old and card.mean:
        mean = "" if change.kind == ChangeKind.MEAN else changes.mean()
        card = card._replace(mean=mean, deviation="")
    if not writer.style.shows_working:
        if change.old and card.samples:
            return card._replace(samples=becomes(writer.size([old]), card.samples))
        return card
    close_call = changes.close_call() if change.pair in change.diff.main_splits else ()
    card = card._replace(remarks=(*close_call, *changes.causes(), *card.remarks))
    if not changes.has_numbers:
        return card
    count = len(new.gains | old.gains)
    limit = writer.candidate_limit(count)
    if not writer.lists_leaf_candidates and limit < count:
        limit = min(limit, _FEW_CANDIDATES)
    has_rows = writer.lists_leaf_candidates or old.split or new.split
    rows, more_rows = changes.rows(limit) if has_rows else ([], "")
    counts = changes.counts()
    return card._replace(
        counts=tuple(Swatch(writer.target.colours[name], text) for name, text in counts.items()),
        samples=changes.samples() if len(counts) != 1 or changes.is_weighted else "",
        impurity=changes.impurity(),
        headings=changes.headings() if rows else (),
        rows=tuple(rows),
        more_rows=more_rows if writer.style.shows_losers else "",
    )
