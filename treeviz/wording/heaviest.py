"""Which classes are named where there is no room for all."""

from collections.abc import Mapping

from treeviz.tree.ties import C45_TOLERANCE, ranked


def heaviest(weights: Mapping[str, float], most: int) -> list[str]:
    """The heaviest first. Those of equal weight keep their order."""
    names = list(weights)
    order = ranked(list(weights.values()), tolerance=C45_TOLERANCE)
    return [names[at] for at in order[:most]]
