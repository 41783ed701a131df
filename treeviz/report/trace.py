"""A trace tells the growth of a tree, step by step. Without one, `build` prints the tree."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from treeviz.figure.card.styles import STYLES
from treeviz.figure.card.targets import target_display
from treeviz.figure.card.writer import CardWriter
from treeviz.figure.figure import Figure
from treeviz.figure.selection import Shown, select_for
from treeviz.figure.subject import folding_line
from treeviz.figure.tree_subject import TreeSubject, describe
from treeviz.learn.workings.candidate import Subset
from treeviz.learn.workings.pruning import is_pruned_leaf
from treeviz.options.drawing import ViewOptions
from treeviz.report.arithmetic import Arithmetic
from treeviz.report.document import Block, Grid, Heading, Paragraph
from treeviz.report.node_text import (
    candidate_note,
    contents,
    decision,
    node_heading,
    obstacles,
    samples_at,
    why_one_leaf,
)
from treeviz.report.pruning.cost import alpha_table
from treeviz.tree.tree import Node, Tree
from treeviz.wording.alpha import alpha_text
from treeviz.wording.id_list import id_list
from treeviz.wording.wording import Wording

TERMINAL_NODES = 2000
_ID_LENGTH = 400


def terminal_figure(subject: TreeSubject) -> Figure:
    """Make the figure that `build` prints, where only `--top` lists a pruned leaf's candidates."""
    shown = subject.select(TERMINAL_NODES)
    figure = subject.figure_of(shown)
    if subject.options["top"] is not None:
        return figure
    cards = [
        card._replace(rows=()) if is_pruned_leaf(each.item) else card
        for each, card in zip(shown, figure.cards, strict=True)
    ]
    return replace(figure, cards=cards)


def trace(tree: Tree, options: ViewOptions) -> Iterator[Block]:
    tree.refuse_if_boosted("--trace", "the library grew it. Leave it out to see every gain")
    top = tree.node(options["node"] or 1)
    shown = select_for([top], options, TERMINAL_NODES)
    writer = report_writer(top, options, options["top"] or len(tree.schema.attributes))
    say = writer.say
    yield from opening(top, shown, say)
    listed = [each for each in shown if not each.rest]
    branches = defaultdict(list)
    for each in listed:
        branches[each.item.parent].append(each.item)
    for each in listed:
        node = each.item
        yield node_heading(node, say)
        if not node.is_empty:
            yield Paragraph.of(samples_at(node, writer))
            yield Paragraph.of(say(f"{tree.criterion.impurity}_is", value=say.impurity(node)))
        yield from ranking(node, writer)
        yield from decision(node, writer)
        if node.split is not None:
            yield from _why_pruning_kept(node, say)
        if each.is_folded:
            yield Paragraph.of(say("not_followed", n=node.size - 1))
        elif node.split is not None:
            rows = [(f"#{c.number}", say.branch(c), writer.ids(c)) for c in branches[node]]
            yield Grid(("", say("branch"), say("ids")), rows)
    if tree.cost_path is not None and top == tree.root and not tree.is_on_other_rows:
        yield Heading(say("pruning"))
        yield from alpha_table(tree, say)
    yield Heading(say("partition"))
    is_numeric = tree.schema.is_regression
    answer = say("answer" if tree.is_kept.any() else "label")
    yield Grid(
        ("", say("path"), answer, say("labels"), say("ids")),
        [
            (
                f"#{leaf.number}",
                say.path(leaf.path),
                say.answer(leaf),
                say.weight(leaf.n_samples) if is_numeric else say.counts(leaf),
                writer.ids(leaf),
            )
            for leaf in (each.item for each in listed if each.item.split is None)
        ]
        + [_stopped_row(each.item, writer) for each in listed if len(each.item.stopped[0])],
    )


def _stopped_row(node: Node, writer: CardWriter) -> tuple[str, ...]:
    """The samples that no branch takes are a part of the partition too."""
    say, subset = writer.say, Subset(node.tree, *node.stopped)
    return (
        f"#{node.number}",
        say("stopped_path", path=say.path(node.path), attribute=say.name(node.split or "")),
        say.answer(node),
        say.weight(subset.n_samples) if say.is_regression else contents(subset, say),
        id_list(node.tree.samples, *node.stopped, say, writer.style.id_length),
    )


def report_writer(
    top: Node,
    options: ViewOptions,
    candidates: int | None,
    id_length: int = _ID_LENGTH,
    older: Tree | None = None,
) -> CardWriter:
    """`older` is the other tree of a diff."""
    trees = [top.tree, older] if older else [top.tree]
    return CardWriter(
        Wording.of(options, trees),
        target_display(trees),
        replace(STYLES["full"], id_length=id_length),
        top.weight,
        top=candidates,
    )


def opening(top: Node, shown: Sequence[Shown[Node]], say: Wording) -> Iterator[Block]:
    yield Heading(say.name(top.tree.schema.target), level=1)
    yield from map(Paragraph.of, describe(top, say))
    yield from why_one_leaf(top.tree, say)
    yield from map(Paragraph.of, folding_line(shown, top.size, say))


def ranking(node: Node, writer: CardWriter) -> Iterator[Block]:
    say = writer.say
    listed, more = writer.listed_candidates(node)
    if listed:
        rows = [
            (row.name, *row.values, candidate_note(node, candidate, writer))
            for candidate, row in zip(listed, writer.rows(node, listed), strict=True)
        ]
        yield Grid((say("candidate"), *writer.headings(node.tree), ""), rows)
    if more:
        yield Paragraph.of(more)
    if average := Arithmetic(say).average_gain(node):
        yield Paragraph.of(say("average_gain"), say.measure(average.result.value))
    yield from obstacles(node, listed, say)


def _why_pruning_kept(node: Node, say: Wording) -> Iterator[Block]:
    if errors := node.errors:
        as_leaf, as_split = say.errors(errors.as_leaf, errors.as_split)
        yield Paragraph.of(say("kept_errors", as_leaf=as_leaf, as_split=as_split))
    if (costs := node.costs) and node.tree.alpha is not None:
        yield Paragraph.of(
            say("kept_cost", alpha=alpha_text(node.tree, costs.alpha, say.precision))
        )
