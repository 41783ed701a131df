"""A trace tells the growth of a tree, step by step. A worked solution adds the arithmetic."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache

from treeviz.base.digits import shortest
from treeviz.figure.card.styles import STYLES
from treeviz.figure.card.targets import target_display
from treeviz.figure.card.writer import CardWriter
from treeviz.figure.selection import Shown, select_for
from treeviz.figure.subject import folding_line
from treeviz.figure.tree_subject import describe
from treeviz.learn.workings import Subset, is_below_a_raise, is_pruned_leaf
from treeviz.options.declarations import ViewOptions
from treeviz.report.arithmetic import Arithmetic
from treeviz.report.document import Block, Heading, Paragraph, Tabular
from treeviz.tree.candidates import Candidate
from treeviz.tree.model import Origin, Reason
from treeviz.tree.node import Node
from treeviz.tree.scores import Obstacle
from treeviz.tree.tree import Tree
from treeviz.wording.id_list import id_list
from treeviz.wording.method import alpha_text, one_leaf, why_a_leaf
from treeviz.wording.wording import Wording

_ID_LENGTH = 400
_EXPLAINED_OBSTACLES = (Obstacle.MIN_LEAF, Obstacle.PENALTY, Obstacle.LOW_GAIN)


def trace(tree: Tree, options: ViewOptions) -> Iterator[Block]:
    # Rules, diffs and marks use this module's words, and start sooner without these.
    from treeviz.report.pruning import alpha_table
    from treeviz.report.tree_figures import TERMINAL_NODES

    tree.refuse_if_boosted("--trace", "the library grew it. Leave it out to see every gain")
    top = tree.node(options["node"] or 1)
    shown = select_for([top], options, TERMINAL_NODES)
    writer = report_writer(top, options, options["top"] or len(tree.schema.attributes))
    say, nodes = writer.say, [each.item for each in shown if not each.rest]
    yield from opening(top, shown, say)
    yield from Trace(writer).steps(shown)
    if tree.cost_path is not None and top == tree.root and not tree.is_on_other_rows:
        yield Heading(say("pruning"))
        yield from alpha_table(tree, say)
    yield Heading(say("partition"))
    answer = say("answer" if tree.is_kept.any() else "label")
    parts = [(node, node.entries) for node in nodes if node.split is None]
    parts += [(node, node.stopped) for node in nodes if len(node.stopped[0])]
    rows = [_part(node, Subset(tree, *entries), say) for node, entries in parts]
    yield Tabular(("", say("path"), answer, say("labels"), say("ids")), rows)


def _part(node: Node, subset: Subset, say: Wording) -> tuple[str, ...]:
    """Tell of a leaf's samples, or of those at a split that no branch takes."""
    path = say.path(node.path)
    return (
        f"#{node.number}",
        say("stopped_path", path=path, attribute=say.name(node.split)) if node.split else path,
        say.answer(node),
        say.weight(subset.n_samples) if say.is_regression else Arithmetic(say).contents(subset),
        id_list(node.tree.samples, subset.rows, subset.weights, say, _ID_LENGTH),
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
    say, style = Wording.of(options, trees), replace(STYLES["full"], id_length=id_length)
    return CardWriter(say, target_display(trees), style, top.weight, top=candidates)


def opening(top: Node, shown: Sequence[Shown[Node]], say: Wording) -> Iterator[Block]:
    yield Heading(say.name(top.tree.schema.target), level=1)
    yield from map(Paragraph.of, describe(top, say))
    yield from why_one_leaf(top.tree, say)
    yield from map(Paragraph.of, folding_line(shown, top.size, say))


def why_one_leaf(tree: Tree, say: Wording) -> Iterator[Block]:
    if lines := one_leaf(tree, say):
        reason, advice = lines
        yield from (Paragraph.of(reason), Paragraph((advice,), "advice"))


class Trace:
    """A Trace has a step for each node: its samples, its candidates, and what was decided.

    A `Solution` overrides the methods from `_has_step` to `_afterwards`, and shares the rest.
    """

    def __init__(self, writer: CardWriter) -> None:
        self.writer, self.say, self._ids = writer, writer.say, cache(writer.ids)

    def steps(self, shown: Sequence[Shown[Node]]) -> Iterator[Block]:
        say, branches = self.say, defaultdict(list)
        for each in shown[1:]:
            left_out = say("branches_left_out", n=len(each.rest))
            text = left_out if each.rest else self._branch(each.item)
            branches[each.parent].append(Paragraph((text,), "item"))
        for at, each in enumerate(shown):
            if at == 0 or (not each.rest and self._has_step(each.item)):
                yield from self.step(each.item)
                yield from branches[at]
                if each.is_folded:
                    yield Paragraph.of(say("not_followed", n=each.item.size - 1))

    def step(self, node: Node) -> Iterator[Block]:
        say = self.say
        listed, more = self.writer.listed_candidates(node)
        yield Heading(say("step", number=node.number, depth=node.depth, path=say.path(node.path)))
        yield from self._impurity(node)
        if listed:
            yield from self._candidates(node, listed)
        if more:
            yield Paragraph.of(more)
        yield from self._average_gain(node)
        for obstacle in _EXPLAINED_OBSTACLES:
            barred = {each.attribute for each in listed if each.obstacle == obstacle} - {node.split}
            if names := [name for name in node.tree.schema.names if name in barred]:
                meaning = say(f"meaning_{obstacle}", min_leaf=shortest(node.tree.growth.min_leaf))
                text = say.names(names)
                yield Paragraph.of(say("cannot_win", n=len(names), names=text, meaning=meaning))
        yield from self._decision(node)
        yield from self._afterwards(node)

    def _has_step(self, node: Node) -> bool:
        return True

    def _branch(self, node: Node) -> str:
        text = self.say("branch_to", branch=self.say.branch(node), number=node.number)
        return text if node.is_empty else self._samples(node, lead=text)

    def _impurity(self, node: Node) -> Iterator[Block]:
        if not node.is_empty:
            name = self.say.impurity_name(node.tree).capitalize()
            yield Paragraph.of(self._samples(node))
            yield Paragraph.of(f"{name} {self.say.impurity(node)}")

    def _candidates(self, node: Node, listed: Sequence[Candidate]) -> Iterator[Block]:
        pairs = zip(listed, self.writer.rows(node, listed), strict=True)
        rows = [(row.name, *row.values, self._note(node, each)) for each, row in pairs]
        yield Tabular((self.say("candidate"), *self.writer.headings(node.tree), ""), rows)

    def _average_gain(self, node: Node) -> Iterator[Block]:
        if average := Arithmetic(self.say).average_gain(node):
            yield Paragraph.of(self.say("average_gain"), average.digits)

    def _afterwards(self, node: Node) -> Iterator[Block]:
        say, verdict = self.say, node.verdict
        if node.split and verdict and node.tree.growth.prune == "errors":
            as_leaf, as_split = say.errors(verdict.as_leaf, verdict.as_split)
            yield Paragraph.of(say("kept_errors", as_leaf=as_leaf, as_split=as_split))
        if node.split and verdict and node.tree.alpha is not None:
            alpha = alpha_text(node.tree, verdict.alpha, say)
            yield Paragraph.of(say("kept_cost", alpha=alpha))

    def _samples(self, node: Node, lead: str = "") -> str:
        say, counts = self.say, self.say.counts(node.counts)
        if node.mean is not None:
            counts = f"{say('card_mean')} {say.quantity(node.tree, node.mean)}"
        lead = lead or say.sample_count(node.n_samples)
        return say("holds", samples=lead, ids=self._ids(node), counts=counts)

    def _note(self, node: Node, candidate: Candidate) -> str:
        say, row = self.say, self.writer.rows(node, [candidate])[0]
        if not candidate.separates:
            return say("obstacle_inseparable")
        if not row.wins or node.is_forced:
            return row.mark
        kept = "kept" if node.tree.is_on_other_rows else "written_mark"
        marks = say(kept if node.is_kept else "chosen"), "" if node.is_outscored else row.mark
        return say("comma").join(filter(None, marks))

    def _leaf(self, node: Node) -> str:
        say, tie = self.say, self.say("tied_majority") if node.label_tied else ""
        reasons = filter(None, [why_a_leaf(node, say), tie, self.writer.dispute(node)])
        return say("leaf_because", label=say.answer(node), reason=say("comma").join(reasons))

    def _decision(self, node: Node) -> Iterator[Block]:
        say, tree = self.say, node.tree
        if node.split is None:
            if is_pruned_leaf(node) and not is_below_a_raise(node):
                phrase = "not_allowed" if node.reason == Reason.PRE_PRUNED else "grown_then_cut"
                yield Paragraph.of(say(phrase, attribute=say.name(node.candidates[0].attribute)))
            yield Paragraph((self._leaf(node),), "strong")
            return
        if reason := self._why_this_split(node):
            yield Paragraph.of(reason)
        if node.verdict and tree.growth.prune in ("pre", "post") and not node.is_kept:
            as_leaf, as_split = say.qualities(tree, [node.verdict.as_leaf, node.verdict.as_split])
            yield Paragraph.of(say(f"kept_{tree.growth.prune}", as_leaf=as_leaf, as_split=as_split))
        kept = "keep_split" if tree.is_on_other_rows else "written_decision"
        verdict = say(kept if node.is_kept else "split_on", attribute=say.name(node.split))
        yield Paragraph((verdict,), "strong")
        if len(node.stopped[0]):
            ids = id_list(tree.samples, *node.stopped, say, self.writer.style.id_length)
            yield Paragraph.of(say("stop_here", ids=ids, answer=say.answer(node)))

    def _why_this_split(self, node: Node) -> str:
        """Say why the node has its split, unless that simply scored best."""
        say = self.say
        if node.rival:
            return say("kept_loses", best=self.writer.candidate_name(node.rival))
        if node.is_kept:
            result = "unreached" if node.is_empty else "alone" if node.is_outscored else "wins"
            return say(f"kept_{result}")
        best, tied = node.candidates[0], [each.attribute for each in node.candidates if each.tied]
        is_winner = best.eligible and node.split == best.attribute
        if node.is_forced:
            result = "wins" if is_winner else "loses" if best.eligible else "alone"
            return say(f"forced_{result}", best=say.name(best.attribute))
        if node.verdict and (replaced := node.verdict.replaced):
            (errors,) = say.errors(node.verdict.as_replaced)
            return say("was_raised", attribute=say.name(replaced), errors=errors)
        if node.origin == Origin.IMPORTED:
            return "" if node.split in (best.attribute, *tied) else say("model_choice")
        if not is_winner:
            return say("chosen_before_a_raise")
        rule = "tie_preferred" if node.split in node.tree.growth.prefer else "tie_leftmost"
        return say(rule, names=say.names(tied)) if tied else ""
