"""Growing and then pruning: one tree that explains itself, or many that are only to be scored."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from treeviz.base.errors import TreevizError, quoted
from treeviz.base.notes import note
from treeviz.base.segments import Floats, Ints
from treeviz.learn.corrections import with_lowered_thresholds
from treeviz.learn.descend import whole_table
from treeviz.learn.folds import Folds, whole_counts
from treeviz.learn.follow import Step, follow, steps
from treeviz.learn.frontier import Frontier
from treeviz.learn.grow import grow
from treeviz.learn.levels import Level, forest_of, tree_of
from treeviz.learn.prune.choice import path_losses, typical_alphas, with_choice
from treeviz.learn.prune.cost import WeakestLinks
from treeviz.learn.prune.cut import Grown, cut
from treeviz.learn.prune.validation import post_prune, pre_prune
from treeviz.learn.scoring import Scorer
from treeviz.table.table import Table
from treeviz.tree.growth import Growth
from treeviz.tree.parts import CostPath, Entries, Reason
from treeviz.tree.skeleton import Forest
from treeviz.tree.ties import TOLERANCE
from treeviz.tree.tree import Tree

FEWEST_TO_CHOOSE_ALPHA = 50


def learn(table: Table, growth: Growth, validation: Table | None = None) -> Tree:
    if growth.prune == "errors":
        tree = _pruned_by_errors(Scorer(table, growth), whole_table(table))
    elif growth.prune == "cost":
        scorer = Scorer(table, growth)
        tree = _pruned_by_cost(scorer, _grown_tree(grow(scorer, whole_table(table)), table, growth))
    else:
        # Only `grow` holds the scorer and the root, so they are freed before the levels are joined.
        levels = grow(Scorer(table, growth), whole_table(table))
        tree = _validated(_grown_tree(levels, table, growth), validation)
    _check_root(tree)
    return tree


def learn_forest(scorer: Scorer, rows: Entries, validation: Table | None = None) -> Forest:
    """The tree that `learn` would give for each root's rows. With `validation`, only one root."""
    table, growth = scorer.table, scorer.growth
    roots = Frontier.of(table, rows)
    forest = grow_forest(scorer, roots)
    if growth.prune == "errors":
        from treeviz.learn.prune.errors import ErrorPruning

        plan = ErrorPruning(forest, table, roots).plan
        path = steps(table, plan, roots, np.arange(len(roots)))
        return forest_of(follow(scorer, plan, path, explains=False), table, growth)
    if growth.prune != "cost":
        return _validated(forest, validation)
    links, alphas = WeakestLinks(forest), np.full(len(roots), growth.alpha or 0.0)
    for root in range(len(roots)) if growth.alpha is None else ():
        own = rows.take(rows.node == root)
        weights = np.bincount(own.row, own.weight, len(table.samples)).astype(float)
        path_of_root = _cross_validated(scorer, links.path(root), weights)
        alphas[root] = path_of_root.alpha[path_of_root.chosen].max(initial=-1)
    return cut(forest, links.is_cut(alphas[forest.roots]), Reason.COST_PRUNED, links.verdicts())


def grow_forest(scorer: Scorer, roots: Frontier) -> Forest:
    forest = forest_of(grow(scorer, roots, explains=False), scorer.table, scorer.growth)
    return _corrected(forest, scorer.table, roots)


def cross_validate_path(scorer: Scorer, path: CostPath, folds: Folds) -> CostPath:
    """Add the errors that the folds' own trees make, when they are pruned alike."""
    table, alphas = scorer.table, typical_alphas(path)
    losses = np.zeros((2, len(path)))
    for grown_on, tested in folds.batches():
        forest = grow_forest(scorer, Frontier.of(table, grown_on))
        losses += path_losses(forest, table, tested, alphas)
    count = table.samples.effective_count(folds.weights)
    return with_choice(path, losses, folds.weights.sum(), count)


def _grown_tree(levels: Iterator[Level], table: Table, growth: Growth) -> Tree:
    tree = tree_of(levels, table, growth)
    return _corrected(tree, table, whole_table(table)) if tree.criterion.is_corrected else tree


def _corrected(tree: Grown, table: Table, roots: Frontier) -> Grown:
    return with_lowered_thresholds(tree, table, roots) if tree.criterion.is_corrected else tree


def _validated(tree: Grown, validation: Table | None) -> Grown:
    if validation is None:
        return tree
    return (pre_prune if tree.growth.prune == "pre" else post_prune)(tree, validation)


def _pruned_by_errors(scorer: Scorer, root: Frontier) -> Tree:
    """Raising moves rows, so the pruned tree is passed down again and scored as it now stands."""
    from treeviz.learn.prune.errors import ErrorPruning

    table = scorer.table
    pruning = ErrorPruning(grow_forest(scorer, root), table, root)
    visited: list[Ints] = []

    def path() -> Iterator[Step]:
        for step in steps(table, pruning.plan, root, np.array([0])):
            visited.append(step.places)
            yield step

    tree = tree_of(follow(scorer, pruning.plan, path()), table, scorer.growth)
    places = np.concatenate(visited)
    verdicts = pruning.verdicts.take(places)
    verdicts.as_leaf[places < 0] = np.nan
    return replace(_corrected(tree, table, root), verdicts=verdicts)


def _pruned_by_cost(scorer: Scorer, tree: Tree) -> Tree:
    links, alpha = WeakestLinks(tree), scorer.growth.alpha
    path = links.path()
    if alpha is None:
        path = _cross_validated(scorer, path, tree.samples.weights)
        if not path.chosen.any():
            note(
                f"not pruned: under {FEWEST_TO_CHOOSE_ALPHA} samples are too few to choose alpha "
                "by cross-validation (--alpha)"
            )
            return replace(tree, cost_path=path)
        alpha = path.alpha[path.chosen].item()
    else:
        step = np.searchsorted(path.alpha * (1 - TOLERANCE), alpha, side="right") - 1
        path = replace(path, chosen=np.arange(len(path)) == step)
    pruned = cut(tree, links.is_cut(alpha), Reason.COST_PRUNED, links.verdicts())
    return replace(pruned, cost_path=path)


def _cross_validated(scorer: Scorer, path: CostPath, weights: Floats) -> CostPath:
    growth, samples = scorer.growth, whole_counts(scorer.table.samples, weights).sum()
    if samples < FEWEST_TO_CHOOSE_ALPHA:
        return path
    assert growth.folds is not None and growth.seed is not None
    # Within a fold of an evaluation there are fewer samples, which must not be an error.
    count = growth.folds if weights is scorer.table.samples.weights else min(growth.folds, samples)
    folds = Folds.of(scorer.table.samples, weights, int(count), growth.seed)
    return cross_validate_path(scorer, path, folds)


def _check_root(tree: Tree) -> None:
    root, wanted = tree.root, tree.growth.root
    if wanted is None or root.split == wanted:
        return
    obstacles = {candidate.attribute: candidate.obstacle for candidate in root.candidates}
    if obstacles.get(wanted) == "min-leaf":
        cause = "no two of its branches would weigh --min-leaf"
    elif obstacles.get(wanted, "inseparable") == "inseparable":
        cause = "it separates nothing"
    else:
        cause = f"--{root.reason} keeps the root a leaf"
    raise TreevizError(f"the root cannot split on {quoted(wanted)}: {cause}.")
