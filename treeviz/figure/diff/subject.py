"""A DiffSubject makes the figure of a diff."""

from collections.abc import Hashable, Sequence
from dataclasses import replace

from treeviz.analyse.diff.alignment import ChangeKind
from treeviz.analyse.diff.diff import Change, Diff
from treeviz.base.errors import TreevizError
from treeviz.figure.card.writer import CardWriter
from treeviz.figure.diff.changes import (
    ChangeWriter,
    becomes,
    is_weighted,
    settings,
    share_an_impurity,
    side_names,
    verdict,
)
from treeviz.figure.diff.overlay import Overlay, OverlayNode
from treeviz.figure.figure import Card, Emphasis, Figure, Swatch
from treeviz.figure.selection import FIGURE_CARDS, NEVER, Policy, Shown
from treeviz.figure.subject import Subject, leaf_key
from treeviz.options.drawing import DrawOptions
from treeviz.tree.tree import Node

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

    def policy(self, is_short: bool) -> Policy[OverlayNode]:
        """Where not everything fits, what is unchanged stays folded."""
        least = min(int(self.tops[0].urgency), 2) if is_short else 0

        def priority(item: OverlayNode) -> float:
            return item.urgency + NEVER if item.urgency < least else item.urgency

        def split_priority(item: OverlayNode) -> float:
            is_replaced_twig = item.pair is None and item.weight < _TWIG * self.writer.total_weight
            is_drawn_short = is_short and self.writer.style.is_drawn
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
        if item.change and item.change.kind != ChangeKind.NUMBERS:
            return self.card(item, self.writer)
        card = super().folded_card(item)
        if item.standing == "old" and card.number:
            return card._replace(number=self.writer.say("was_number", number=card.number))
        return card

    def urgency(self, item: OverlayNode) -> float:
        return item.urgency

    def node_of(self, item: OverlayNode) -> Node:
        return item.node

    def card(self, item: OverlayNode, writer: CardWriter) -> Card:
        card = self._card(item, writer)
        shows_own_impurity = card.impurity == writer.say.impurity(item.node)
        if shows_own_impurity and not share_an_impurity(*self.trees):
            return card._replace(impurity=writer.say.measure(item.node.entropy))
        return card

    def _card(self, item: OverlayNode, writer: CardWriter) -> Card:
        say, change = writer.say, item.change
        brief = replace(writer, style=writer.style.abridged)
        if item.standing == "old":
            card = brief.card(item.node)
            number = card.number and say("was_number", number=card.number)
            badge = "" if not change else say("before" if change.new else "kind_removed")
            remarks = () if not change or change.new else tuple(ChangeWriter(writer).causes(change))
            remarks = (*remarks, *card.remarks) if writer.style.shows_working else card.remarks
            return card._replace(
                number=number, badge=badge, is_disputed=False, remarks=remarks, emphasis="former"
            )
        if change:
            # The path to a deep change must be short enough for the figure to reach it.
            is_on_a_path = change.kind == ChangeKind.NUMBERS and item not in self.tops
            is_brief = is_on_a_path and writer.style.is_drawn and self.size > FIGURE_CARDS
            return _changed_card(change, item.standing == "both", brief if is_brief else writer)
        if item.standing == "new":
            return writer.card(item.node)
        return brief.card(item.node)._replace(emphasis="faded")

    def rest_nodes(self, items: Sequence[OverlayNode]) -> list[Node]:
        return [item.node for item in [i for i in items if i.standing != "old"] or items]

    def hidden_changes(self, items: Sequence[OverlayNode], is_folded: bool) -> int:
        own = items[0].change if is_folded else None
        total = sum(item.hidden_changes for item in items)
        shows_its_own = own and own.kind != ChangeKind.NUMBERS and items[0].hidden_changes
        return total - 1 if shows_its_own else total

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


def _changed_card(change: Change, is_merged: bool, writer: CardWriter) -> Card:
    say, changes, old, new = writer.say, ChangeWriter(writer), change.old, change.node
    card = writer.card(new)
    if change.kind != ChangeKind.NUMBERS:
        title = changes.decision(change) if is_merged else card.title
        if change.kind == ChangeKind.DIVISION and len(title) > _LONGEST_DIVISION:
            # The card names the values that moved, and its branches show the sets.
            title = card.title
        card = card._replace(title=title, badge=say(f"badge_{change.kind}"), emphasis="strong")
    if not writer.style.shows_target:
        return card
    if old and card.mean:
        mean = "" if change.kind == ChangeKind.MEAN else changes.mean(old, new)
        card = card._replace(mean=mean, deviation="")
    if not writer.style.shows_working:
        if old and card.samples:
            return card._replace(samples=becomes(writer.size([old]), card.samples))
        return card
    close_call = changes.close_call(change) if change.pair in change.diff.main_splits else ()
    card = card._replace(remarks=(*close_call, *changes.causes(change), *card.remarks))
    if old is None or (old.is_empty and new.is_empty):
        return card
    is_bare_leaf = not writer.lists_leaf_candidates and not (old.split or new.split)
    count = len(new.gains | old.gains)
    limit = writer.candidate_limit(count)
    if not writer.lists_leaf_candidates and limit < count:
        limit = min(limit, _FEW_CANDIDATES)
    rows, more_rows = ([], "") if is_bare_leaf else changes.rows(old, new, limit)
    counts = changes.counts(change.diff, old, new)
    return card._replace(
        counts=tuple(Swatch(writer.target.colours[name], text) for name, text in counts.items()),
        samples=changes.samples(old, new) if len(counts) != 1 or is_weighted(old, new) else "",
        impurity=changes.impurity(old, new),
        headings=changes.headings(old, new) if rows else (),
        rows=tuple(rows),
        more_rows=more_rows if writer.style.shows_losers else "",
    )
