"""Growing and then pruning: one tree that explains itself, or the models of many folds."""

from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from treeviz.base.errors import TreevizError, quoted
from treeviz.base.notes import note
from treeviz.base.segments import Floats
from treeviz.learn import c45
from treeviz.learn.folds import Folds, whole_counts
from treeviz.learn.given import Given
from treeviz.learn.grow import grow
from treeviz.learn.levels import model_of, tree_of
from treeviz.learn.prune.alpha import path_losses, typical_alphas, with_choice
from treeviz.learn.prune.cost import WeakestLinks
from treeviz.learn.prune.cut import cut
from treeviz.learn.prune.validation import post_prune, pre_prune
from treeviz.learn.scoring import Scorer
from treeviz.table.table import Table
from treeviz.tree.entries import Entries, Frontier
from treeviz.tree.growth import Growth
from treeviz.tree.model import Model, Origin, Reason
from treeviz.tree.pruning import CostPath, Cuts, Verdicts
from treeviz.tree.records import NONE
from treeviz.tree.ties import TOLERANCE
from treeviz.tree.tree import Pruning, Tree

FEWEST_TO_CHOOSE_ALPHA = 50
Grown = TypeVar("Grown", Tree, Model)


@dataclass(frozen=True, eq=False)
class Learner:
    """`rows` are entries in order of node, and each node is the root of a tree of its own."""

    scorer: Scorer
    given: Given
    validation: Table | None = None

    @classmethod
    def of(
        cls,
        table: Table,
        growth: Growth,
        validation: Table | None = None,
        given: Given | None = None,
    ) -> "Learner":
        return cls(
            Scorer(table, growth), given or Given.by_options(table.schema, growth), validation
        )

    @classmethod
    def like(cls, tree: Tree) -> "Learner":
        """The learner that grew this tree, which must still have its table."""
        assert tree.table is not None
        given = Given.of(tree.written, None) if tree.written else None
        return cls.of(tree.table, tree.growth, tree.validation, given)

    def tree(self) -> Tree:
        """The pruned tree of the whole table, with every candidate's score."""
        rows = Entries.of_all(self.scorer.table.samples)
        grown = self.grow_tree(rows)
        _check_root(grown)
        if (judged := self._judge(grown, rows)) is None:
            return grown
        cuts, verdicts, path = judged
        grown = replace(grown, cost_path=path, validation=self.validation)
        pruning = Pruning(grown, cuts, verdicts)
        if path is not None and not path.chosen.any():
            note(
                f"not pruned: under {FEWEST_TO_CHOOSE_ALPHA} samples are too few to choose alpha "
                "by cross-validation (--alpha)"
            )
            return replace(cut(grown, cuts[cuts.is_made]), pruning=pruning)
        if (cuts.splits_as == NONE).all():
            tree = cut(grown, cuts[cuts.is_made])
        else:
            tree = self._after(grown, cuts).grow_tree(rows)
        verdicts = verdicts.at(tree.stored.source)
        is_raised = tree.sum_down((verdicts.replaced != NONE).astype(np.int64)) > 0
        tree.stored.origin[is_raised] = Origin.RAISED.code
        return replace(tree, verdicts=verdicts, pruning=pruning)

    def models(self, rows: Entries) -> Model:
        """The model of each root's rows, pruned as `tree` would be. Validation takes one root."""
        grown = self.grow_models(rows)
        if (judged := self._judge(grown, rows)) is None:
            return grown
        cuts = judged[0]
        if (cuts.splits_as == NONE).all():
            return cut(grown, cuts[cuts.is_made])
        return self._after(grown, cuts).grow_models(rows)

    def grow_tree(self, rows: Entries) -> Tree:
        frontier = Frontier.of(self.scorer.table.samples, rows)
        levels = grow(self.scorer, frontier, self.given)
        del frontier
        return self._corrected(tree_of(levels, self.scorer, self.given), rows)

    def grow_models(self, rows: Entries) -> Model:
        frontier = Frontier.of(self.scorer.table.samples, rows)
        levels = grow(self.scorer, frontier, self.given, explains=False)
        return self._corrected(model_of(levels, self.scorer, self.given), rows)

    def cross_validated(self, path: CostPath, folds: Folds) -> CostPath:
        """With the errors that the folds' own trees make, when they are pruned alike."""
        table, alphas = self.scorer.table, typical_alphas(path)
        losses = np.zeros((2, len(path)))
        class_weight = self.scorer.growth.class_weight
        for grown_on, tested in folds.batches():
            losses += path_losses(self.grow_models(grown_on), table, tested, alphas)
        weight = float(folds.weights @ table.samples.class_factors(class_weight))
        count = table.samples.effective_count(folds.weights, class_weight)
        return with_choice(path, losses, weight, count)

    def _corrected(self, grown: Grown, rows: Entries) -> Grown:
        if self.scorer.criterion.is_corrected:
            c45.lower_thresholds(grown, self.scorer.table, rows, self.given.model.is_fitted)
        return grown

    def _after(self, grown: Model, cuts: Cuts) -> "Learner":
        """A raise moves rows, so they must go down the pruned splits again."""
        margins = np.full(len(grown.splits), np.nan)
        given = Given.splits_of(replace(grown, splits=replace(grown.splits, margin=margins)))
        given.make(cuts)
        return replace(self, given=given)

    def _judge(self, grown: Model, rows: Entries) -> tuple[Cuts, Verdicts, CostPath | None] | None:
        """What pruning would cut and why, or None where it is not asked for."""
        method = grown.growth.prune
        if self.validation is not None:
            return *(pre_prune if method == "pre" else post_prune)(grown, self.validation), None
        if method == "errors":
            from treeviz.learn.prune.errors import ErrorPruning

            pruning = ErrorPruning(grown, self.scorer, rows)
            return Cuts.join(pruning.cuts), pruning.verdicts, None
        if method != "cost":
            return None
        links, count = WeakestLinks(grown), len(self.scorer.table.samples)
        paths = []
        for root in range(grown.root_count):
            own = rows[rows.node == root]
            weights = np.bincount(own.row, own.weight, count).astype(float)
            paths.append(self._with_alpha_chosen(links.path(root), weights))
        alphas = np.array([path.alpha[path.chosen].max(initial=-1) for path in paths])
        return links.cuts(alphas[grown.roots]), links.verdicts(), paths[0]

    def _with_alpha_chosen(self, path: CostPath, weights: Floats) -> CostPath:
        samples, growth = self.scorer.table.samples, self.scorer.growth
        if growth.alpha is not None:
            step = np.searchsorted(path.alpha * (1 - TOLERANCE), growth.alpha, side="right") - 1
            return replace(path, chosen=np.arange(len(path)) == step)
        count = int(whole_counts(samples, weights).sum())
        if count < FEWEST_TO_CHOOSE_ALPHA:
            return path
        assert growth.folds is not None and growth.seed is not None
        # Within a fold of an evaluation there are fewer samples, which must not be an error.
        is_whole = np.array_equal(weights, samples.weights)
        fold_count = growth.folds if is_whole else min(growth.folds, count)
        return self.cross_validated(path, Folds.of(samples, weights, fold_count, growth.seed))


