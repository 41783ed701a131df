"""A tree that an earlier release saved is brought up to today's format."""

import re
from typing import Any

import numpy as np

from treeviz.tree.model import Origin
from treeviz.tree.records import NONE
from treeviz.tree.scores import Obstacle


def from_format_1(saved: dict[str, Any]) -> dict[str, Any]:
    """Format 1 kept a split's threshold among the scores, and had a flag for each obstacle.

    What it lacked in the schema and the options is their fields' default.
    """
    nodes, scores = saved["nodes"], saved["scores"]
    attributes = saved["schema"]["attributes"]
    numeric = [at for at, each in enumerate(attributes) if each["values"] is None]
    columns = {attribute: column for column, attribute in enumerate(numeric)}
    score_rows = (np.cumsum(nodes["mixed"]) - 1).tolist()
    inner = [(at, split) for at, split in enumerate(nodes["split"]) if split != NONE]
    splits: dict[str, Any] = {
        name: [
            scores[name][score_rows[at]][columns[split]] if split in columns else None
            for at, split in inner
        ]
        for name in ("threshold", "margin")
    }
    # An imported model gave the whole of a missing value's share to one branch.
    is_imported = saved["options"]["imported_from"] is not None
    children = zip(nodes["parent"], nodes["branch"], nodes["share"], strict=True)
    named = {parent: branch for parent, branch, share in children if is_imported and share == 1}
    splits["missing_branch"] = [named.get(at, NONE) for at, _ in inner]
    obstacles = np.where(scores["separates"], NONE, Obstacle.INSEPARABLE.code)
    had_holes = is_imported and "NaN" in saved["schema"]["missing"]
    incomplete = [each["name"] for each in attributes] if had_holes else []
    return saved | {
        "schema": saved["schema"] | {"truths_are_numbers": is_imported},
        "options": saved["options"] | {"incomplete": incomplete},
        "splits": splits,
        "scores": scores | {"obstacle": obstacles, "score": scores.get("other")},
        "path": None,
    }


def from_format_2(saved: dict[str, Any]) -> dict[str, Any]:
    """Format 2 stored each node's statistics, which now follow from the samples."""
    nodes, schema, samples = saved["nodes"], saved["schema"], saved["samples"]
    # It took a column of whole weights for counts, and its trees were grown so.
    if schema["weight_column"] is not None and not (np.array(samples["weights"]) % 1).any():
        schema = schema | {"weight_column": None, "count_column": schema["weight_column"]}
        samples = samples | {"counts": samples["weights"]}
    values = {"value": nodes["mean"]} if "mean" in nodes else {}
    errors = saved["path"]["error"] if saved["path"] else [None]
    by_classes = bool(schema["classes"]) and errors[0] is not None
    options = saved["options"] | {"alpha_by_classes": by_classes}
    # A forest's tree had its index in its name.
    if named := re.fullmatch(r"(.*)\[(\d{1,9})\]", options["imported_from"] or ""):
        options |= {"imported_from": named[1], "tree_index": int(named[2])}
    return saved | {
        "schema": schema,
        "options": options,
        "nodes": nodes | values | {"origin": _origins(saved)},
        "training": None,
        "samples": samples,
        "scores": saved["scores"] | {"node": np.flatnonzero(nodes["mixed"])},
    }


def _origins(saved: dict[str, Any]) -> list[Origin]:
    options, parents = saved["options"], saved["nodes"]["parent"]
    origins = [Origin.IMPORTED if options["imported_from"] else Origin.CHOSEN] * len(parents)
    for at, replaced in enumerate((saved["pruning"] or {}).get("replaced", ())):
        if replaced != NONE or (at and origins[parents[at]] == Origin.RAISED):
            origins[at] = Origin.RAISED
    if options.get("root") is not None:
        origins[0] = Origin.FORCED
    return origins
