"""These functions say how a tree was grown and pruned, and what that did to a node."""

from decimal import ROUND_CEILING, Context
from typing import TYPE_CHECKING

import numpy as np

from treeviz.base.digits import rounded, shortest
from treeviz.base.segments import Floats
from treeviz.tree.model import Origin, Reason
from treeviz.tree.node import Node
from treeviz.tree.ties import TOLERANCE
from treeviz.tree.tree import Tree
from treeviz.wording.wording import Wording

if TYPE_CHECKING:
    from treeviz.analyse.decision_path import DecisionPath

_NAMES = {"id3": "ID3", "c4.5": "C4.5", "cart": "CART"}
_LIMITS = (Reason.MAX_DEPTH, Reason.MIN_SPLIT, Reason.MIN_GAIN, Reason.MIN_LEAF)
_ADVICE: dict[Reason | None, str] = {
    Reason.PURE: "try_target",
    Reason.INSEPARABLE: "try_columns",
    Reason.BALANCED: "try_unpruned",
    Reason.NO_GAIN: "try_id3",
    Reason.COLLAPSED: "try_cart",
    Reason.ERROR_PRUNED: "try_cart",
    Reason.PRE_PRUNED: "try_folds",
    Reason.POST_PRUNED: "try_folds",
    Reason.COST_PRUNED: "try_alpha",
}


def method(tree: Tree, say: Wording) -> list[str]:
    """List the algorithm, the criterion and the pruning, as facts for a heading."""
    growth = tree.growth
    facts = [*_algorithm(tree), say(f"by_{growth.criterion}")]
    if growth.imported_from:
        facts.append(say("imported", source=say.name(growth.imported_from)))
    elif growth.splits == "binary" and growth.algorithm != "cart":
        facts.append(say("in_two"))
    if tree.root.is_forced:
        facts.append(say("root_forced"))
    if not tree.is_on_other_rows and (given := (tree.is_kept & tree.is_inner).sum()):
        facts.append(say("partly_given", n=given))
    if _is_pruned(tree):
        facts.append(_pruning(tree, say))
    elif growth.prune or not (growth.imported_from or growth.algorithm == "id3"):
        facts.append(say("not_pruned"))
    return facts


def weighting(tree: Tree, say: Wording) -> list[str]:
    """List the weights of samples and of classes, as facts for a heading."""
    facts, column = [], tree.schema.weight_column
    if tree.samples.is_weighted:
        facts.append(say("weighted_by", column=say.name(column)) if column else say("weighted"))
    if factors := tree.growth.class_weight:
        pairs = zip(tree.schema.classes, factors, strict=True)
        texts = [f"{say.label(name)} ×{rounded(factor, 3)}" for name, factor in pairs]
        facts.append(say("class_weighted", weights=say.names(texts, 4)))
    return facts


def provenance(tree: Tree, say: Wording) -> list[str]:
    """Say what model the tree comes from, and which rows these are if it grew on others."""
    lines = relation_to_model(tree, say)
    if tree.is_on_other_rows:
        model, rows = map(say.name, tree.file_names)
        model, rows = model or say("earlier_tree"), rows or say("these_rows")
        lines.append(say("on_other_rows", model=model, rows=rows))
    return lines


def relation_to_model(tree: Tree, say: Wording) -> list[str]:
    """Say that a tree is one of many, or an imitation, and how well it agrees with the model."""
    growth = tree.growth
    if growth.imitates is not None:
        lines, agrees = [say("imitates", model=say.name(growth.imitates))], "agrees_with_model"
    elif growth.tree_index is not None:
        kind = "boosted" if growth.boosting else "forest" if growth.tree_count else "some"
        lines = [say(f"one_of_{kind}", index=growth.tree_index, n=growth.tree_count)]
        agrees = "agrees_with_forest"
    else:
        return []
    if boosting := growth.boosting:
        name = say.name(tree.schema.target) if tree.towards is None else say.label(tree.towards)
        score = say(f"unit_{boosting.unit}", name=name)
        lines.append(say("boosting_round", round=boosting.round, score=score))
    if growth.agreement is not None:
        written = say.measure if tree.schema.is_regression else say.percent
        lines.append(say(agrees, agreement=written(growth.agreement)))
    return lines


