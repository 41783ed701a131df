"""Bringing a tree that an earlier release saved up to today's format."""

from typing import Any

import numpy as np

from treeviz.tree.columns import NONE
from treeviz.tree.parts import Obstacle


def from_format_1(saved: dict[str, Any]) -> dict[str, Any]:
    """Format 1 kept a split's threshold among the scores, and had a flag for each obstacle.

    What it lacked in the schema and the options is their fields' default.
    """
    nodes, scores = saved["nodes"], saved["scores"]
    attributes = saved["schema"]["attributes"]
    numeric = [at for at, each in enumerate(attributes) if each["values"] is None]
    slots = {attribute: slot for slot, attribute in enumerate(numeric)}
    score_rows = (np.cumsum(nodes["mixed"]) - 1).tolist()
    inner = [(at, split) for at, split in enumerate(nodes["split"]) if split != NONE]
    splits: dict[str, Any] = {
        name: [
            scores[name][score_rows[at]][slots[split]] if split in slots else None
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
    """Format 2 took a column of whole weights for counts, and its trees were grown so."""
    schema, weights = saved["schema"], saved["samples"]["weights"]
    if schema["weight_column"] is None or (np.array(weights) % 1).any():
        return saved
    return saved | {
        "schema": schema | {"weight_column": None, "count_column": schema["weight_column"]},
        "samples": saved["samples"] | {"counts": weights},
    }
