"""A tree keeps the options that it was grown with."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from treeviz.options.declarations import Algorithm, CriterionName, PruneMethod, SplitKind
from treeviz.table.schema import Schema
from treeviz.tree.criterion import C45_RATIO, CRITERIA, Criterion
from treeviz.tree.scores import Obstacle, Scores
from treeviz.tree.splits import Divisions


@dataclass(frozen=True)
class Boosting:
    """A boosted tree is fitted to each row's gradient and hessian, with these penalties."""

    l2: float = 0.0
    l1: float = 0.0
    least_hessian: float = 0.0
    """Each branch needs this sum of hessians."""
    round: int = 0
    """The rounds are counted from 0, as the trees are."""
    towards: str | None = None
    """A positive score favours this class."""
    unit: Literal["log-odds", "score", "log", "target"] = "target"
    """The trees add up to this. A class's score goes through softmax, and a log through exp."""
    has_gradients: bool = True
    """This is false where the objective is unknown, so only the model's own gains are shown."""
    approximations: tuple[Literal["rows", "columns", "bins", "other"], ...] = ()
    """The model drew these at random or simplified them, so a loser may lead on all the rows."""
    category_l2: float = 0.0
    smoothed: tuple[str, ...] = ()
    """In a split of these categories, LightGBM adds `category_l2` to each branch's l2."""


@dataclass(frozen=True)
class Growth:
    criterion: CriterionName | Literal["variance"] = "gain"
    prefer: tuple[str, ...] = ()
    max_depth: int | None = None
    min_split: float = 0.0
    min_gain: float = 0.0
    prune: PruneMethod | None = None
    imported_from: str | None = None
    algorithm: Algorithm = "id3"
    splits: SplitKind = "multiway"
    min_leaf: float = 0.0
    root: str | None = None
    confidence: float | None = None
    """The confidence is only for pruning by estimated errors."""
    alpha: float | None = None
    folds: int | None = None
    """The folds and the seed are set only where cross-validation is to choose alpha."""
    seed: int | None = None
    incomplete: tuple[str, ...] = ()
    """These attributes had missing values when an imported model was fitted."""
    class_weight: tuple[float, ...] = ()
    """Each class matters this much to the scores and answers, where not all do alike."""
    is_balanced: bool = False
    """Balanced weights were worked out to give each class the same total."""
    alpha_by_classes: bool = False
    """A tree of format 2 had its alpha chosen by wrong classes, and not by squared error."""
    boosting: Boosting | None = None
    tree_index: int | None = None
    """One tree of many has this index among them, from 0."""
    tree_count: int | None = None
    agreement: float | None = None
    """It predicts this often as the whole forest does, or as the model that it imitates. For a
    number, this is R²."""
    imitates: str | None = None
    """It grew on the predictions of the model of this name."""

    @property
    def scoring(self) -> Criterion:
        is_c45 = self.algorithm == "c4.5" and self.criterion == "gain-ratio"
        return C45_RATIO if is_c45 else CRITERIA[self.criterion]

    def blank_scores(self, schema: Schema, count: int) -> Scores:
        """Make the arrays that these options fill, for nodes where nothing separates yet."""
        width, numeric = len(schema.attributes), int(schema.is_numeric.sum())
        criterion = self.scoring
        return Scores(
            node=np.arange(count),
            gain=np.zeros((count, width)),
            score=np.zeros((count, width if len(criterion.columns) > 1 else 0)),
            obstacle=np.full((count, width), Obstacle.INSEPARABLE.code, dtype=np.int8),
            threshold=np.full((count, numeric), np.nan),
            margin=np.full((count, numeric), np.nan),
            penalty=np.zeros((count, numeric if criterion.is_c45 else 0)),
            divisions=Divisions.none(count, width - numeric if self.splits == "binary" else 0),
            given_gain=np.full(count, np.nan),
            given_score=np.full(count, np.nan),
        )
