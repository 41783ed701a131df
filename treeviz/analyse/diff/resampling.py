"""Whether a changed split was a near thing, which drawing the samples again would often flip."""

from dataclasses import dataclass

from treeviz.tree.tree import Node

# A rival that wins this often, for each win of the chosen attribute, is a near one.
_NEAR = 0.2


@dataclass(frozen=True)
class Resampling:
    """The share of resamples that each of the two attributes wins, in each table."""

    old: dict[str, float]
    new: dict[str, float]
    is_near: bool


def resampling(old: Node, new: Node) -> Resampling | None:
    """None unless both trees have their tables, and both splits were won on their scores."""
    from treeviz.analyse.stability import win_shares

    was, now = old.split, new.split
    if was is None or now is None or was == now:
        return None
    if not all(_can_resample(node) and {was, now} <= node.gains.keys() for node in (old, new)):
        return None
    before, after = (
        {name: shares[name] for name in (was, now)}
        for shares in win_shares([old]) + win_shares([new])
    )
    is_near = _is_near(before[now], before[was]) or _is_near(after[was], after[now])
    return Resampling(before, after, is_near)


def _can_resample(node: Node) -> bool:
    return node.tree.table is not None and not (node.is_forced or node.tree.growth.imported_from)


def _is_near(rival: float, chosen: float) -> bool:
    return rival > 0 and rival >= _NEAR * chosen
