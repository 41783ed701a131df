"""An alpha is written so that giving it back as --alpha prunes to the same tree."""

from decimal import ROUND_CEILING, Context

import numpy as np

from treeviz.base.digits import shortest
from treeviz.tree.ties import TOLERANCE
from treeviz.tree.tree import Tree


def alpha_text(tree: Tree, alpha: float, digits: int = 3) -> str:
    """Round an alpha up, with more digits where the cost path's next alpha is close above."""
    starts = np.empty(0) if tree.cost_path is None else tree.cost_path.alpha * (1 - TOLERANCE)
    return _rounded_up(alpha, digits, starts[starts > alpha].min(initial=np.inf))


def cut_alpha_text(tree: Tree, alpha: float, digits: int = 3) -> str:
    """Write the alpha of one cut: enough to make it, and never more than the whole tree's."""
    given, chosen = tree.growth.alpha, tree.alpha or alpha
    of_tree = alpha_text(tree, chosen, digits) if given is None else shortest(given)
    return min(_rounded_up(alpha, digits, np.inf), of_tree, key=float)


def _rounded_up(alpha: float, digits: int, limit: float) -> str:
    # Without this, noise in the last bit would turn 0.25 into 0.251.
    nearly = alpha * (1 - TOLERANCE / 100)
    for significant in range(max(digits, 1), 17):
        rounded = float(Context(significant, ROUND_CEILING).create_decimal_from_float(nearly))
        if rounded < limit:
            return shortest(rounded)
    return shortest(alpha)
