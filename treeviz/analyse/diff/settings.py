"""How two trees were set up differently: their columns, classes and options."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass

from treeviz.analyse.diff.vocabulary import Vocabulary
from treeviz.base.digits import shortest
from treeviz.tree.tree import Tree


@dataclass(frozen=True)
class Difference:
    """What only the old tree has, and what only the new one has."""

    aspect: str
    old: tuple[str, ...]
    new: tuple[str, ...]


def differences(vocabulary: Vocabulary) -> list[Difference]:
    old, new = vocabulary.old, vocabulary.new
    classes = [[vocabulary.classes[at] for at in side.classes] for side in (old, new)]
    shared = set(old.tree.schema.names) & set(new.tree.schema.names)
    numeric = [
        [a.name for a in side.tree.schema.attributes if a.values is None and a.name in shared]
        for side in (old, new)
    ]
    found = [
        _unshared("columns", old.tree.schema.names, new.tree.schema.names),
        _unshared("numeric", *numeric),
        _unshared("classes", *classes),
        *_options(old.tree, new.tree),
    ]
    return [each for each in found if each.old != each.new]


def _unshared(aspect: str, old: Sequence[str], new: Sequence[str]) -> Difference:
    shared = set(old) & set(new)
    return Difference(aspect, *(tuple(n for n in names if n not in shared) for names in (old, new)))


def _options(old: Tree, new: Tree) -> Iterator[Difference]:
    was, now = (asdict(tree.growth) | {"weight": tree.schema.weight_column} for tree in (old, new))
    for name in was:
        yield Difference(name, _texts(was[name]), _texts(now[name]))


def _texts(value: object) -> tuple[str, ...]:
    if isinstance(value, tuple):
        return value
    if isinstance(value, float):
        return (shortest(value),)
    return () if value is None else (str(value),)
