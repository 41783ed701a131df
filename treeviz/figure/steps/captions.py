"""A caption above each frame says what happens in it."""

from typing import NamedTuple

from treeviz.figure.card.writer import CardWriter
from treeviz.figure.figure import Card
from treeviz.figure.steps.history import Cut
from treeviz.learn.workings.candidate import own_candidate
from treeviz.tree.model import Origin, Reason
from treeviz.tree.tree import Node
from treeviz.wording.alpha import alpha_text
from treeviz.wording.method import raising

_LISTED = 6
_CONDITIONS = 3


class Caption(NamedTuple):
    statement: str
    detail: str = ""


class CaptionWriter:
    def __init__(self, writer: CardWriter) -> None:
        self._writer, self._say = writer, writer.say

    def question(self, node: Node) -> Caption:
        say = self._say
        return self._caption(
            say("step_ask", n=say.weight(node.n_samples)),
            say.counts(node),
            f"{say.impurity_name(node.tree).capitalize()} {say.impurity(node)}",
            say("below", path=say.path(node.path, _CONDITIONS)) if node.depth else "",
        )

    def answer(self, node: Node) -> Caption:
        say, writer = self._say, self._writer
        listing = Card("split", "", rows=writer.rows(node, node.candidates))
        meanings = writer.mark_meanings([listing], node.tree)
        if node.split is None:
            best = writer.candidate_name(node.candidates[0])
            statement = say("step_refused", candidate=best, answer=say.answer(node))
            return self._caption(statement, self._why_a_leaf(node), *meanings)
        branches = [say.branch(child) for child in node.children]
        is_pre_pruned = node.tree.growth.prune == "pre" and node.accuracies
        return self._caption(
            self._winning(node),
            say("step_kept", change=self._validation(node)) if is_pre_pruned else "",
            say("step_branches", names=self._listed(branches)),
            *meanings,
        )

    def grown(self, top: Node) -> Caption:
        say = self._say
        return self._caption(say("step_grown", n=top.size), say(f"step_{top.tree.growth.prune}"))

    def cut(self, cut: Cut) -> Caption:
        say, has_deeper_splits = self._say, any(child.split for child in cut.before.children)
        # A split is judged once those below it have been, whether or not a frame shows that.
        is_pruned_below = cut.after.reason in (Reason.POST_PRUNED, Reason.ERROR_PRUNED)
        return self._caption(
            say("step_cut", attribute=self._attribute(cut.before), answer=say.answer(cut.after)),
            self._why_a_leaf(cut.after),
            say("step_pruned_below") if is_pruned_below and has_deeper_splits else "",
        )

    def raising(self, cut: Cut) -> tuple[Caption, Caption]:
        """Write the captions for before the subtree is raised, and after."""
        say, node = self._say, cut.after
        assert node.raised_over and node.errors
        before, after = say.errors(node.raised_over.errors, node.errors.as_split)
        names = {"old": self._attribute(cut.before), "new": self._attribute(node)}
        return (
            self._caption(say("step_to_raise", **names), say("step_errors_now", errors=before)),
            self._caption(
                say("step_raised", **names), say("step_errors_raised", before=before, after=after)
            ),
        )

    def finished(self, top: Node, grown_top: Node, has_unseen_cuts: bool) -> Caption:
        say = self._say
        if top.size < grown_top.size:
            statement = say("step_pruned", n=top.size, grown=grown_top.size)
            return self._caption(statement, say("step_unseen_cuts") if has_unseen_cuts else "")
        is_uncut = top.tree is not grown_top.tree
        return self._caption(
            say("step_finished", n=top.size), say("step_uncut") if is_uncut else ""
        )

    def _caption(self, statement: str, *details: str) -> Caption:
        sentences = (self._say("step_sentence", text=text) for text in details if text)
        return Caption(statement, "".join(sentences).rstrip())

    def _attribute(self, node: Node) -> str:
        return self._say.name(node.split or "")

    def _listed(self, texts: list[str]) -> str:
        """List the first few branches, parted by more than commas, which a branch may contain."""
        say = self._say
        others = [say("more", n=len(texts) - _LISTED)] if len(texts) > _LISTED else []
        return say("step_between").join([*texts[:_LISTED], *others])

    def _winning(self, node: Node) -> str:
        say, growth = self._say, node.tree.growth
        winner = own_candidate(node)
        name = self._writer.candidate_name(winner) if winner else self._attribute(node)
        if node.is_forced:
            return say("step_forced", candidate=name)
        if node.origin == Origin.GIVEN:
            return say("step_given", candidate=name)
        if winner is None or node.origin == Origin.IMPORTED or raising(node, say):
            return say("step_splits", candidate=name)
        best = say(f"step_best_{growth.criterion}")
        if any(each.obstacle and each.separates for each in node.candidates):
            best = say("step_best_eligible", best=best)
        phrase = "step_wins"
        if winner.tied:
            phrase = "step_tie_preferred" if node.split in growth.prefer else "step_tie_first"
        return say(phrase, candidate=name, best=best, score=self._writer.scores(node, winner)[-1])

    def _validation(self, node: Node, is_cut: bool = False) -> str:
        say, tree, scores = self._say, node.tree, node.accuracies
        assert scores is not None
        as_leaf, as_split = say.qualities(tree, scores)
        before, after = (as_split, as_leaf) if is_cut else (as_leaf, as_split)
        return say("step_accuracy", before=before, after=after)

    def _why_a_leaf(self, leaf: Node) -> str:
        say, tree = self._say, leaf.tree
        if leaf.reason == Reason.PRE_PRUNED:
            return say("step_no_better", change=self._validation(leaf))
        if leaf.reason == Reason.POST_PRUNED:
            return self._validation(leaf, is_cut=True)
        if costs := leaf.costs:
            alpha = alpha_text(tree, costs.alpha, say.precision)
            return say("step_weakest", n=costs.leaves - 1, alpha=alpha)
        assert leaf.errors is not None
        as_leaf, as_split = say.errors(leaf.errors.as_leaf, leaf.errors.as_split)
        phrase = "step_collapsed" if leaf.reason == Reason.COLLAPSED else "step_estimates"
        return say(phrase, as_leaf=as_leaf, as_split=as_split)
