"""The options that a tree was grown with."""

from dataclasses import dataclass
from typing import Literal

from treeviz.options.learning import Algorithm, Pruning, SplitKind
from treeviz.tree.criterion import CORRECTED_RATIO, CRITERIA, Criterion


@dataclass(frozen=True)
class Growth:
    criterion: Literal["gain", "gain-ratio", "gini", "variance"] = "gain"
    prefer: tuple[str, ...] = ()
    max_depth: int | None = None
    min_split: float = 0.0
    min_gain: float = 0.0
    prune: Pruning | None = None
    imported_from: str | None = None
    algorithm: Algorithm = "id3"
    splits: SplitKind = "multiway"
    min_leaf: float = 0.0
    root: str | None = None
    confidence: float | None = None
    """Only with pruning by estimated errors."""
    alpha: float | None = None
    folds: int | None = None
    """With the seed, only where cross-validation is to choose alpha."""
    seed: int | None = None
    incomplete: tuple[str, ...] = ()
    """Only for an imported model: the attributes that had missing values when it was fitted."""
    class_weight: tuple[float, ...] = ()
    """How much each class matters to the scores and answers, where not all do alike."""

    @property
    def scoring(self) -> Criterion:
        is_corrected = self.algorithm == "c4.5" and self.criterion == "gain-ratio"
        return CORRECTED_RATIO if is_corrected else CRITERIA[self.criterion]
