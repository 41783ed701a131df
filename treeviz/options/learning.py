"""How a tree is grown."""

from collections.abc import Sequence
from typing import (
    Annotated,
    Literal,
    TypedDict,
)

from treeviz.options.option import Option
from treeviz.options.reading import Data

Algorithm = Literal["id3", "c4.5", "cart"]
SplitKind = Literal["multiway", "binary"]
Pruning = Literal["balanced", "pre", "post", "errors", "cost"]
Criterion = Literal["gain", "gain-ratio", "gini"]


class LearnOptions(TypedDict, total=False):
    """Learning"""

    criterion: Annotated[Criterion, Option("The score that picks a split.", default="gain")]
    prefer: Annotated[Sequence[str], Option("Attributes that win ties, in order.", "COLUMNS")]
    max_depth: Annotated[int | None, Option("Grow at most this many splits deep.", "N")]
    min_split: Annotated[float, Option("Split only nodes with this many samples.", "N", 0)]
    min_gain: Annotated[float, Option("Split only for at least this gain.", "BITS", 0)]
    prune: Annotated[
        Literal["balanced", "pre", "post"] | None,
        Option("Leave evenly mixed nodes unsplit, or prune against --validation."),
    ]
    validation: Annotated[Data | None, Option("The rows that judge pre- or post-pruning.", "FILE")]
