"""Learning is growing and then pruning: of one tree that explains itself, or of folds' models."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from treeviz.base.errors import TreevizError, quoted
from treeviz.base.notes import note
from treeviz.learn.cross_validation import (
    FEWEST_TO_CHOOSE_ALPHA,
    CrossValidation,
    nested,
    tree_and_cross_validation,
)
from treeviz.learn.folds import Folds, HeldOut
from treeviz.learn.given import Given
from treeviz.learn.grower import Grower, follow
from treeviz.learn.prune.cost import WeakestLinks
from treeviz.learn.prune.cut import cut
from treeviz.learn.prune.validation import post_prune, pre_prune
from treeviz.table.table import Table
from treeviz.tree.entries import Entries
from treeviz.tree.growth import Growth
from treeviz.tree.model import Model, Origin, Reason
from treeviz.tree.pruning import CostPath, Cuts, Verdicts
from treeviz.tree.records import NONE
from treeviz.tree.ties import TOLERANCE
from treeviz.tree.tree import Pruning, Tree


def learn(
    table: Table, growth: Growth, validation: Table | None = None, written: Model | None = None
) -> Tree:
    """Grow and prune a tree. What is `written` is kept, and what it leaves open is grown."""
    grower = Grower.of(table, growth, written)
    grown, cross_validation = tree_and_cross_validation(grower)
    _check_root(grown)
    judged = _judge(grown, table, Entries.of_all(table.samples), validation, [cross_validation])
    if judged is None:
        return replace(grown, written=written)
    cuts, verdicts, path = judged
    grown = replace(grown, cost_path=path, validation=validation)
    if cuts.raises:
        tree = _after_raises(grower, grown, cuts).tree()
    else:
        tree = cut(grown, cuts[cuts.is_made])
    tree = replace(tree, pruning=Pruning(grown, cuts, verdicts), written=written)
    if path is not None and not path.chosen.any():
        note(
            f"not pruned: under {FEWEST_TO_CHOOSE_ALPHA} samples are too few to choose alpha "
            "by cross-validation (--alpha)"
        )
        return tree
    verdicts = verdicts.at(tree.stored.source)
    is_raised = tree.sum_down((verdicts.replaced != NONE).astype(np.int64)) > 0
    tree.stored.origin[is_raised] = Origin.RAISED.code
    return replace(tree, verdicts=verdicts)


def held_out_models(tree: Tree, folds: Folds, seed: int) -> Iterator[tuple[Model, Entries]]:
    """For a few folds at a time, give the models that the other folds make, and the rows to test.

    Each is learned as `tree` was, and the node of a row to test is its model's root.
    """
    grower, batches = Grower.like(tree), folds.batches()
    if tree.validation is not None:
        # Validation rows can prune only one tree at a time.
        batches = [[(fold,)] for fold in range(folds.count)]
    work = partial(_pruned_models, grower, tree.validation, folds, nested(grower, folds, seed))
    learned = grower.on_every_core([partial(work, batch) for batch in batches], folds.count)
    for batch, models in zip(batches, learned, strict=True):
        tested = Entries.join([folds.test_rows(fold) for (fold,) in batch])
        yield models, replace(tested, node=tested.node - batch[0][0])


def _pruned_models(
    grower: Grower,
    validation: Table | None,
    folds: Folds,
    inner: list[CrossValidation | None],
    batch: list[HeldOut],
) -> Model:
    rows = folds.training_rows(batch)
    grown = grower.models(rows)
    judged = _judge(grown, grower.scorer.table, rows, validation, [inner[f] for (f,) in batch])
    if judged is None:
        return grown
    cuts = judged[0]
    if cuts.raises:
        return _after_raises(grower, grown, cuts).models(rows)
    return cut(grown, cuts[cuts.is_made])


def _judge(
    grown: Model,
    table: Table,
    rows: Entries,
    validation: Table | None,
    cross_validations: list[CrossValidation | None],
) -> tuple[Cuts, Verdicts, CostPath | None] | None:
    """Say what pruning would cut and why, or None where it is not asked for.

    `grown` may have several roots, and each has its item of `cross_validations`.
    """
    growth = grown.growth
    if validation is not None:
        prune = pre_prune if growth.prune == "pre" else post_prune
        cuts, verdicts = prune(grown, validation)
        return cuts, verdicts, None
    if growth.prune == "errors":
        from treeviz.learn.prune.errors import ErrorPruning

        pruning = ErrorPruning(grown, table, rows)
        return Cuts.join(pruning.cuts), pruning.verdicts, None
    if growth.prune != "cost":
        return None
    links, paths = WeakestLinks(grown), []
    for root, folds in enumerate(cross_validations):
        path = links.path(root)
        if growth.alpha is not None:
            step = np.searchsorted(path.alpha * (1 - TOLERANCE), growth.alpha, side="right") - 1
            path.chosen[step] = True
        elif folds is not None:
            path = folds.choose(path, table.samples, growth.class_weight)
        paths.append(path)
    alphas = np.array([path.alpha[path.chosen].max(initial=-1) for path in paths])
    return links.cuts(alphas[grown.roots]), links.verdicts(), paths[0]


def _after_raises(grower: Grower, grown: Model, cuts: Cuts) -> Grower:
    """A raise moves rows, so this grower passes them down the pruned splits again."""
    margins = np.full(len(grown.splits), np.nan)
    given = Given.splits_of(replace(grown, splits=replace(grown.splits, margin=margins)))
    given.make(cuts)
    return grower._replace(given=given)


def on_other_rows(tree: Tree, table: Table) -> Tree:
    """Give the tree's splits and answers, with this table's samples and every score on them."""
    # A class that only these rows have matters as 1.
    factors, class_count = tree.growth.class_weight, len(table.schema.classes)
    factors = (*factors, *[1.0] * class_count)[:class_count] if factors else ()
    model = replace(tree, growth=replace(tree.growth, class_weight=factors))
    passed = follow(model, table, Reason.EMPTY)
    # Why the model stopped at a leaf, and what pruning compared, is not true of these samples.
    reasons = np.select(
        [passed.is_inner, passed.observed.is_mixed, passed.observed.weight > 0],
        [NONE, Reason.MODEL.code, Reason.PURE.code],
        Reason.EMPTY.code,
    )
    stored = replace(passed.stored, reason=reasons)
    return replace(passed, stored=stored, cost_path=tree.cost_path, whole_model=tree.whole_model)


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
