"""This finds how two trees were set up differently, and how to grow one like the other."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from treeviz.analyse.diff.vocabulary import Vocabulary, are_comparable, unit_of
from treeviz.base.digits import shortest
from treeviz.learn.algorithms import ALGORITHMS, DEFAULT_CONFIDENCE
from treeviz.options.learning import LearnOptions
from treeviz.options.resolving import only, resolve
from treeviz.table.schema import Schema
from treeviz.tree.tree import Tree


@dataclass(frozen=True)
class Difference:
    """A difference lists what only the old tree has, and what only the new one has."""

    aspect: str
    old: tuple[str, ...]
    new: tuple[str, ...]


def options_like(
    tree: Tree, attributes: Collection[str], given: Mapping[str, Any]
) -> dict[str, Any]:
    """Fill in the given options from a tree's own, to grow a table of these attributes."""
    growth = tree.growth
    kept: dict[str, Any] = dict(only(LearnOptions, asdict(growth)))
    by_class = dict(zip(tree.schema.classes, growth.class_weight, strict=False))
    kept["class_weight"] = "balanced" if growth.is_balanced else by_class or None
    kept["criterion"] = None if growth.criterion == "variance" else growth.criterion
    kept["prune"] = growth.prune or "none"
    kept["prefer"] = [name for name in growth.prefer if name in attributes]
    kept["root"] = growth.root if growth.root in attributes else None
    if "algorithm" in given:
        kept |= dict.fromkeys(ALGORITHMS[growth.algorithm])
    chosen = resolve(LearnOptions, only(LearnOptions, kept | dict(given)))
    if (chosen["prune"] or ALGORITHMS[chosen["algorithm"]]["prune"]) != growth.prune:
        kept["alpha"] = kept["confidence"] = None
    if "folds" in given or "seed" in given:
        kept["alpha"] = None
    return kept | dict(given)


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
        _units(old.tree.schema, new.tree.schema),
        _unshared("classes", *classes),
        *_options(old.tree, new.tree),
    ]
    return [each for each in found if each.old != each.new]


def _unshared(aspect: str, old: Sequence[str], new: Sequence[str]) -> Difference:
    shared = set(old) & set(new)
    return Difference(aspect, *(tuple(n for n in names if n not in shared) for names in (old, new)))


def _units(old: Schema, new: Schema) -> Difference:
    was, now = ({a.name: a for a in each.attributes if a.values is None} for each in (old, new))
    names = [name for name in now if name in was and not are_comparable(was[name], now[name])]
    before, after = (
        tuple(f"{name} ({unit})" if (unit := unit_of(side[name])) else name for name in names)
        for side in (was, now)
    )
    return Difference("units", before, after)


def _options(old: Tree, new: Tree) -> Iterator[Difference]:
    """An option that merely follows from the algorithm, on both sides, is no difference."""
    was, now = _settings(old), _settings(new)
    usual_before, usual_after = _implied(old), _implied(new)
    for name in was:
        if was[name] in usual_before.get(name, ()) and now[name] in usual_after.get(name, ()):
            continue
        yield Difference(name, _texts(was[name]), _texts(now[name]))


def _settings(tree: Tree) -> dict[str, object]:
    settings = asdict(tree.growth) | {"weight": tree.schema.weight_column}
    settings["count"] = tree.schema.count_column
    class_weights = zip(tree.schema.classes, tree.growth.class_weight, strict=False)
    settings["class_weight"] = tuple(sorted(f"{name}={by:.4g}" for name, by in class_weights))
    if settings.pop("is_balanced"):
        settings["class_weight"] = "balanced"
    settings["loss"] = "error rate" if settings.pop("alpha_by_classes") else "squared error"
    # These are not options, and a diff's heading has its own words for the last four.
    for name in ("incomplete", "tree_index", "tree_count", "agreement", "imitates"):
        del settings[name]
    return {"algorithm": tree.growth.algorithm} | settings


def _implied(tree: Tree) -> dict[str, tuple[object, ...]]:
    """Each option may have these values without being given."""
    preset, defaults = ALGORITHMS[tree.growth.algorithm], resolve(LearnOptions, {})
    return {name: (value,) for name, value in preset.items()} | {
        "criterion": (preset["criterion"], "variance"),
        "prune": (None if preset["prune"] == "none" else preset["prune"],),
        "confidence": (None, DEFAULT_CONFIDENCE),
        "folds": (None, defaults["folds"]),
        "seed": (None, defaults["seed"]),
    }


def _texts(value: object) -> tuple[str, ...]:
    if isinstance(value, tuple):
        return value
    if isinstance(value, float):
        return (shortest(value),)
    return () if value is None else (str(value),)
