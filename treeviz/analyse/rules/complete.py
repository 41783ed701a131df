"""Rules that give a tree's answer for every complete row, even one with a value never seen."""

from collections.abc import Iterator
from typing import NamedTuple

from treeviz.analyse.rules.leaves import Fork, TreeRules, heaviest_first
from treeviz.analyse.rules.merging import Allowed, Draft, Span, joined
from treeviz.tree.tree import Tree


class Case(NamedTuple):
    tests: dict[int, Allowed]
    prediction: str | float
    negated: int | None = None
    """The attribute whose test lists the values that it must not have."""


def cases(tree: Tree) -> list[Case]:
    """They do not overlap. The heaviest is first."""
    listing = TreeRules(tree)
    drafts: list[Draft] = []
    negated: list[int | None] = []
    for fork in listing.forks():
        for draft, is_negated in _with_unseen_values(listing, fork):
            negated.append(fork.attribute if is_negated else None)
            drafts.append(draft._replace(rank=len(drafts)))
    found = [
        Case(draft.tests, listing.prediction(draft), negated[draft.rank])
        for draft in heaviest_first(drafts)
        if all(draft.tests.values())
    ]
    return found or [Case({}, tree.root.prediction)]


def _with_unseen_values(listing: TreeRules, fork: Fork) -> Iterator[tuple[Draft, bool]]:
    """A value that a node never saw gets the node's own prediction."""
    at, own = fork.attribute, listing.outcomes[fork.node]
    if isinstance(fork.branches[0], Span):
        yield from ((leaf, False) for leaf in fork.leaves)
        return
    yield from ((leaf, False) for leaf in fork.leaves if leaf.outcome != own)
    alike = [leaf for leaf in fork.leaves if leaf.outcome == own]
    (rest,) = joined([listing.empty_leaf(fork.node, fork.tests | {at: frozenset()}), *alike], at)
    elsewhere = frozenset(int(v) for branch in fork.branches for v in branch).difference(
        rest.tests[at]
    )
    so_far = fork.tests.get(at)
    values = so_far - elsewhere if isinstance(so_far, frozenset) else elsewhere
    yield rest._replace(tests=fork.tests | {at: values}), so_far is None
