"""The growth of a tree, told step by step."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from treeviz.base.digits import percent
from treeviz.figure.cards import CardWriter, class_colours
from treeviz.figure.selection import Shown, select_for
from treeviz.figure.subject import folding_line
from treeviz.figure.tree_figure import describe
from treeviz.options.drawing import ViewOptions
from treeviz.report.document import Block, Grid, Heading, Paragraph
from treeviz.tree.node import Node
from treeviz.tree.tree import Tree
from treeviz.wording.wording import Wording

TERMINAL_NODES = 2000
_ID_ROOM = 400


def trace(tree: Tree, options: ViewOptions) -> Iterator[Block]:
    top = tree.node(options["node"] or 1)
    shown = select_for([top], options, TERMINAL_NODES)
    writer = report_writer(top, options, options["top"] or len(tree.schema.attributes))
    say = writer.say
    yield from opening(top, shown, say)
    places = [place for place in shown if not place.rest]
    branches = defaultdict(list)
    for place in places:
        branches[place.item.parent].append(place.item)
    for place in places:
        node = place.item
        yield from introduction(node, writer)
        if not node.is_empty:
            yield Paragraph.of(say("entropy_is", value=say.measure(node.entropy)))
        yield from ranking(node, writer)
        yield from decision(node, say)
        if place.is_folded:
            yield Paragraph.of(say("not_followed", n=node.size - 1))
        elif node.split is not None:
            rows = [(f"#{c.number}", say.branch(c), writer.ids(c)) for c in branches[node]]
            yield Grid(("", say("branch"), say("ids")), rows)
    yield Heading(say("partition"))
    yield Grid(
        ("", say("path"), say("label"), say("labels"), say("ids")),
        [
            (
                f"#{leaf.number}",
                say.path(leaf.path),
                say.label(leaf.label),
                say.counts(leaf),
                writer.ids(leaf),
            )
            for leaf in (place.item for place in places if place.item.split is None)
        ],
    )


def report_writer(
    top: Node,
    options: ViewOptions,
    candidates: int | None,
    id_room: int = _ID_ROOM,
    older: Tree | None = None,
) -> CardWriter:
    """`older` is the other tree of a diff."""
    trees = [top.tree, older] if older else [top.tree]
    return CardWriter(
        Wording.of(options, trees),
        class_colours(trees),
        top.weight,
        top=candidates,
        id_room=id_room,
    )


def opening(top: Node, shown: Sequence[Shown[Node]], say: Wording) -> Iterator[Block]:
    yield Heading(say.name(top.tree.schema.target), level=1)
    yield from map(Paragraph.of, [*describe(top, say), *folding_line(shown, top.size, say)])


def introduction(node: Node, writer: CardWriter) -> Iterator[Block]:
    say = writer.say
    yield Heading(say("step", number=node.number, depth=node.depth, path=say.path(node.path)))
    if not node.is_empty:
        samples = say.sample_count(node.weight)
        yield Paragraph.of(
            say("holds", samples=samples, ids=writer.ids(node), counts=say.counts(node))
        )


def ranking(node: Node, writer: CardWriter) -> Iterator[Block]:
    say = writer.say
    listed, more = writer.listed_candidates(node)
    if listed:
        rows = writer.rows(node, listed)
        marks = [[say("chosen")] * row.wins + [row.mark] * bool(row.mark) for row in rows]
        yield Grid(
            (say("candidate"), *writer.headings(node.tree), ""),
            [
                (row.name, *row.values, ", ".join(mark))
                for row, mark in zip(rows, marks, strict=True)
            ],
        )
    if more:
        yield Paragraph.of(more)


def decision(node: Node, say: Wording) -> Iterator[Block]:
    if node.split is None:
        reasons = [say.reason(node), *[say("tied_majority")] * node.label_tied]
        text = say("leaf_because", label=say.label(node.label), reason=say("comma").join(reasons))
        yield Paragraph((text,), "strong")
        return
    growth = node.tree.growth
    tied = [candidate.attribute for candidate in node.candidates if candidate.tied]
    if node.split in tied and not growth.imported_from:
        rule = "tie_preferred" if node.split in growth.prefer else "tie_leftmost"
        yield Paragraph.of(say(rule, names=say.names(tied, 12)))
    if growth.imported_from and node.split not in (node.candidates[0].attribute, *tied):
        yield Paragraph.of(say("model_choice"))
    if node.accuracies:
        as_leaf, as_split = map(percent, node.accuracies)
        yield Paragraph.of(say(f"kept_{growth.prune}", as_leaf=as_leaf, as_split=as_split))
    yield Paragraph((say("split_on", attribute=say.name(node.split)),), "strong")