def boosting_caveats(tree: Tree, say: Wording) -> list[str]:
    """Say that a boosted tree's cards list no losers, or why one may have the highest gain."""
    if (boosting := tree.growth.boosting) is None:
        return []
    if not boosting.has_gradients:
        return [say("no_losers")]
    causes = [say(f"approximation_{each}") for each in boosting.approximations]
    return [say("loser_may_lead", causes=say("and_also").join(causes))] if causes else []


def whole_answer(path: "DecisionPath", say: Wording) -> list[str]:
    """Give the whole model's answer for a row beside this tree's part, if it is one of many."""
    tree, prediction, whole = path.tree, path.prediction, path.whole_answer
    if tree.growth.tree_index is None:
        return []
    if boosting := tree.growth.boosting:
        amount = say.addition(tree, prediction.values.item())
        phrase = "tree_adds" if boosting.towards is None else "tree_adds_towards"
        part = say(phrase, amount=amount, name=say.label(boosting.towards or ""))
    else:
        own = prediction.values if tree.schema.is_regression else prediction.shares[0]
        part = say("tree_says", answer=_answer(own, tree, say))
    if whole is None:
        return [say("whole_model_unsaved", part=part)]
    if np.isnan(whole).any():
        return [say("whole_model_refuses", part=part)]
    return [say("whole_model_says", answer=_answer(whole, tree, say), part=part)]


def _answer(outputs: Floats, tree: Tree, say: Wording) -> str:
    """Word a row's one number, or the likeliest of its class probabilities."""
    if tree.schema.is_regression:
        return say.quantity(tree, outputs.item())
    name = say.label(tree.schema.classes[outputs.argmax()])
    return say("bracketed", text=name, aside=say.percent(outputs.max()))


def disagreements(top: Node, say: Wording) -> list[str]:
    """Count the kept splits and answers below a node, and those that their samples reject."""
    tree, lines = top.tree, []
    is_below = (tree.numbers >= top.number) & (tree.numbers < top.number + top.size)
    is_tested = is_below & tree.is_kept & (tree.observed.weight > 0)
    if total := (is_tested & tree.is_inner).sum():
        lines.append(say("count_outscored", n=tree.is_outscored[is_below].sum(), total=total))
    if tree.schema.classes and (total := (is_tested & ~tree.is_inner).sum()):
        lines.append(say("count_outvoted", n=tree.is_outvoted[is_below].sum(), total=total))
    return lines


def kept_phrase(node: Node) -> str:
    """Name the phrase that marks a kept split: one written by hand, or learned on other rows."""
    return "written" if node.origin == Origin.GIVEN else "kept"


def method_in_brief(tree: Tree, say: Wording) -> list[str]:
    """List only the algorithm and whether it pruned, for a reader who is not studying it."""
    return [*_algorithm(tree), say("is_pruned")] if _is_pruned(tree) else _algorithm(tree)


def _algorithm(tree: Tree) -> list[str]:
    """Name the algorithm, if it has a name: ID3 with another criterion is no longer ID3."""
    growth = tree.growth
    is_like_id3 = (growth.criterion, growth.splits) == ("gain", "multiway")
    if growth.imported_from or (growth.algorithm == "id3" and not is_like_id3):
        return []
    return [_NAMES[growth.algorithm]]


def _is_pruned(tree: Tree) -> bool:
    """Tell whether pruning ran. Cost pruning does not where the samples are too few."""
    return tree.alpha is not None if tree.growth.prune == "cost" else bool(tree.growth.prune)


def _pruning(tree: Tree, say: Wording) -> str:
    growth = tree.growth
    if growth.prune == "errors":
        return say("prune_errors", confidence=shortest(growth.confidence or 0))
    if growth.alpha is not None:
        return say("prune_cost", alpha=shortest(growth.alpha))
    if tree.alpha is not None:
        return say("prune_cost_chosen", alpha=alpha_text(tree, tree.alpha, say))
    return say(f"prune_{growth.prune}")


def alpha_text(tree: Tree, alpha: float, say: Wording) -> str:
    """Round an alpha up, but not as far as the next, so that --alpha prunes to the same tree."""
    starts = np.empty(0) if tree.cost_path is None else tree.cost_path.alpha * (1 - TOLERANCE)
    return _rounded_up(alpha, say.precision, starts[starts > alpha].min(initial=np.inf))


