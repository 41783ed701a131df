"""The figure of one tree."""

from collections.abc import Hashable, Sequence

import numpy as np

from treeviz.base.errors import TreevizError, quoted
from treeviz.base.segments import Flags
from treeviz.figure.cards import CardWriter
from treeviz.figure.model import Captions, Card, Emphasis, Figure
from treeviz.figure.selection import NEVER, Policy, Shown
from treeviz.figure.subject import Subject, folding_line, leaf_key
from treeviz.options.drawing import DrawOptions
from treeviz.tree.node import Node
from treeviz.tree.tree import Tree
from treeviz.wording.method import method
from treeviz.wording.wording import Wording

# A split that removes less than this share of the impurity is not worth room that is short.
_SLIGHT = 0.004


class TreeSubject(Subject[Node]):
    def __init__(self, tree: Tree, options: DrawOptions) -> None:
        super().__init__([tree], [tree.node(options["node"] or 1)], options)
        sample = options["highlight"]
        self._way = None if sample is None else way_of(tree, str(sample))

    def urgency(self, item: Node) -> float:
        return item.weight + self.writer.whole * self._is_lit(item)

    def policy(self, is_short: bool) -> Policy[Node]:
        """First the highlighted way, then the splits that remove the most impurity."""
        top = self.tops[0]
        whole = top.weight * top.impurity or 1
        half_a_sample = 0.5 / max(len(top.entries[0]), 1)

        def removed(node: Node) -> float:
            return max(node.impurity_removed, 0) / whole

        least = max(half_a_sample, min(_SLIGHT, removed(top) / 20))

        def split_priority(node: Node) -> float:
            if self._is_lit(node):
                return 1 + node.weight / top.weight
            is_slight = is_short and node != top and removed(node) < least
            return NEVER if is_slight and self.writer.saves_room else removed(node)

        def branch_priority(node: Node) -> float:
            parent = node.parent or node
            share = max(removed(parent), half_a_sample) * node.weight / parent.weight
            return share + 1 if self._is_lit(node) else share

        return Policy(split_priority, branch_priority)

    def sharing_key(self, item: Node) -> Hashable:
        return None if self._is_lit(item) else leaf_key(item)

    def node_of(self, item: Node) -> Node:
        return item

    def card(self, item: Node, writer: CardWriter) -> Card:
        return writer.card(item)._replace(emphasis=self.rest_emphasis([item]))

    def rest_emphasis(self, items: Sequence[Node]) -> Emphasis:
        if self._way is None:
            return "plain"
        return "strong" if any(map(self._is_lit, items)) else "faded"

    def figure(self, shown: Sequence[Shown[Node]], cards: list[Card]) -> Figure:
        tree, options, say = self.trees[0], self.options, self.writer.say
        top, detail, sample = self.tops[0], self.writer.detail, options["highlight"]
        is_bare = detail == "minimal"
        how, *where = describe(top, say)
        if detail == "summary":
            how = say("n_samples", n=say.rough_weight(top.weight))
        subtitles = where if is_bare else [how, *where]
        if tree.spreads and any("×" in card.ids for card in cards):
            subtitles.append(say("fraction_key"))
        subtitles += self.writer.mark_meanings(cards, tree)
        folding = folding_line(shown, self.size, say)
        is_cut_short = any(card.hides and card.emphasis == "strong" for card in cards)
        way = "way_into_pile" if is_cut_short else "way_of"
        title = "" if is_bare else say.name(tree.schema.target)
        return Figure(
            title if options["title"] is None else options["title"],
            (*subtitles, *folding),
            () if is_bare else self.writer.legend(),
            Captions.of(say, tree),
            cards,
            [place.parent for place in shown],
            () if sample is None else (("strong", say(way, id=say.name(str(sample)))),),
            bool(folding),
        )

    def _is_lit(self, node: Node) -> bool:
        return self._way is not None and bool(self._way[node.index]) and not node.is_empty


def describe(top: Node, say: Wording) -> list[str]:
    """What was split and how, then the path where the top is not the root."""
    tree = top.tree
    samples = say.sample_count(top.weight)
    if tree.schema.weight_column:
        samples += " " + say("n_rows", n=len(top.entries[0]))
    facts = [samples, *method(tree, say)]
    where = [say("below", path=say.path(top.path))] if top.depth else []
    return [say("comma").join(facts), *where]


def way_of(tree: Tree, sample: str) -> Flags:
    """The stored nodes that hold a sample."""
    ids = tree.samples.ids
    is_number = ids.dtype != object and sample.isdecimal() and len(sample) < 19
    rows = np.flatnonzero(ids == (int(sample) if is_number else np.array(sample, dtype=object)))
    if not len(rows):
        examples = ", ".join(map(quoted, ids[:3]))
        raise TreevizError(f"no sample has the ID {quoted(sample)}. The first are {examples}.")
    entries = tree.leaf_entries
    return (
        tree.sum_up(np.bincount(entries.node[entries.row == rows[0]], minlength=len(tree.stored)))
        > 0
    )
