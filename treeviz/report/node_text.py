"""A trace and a worked solution say these things of a node alike."""

from collections.abc import Iterator, Sequence

import numpy as np

from treeviz.base.digits import shortest
from treeviz.figure.card.writer import CardWriter
from treeviz.learn.workings.candidate import Subset
from treeviz.learn.workings.pruning import is_below_a_raise, is_pruned_leaf
from treeviz.report.document import Block, Heading, Paragraph
from treeviz.tree.candidates import Candidate
from treeviz.tree.model import Origin, Reason
from treeviz.tree.scores import Obstacle
from treeviz.tree.tree import Node, Tree
from treeviz.wording.id_list import id_list
from treeviz.wording.method import one_leaf
from treeviz.wording.wording import Wording

MOST_NAMED_CLASSES = 4
THRESHOLD_SIDES = ("≤", ">")
_LISTED_NAMES = 12
_EXPLAINED_OBSTACLES = (Obstacle.MIN_LEAF, Obstacle.PENALTY, Obstacle.LOW_GAIN)


def contents(subset: Subset, say: Wording) -> str:
    """Say how many samples are of each class, or how many there are and their mean."""
    if subset.tree.schema.is_regression:
        return say("count_and_mean", n=say.weight(subset.n_samples), mean=say.measure(subset.mean))
    classes, weights = subset.tree.schema.classes, subset.class_weights
    return say.class_counts({classes[at]: weights.item(at) for at in np.flatnonzero(weights)})


def contents_in_a_cell(subset: Subset, say: Wording) -> str:
    """Many classes' names would swamp a table, and an impurity needs only their counts."""
    if len(subset.tree.schema.classes) <= MOST_NAMED_CLASSES:
        return contents(subset, say)
    counts = np.sort(subset.class_weights[subset.class_weights > 0])[::-1]
    return say.names(list(map(say.weight, counts.tolist())), _LISTED_NAMES)


def value_set(values: Sequence[str], say: Wording) -> str:
    return f"{{{say.names(values, _LISTED_NAMES)}}}"


def samples_at(node: Node, writer: CardWriter, lead: str | None = None) -> str:
    say = writer.say
    lead = lead or say.sample_count(node.n_samples)
    if node.mean is None:
        counts = say.counts(node)
    else:
        counts = f"{say('card_mean')} {say.quantity(node.tree, node.mean)}"
    return say("holds", samples=lead, ids=writer.ids(node), counts=counts)


def why_one_leaf(tree: Tree, say: Wording) -> Iterator[Block]:
    if lines := one_leaf(tree, say):
        reason, advice = lines
        yield from (Paragraph.of(reason), Paragraph((advice,), "advice"))


def node_heading(node: Node, say: Wording) -> Heading:
    return Heading(say("step", number=node.number, depth=node.depth, path=say.path(node.path)))


def candidate_note(node: Node, candidate: Candidate, writer: CardWriter) -> str:
    say, (row,) = writer.say, writer.rows(node, [candidate])
    marks = [say("chosen") if row.wins and not node.is_forced else "", row.mark]
    if row.wins and node.is_kept:
        marks = [
            say("kept" if node.tree.is_on_other_rows else "written_mark"),
            "" if node.is_outscored else row.mark,
        ]
    if not candidate.separates:
        marks = [say("obstacle_inseparable")]
    return say("comma").join(filter(None, marks))


def obstacles(node: Node, candidates: Sequence[Candidate], say: Wording) -> Iterator[Block]:
    """Say why some candidates could not win."""
    for obstacle in _EXPLAINED_OBSTACLES:
        barred = [each for each in candidates if each.obstacle == obstacle]
        names = [each.attribute for each in barred if each.attribute != node.split]
        if names:
            meaning = say(f"meaning_{obstacle}", min_leaf=shortest(node.tree.growth.min_leaf))
            listed = say.names(names, _LISTED_NAMES)
            yield Paragraph.of(say("cannot_win", n=len(names), names=listed, meaning=meaning))


def leaf_verdict(node: Node, writer: CardWriter) -> str:
    say = writer.say
    tie = say("tied_majority") if node.label_tied else ""
    # "All of one class" would seem to speak for an answer that is another class.
    is_miswritten = node.outvoted_by and not node.tree.is_on_other_rows
    reason = say.reason(node, Reason.GIVEN if is_miswritten else None)
    reasons = filter(None, [reason, tie, writer.dispute(node)])
    return say("leaf_because", label=say.answer(node), reason=say("comma").join(reasons))


def decision(node: Node, writer: CardWriter) -> Iterator[Block]:
    say = writer.say
    if node.split is None:
        if is_pruned_leaf(node) and not is_below_a_raise(node):
            phrase = "not_allowed" if node.reason == Reason.PRE_PRUNED else "grown_then_cut"
            yield Paragraph.of(say(phrase, attribute=say.name(node.candidates[0].attribute)))
        yield Paragraph((leaf_verdict(node, writer),), "strong")
        return
    if node.is_kept:
        yield Paragraph.of(_how_kept_split_fares(node, writer))
        phrase = "keep_split" if node.tree.is_on_other_rows else "written_decision"
        yield Paragraph((say(phrase, attribute=say.name(node.split)),), "strong")
        rows, weights = node.stopped
        if len(rows):
            ids = id_list(node.tree.samples, rows, weights, say, writer.style.id_length)
            yield Paragraph.of(say("stop_here", ids=ids, answer=say.answer(node)))
        return
    yield from map(Paragraph.of, _why_this_split(node, say))
    if node.accuracies:
        tree = node.tree
        as_leaf, as_split = say.qualities(tree, node.accuracies)
        phrase = f"kept_{tree.growth.prune}"
        yield Paragraph.of(say(phrase, as_leaf=as_leaf, as_split=as_split))
    yield Paragraph((say("split_on", attribute=say.name(node.split)),), "strong")


def _how_kept_split_fares(node: Node, writer: CardWriter) -> str:
    if rival := node.rival:
        return writer.say("kept_loses", best=writer.candidate_name(rival))
    if node.is_empty:
        return writer.say("kept_unreached")
    return writer.say("kept_alone" if node.is_outscored else "kept_wins")


def _why_this_split(node: Node, say: Wording) -> Iterator[str]:
    """Say why the node has its split, unless that simply scored best."""
    growth, best = node.tree.growth, node.candidates[0]
    tied = [candidate.attribute for candidate in node.candidates if candidate.tied]
    is_winner = best.eligible and node.split == best.attribute
    if node.is_forced:
        result = "wins" if is_winner else "loses" if best.eligible else "alone"
        yield say(f"forced_{result}", best=say.name(best.attribute))
    elif raising := node.raised_over:
        (errors,) = say.errors(raising.errors)
        yield say("was_raised", attribute=say.name(raising.attribute), errors=errors)
    elif node.origin == Origin.IMPORTED:
        if node.split not in (best.attribute, *tied):
            yield say("model_choice")
    elif not is_winner:
        yield say("chosen_before_a_raise")
    elif tied:
        rule = "tie_preferred" if node.split in growth.prefer else "tie_leftmost"
        yield say(rule, names=say.names(tied, _LISTED_NAMES))
