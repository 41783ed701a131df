"""The options given become those that a tree grows with. An algorithm is a named set of them."""

import math
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np

from treeviz.base.errors import TreevizError, quoted
from treeviz.base.segments import ratio
from treeviz.base.text import pairs_in
from treeviz.options.declarations import LearnOptions
from treeviz.table.table import Table
from treeviz.tree.criterion import CRITERIA
from treeviz.tree.growth import Growth

ALGORITHMS: dict[str, dict[str, Any]] = {
    "id3": {"criterion": "gain", "splits": "multiway", "min_leaf": 0, "prune": "none"},
    "c4.5": {"criterion": "gain-ratio", "splits": "multiway", "min_leaf": 2, "prune": "errors"},
    "cart": {"criterion": "gini", "splits": "binary", "min_leaf": 0, "prune": "cost"},
}
# An imitation is there to be read. These stand in for ID3's settings, which are the default.
_IMITATION = ALGORITHMS["id3"] | {"splits": "binary", "prune": "cost"}
_IMITATION_DEPTH = 3
DEFAULT_CONFIDENCE = 0.25
_ONLY_FOR_CLASSES: dict[str, Collection[str]] = {
    "criterion": CRITERIA.keys() - {"gain"},
    "algorithm": ("c4.5",),
    "prune": ("errors", "balanced"),
}
# Beyond these, the square of a squared error would not fit in a float.
_SMALLEST_TARGET, _LARGEST_TARGET = 1e-70, 1e50


def _setting(options: LearnOptions, name: str) -> Any:
    given = dict(options)[name]
    algorithm = options["algorithm"]
    usual = _IMITATION if options.get("imitate") and algorithm == "id3" else ALGORITHMS[algorithm]
    return usual[name] if given is None else given


def check_combination(options: LearnOptions) -> None:
    """Refuse what can be refused before any table is read."""
    prune = _setting(options, "prune")
    needs_rows = prune in ("pre", "post")
    if options["imitate"] and options["model"] is None:
        raise TreevizError("--imitate needs the model to imitate: --model FILE.")
    if options["imitate"] and options["tree"] is not None:
        raise TreevizError("--tree picks one tree, and --imitate is for them all. Leave one out.")
    if options["imitate"] and needs_rows:
        raise TreevizError("--imitate prunes by cost or by errors, not by --validation rows.")
    if needs_rows and options["validation"] is None:
        raise TreevizError(f"--prune {prune} needs rows to judge by: --validation FILE.")
    if not needs_rows and options["validation"] is not None:
        raise TreevizError("--validation goes with --prune pre or --prune post.")
    if options["alpha"] is not None and prune != "cost":
        raise TreevizError("--alpha is for cost pruning: add --prune cost or --algorithm cart.")
    check_confidence(options)


def check_confidence(options: LearnOptions) -> None:
    if options["confidence"] is not None and _setting(options, "prune") != "errors":
        raise TreevizError(
            "--confidence is for pruning by errors: add --prune errors or --algorithm c4.5."
        )


def growth_of(
    options: LearnOptions, table: Table, prefer: tuple[str, ...], root: str | None
) -> Growth:
    """`prefer` and `root` are those options, spelt as the table spells them."""
    if table.schema.is_regression:
        _check_regression(options, table)
    prune = _setting(options, "prune")
    chooses_alpha = prune == "cost" and options["alpha"] is None
    depth = options["max_depth"]
    if depth is None and options.get("imitate"):
        depth = _IMITATION_DEPTH
    return Growth(
        criterion="variance" if table.schema.is_regression else _setting(options, "criterion"),
        prefer=prefer,
        # No tree is deeper than its table is long, and a saved tree holds 64-bit numbers.
        max_depth=None if depth is None or depth >= 2**63 else depth,
        min_split=float(options["min_split"]),
        min_gain=float(options["min_gain"]),
        prune=None if prune == "none" else prune,
        algorithm=options["algorithm"],
        splits=_setting(options, "splits"),
        min_leaf=float(_setting(options, "min_leaf")),
        root=root,
        confidence=(options["confidence"] or DEFAULT_CONFIDENCE) if prune == "errors" else None,
        alpha=options["alpha"],
        folds=options["folds"] if chooses_alpha else None,
        seed=options["seed"] if chooses_alpha else None,
        class_weight=_class_weights(options["class_weight"], table),
        is_balanced=options["class_weight"] == "balanced",
    )


def _class_weights(given: object, table: Table) -> tuple[float, ...]:
    """Give each class its weight, or give none if all are 1. One that is not named gets 1."""
    classes, samples = table.schema.classes, table.samples
    if given is None:
        return ()
    if not classes:
        raise TreevizError("--class-weight is for classes, and this target is a number.")
    if given == "balanced":
        totals = np.bincount(samples.classes, samples.weights, len(classes))
        factors = ratio(np.array(totals.sum() / np.count_nonzero(totals)), totals)
        return tuple(factors.tolist())
    if isinstance(given, str):
        given = dict(pairs_in(given, classes, "--class-weight", "bad=5,good=1, or balanced"))
    if not isinstance(given, Mapping):
        raise TreevizError('--class-weight takes "balanced", or a dict such as {"bad": 5}.')
    weights = dict.fromkeys(classes, 1.0)
    for name, weight in given.items():
        name = table.schema.find_class(name, "--class-weight")
        try:
            weights[name] = float(weight)
        except (TypeError, ValueError):
            weights[name] = math.nan
        if not 1e-9 <= weights[name] <= 1e9:
            raise TreevizError(
                f"--class-weight takes a number from 1e-9 to 1e9 for {quoted(name)}, "
                f"not {quoted(weight)}."
            )
    return () if set(weights.values()) == {1} else tuple(weights.values())


def _check_regression(options: LearnOptions, table: Table) -> None:
    target = quoted(table.schema.target)
    for name, refused in _ONLY_FOR_CLASSES.items():
        if (value := dict(options)[name]) in refused:
            raise TreevizError(
                f"--{name} {value} is for classes, and the target {target} is a number. "
                f"Use --algorithm cart, or --categorical {target}."
            )
    largest = np.abs(table.samples.outcomes).max()
    if largest > _LARGEST_TARGET:
        raise TreevizError(f"the target {target} goes past 1e50, which is the limit. Rescale it.")
    if 0 < largest < _SMALLEST_TARGET:
        raise TreevizError(f"the target {target} stays under 1e-70, the lower limit. Rescale it.")
