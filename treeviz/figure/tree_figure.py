"""The figure of one tree."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from treeviz.errors import TreevizError, quoted
from treeviz.figure.cards import CardWriter, class_colours, legend
from treeviz.figure.model import Card, Figure
from treeviz.figure.selection import FIGURE_CARDS, Shown, select_for
from treeviz.figure.wording import Wording
from treeviz.options import DrawOptions
from treeviz.segments import Flags
from treeviz.tree.node import Node
from treeviz.tree.tree import Tree


def tree_figure(tree: Tree, options: DrawOptions, usual_cards: int = FIGURE_CARDS) -> Figure:
    say, top = Wording.of(options), tree.node(options["node"])
    sample = options["highlight"]
    on_way = np.zeros(len(tree.stored), dtype=bool) if sample is None else way_of(tree, str(sample))

    def is_lit(node: Node) -> bool:
        return bool(on_way[node.index]) and not node.is_empty

    shown = select_for(
        [top], options, usual_cards, lambda node: node.weight + top.weight * is_lit(node)
    )
    colours = class_colours([tree])
    writer = CardWriter(say, colours, top.weight, options["detail"], options["top"])
    cards = [card_of(place, writer) for place in shown]
    if sample is not None:
        cards = [
            replace(card, emphasis="strong" if is_lit(place.item) and not place.rest else "faded")
            for card, place in zip(cards, shown, strict=True)
        ]
    subtitles = describe(top, say)
    if any("×" in card.ids for card in cards) and len(tree.leaf_entries) > len(tree.samples):
        subtitles.append(say("fraction_key"))
    folding = folding_line(shown, top.size, say)
    is_bare = options["detail"] == "minimal"
    title = say.name(tree.schema.target) if options["title"] is None else options["title"]
    return Figure(
        "" if is_bare and options["title"] is None else title,
        (*subtitles[is_bare:], *folding),
        () if is_bare else legend(colours, say),
        say.captions,
        [replace(cards[0], branch=""), *cards[1:]],
        [place.parent for place in shown],
        () if sample is None else (("strong", say("way_of", id=say.name(str(sample)))),),
        bool(folding),
    )


def card_of(place: Shown[Node], writer: CardWriter) -> Card:
    if place.rest:
        return writer.rest(place.rest, sum(node.size for node in place.rest))
    card = writer.card(place.item)
    return writer.folded(card, place.item.size - 1) if place.is_folded else card


def describe(top: Node, say: Wording) -> list[str]:
    """What was split and how, then the path where the top is not the root."""
    tree, growth = top.tree, top.tree.growth
    samples = say.sample_count(top.weight)
    if tree.schema.weight_column:
        samples += " " + say("n_rows", n=len(top.entries[0]))
    facts = [samples, say(f"by_{growth.criterion}")]
    if growth.imported_from:
        facts.append(say("imported", source=say.name(growth.imported_from)))
    if growth.prune:
        facts.append(say(f"prune_{growth.prune}"))
    where = [say("below", path=say.path(top.path))] if top.depth else []
    return [say("comma").join(facts), *where]


def folding_line(shown: Sequence[Shown[Node]], total: int, say: Wording) -> list[str]:
    count = sum(not place.rest for place in shown)
    return [say("showing", shown=count, total=total)] if count < total else []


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
