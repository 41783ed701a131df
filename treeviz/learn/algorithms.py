"""From the options given to those that a tree grows with. An algorithm is a named set of them."""

from typing import Any

from treeviz.base.errors import TreevizError, quoted
from treeviz.options.learning import LearnOptions
from treeviz.table.table import Table
from treeviz.tree.growth import Growth

ALGORITHMS: dict[str, dict[str, Any]] = {
    "id3": {"criterion": "gain", "splits": "multiway", "min_leaf": 0, "prune": "none"},
    "c4.5": {"criterion": "gain-ratio", "splits": "multiway", "min_leaf": 2, "prune": "errors"},
    "cart": {"criterion": "gini", "splits": "binary", "min_leaf": 0, "prune": "cost"},
}
DEFAULT_CONFIDENCE = 0.25
_ONLY_FOR_CLASSES = {
    "criterion": ("gain-ratio", "gini"),
    "algorithm": ("c4.5",),
    "prune": ("errors", "balanced"),
}
_LARGEST_TARGET = 1e50


def _setting(options: LearnOptions, name: str) -> Any:
    given = dict(options)[name]
    return ALGORITHMS[options["algorithm"]][name] if given is None else given


def check_combination(options: LearnOptions) -> None:
    """What can be refused before any table is read."""
    prune = _setting(options, "prune")
    needs_rows = prune in ("pre", "post")
    if needs_rows and options["validation"] is None:
        raise TreevizError(f"--prune {prune} needs rows to judge by: --validation FILE.")
    if not needs_rows and options["validation"] is not None:
        raise TreevizError("--validation goes with --prune pre or --prune post.")
    if options["alpha"] is not None and prune != "cost":
        raise TreevizError("--alpha is for cost pruning: add --prune cost or --algorithm cart.")
    if options["confidence"] is not None and prune != "errors":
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
    )


def _check_regression(options: LearnOptions, table: Table) -> None:
    target = quoted(table.schema.target)
    for name, refused in _ONLY_FOR_CLASSES.items():
        if (value := dict(options)[name]) in refused:
            raise TreevizError(
                f"--{name} {value} is for classes, and the target {target} is a number. "
                f"Use --algorithm cart, or --categorical {target}."
            )
    targets = table.samples.targets
    if targets is not None and abs(targets).max() > _LARGEST_TARGET:
        raise TreevizError(f"the target {target} goes past 1e50, which is the limit. Rescale it.")
