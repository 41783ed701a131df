"""What a tree predicts, in words: a class or a number, and how far a number moved."""

from treeviz.base.digits import amount
from treeviz.tree.tree import Tree
from treeviz.wording.wording import Wording


def prediction_text(prediction: str | float, tree: Tree, say: Wording) -> str:
    return say.label(prediction) if isinstance(prediction, str) else say.quantity(tree, prediction)


def distance_text(distance: float, tree: Tree, say: Wording) -> str:
    """A spread of the target, or the size of a shift. Between dates it is in days."""
    if tree.schema.target_scale.dates or not distance:
        return amount(distance)
    return say.quantity(tree, distance)


def shift_text(shift: float, tree: Tree, say: Wording) -> str:
    return ("-" if shift < 0 else "+") + distance_text(abs(shift), tree, say)