def on_other_rows(tree: Tree, table: Table) -> Tree:
    """The tree's splits and answers, with this table's samples and every score on them."""
    # A class that only these rows have matters as 1.
    factors, class_count = tree.growth.class_weight, len(table.schema.classes)
    growth = replace(
        tree.growth, class_weight=(*factors, *[1.0] * class_count)[:class_count] if factors else ()
    )
    learner = Learner.of(table, growth, given=Given.of(tree, Reason.EMPTY))
    passed = learner.grow_tree(Entries.of_all(table.samples))
    # Why the model stopped at a leaf, and what pruning compared, is not true of these samples.
    reasons = np.select(
        [passed.is_inner, passed.observed.is_mixed, passed.observed.weight > 0],
        [NONE, Reason.MODEL.code, Reason.PURE.code],
        Reason.EMPTY.code,
    )
    stored = replace(passed.stored, reason=reasons)
    return replace(passed, stored=stored, cost_path=tree.cost_path, whole_model=tree.whole_model)


def learn(
    table: Table, growth: Growth, validation: Table | None = None, written: Model | None = None
) -> Tree:
    """What is `written` is kept, and what it leaves open is grown."""
    given = Given.of(written, None) if written else None
    tree = Learner.of(table, growth, validation, given).tree()
    return replace(tree, written=written) if written else tree


def _check_root(tree: Tree) -> None:
    root, wanted = tree.root, tree.growth.root
    if wanted is None or root.split == wanted:
        return
    obstacles = {candidate.attribute: candidate.obstacle for candidate in root.candidates}
    if obstacles.get(wanted) == "min-leaf":
        cause = "no two of its branches would get --min-leaf samples"
    elif obstacles.get(wanted, "inseparable") == "inseparable":
        cause = "it separates nothing"
    else:
        cause = f"--{root.reason} keeps the root a leaf"
    raise TreevizError(f"the root cannot split on {quoted(wanted)}: {cause}.")
