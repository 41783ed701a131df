"""Pre- and post-pruning are told by how the validation samples judge each split in turn."""

from collections.abc import Iterator, Sequence
from math import isclose

import numpy as np

from treeviz.base.digits import percent
from treeviz.base.segments import Floats
from treeviz.learn.workings.pruning import compare
from treeviz.report.arithmetic import SolutionDetail
from treeviz.report.document import Block, Grid, Heading, Paragraph
from treeviz.report.givens import printed_validation
from treeviz.report.node_work import ID_LENGTH
from treeviz.table.table import Table
from treeviz.tree.ties import TOLERANCE
from treeviz.tree.tree import Node, Tree
from treeviz.wording.id_list import id_list
from treeviz.wording.wording import Wording


def by_validation(nodes: Sequence[Node], say: Wording, detail: SolutionDetail) -> Iterator[Block]:
    tree = nodes[0].tree
    direction = 1 if tree.growth.prune == "pre" else -1
    rows = [
        _row(node, node.accuracies, say)
        for node in sorted(nodes, key=lambda node: direction * node.depth)
        if node.accuracies
    ]
    if rows:
        yield Heading(say("pruning"))
        yield validation_rule(tree, say)
        yield Grid(validation_headings(tree, say), rows)


def validation_rule(tree: Tree, say: Wording) -> Paragraph:
    return Paragraph.of(say(f"how_{tree.growth.prune}", quality=say("accuracy_word")))


def validation_headings(tree: Tree, say: Wording) -> tuple[str, ...]:
    def both(what: str) -> tuple[str, str]:
        return say("if_leaf", what=what), say("if_split", what=what)

    samples: tuple[str, ...] = ()
    if printed_validation(tree):
        result = say("right_column")
        samples = (say("arriving_column"), *both(result))
    return say("node_column"), *samples, *both(say("accuracy_word")), say("verdict_column")


def _row(node: Node, qualities: tuple[float, float], say: Wording) -> tuple[str, ...]:
    validation = printed_validation(node.tree)
    return (
        str(node.number),
        *(_samples(validation, node, say) if validation else ()),
        *(_tree_quality(node.tree, quality, say) for quality in qualities),
        say("kept_cell" if node.split else "cut_cell"),
    )


def _samples(validation: Table, node: Node, say: Wording) -> Iterator[str]:
    """List the samples that reach the node, and how they fare without its split and with it."""
    comparison = compare(validation, node)

    def ids(weights: Floats) -> str:
        some = np.flatnonzero(weights > TOLERANCE * comparison.weights)
        listed = id_list(validation.samples, comparison.rows[some], weights[some], say, ID_LENGTH)
        return listed or say("no_ids")

    yield ids(comparison.weights)
    for losses in (comparison.losses_as_leaf, comparison.losses_as_split):
        if node.tree.schema.is_regression:
            yield say.score(node.tree.root, float(comparison.weights @ losses))
        else:
            yield ids(comparison.weights * (1 - losses))


def _tree_quality(tree: Tree, quality: float, say: Wording) -> str:
    if tree.schema.is_regression:
        return say.quantity(tree, quality)
    if tree.validation is None:
        return percent(quality)
    total = float(tree.validation.samples.weights.sum())
    right = say.weight(round(quality * total, 12))
    sign = "=" if isclose(float(right), quality * total, rel_tol=1e-6) else "≈"
    return f"{right}/{say.weight(total)} {sign} {percent(quality)}"
