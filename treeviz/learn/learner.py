"""Growing and then pruning: one tree that explains itself, or the models of many folds."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from treeviz.base.errors import TreevizError, quoted
from treeviz.base.notes import note
from treeviz.learn.cross_validation import (
    FEWEST_TO_CHOOSE_ALPHA,
    CrossValidation,
    cross_validating,
    has_enough_samples,
    nested,
)
from treeviz.learn.folds import Folds, HeldOut
from treeviz.learn.given import Given
from treeviz.learn.grower import grow_models, grow_tree
from treeviz.learn.prune.cost import WeakestLinks
from treeviz.learn.prune.cut import cut
from treeviz.learn.prune.validation import post_prune, pre_prune
from treeviz.learn.scoring import Scorer
from treeviz.table.table import Table
from treeviz.tree.entries import Entries
from treeviz.tree.growth import Growth
from treeviz.tree.model import Model, Origin, Reason
from treeviz.tree.pruning import CostPath, Cuts, Verdicts
from treeviz.tree.records import NONE
from treeviz.tree.ties import TOLERANCE
from treeviz.tree.tree import Pruning, Tree


@dataclass(frozen=True, eq=False)
class Learner:
    """A learner grows and prunes trees on one table, with one set of options."""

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
        with self._cross_validating() as cross_validation:
            grown = self.grow_tree(rows)
            _check_root(grown)
            judged = self._judge(grown, rows, [cross_validation()])
        if judged is None:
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

    def held_out_models(self, folds: Folds, seed: int) -> Iterator[tuple[Model, Entries]]:
        """For a few folds at a time: the models that the other folds give, and the rows to test.

        Each is pruned as `tree` would be, and the node of a row to test is its model's root.
        """
        inner: list[CrossValidation | None] = [None] * folds.count
        if self.scorer.growth.folds is not None:
            inner = nested(self.scorer, self.given, folds, seed)
        # Validation rows can prune only one tree at a time.
        work, at_once = (
            partial(self._pruned_models, folds, inner),
            None if self.validation is None else 1,
        )
        with folds.started(
            work, [(fold,) for fold in range(folds.count)], self.scorer, at_once
        ) as finish:
            batches = finish()
        first = 0
        for models in batches:
            tested = Entries.join(
                [folds.test_rows(first + root) for root in range(models.root_count)]
            )
            yield models, replace(tested, node=tested.node - first)
            first += models.root_count

    def grow_tree(self, rows: Entries) -> Tree:
        return grow_tree(self.scorer, self.given, rows)

    def _pruned_models(
        self, folds: Folds, inner: list[CrossValidation | None], batch: list[HeldOut]
    ) -> Model:
        rows = folds.training_rows(batch)
        grown = grow_models(self.scorer, self.given, rows)
        if (judged := self._judge(grown, rows, [inner[fold] for (fold,) in batch])) is None:
            return grown
        cuts = judged[0]
        if (cuts.splits_as == NONE).all():
            return cut(grown, cuts[cuts.is_made])
        return grow_models(self.scorer, self._after(grown, cuts).given, rows)

    def _cross_validating(self) -> AbstractContextManager[Callable[[], CrossValidation | None]]:
        growth, samples = self.scorer.growth, self.scorer.table.samples
        if growth.folds is None or not has_enough_samples(self.scorer, samples.weights):
            return nullcontext(lambda: None)
        folds = Folds.of(samples, samples.weights, growth.folds, growth.seed or 0)
        return cross_validating(self.scorer, self.given, folds)

    def _after(self, grown: Model, cuts: Cuts) -> "Learner":
        """A raise moves rows, so they must go down the pruned splits again."""
        margins = np.full(len(grown.splits), np.nan)
        given = Given.splits_of(replace(grown, splits=replace(grown.splits, margin=margins)))
        given.make(cuts)
        return replace(self, given=given)

    def _judge(
        self, grown: Model, rows: Entries, cross_validations: list[CrossValidation | None]
    ) -> tuple[Cuts, Verdicts, CostPath | None] | None:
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
        links, alpha = WeakestLinks(grown), grown.growth.alpha
        paths = [
            _with_choice(links.path(root), alpha, each)
            for root, each in enumerate(cross_validations)
        ]
        alphas = np.array([path.alpha[path.chosen].max(initial=-1) for path in paths])
        return links.cuts(alphas[grown.roots]), links.verdicts(), paths[0]


def _with_choice(path: CostPath, alpha: float | None, folds: CrossValidation | None) -> CostPath:
    """No tree is chosen where there is neither an alpha nor enough samples to find one."""
    if alpha is None:
        return folds.choose(path) if folds else path
    step = np.searchsorted(path.alpha * (1 - TOLERANCE), alpha, side="right") - 1
    return replace(path, chosen=np.arange(len(path)) == step)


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
