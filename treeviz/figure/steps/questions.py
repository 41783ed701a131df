"""The card of a node before its split is known."""

from treeviz.figure.cards import CardWriter
from treeviz.figure.model import Card, Row
from treeviz.tree.model import Reason
from treeviz.tree.tree import Node

_PRUNED = (
    Reason.PRE_PRUNED,
    Reason.POST_PRUNED,
    Reason.COLLAPSED,
    Reason.ERROR_PRUNED,
    Reason.COST_PRUNED,
)


def is_refused(node: Node) -> bool:
    """Whether it had a split, and pruning made it a leaf."""
    return node.reason in _PRUNED and bool(node.candidates)


def candidate_names(node: Node) -> list[str]:
    """In the table's order, which says nothing of their scores."""
    names = {candidate.attribute for candidate in node.candidates}
    return [name for name in node.tree.schema.names if name in names]


def question(node: Node, branch: str, writer: CardWriter) -> Card:
    """Only what is named here is taken from the answer, so nothing else can give it away."""
    say, names, answer = writer.say, candidate_names(node), writer.card(node)
    # A list that is cut short has the best candidates, and so these must be others.
    listed = [say.name(name) for name in names[: len(answer.rows)]]
    headings = writer.headings(node.tree) if writer.shows_working else ()
    blanks = ("",) * len(headings)
    hidden = len(names) - len(listed)
    rows = [Row(name, blanks, bar=0) for name in listed]
    if writer.detail == "compact":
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
        deviation=answer.deviation,
        ids=answer.ids,
        headings=headings,
        rows=tuple(rows),
        more_rows=say("more", n=hidden) if listed and hidden else "",
    )
