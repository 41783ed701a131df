"""The script says which cards each frame has, and what its caption is."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from treeviz.figure.figure import Card
from treeviz.figure.selection import Shown
from treeviz.figure.steps.captions import Caption, CaptionWriter
from treeviz.figure.steps.history import Cut, History, NodePosition, View, is_below
from treeviz.figure.subject import Subject
from treeviz.learn.workings.pruning import is_pruned_leaf
from treeviz.tree.tree import Node

Cards = dict[NodePosition, Card]


class Step(NamedTuple):
    cards: Cards
    caption: Caption
    focus: NodePosition | None = None
    node: Node | None = None
    """The node in question stands at the focus."""
    is_answered: bool = True


class Script:
    def __init__(
        self, history: History, subject: Subject[Node], cut_subtrees: Sequence[Shown[Node]]
    ) -> None:
        """The `subject` is the grown tree, whose cards fill every frame but the last."""
        self._history, self.subject = history, subject
        self._captions = CaptionWriter(subject.writer)
        self._grown = history.grown_view(cut_subtrees)
        self._cuts = history.cuts_in(self._grown)
        self.grown_cards = self._written(self._grown)
        self.cut_cards = [self._written(self._result_of(cut)) for cut in self._cuts]

    def growing(self) -> Iterator[Step]:
        """Ask and answer at each split. One that no sample reaches appears with its parent."""
        cards = self.grown_cards
        asked = [
            position
            for position, card in cards.items()
            if card.kind == "split" or is_pruned_leaf(self._grown[position].item)
            if card.kind in ("split", "leaf") and not self._grown[position].item.is_empty
        ]
        # Pre-pruning works out its accuracies a level at a time.
        asked.sort(key=len if self._history.top.tree.growth.prune == "pre" else None)
        unknown = Card("split", self.subject.writer.say("step_unknown"), flow=1)

        def so_far(unanswered: set[NodePosition]) -> Cards:
            return {
                at: unknown._replace(branch=card.branch) if at in unanswered else card
                for at, card in cards.items()
                if unanswered.isdisjoint(at[:depth] for depth in range(len(at)))
            }

        for turn, position in enumerate(asked):
            node, captions = self._grown[position].item, self._captions
            yield Step(so_far(set(asked[turn:])), captions.question(node), position, node, False)
            yield Step(so_far(set(asked[turn + 1 :])), captions.answer(node), position, node)

    def pruning(self) -> Iterator[Step]:
        history, cards = self._history, self.grown_cards
        if history.top.size < history.grown_top.size or self._cuts:
            yield Step(cards, self._captions.grown(history.grown_top))
        for cut, result in zip(self._cuts, self.cut_cards, strict=True):
            below = {at: card for at, card in cards.items() if is_below(at, cut.position)}
            after = {at: card for at, card in cards.items() if at not in below} | result
            if cut.after.split is None:
                faded = {at: card._replace(emphasis="former") for at, card in below.items()}
                yield Step(after | faded, self._captions.cut(cut), cut.position, cut.after)
            else:
                ahead, behind = self._captions.raising(cut)
                yield Step(cards, ahead, cut.position, cut.before)
                yield Step(after, behind, cut.position, cut.after)
            cards = after

    def finished(self, final_cards: Cards) -> Step:
        history, cards = self._history, dict(self.grown_cards)
        for result in self.cut_cards:
            cards |= result
        has_unseen_cuts = any(
            card.hides != cards[at].hides for at, card in final_cards.items() if at in cards
        )
        caption = self._captions.finished(history.top, history.grown_top, has_unseen_cuts)
        return Step(final_cards, caption)

    def _result_of(self, cut: Cut) -> View:
        if cut.after.split is None:
            return {cut.position: Shown(cut.after, self._grown[cut.position].parent)}
        return {
            at: each
            for at, each in self._history.final.items()
            if at == cut.position or is_below(at, cut.position)
        }

    def _written(self, view: View) -> Cards:
        """Write a view's cards without their numbers, which pruning changes."""
        return {at: self.subject.card_for(view[at])._replace(number="") for at in sorted(view)}