def _cut_alpha_text(tree: Tree, alpha: float, say: Wording) -> str:
    """Write the alpha of one cut: enough to make it, and never more than the whole tree's."""
    given, chosen = tree.growth.alpha, tree.alpha or alpha
    of_tree = alpha_text(tree, chosen, say) if given is None else shortest(given)
    return min(_rounded_up(alpha, say.precision, np.inf), of_tree, key=float)


def _rounded_up(alpha: float, digits: int, limit: float) -> str:
    # Without this, noise in the last bit would turn 0.25 into 0.251.
    nearly = alpha * (1 - TOLERANCE / 100)
    for significant in range(max(digits, 1), 17):
        rounded = float(Context(significant, ROUND_CEILING).create_decimal_from_float(nearly))
        if rounded < limit:
            return shortest(rounded)
    return shortest(alpha)


def why_a_leaf(
    node: Node, say: Wording, reason: Reason | None = None, is_short: bool = False
) -> str:
    """Write why a leaf is a leaf, or else this `reason`, with the numbers that decided it.

    Only a reason that has a `meaning_` phrase has a short form.
    """
    tree, phrase = node.tree, f"short_{node.reason}" if is_short else str(reason or node.reason)
    if node.is_kept and node.is_empty:
        return say("no_samples")
    if tree.is_on_other_rows and not tree.training.weight[node.index]:
        return say("untrained")
    if node.reason == Reason.PURE and node.outvoted_by and not reason:
        # "All of one class" would seem to speak for an answer that is another class.
        return say(Reason.MODEL if tree.is_on_other_rows else Reason.GIVEN)
    as_leaf = as_split = alpha = ""
    verdict = node.verdict
    if verdict and tree.growth.prune in ("pre", "post"):
        as_leaf, as_split = say.qualities(tree, [verdict.as_leaf, verdict.as_split])
        if phrase.endswith(Reason.PRE_PRUNED) and as_leaf == as_split:
            phrase = "short_pre-pruned_tie" if is_short else "pre-pruned_tie"
    elif verdict and tree.growth.prune == "errors":
        as_leaf, as_split = say.errors(verdict.as_leaf, verdict.as_split)
        if phrase == Reason.ERROR_PRUNED and verdict.as_leaf > verdict.as_split:
            phrase = "error-pruned_close"
    elif verdict and node.reason == Reason.COST_PRUNED:
        alpha = _cut_alpha_text(tree, verdict.alpha, say)
    if phrase in _LIMITS:
        # Such a reason is named after the option that sets the limit.
        return say(phrase, n=shortest(float(getattr(tree.growth, phrase.replace("-", "_")) or 0)))
    return say(phrase, as_leaf=as_leaf, as_split=as_split, alpha=alpha)


def one_leaf(tree: Tree, say: Wording) -> list[str]:
    """Say why a tree is a single leaf, and what to try. Any other tree needs no such lines."""
    root, growth = tree.root, tree.growth
    if root.split is not None:
        return []
    why, advice = why_a_leaf(root, say), say(_ADVICE.get(root.reason, "try_other_tree"))
    if tree.is_on_other_rows:
        why, advice = say("model"), say("try_other_tree")
    elif root.reason == Reason.COST_PRUNED and growth.alpha is None:
        why, advice = say("no_split_validates"), say("try_unpruned")
    elif root.reason in _LIMITS:
        advice = say("try_looser", flag=f"--{root.reason}")
    return [say("one_leaf", reason=why), advice]


def raising(node: Node, say: Wording) -> str:
    """Say how C4.5's subtree raising brought a split here, or nothing if it simply won."""
    if node.split is None or node.tree.growth.prune != "errors" or node.is_forced or node.is_kept:
        return ""
    if (verdict := node.verdict) and (replaced := verdict.replaced):
        before, after = say.errors(verdict.as_replaced, verdict.as_split)
        return say("raised_over", attribute=say.name(replaced), before=before, after=after)
    first = node.candidates[0].attribute if node.candidates else None
    leaders = [first, *(each.attribute for each in node.candidates if each.tied)]
    return "" if node.split in leaders else say("under_raised")
