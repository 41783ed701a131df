"""What an explorer holds: every card, what its panel adds, and the view that it opens on."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from treeviz.base import progress
from treeviz.base.segments import Ints
from treeviz.figure.model import Card, Figure
from treeviz.figure.selection import Policy, Shown, select
from treeviz.figure.subject import Subject
from treeviz.table.schema import MAX_CLASSES, MAX_COLUMNS
from treeviz.tree.tree import Tree
from treeviz.wording.id_list import part_marks

MAX_NODES = 150_000
MAX_CANDIDATES = 3_000_000


@dataclass(frozen=True, slots=True)
class Spot:
    """A node on the page, or a card for branches that the page leaves out."""

    parent: int | None
    card: Card
    hides: str = ""
    """What its card says while it is folded."""
    panel: Card | None = None
    """The card with nothing shortened."""
    number: int = 0
    condition: str = ""
    rows: Ints | None = None
    """Its samples, where no spot below lists them."""
    marks: dict[str, list[int]] | None = None
    """The samples that are here only in part."""
    is_step: bool = False


class Exploration:
    def __init__(
        self, subject: Subject[Any], opening: Sequence[Shown[Any]], figure: Figure
    ) -> None:
        self._subject, self._opening, self._figure = subject, opening, figure
        say, width = subject.writer.say, max(len(tree.schema.names) for tree in subject.trees)
        policy = Policy(subject.urgency, subject.urgency)
        self._held = select(subject.tops, min(MAX_NODES, MAX_CANDIDATES // width), None, policy)
        self._whole = replace(
            subject.writer,
            say=replace(say, name_length=None),
            detail="full",
            top=MAX_COLUMNS,
            id_room=None,
            listed_classes=MAX_CLASSES,
        )
        held, total = sum(not place.rest for place in self._held), subject.size
        self.limit_note = say("page_limit", shown=held, total=total) if held < total else ""

    def spots(self) -> Iterator[Spot]:
        """In preorder."""
        subject, say = self._subject, self._whole.say
        is_whole = subject.writer.shortens_nothing(subject.trees)
        for at, place in enumerate(self._held):
            if at % 2000 == 0:
                progress.report("Writing cards", at, len(self._held))
            if place.rest:
                rows = np.concatenate([node.entries[0] for node in subject.rest_nodes(place.rest)])
                yield Spot(place.parent, subject.placed_card(place), rows=rows)
                continue
            item = place.item
            node, card = subject.node_of(item), subject.card(item, subject.writer)
            is_full = is_whole and not (card.more_rows or card.remarks) and card.emphasis == "plain"
            condition = node.condition
            yield Spot(
                place.parent,
                card,
                subject.hides(item) if item.size > 1 else "",
                card if is_full else subject.card(item, self._whole),
                node.number,
                say.condition(condition) if condition else "",
                node.entries[0] if place.is_folded or item.size == 1 else None,
                part_marks(node.tree.samples, *node.entries, say) if node.tree.spreads else None,
                subject.is_step(item),
            )
            node.forget()

    @property
    def above(self) -> list[str]:
        """The conditions on the way to the top node's parent."""
        path = self._subject.node_of(self._subject.tops[-1]).path
        return list(map(self._whole.say.condition, path[:-1]))

    def opening(self) -> tuple[list[int], dict[int, Card]]:
        """The spots that the static figure shows, and its card for each spot's other branches."""
        wanted = {place.item for place in self._opening if not place.rest}
        spots = {
            place.item: at
            for at, place in enumerate(self._held)
            if not place.rest and place.item in wanted
        }
        rests = {
            spots[self._opening[place.parent].item]: card
            for place, card in zip(self._opening, self._figure.cards, strict=True)
            if place.rest and place.parent is not None and self._opening[place.parent].item in spots
        }
        return list(spots.values()), rests


def held_rows(subject: Subject[Any], tree: Tree) -> Ints:
    """The samples of this tree that reach the page's top. No other may enter the file."""
    nodes = [node for node in map(subject.node_of, subject.tops) if node.tree is tree]
    change = getattr(subject.tops[0], "change", None)
    if not nodes and change and change.old:
        nodes = [change.old]
    return nodes[0].entries[0] if nodes else np.empty(0, dtype=np.int64)


def cells_of(tree: Tree, rows: Ints) -> list[tuple[str, list[str], Ints]] | None:
    """Each column's name, the values that these rows have, and each row's place among them."""
    table = tree.table
    if table is None or table.sheet is None:
        return None
    cells = []
    for name, column in table.sheet.columns.items():
        if name not in (*table.ignored, tree.schema.id_column):
            used, codes = np.unique(column.codes[rows], return_inverse=True)
            cells.append((name, [column.texts[code] for code in used.tolist()], codes))
    return cells
