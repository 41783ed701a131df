"""The figure of a diff."""

from collections.abc import Sequence
from dataclasses import replace

from treeviz.analyse.diff.alignment import Kind
from treeviz.analyse.diff.change import Change
from treeviz.analyse.diff.diff import Diff
from treeviz.base.errors import TreevizError
from treeviz.figure.cards import CardWriter, legend
from treeviz.figure.change_wording import ChangeWriter, settings, side_names, verdict
from treeviz.figure.model import Captions, Card, Emphasis, Figure, Swatch
from treeviz.figure.overlay import Item, Overlay
from treeviz.figure.selection import FIGURE_CARDS, NEVER, Shown, select_for
from treeviz.figure.subject import Subject, folding_line
from treeviz.options.drawing import DrawOptions
from treeviz.tree.node import Node

_KEY: tuple[Emphasis, ...] = ("strong", "former", "plain", "faded")


class DiffSubject(Subject[Item]):
    def __init__(self, diff: Diff, options: DrawOptions) -> None:
        if options["highlight"] is not None:
            raise TreevizError("--highlight is for one tree. A diff highlights its changes.")
        super().__init__([diff.new, diff.old], Overlay(diff).tops(options["node"] or 1), options)
        self._diff = diff

    def select(self, usual_cards: int = FIGURE_CARDS) -> list[Shown[Item]]:
        """Where not everything fits, what is unchanged stays folded."""
        options = self.options
        is_large = self.size > usual_cards
        is_asked = options["cards"] is not None or options["depth"] is not None
        least = min(int(self.tops[0].urgency), 2) if is_large and not is_asked else 0
        return select_for(
            self.tops,
            options,
            usual_cards,
            lambda item: item.urgency + NEVER * (item.urgency < least),
        )

    def urgency(self, item: Item) -> float:
        return item.urgency

    @property
    def shares_ids(self) -> bool:
        return self._diff.roster.has_ids

    def is_step(self, item: Item) -> bool:
        """Beside changed decisions, other numbers matter only where samples came or went."""
        change, diff = item.change, self._diff
        if change is None or (item.standing == "old" and change.new):
            return False
        is_cause = diff.movements.has_movers[change.pair] or diff.alignment.decides_alike[0]
        return change.kind != Kind.NUMBERS or bool(is_cause)

    def node_of(self, item: Item) -> Node:
        return item.node

    def card(self, item: Item, writer: CardWriter) -> Card:
        say, change = writer.say, item.change
        brief = replace(writer, detail="compact") if writer.recedes else writer
        if item.standing == "old":
            card = brief.card(item.node)
            number = card.number and say("was_number", number=card.number)
            badge = "" if not change else say("before" if change.new else "kind_removed")
            remarks = () if not change or change.new else tuple(ChangeWriter(writer).causes(change))
            remarks = (*remarks, *card.remarks) if writer.detail != "minimal" else ()
            return card._replace(number=number, badge=badge, remarks=remarks, emphasis="former")
        if change:
            return _changed_card(change, item.standing == "both", writer)
        if item.standing == "new":
            return writer.card(item.node)
        return brief.card(item.node)._replace(emphasis="faded")

    def rest_nodes(self, items: Sequence[Item]) -> list[Node]:
        return [item.node for item in [i for i in items if i.standing != "old"] or items]

    def hidden_changes(self, items: Sequence[Item], is_folded: bool) -> int:
        own = items[0].change if is_folded else None
        return sum(item.hidden_changes for item in items) - bool(
            own and own.kind != Kind.NUMBERS and items[0].hidden_changes
        )

    def figure(self, shown: Sequence[Shown[Item]], cards: list[Card]) -> Figure:
        diff, say, top = self._diff, self.writer.say, self.tops[-1].node
        subtitles = [side_names(diff, say), verdict(diff, say), *settings(diff, say)]
        subtitles += [say("below", path=say.path(top.path))] * bool(top.depth)
        folding = folding_line(shown, self.size, say)
        looks = {card.emphasis for card in cards if card.kind != "rest"}
        title = self.options["title"]
        return Figure(
            say.name(diff.new.schema.target) if title is None else title,
            (*subtitles, *folding),
            legend(self.writer.colours, say),
            Captions.of(say),
            cards,
            [place.parent for place in shown],
            tuple((look, say(f"key_{look}")) for look in _KEY if look in looks),
            bool(folding),
        )


def _changed_card(change: Change, is_merged: bool, writer: CardWriter) -> Card:
    say, changes, old, new = writer.say, ChangeWriter(writer), change.old, change.node
    card = writer.card(new)
    if change.kind != Kind.NUMBERS:
        title = changes.decision(change) if is_merged else card.title
        card = card._replace(title=title, badge=say(f"badge_{change.kind}"), emphasis="strong")
    if writer.detail == "minimal":
        return card
    card = card._replace(remarks=(*changes.causes(change), *card.remarks))
    if old is None or (old.is_empty and new.is_empty):
        return card
    rows, more_rows = changes.rows(old, new)
    counts = changes.counts(change.diff, old, new)
    return card._replace(
        counts=tuple(Swatch(writer.colours[name], text) for name, text in counts.items()),
        samples=changes.samples(old, new) if len(counts) > 1 else "",
        entropy=changes.entropy(old, new),
        headings=changes.headings(old, new) if rows else (),
        rows=tuple(rows),
        more_rows=more_rows * (writer.detail == "full"),
    )
