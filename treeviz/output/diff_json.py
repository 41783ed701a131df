"""A diff is written as the JSON described in docs/diff.md."""

from typing import Any

import orjson

from treeviz.analyse.diff.diff import Change, Diff, division_of
from treeviz.tree.condition import Condition
from treeviz.tree.tree import Node


def diff_json(diff: Diff) -> str:
    found = diff.disagreement
    old_name, new_name = diff.names or (None, None)
    report = {
        "format": "treeviz-diff",
        "version": 1,
        "old": old_name,
        "new": new_name,
        "target": diff.new.schema.target,
        "differences": diff.differences,
        "changes": list(map(_change, diff.changes)),
        "flips": [vars(flip) | _shift(flip.shift) for flip in diff.flips],
        "unchecked": diff.unchecked,
        "rules": [
            {
                "conditions": list(map(condition_json, rule.conditions)),
                "old": rule.old,
                "new": rule.new,
                "weight": rule.weight,
                "n_samples": rule.n_samples,
                **_shift(rule.shift),
            }
            for rule in found.rules
        ],
        "rules_complete": found.is_complete,
        "weights_estimated": found.is_estimated,
    }
    return orjson.dumps(report, option=orjson.OPT_INDENT_2).decode() + "\n"


def _change(change: Change) -> dict[str, Any]:
    has_movers = change.diff.movements.has_movers[change.pair]
    return {
        "kind": change.kind,
        "path": list(map(str, change.path)),
        "tie": change.is_tie,
        "old": change.old and _node(change.old),
        "new": change.new and _node(change.new),
        "entered": change.entered if has_movers else [],
        "left": change.left if has_movers else [],
        "reclassed": change.reclassed if has_movers else {},
        "moved_values": change.moved_values,
        "resampling": _resampling(change),
        **_shift(change.shift),
    }


def _shift(shift: float | None) -> dict[str, float]:
    return {} if shift is None else {"shift": shift}


def _resampling(change: Change) -> dict[str, Any] | None:
    found = change.resampling if change.pair in change.diff.main_splits else None
    return {"old": found.old, "new": found.new, "near": found.is_near} if found else None


def _node(node: Node) -> dict[str, Any]:
    names = "number", "split", "threshold", "label", "reason", "counts", "entropy", "gains"
    facts = {name: getattr(node, name) for name in (*names, "weight", "n_samples", "impurity")}
    return facts | {"division": division_of(node), "mean": node.mean}


def condition_json(condition: Condition) -> dict[str, Any]:
    return {"attribute": condition.attribute, "op": condition.op, "value": condition.value}
