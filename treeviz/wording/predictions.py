"""What a tree predicts, in words: a class, or a number with the decimals that its target needs."""

import math

from treeviz.base.digits import shortest
from treeviz.tree.tree import Tree
from treeviz.wording.wording import Wording


def prediction_text(prediction: str | float, tree: Tree, say: Wording) -> str:
    if isinstance(prediction, str):
        return say.label(prediction)
    return say.name(tree.schema.target_scale.text(_rounded(prediction, tree, say)))


def distance_text(distance: float, tree: Tree, say: Wording) -> str:
    """A spread of the target, or how far a prediction moved. It is never 0 unless it is."""
    scale = tree.schema.target_scale
    rounded = _rounded(distance, tree, say) or float(f"{distance:.1g}")
    return shortest(rounded) if scale.dates else say.name(scale.text(rounded))


def _rounded(number: float, tree: Tree, say: Wording) -> float:
    """To the place of the last digit that the precision shows of the target's spread."""
    size = math.sqrt(tree.root.impurity) or abs(tree.root.mean or 1)
    return round(number, max(say.precision - 1 - math.floor(math.log10(size)), 0))
