"""`--stability`: how often each candidate would win, for the splits that a figure shows."""

from collections.abc import Iterable

from treeviz.tree.tree import Node


class WinRates:
    """Resampling is slow, so it waits until the nodes are chosen, and is done once for each."""

    def __init__(self, seed: int) -> None:
        self._seed = seed
        self._by_number: dict[int, dict[str, float]] = {}

    def work_out(self, nodes: Iterable[Node]) -> None:
        from treeviz.analyse.stability import win_shares

        new = [node for node in nodes if node.split is not None and self.at(node) is None]
        for node, shares in zip(new, win_shares(new, self._seed), strict=True):
            self._by_number[node.number] = shares

    def at(self, node: Node) -> dict[str, float] | None:
        """By attribute. None until it is worked out."""
        return self._by_number.get(node.number)
