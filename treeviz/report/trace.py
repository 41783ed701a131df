"""A trace tells the growth of a tree, step by step. A worked solution adds the arithmetic."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from treeviz.base.digits import shortest
from treeviz.base.segments import Floats, Ints
from treeviz.figure.card.styles import STYLES
from treeviz.figure.card.targets import target_display
from treeviz.figure.card.writer import CardWriter
from treeviz.figure.figure import Figure
from treeviz.figure.selection import Shown, select_for
from treeviz.figure.subject import folding_line
from treeviz.figure.tree_subject import TreeSubject, describe
from treeviz.learn.workings.candidate import Subset
from treeviz.learn.workings.pruning import is_below_a_raise, is_pruned_leaf
from treeviz.options.drawing import ViewOptions
from treeviz.report.arithmetic import Arithmetic
from treeviz.report.document import Block, Grid, Heading, Paragraph
from treeviz.tree.candidates import Candidate
from treeviz.tree.model import Origin, Reason
from treeviz.tree.scores import Obstacle
from treeviz.tree.tree import Node, Tree
from treeviz.wording.alpha import alpha_text
from treeviz.wording.id_list import id_list
from treeviz.wording.method import one_leaf
from treeviz.wording.wording import Wording

TERMINAL_NODES = 2000
_ID_LENGTH, SOLUTION_ID_LENGTH = 400, 120
LISTED_NAMES = 12
_ALL_ALPHAS_UP_TO, _NEIGHBOURS, _SPREAD_ALPHAS = 20, 2, 8
_EXPLAINED_OBSTACLES = (Obstacle.MIN_LEAF, Obstacle.PENALTY, Obstacle.LOW_GAIN)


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
    nodes, branches = [each.item for each in listed], defaultdict(list)
    for node in nodes:
        branches[node.parent].append((f"#{node.number}", say.branch(node), writer.ids(node)))
    for each in listed:
        node = each.item
        yield from node_trace(node, writer)
        if each.is_folded:
            yield Paragraph.of(say("not_followed", n=node.size - 1))
        elif node.split is not None:
            yield Grid(("", say("branch"), say("ids")), branches[node])
    if tree.cost_path is not None and top == tree.root and not tree.is_on_other_rows:
        yield Heading(say("pruning"))
        yield from alpha_table(tree, say)
    yield Heading(say("partition"))
    answer = say("answer" if tree.is_kept.any() else "label")
    rows = [_part(node, node.entries, writer) for node in nodes if node.split is None]
    rows += [_part(node, node.stopped, writer) for node in nodes if len(node.stopped[0])]
    yield Grid(("", say("path"), answer, say("labels"), say("ids")), rows)


def _part(node: Node, entries: tuple[Ints, Floats], writer: CardWriter) -> tuple[str, ...]:
    """Tell of a leaf's samples, or of those at a split that no branch takes."""
    say, subset, path = writer.say, Subset(node.tree, *entries), writer.say.path(node.path)
    return (
        f"#{node.number}",
        say("stopped_path", path=path, attribute=say.name(node.split)) if node.split else path,
        say.answer(node),
        say.weight(subset.n_samples) if say.is_regression else contents(subset, say),
        id_list(node.tree.samples, *entries, say, _ID_LENGTH),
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


def node_trace(node: Node, writer: CardWriter) -> Iterator[Block]:
    say, (listed, more) = writer.say, writer.listed_candidates(node)
    yield node_heading(node, say)
    if not node.is_empty:
        yield Paragraph.of(samples_at(node, writer))
        yield Paragraph.of(say(f"{node.tree.criterion.impurity}_is", value=say.impurity(node)))
    if listed:
        rows = [
            (row.name, *row.values, candidate_note(node, candidate, writer))
            for candidate, row in zip(listed, writer.rows(node, listed), strict=True)
        ]
        yield Grid((say("candidate"), *writer.headings(node.tree), ""), rows)
    if more:
        yield Paragraph.of(more)
    if average := Arithmetic(say).average_gain(node):
        yield Paragraph.of(say("average_gain"), average.digits)
    yield from obstacles(node, listed, say)
    yield from decision(node, writer)
    if node.split and (errors := node.errors):
        as_leaf, as_split = say.errors(errors.as_leaf, errors.as_split)
        yield Paragraph.of(say("kept_errors", as_leaf=as_leaf, as_split=as_split))
    if node.split and (costs := node.costs) and node.tree.alpha is not None:
        yield Paragraph.of(
            say("kept_cost", alpha=alpha_text(node.tree, costs.alpha, say.precision))
        )


def contents(subset: Subset, say: Wording) -> str:
    """Say how many samples are of each class, or how many there are and their mean."""
    if subset.tree.schema.is_regression:
        return say("count_and_mean", n=say.weight(subset.n_samples), mean=say.measure(subset.mean))
    classes, weights = subset.tree.schema.classes, subset.class_weights
    return say.class_counts({classes[at]: weights.item(at) for at in np.flatnonzero(weights)})


def ids_at(node: Node, rows: Ints, say: Wording) -> str:
    """List some of a node's samples, with the part of each that is there."""
    own, weights = node.entries
    return id_list(
        node.tree.samples, rows, weights[own.searchsorted(rows)], say, SOLUTION_ID_LENGTH
    )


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
            listed = say.names(names, LISTED_NAMES)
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
        if node.rival:
            yield Paragraph.of(say("kept_loses", best=writer.candidate_name(node.rival)))
        else:
            result = "unreached" if node.is_empty else "alone" if node.is_outscored else "wins"
            yield Paragraph.of(say(f"kept_{result}"))
        phrase = "keep_split" if node.tree.is_on_other_rows else "written_decision"
        yield Paragraph((say(phrase, attribute=say.name(node.split)),), "strong")
        rows, weights = node.stopped
        if len(rows):
            ids = id_list(node.tree.samples, rows, weights, say, writer.style.id_length)
            yield Paragraph.of(say("stop_here", ids=ids, answer=say.answer(node)))
        return
    yield from map(Paragraph.of, _why_this_split(node, say))
    if node.accuracies:
        as_leaf, as_split = say.qualities(node.tree, node.accuracies)
        yield Paragraph.of(
            say(f"kept_{node.tree.growth.prune}", as_leaf=as_leaf, as_split=as_split)
        )
    yield Paragraph((say("split_on", attribute=say.name(node.split)),), "strong")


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
        yield say(rule, names=say.names(tied, LISTED_NAMES))


def alpha_table(tree: Tree, say: Wording) -> Iterator[Block]:
    """List the trees that a rising alpha leaves, and say how one was chosen."""
    if (path := tree.cost_path) is None:
        return
    arithmetic, columns = Arithmetic(say, tree.root.variance), {"cost_column": path.impurity}
    lowest = [] if np.isnan(path.error).any() else [int(path.error.argmin())]
    if lowest:
        columns |= {"validated_column": path.error, "standard_error_column": path.standard_error}
    headings = ("α", say("leaves_column"), *map(say, columns), "")
    rows, chosen = list[tuple[str, ...]](), []
    listed = _rows_that_matter(len(path), [*lowest, *np.flatnonzero(path.chosen).tolist()])
    for at in listed:
        if at and at - 1 not in listed:
            rows.append(("…", *[""] * (len(headings) - 1)))
        marks = [say("lowest_error")] if at in lowest else []
        if path.chosen[at]:
            chosen.append(len(rows))
            marks.append(say("chosen"))
        alpha = alpha_text(tree, path.alpha.item(at), say.precision)
        measures = (arithmetic.say.measure(column.item(at)) for column in columns.values())
        rows.append((alpha, str(path.leaves[at]), *measures, say("comma").join(marks)))
    yield Paragraph.of(say("path_of_trees", n=len(path)))
    yield Grid(headings, rows, range(1, len(headings) - 1), strong_rows=chosen)
    if tree.alpha is None:
        verdict = say("too_few_for_alpha")
    elif lowest:
        error, margin = path.error[lowest].item(), path.standard_error[lowest].item()
        limit = arithmetic.measure(error) + arithmetic.measure(margin)
        loss = say("class_loss" if tree.growth.alpha_by_classes else "squared_loss")
        rule = say("one_standard_error", loss=loss, folds=tree.growth.folds)
        yield Paragraph.of(rule, arithmetic.equation("", limit, error + margin).in_full)
        verdict = say("alpha_chosen", alpha=alpha_text(tree, tree.alpha, say.precision))
    else:
        verdict = say("alpha_given", alpha=shortest(tree.alpha))
    yield Paragraph((verdict,), "strong")


def _rows_that_matter(count: int, marked: Sequence[int]) -> Sequence[int]:
    """Keep the two ends, the marked rows with their neighbours, and a few between."""
    if count <= _ALL_ALPHAS_UP_TO:
        return range(count)
    near = {at + step for at in marked for step in range(-_NEIGHBOURS, _NEIGHBOURS + 1)}
    spread = count - np.geomspace(1, count, _SPREAD_ALPHAS).round().astype(int)
    return sorted(at for at in near | set(spread.tolist()) if 0 <= at < count)
