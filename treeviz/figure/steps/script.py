"""The script says which cards each frame has, and what its caption is."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from treeviz.figure.card.writer import CardWriter
from treeviz.figure.charts.writer import with_chart_key, with_plot
from treeviz.figure.figure import Card, Figure, Row
from treeviz.figure.selection import Shown
from treeviz.figure.steps.captions import Caption, CaptionWriter, candidate_names
from treeviz.figure.steps.history import Cut, History, NodePosition, View, in_preorder, is_below
from treeviz.figure.subject import Subject, folding_line
from treeviz.learn.workings.pruning import is_pruned_leaf
from treeviz.tree.tree import Node

Cards = dict[NodePosition, Card]


class Step(NamedTuple):
    cards: Cards
    caption: Caption
    focus: NodePosition | None = None
    """The focus is the node in question."""


class Script:
    def __init__(
        self,
        history: History,
        subject: Subject[Node],
        cut_subtrees: Sequence[Shown[Node]],
        has_plots: bool,
    ) -> None:
        """`subject` writes every frame but the last.

        Plots change no size, so fitting omits them.
        """
        self._history, self._subject, self._captions = (
            history,
            subject,
            CaptionWriter(subject.writer),
        )
        self._grown = grown = history.grown_view(cut_subtrees)
        self._cuts, self._has_plots = history.cuts_in(grown), has_plots
        # A pruned split lists its candidates for one frame, though it is a leaf.
        self._listing = replace(subject.writer, style=replace(subject.writer.style, is_drawn=False))
        self.heading = self._figure()
        self._cards = self._finished(grown, self.heading.cards)
        self._answers = dict(self._answer_cards())
        self._questions = {
            position: question(grown[position].item, answer.branch, self._listing)
            for position, answer in self._answers.items()
        }
        self._results = [
            self._finished(view, [subject.card_for(view[at]) for at in sorted(view)])
            for view in map(self._result_of, self._cuts)
        ]

    def every_card(self) -> list[Cards]:
        """Give every card that is shown before the last frame."""
        return [self._cards, self._answers, self._questions, *self._results]

    def steps(self, final_cards: Cards) -> Iterator[Step]:
        history, cards = self._history, self._cards
        yield from self._growing()
        if history.top.size < history.grown_top.size or self._cuts:
            yield Step(cards, self._captions.grown(history.grown_top))
        for cut, result in zip(self._cuts, self._results, strict=True):
            below = {at: card for at, card in cards.items() if is_below(at, cut.position)}
            after = {at: card for at, card in cards.items() if at not in below} | result
            if cut.after.split is None:
                faded = {at: card._replace(emphasis="former") for at, card in below.items()}
                yield Step(after | faded, self._captions.cut(cut), cut.position)
            else:
                ahead, behind = self._captions.raising(cut)
                yield Step(cards, ahead, cut.position)
                yield Step(after, behind, cut.position)
            cards = after
        has_unseen_cuts = any(
            card.hides != cards[at].hides for at, card in final_cards.items() if at in cards
        )
        caption = self._captions.finished(history.top, history.grown_top, has_unseen_cuts)
        yield Step(final_cards, caption)

    def _figure(self) -> Figure:
        """The heading does not count the nodes shown, which change from frame to frame."""
        subject, shown = self._subject, in_preorder(self._grown)
        if any(is_pruned_leaf(each.item) for each in shown):
            # The usual heading may tell why most leaves are leaves, which is still to be asked.
            figure = subject.figure(shown, list(map(subject.card_for, shown)))
            figure = with_chart_key(figure, subject.trees, subject.writer.say)
        else:
            figure = subject.figure_of(shown)
        folding = folding_line(shown, subject.size, subject.writer.say)
        subtitles = tuple(line for line in figure.subtitles if line not in folding)
        return replace(figure, subtitles=subtitles)

    def _growing(self) -> Iterator[Step]:
        unopened, top = self._cards | self._questions, min(self._cards)
        cards = {top: unopened[top]}
        # Pre-pruning works out its accuracies a level at a time.
        is_by_level = self._history.top.tree.growth.prune == "pre"
        for position in sorted(sorted(self._questions), key=len if is_by_level else None):
            node, answer = self._grown[position].item, self._answers[position]
            yield Step(cards, self._captions.question(node), position)
            cards = cards | {at: card for at, card in unopened.items() if at[:-1] == position}
            yield Step(cards | {position: answer}, self._captions.answer(node, answer), position)
            cards = cards | {position: self._cards[position]}

    def _answer_cards(self) -> Iterator[tuple[NodePosition, Card]]:
        for position, card in self._cards.items():
            each = self._grown[position]
            if card.kind == "split":
                yield position, card
            elif card.kind == "leaf" and is_pruned_leaf(each.item):
                listing = self._listing.card(each.item)
                yield position, _unnumbered(listing)._replace(branch=card.branch)

    def _result_of(self, cut: Cut) -> View:
        if cut.after.split is None:
            return {cut.position: Shown(cut.after, self._grown[cut.position].parent)}
        return {
            at: each
            for at, each in self._history.final.items()
            if at == cut.position or is_below(at, cut.position)
        }

    def _finished(self, view: View, written: list[Card]) -> Cards:
        cards = {}
        for position, card in zip(sorted(view), written, strict=True):
            if self._has_plots:
                card = with_plot(card, view[position].item, self._subject.writer)
            cards[position] = _unnumbered(card)
        return cards


def _unnumbered(card: Card) -> Card:
    """Numbers would give away the nodes to come, and change with pruning. A space stands in."""
    return card._replace(number=" ") if card.number.startswith("#") else card


def question(node: Node, branch: str, writer: CardWriter) -> Card:
    """Write a node's card before its split is known.

    Only what is named here is taken from the answer, so nothing else can give it away.
    """
    say, names, answer = writer.say, candidate_names(node), writer.card(node)
    # A list that is cut short has the best candidates, and so these must be others.
    listed = [say.name(name) for name in names[: len(answer.rows)]]
    headings = writer.headings(node.tree) if writer.style.shows_working else ()
    blanks = ("",) * len(headings)
    hidden = len(names) - len(listed)
    rows = [Row(name, blanks, bar=0) for name in listed]
    if not writer.style.shows_losers:
        rows, hidden = [Row(say("step_unknown"), blanks)], 0
    return Card(
        "split",
        say("step_unknown"),
        branch=branch,
        flow=answer.flow,
        colour=answer.colour,
        bar=answer.bar,
        counts=answer.counts,
        samples=say.rough_weight(node.n_samples) if answer.share else answer.samples,
        impurity=answer.impurity,
        mean=answer.mean,
        is_shaded=answer.is_shaded,
        deviation=answer.deviation,
        ids=answer.ids,
        headings=headings,
        rows=tuple(rows),
        more_rows=say("more", n=hidden) if listed and hidden else "",
    )
