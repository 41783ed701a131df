"""A tree is written as indented conditions, with each node's samples in a comment."""

import re
from collections.abc import Sequence

from treeviz.base.digits import amount
from treeviz.base.errors import TreevizError, listed
from treeviz.base.notes import note
from treeviz.table.scale import Scale
from treeviz.table.schema import Schema
from treeviz.tree.node import Node
from treeviz.tree.records import NONE
from treeviz.tree.text.syntax import MAX_BYTES, MAX_DEPTH, protected
from treeviz.tree.tree import Tree

_LISTED_CLASSES = 6


def to_text(tree: Tree, comments: Sequence[str] = ()) -> bytes:
    tree.refuse_if_boosted("a text file", "its leaves are not answers. Save it as .json")
    _check_writable(tree)
    lines = [f"# {protected(tree.schema.target)}: {_samples(tree.root)}"]
    lines += [f"# {comment}" for comment in comments]
    size = sum(len(line.encode()) + 1 for line in lines)
    for node in tree.nodes:
        if (node.depth or node.split is None) and not _is_ruled_out(node):
            lines.append(f"{'  ' * (node.depth - 1)}{_line(node)}  # {_samples(node)}")
            size += len(lines[-1].encode()) + 1
        if size > MAX_BYTES or node.depth > MAX_DEPTH:
            raise TreevizError(
                f"a tree's text is limited to {MAX_BYTES // 10**6} MB and {MAX_DEPTH} splits in "
                "depth. Save this one as .json, or grow a smaller one with --max-depth."
            )
    return "\n".join([*lines, ""]).encode()


def _check_writable(tree: Tree) -> None:
    """The text has no sign for a branch that takes all the missing values."""
    named = tree.splits.attribute[tree.splits.missing_branch != NONE]
    names = {tree.schema.names[at] for at in named.tolist()}
    if learned := sorted(names & set(tree.growth.incomplete)):
        raise TreevizError(
            f"the model has learned where missing values of {listed(learned)} go, which a "
            "tree's text cannot say. Save it as .json."
        )
    if names or (tree.splits.unseen_branch != NONE).any():
        note("the text does not say where the model sends a missing or new value; .json does")


def _is_ruled_out(node: Node) -> bool:
    """Tell whether an empty branch is for a value that a split above it has sent elsewhere."""
    if not node.is_empty or (own := node.condition) is None or own.op != "=":
        return False
    above = (each.value for each in node.path if each.attribute == own.attribute)
    return any(own.value not in (each if isinstance(each, tuple) else [each]) for each in above)


def _line(node: Node) -> str:
    schema, condition, text = node.tree.schema, node.condition, ""
    if condition is not None:
        scale = schema.attributes[schema.names.index(condition.attribute)].scale
        value = _text(condition.value, scale, schema)
        text = f"{protected(condition.attribute)} {condition.op} {value}"
    return text if node.split else f"{text}: {_text(node.prediction, schema.target_scale, schema)}"


def _text(value: str | float | tuple[str, ...], scale: Scale, schema: Schema) -> str:
    """Every digit of a number is written, since a rounded one would read back as another tree."""
    if isinstance(value, tuple):
        return "{" + ", ".join(map(protected, value)) + "}"
    if isinstance(value, str):
        return protected(value)
    if scale.dates:
        return scale.threshold_text(value, margin=0)
    text = scale.text(value)
    return re.sub(r"(?<=\d)\.(?=\d)", ",", text) if schema.decimal == "comma" else text


def _samples(node: Node) -> str:
    counts = node.counts
    if not 0 < len(counts) <= _LISTED_CLASSES:
        return f"n = {amount(node.n_samples)}"
    return ", ".join(f"{protected(name)} ×{amount(weight)}" for name, weight in counts.items())
