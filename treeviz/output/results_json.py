"""A diff, grades and an evaluation are written as the JSON that their pages in docs/ describe."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import orjson

from treeviz.tree.condition import Condition
from treeviz.tree.node import Node

if TYPE_CHECKING:
    from treeviz.analyse.diff.diff import Change, Diff
    from treeviz.analyse.diff.rules import DiffRule
    from treeviz.analyse.evaluation import Evaluation
    from treeviz.analyse.marking import Grade


def diff_json(diff: "Diff") -> str:
    old_name, new_name = diff.names or (None, None)
    return _json(
        format="treeviz-diff",
        version=1,
        old=old_name,
        new=new_name,
        target=diff.new.schema.target,
        differences=diff.differences,
        changes=list(map(_change, diff.changes)),
        flips=[{"id": flip.id} | vars(flip) | _shift(flip.shift) for flip in diff.flips],
        unchecked=diff.unchecked,
        rules=list(map(_rule, diff.rules)),
        rules_complete=diff.disagreement.is_complete,
        weights_estimated=diff.disagreement.is_estimated,
    )


def grades_json(grades: Sequence["Grade"]) -> str:
    answers = []
    for grade in grades:
        mistakes = [vars(each) | {"path": _conditions(each.path)} for each in grade.mistakes]
        answers.append(vars(grade) | {"is_right": grade.is_right, "mistakes": mistakes})
    return _json(format="treeviz-grades", version=1, answers=answers)


def evaluation_json(result: "Evaluation") -> str:
    return _json(**result.as_dict())


def _json(**contents: object) -> str:
    return orjson.dumps(contents, option=orjson.OPT_INDENT_2).decode() + "\n"


def _change(change: "Change") -> dict[str, Any]:
    wins = change.resampling if change.pair in change.diff.main_splits else None
    return {
        "kind": change.kind,
        "path": list(map(str, change.path)),
        "tie": change.is_tie,
        "old": change.old and _node(change.old),
        "new": change.new and _node(change.new),
        "entered": change.entered,
        "left": change.left,
        "reclassed": change.reclassed,
        "moved_values": change.moved_values,
        "resampling": wins and {"old": wins.old, "new": wins.new, "near": wins.is_near},
    } | _shift(change.shift)


def _rule(rule: "DiffRule") -> dict[str, Any]:
    facts = {name: getattr(rule, name) for name in ("old", "new", "weight", "n_samples")}
    return {"conditions": _conditions(rule.conditions)} | facts | _shift(rule.shift)


def _shift(shift: float | None) -> dict[str, float]:
    return {} if shift is None else {"shift": shift}


def _node(node: Node) -> dict[str, Any]:
    names = "number", "split", "threshold", "label", "reason", "counts", "entropy", "gains"
    facts = {name: getattr(node, name) for name in (*names, "weight", "n_samples", "impurity")}
    is_divided = node.split and node.branch_condition(0).op == "in"
    division = [node.branch_condition(branch).value for branch in (0, 1)] if is_divided else None
    return facts | {"division": division, "mean": node.mean}


def _conditions(conditions: Iterable[Condition]) -> list[dict[str, Any]]:
    return [
        {"attribute": each.attribute, "op": each.op, "value": each.value} for each in conditions
    ]
