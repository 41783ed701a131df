"""These tables have a row for each leaf: its rate, and how it has moved since training."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from math import isnan
from typing import Literal

import numpy as np
from rich.cells import cell_len

from treeviz.analyse.evaluation import Evaluation
from treeviz.analyse.leaves import Leaves
from treeviz.base.digits import fixed
from treeviz.base.segments import Array
from treeviz.report.document import Block, Grid, Heading, Paragraph
from treeviz.report.rules import conditions_text
from treeviz.wording.wording import Wording, prediction_text

UNDEFINED = "–"
_LEAVES_ON_A_SCREEN = 3
_MONITORED_LEAVES_ON_A_SCREEN = 5
_LEAVES_IN_A_DOCUMENT = 12
_LONGEST_RULE_IN_A_TABLE = 70
_SMALL_PSI, _LARGE_PSI = 0.1, 0.25


def leaves_report(
    result: Evaluation, say: Wording, extent: Literal["screen", "document", "all"]
) -> Iterator[Block]:
    """Rules follow the tables where a column would be too narrow for them, as on a screen."""
    if result.tree.root.split is None and result.folds:
        return
    leaves, for_screen = result.by_leaf, extent == "screen"
    is_other = leaves.now is not None
    few = _MONITORED_LEAVES_ON_A_SCREEN if is_other else _LEAVES_ON_A_SCREEN
    most = few if for_screen and len(leaves) > few + 1 else None
    moved = np.zeros(len(leaves), bool)
    for key in ("share", leaves.measure) if is_other else ():
        moved |= leaves.columns[f"{key}_moved"]
    chosen = _notable_leaves(leaves, moved) if extent == "document" else list(range(len(leaves)))
    rules_follow = for_screen or (
        extent == "document"
        and any(cell_len(_rule(leaves, at, say)) > _LONGEST_RULE_IN_A_TABLE for at in chosen)
    )
    listed: list[int] = []

    def grid(rows: list[int], columns: dict[str, Callable[[int], str]]) -> Grid:
        columns = {say("leaf_number"): lambda at: str(leaves.numbers[at])} | columns
        numbers = range(len(columns))
        if not (rules_follow or listed):
            columns[say("rule_column")] = lambda at: _rule(leaves, at, say)
        listed.extend(rows)
        cells = [tuple(cell(at) for cell in columns.values()) for at in rows]
        return Grid(tuple(columns), cells, numbers)

    if result.held_out:
        yield Heading(say("leaves_on_these_rows" if is_other else "leaves_in_training"))
        yield grid(chosen[:most], _rate_columns(result, say))
        if result.held_out.is_weighted:
            yield Paragraph.of(say("rates_are_weighted"))
    if is_other:
        rows = sorted(sorted(chosen, key=lambda at: not moved[at])[:most])
        yield Heading(say("then_and_now"))
        yield from _population_stability(leaves, say)
        changes = grid(rows, _change_columns(result, say))
        yield replace(changes, strong_rows=np.flatnonzero(moved[rows]).tolist())
        count = int(moved.sum())
        yield Paragraph.of(say("leaves_moved" if count else "no_leaf_moved", n=count))
    if rules_follow:
        if is_other:
            yield Heading(say("leaf_rules"))
        for at in sorted(set(listed)):
            yield Paragraph((f"{leaves.numbers[at]}: {_rule(leaves, at, say)}",), "item")
    if others := len(leaves) - len(set(listed)):
        yield Paragraph.of(say("unlisted_leaves", n=others))


def _notable_leaves(leaves: Leaves, moved: Array) -> list[int]:
    """Choose the leaves that have moved, then a few of the highest rate, then the largest."""
    is_highest = np.arange(len(leaves)) < _LEAVES_IN_A_DOCUMENT // 3
    order = np.lexsort((-leaves.columns["share"], ~is_highest, ~moved))
    return sorted(order[:_LEAVES_IN_A_DOCUMENT].tolist())


def _rule(leaves: Leaves, at: int, say: Wording) -> str:
    node, say = leaves.node(at), replace(say, name_length=None)
    if node.split is not None:
        return say("stops_at_split", attribute=say.name(node.split), number=node.number)
    return conditions_text(leaves.rules[node], say) or say("always")


def _cell_writer(
    leaves: Leaves, key: str, write: Callable[[float], str], marks: str = ""
) -> Callable[[int], str]:
    """Give the writer of a column's cells, with a star where the column `marks` is true."""

    def cell(at: int) -> str:
        value = leaves.columns[key].item(at)
        star = "* " if marks and leaves.columns[marks][at] else ""
        return UNDEFINED if isnan(value) else star + write(value)

    return cell


def _rate_writer(leaves: Leaves, say: Wording) -> Callable[[float], str]:
    return (lambda mean: say.quantity(leaves.tree, mean)) if say.is_regression else say.percent


def _rate_name(result: Evaluation, say: Wording) -> str:
    return say("leaf_rate" if result.positive or result.is_regression else "class_precision")


def _rate_columns(result: Evaluation, say: Wording) -> dict[str, Callable[[int], str]]:
    leaves = result.by_leaf
    rate = _rate_writer(leaves, say)

    def interval(at: int) -> str:
        ends: Sequence[float] = [leaves.columns[key].item(at) for key in ("low", "high")]
        return (
            UNDEFINED if isnan(ends[0]) else say("interval", low=rate(ends[0]), high=rate(ends[1]))
        )

    columns = {say("rule_samples_heading"): _cell_writer(leaves, "scored", say.tenths)}
    if not (result.positive or result.is_regression):
        columns[say("leaf_answer")] = lambda at: prediction_text(
            leaves.node(at).prediction, leaves.tree, say
        )
    columns[_rate_name(result, say)] = _cell_writer(leaves, leaves.measure, rate)
    columns[say("interval_column")] = interval
    if "lift" in leaves.columns:
        decimals = max(say.precision - 1, 0)
        columns[say("lift")] = _cell_writer(leaves, "lift", lambda lift: fixed(lift, decimals))
        columns[say("found_so_far")] = _cell_writer(leaves, "found", say.percent)
    return columns


def _change_columns(result: Evaluation, say: Wording) -> dict[str, Callable[[int], str]]:
    leaves, columns = result.by_leaf, {}
    measures: list[tuple[str, str, Callable[[float], str]]]
    measures = [("share", say("leaf_share"), say.percent)]
    if result.held_out:
        measures.append((leaves.measure, _rate_name(result, say), _rate_writer(leaves, say)))
    for key, name, write in measures:
        columns[say("measure_then", name=name)] = _cell_writer(leaves, f"training_{key}", write)
        columns[say("measure_now", name=name)] = _cell_writer(leaves, key, write, f"{key}_moved")
    return columns


def _population_stability(leaves: Leaves, say: Wording) -> Iterator[Block]:
    psi, chance = leaves.psi or 0, leaves.psi_by_chance
    size = "psi_small" if psi < _SMALL_PSI else "psi_moderate" if psi < _LARGE_PSI else "psi_large"
    # The usual bands assume many rows in each of a few leaves.
    verdict = say("psi_unsure" if _SMALL_PSI <= psi < 3 * chance else size)
    text = say("psi", psi=say.measure(psi), verdict=verdict, chance=say.measure(chance))
    yield Paragraph((text,), "plain" if psi < _SMALL_PSI else "strong")
