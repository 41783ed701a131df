"""These options say how a tree is grown."""

import math
from collections.abc import Sequence
from typing import Annotated, Literal, TypedDict

from treeviz.options.option import Option
from treeviz.options.reading import Data

Algorithm = Literal["id3", "c4.5", "cart"]
CriterionName = Literal["gain", "gain-ratio", "gini"]
SplitKind = Literal["multiway", "binary"]
PruneMethod = Literal["balanced", "pre", "post", "errors", "cost"]


# These are all that it takes to judge a split or a leaf.
class AlgorithmOptions(TypedDict, total=False):
    algorithm: Annotated[
        Algorithm, Option("Sets --criterion, --splits, --min-leaf and --prune.", default="id3")
    ]
    criterion: Annotated[CriterionName | None, Option("The score that picks a split.")]
    splits: Annotated[SplitKind | None, Option("A branch for each category, or two sets of them.")]
    root: Annotated[str | None, Option('Force the first split: Age, or "Age <= 30".', "SPLIT")]
    max_depth: Annotated[int | None, Option("Grow at most this many splits deep.", "N")]
    min_split: Annotated[float, Option("Split only nodes with this many samples.", "N", 0)]
    min_leaf: Annotated[float | None, Option("Two branches must get this many samples.", "N")]
    min_gain: Annotated[float, Option("Split only for at least this gain.", "GAIN", 0)]
    prune: Annotated[
        Literal["none", "balanced", "pre", "post", "errors", "cost"] | None,
        Option("How to cut the tree back; pre and post need --validation."),
    ]
    confidence: Annotated[
        float | None,
        Option("For --prune errors: 0.25, or lower to cut more.", "C", least=1e-9, most=0.5),
    ]
    class_weight: Annotated[
        object, Option("How much each class matters: balanced, or as in bad=5,good=1.", "WEIGHTS")
    ]


class LearnOptions(AlgorithmOptions, total=False):
    model: Annotated[
        object, Option("A saved or written tree, or a model of XGBoost or LightGBM.", "FILE")
    ]
    tree: Annotated[
        int | None, Option("Which tree of a --model that has many, from 0.", "N", least=-math.inf)
    ]
    imitate: Annotated[bool, Option("Grow a small tree on the predictions of the --model.")]
    prefer: Annotated[Sequence[str], Option("Attributes that win ties, in order.", "COLUMNS")]
    validation: Annotated[Data | None, Option("The rows that judge pre- or post-pruning.", "FILE")]
    alpha: Annotated[
        float | None, Option("For --prune cost: a leaf's cost, or else folds choose it.", "A")
    ]
    folds: Annotated[int, Option("Folds of cross-validation.", "N", 10, least=2, most=1000)]
    seed: Annotated[
        int, Option("Another number shuffles the folds differently.", "N", 0, most=2**32 - 1)
    ]
