"""Two trees may differ in their columns, their classes and the options that they grew with."""

from dataclasses import asdict, dataclass

from treeviz.analyse.diff.terms import are_comparable, unit_of
from treeviz.base.digits import shortest
from treeviz.learn.algorithms import ALGORITHMS, DEFAULT_CONFIDENCE
from treeviz.options.declarations import LearnOptions
from treeviz.options.option import declared, resolve
from treeviz.table.schema import Schema
from treeviz.tree.tree import Tree


@dataclass(frozen=True)
class Difference:
    """A difference lists what only the old tree has, and what only the new one has."""

    aspect: str
    old: tuple[str, ...]
    new: tuple[str, ...]


def differences(old: Tree, new: Tree) -> list[Difference]:
    """An option that merely follows from the algorithm, on both sides, is no difference."""
    was = _only_in(old.schema, new.schema) | _options(old)
    now = _only_in(new.schema, old.schema) | _options(new)
    unstated = _implied(old, was) & _implied(new, now)
    if old.growth.imported_from or new.growth.imported_from:
        # A fitted model does not tell how it was grown, but for these two options.
        unstated = declared(LearnOptions).keys() - {"criterion", "class_weight"}
    return [
        Difference(aspect, _texts(was[aspect]), _texts(now[aspect]))
        for aspect in was
        if was[aspect] != now[aspect] and aspect not in unstated
    ]


def _only_in(schema: Schema, other: Schema) -> dict[str, object]:
    theirs = {each.name: each for each in other.attributes}
    shared = [each for each in schema.attributes if each.name in theirs and each.values is None]
    unlike = [each for each in shared if not are_comparable(each, theirs[each.name])]
    units = {each.name: unit_of(each) for each in unlike if theirs[each.name].values is None}
    return {
        "columns": [name for name in schema.names if name not in theirs],
        "numeric": [each.name for each in unlike if each.name not in units],
        "units": [f"{name} ({unit})" if unit else name for name, unit in sorted(units.items())],
        "classes": [name for name in schema.classes if name not in other.classes],
    }


def _options(tree: Tree) -> dict[str, object]:
    options = {"algorithm": tree.growth.algorithm} | asdict(tree.growth)
    options |= {"weight": tree.schema.weight_column, "count": tree.schema.count_column}
    class_weights = zip(tree.schema.classes, tree.growth.class_weight, strict=False)
    by_class = sorted(f"{name}={weight:.4g}" for name, weight in class_weights)
    options["class_weight"] = "balanced" if options.pop("is_balanced") else by_class
    options["loss"] = "error rate" if options.pop("alpha_by_classes") else "squared error"
    # These are not options, and a diff's heading has its own words for the last four.
    for name in ("incomplete", "tree_index", "tree_count", "agreement", "imitates"):
        del options[name]
    return options


def _implied(tree: Tree, options: dict[str, object]) -> set[str]:
    """Name the options that have a value which need not have been given."""
    preset, defaults = ALGORITHMS[tree.growth.algorithm], resolve(LearnOptions, {})
    usual = {name: (value,) for name, value in preset.items()} | {
        "criterion": (preset["criterion"], "variance"),
        "prune": (None if preset["prune"] == "none" else preset["prune"],),
        "confidence": (None, DEFAULT_CONFIDENCE),
        "folds": (None, defaults["folds"]),
        "seed": (None, defaults["seed"]),
    }
    return {name for name, values in usual.items() if options[name] in values}


def _texts(value: object) -> tuple[str, ...]:
    if isinstance(value, list | tuple):
        return tuple(value)
    return () if value is None else (shortest(value) if isinstance(value, float) else str(value),)
