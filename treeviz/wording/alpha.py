"""An alpha as text that, given back as --alpha, prunes to the same tree."""

from decimal import ROUND_CEILING, Context

import numpy as np

from treeviz.base.digits import shortest
from treeviz.tree.ties import TOLERANCE
from treeviz.tree.tree import Tree


def alpha_text(tree: Tree, alpha: float, digits: int = 3) -> str:
    """Rounded up, with more digits where the next tree of the cost path begins close above."""
    starts = np.empty(0) if tree.cost_path is None else tree.cost_path.alpha * (1 - TOLERANCE)
    limit = starts[starts > alpha].min(initial=np.inf)
    # Without this, noise in the last bit would turn 0.25 into 0.251.
    nearly = alpha * (1 - TOLERANCE / 100)
    for significant in range(max(digits, 1), 17):
        rounded = float(Context(significant, ROUND_CEILING).create_decimal_from_float(nearly))
        if rounded < limit:
            return shortest(rounded)
    return shortest(alpha)
