"""These tables have a row for each leaf: its rate, and how it has moved since training."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, Literal

from rich.cells import cell_len

from treeviz.analyse.evaluation import Evaluation
from treeviz.analyse.rules import rules_at
from treeviz.base.digits import fixed
from treeviz.report.document import Block, Grid, Heading, Paragraph
from treeviz.report.rules import conditions_texts
from treeviz.wording.wording import Wording, prediction_text

Extent = Literal["screen", "document", "all"]
Row = dict[str, Any]
UNDEFINED = "–"
_LEAVES_ON_A_SCREEN = 3
_MONITORED_LEAVES_ON_A_SCREEN = 5
_LEAVES_IN_A_DOCUMENT = 12
_LONGEST_RULE_IN_A_TABLE = 70
_SMALL_PSI, _LARGE_PSI = 0.1, 0.25


def defined(value: float | None, write: Callable[[float], str]) -> str:
    return UNDEFINED if value is None else write(value)


def leaves_report(result: Evaluation, say: Wording, extent: Extent) -> Iterator[Block]:
    """Rules follow the tables where a column would be too narrow for them, as on a screen."""
    tree, leaves, whole = result.tree, result.by_leaf, replace(say, name_length=None)
    by_rate, by_change = _listed(result, extent)
    numbers = {row["leaf"] for row in by_rate + by_change}
    rules = rules_at(tree, numbers)
    listed = [row["leaf"] for row in leaves.rows if row["leaf"] in numbers]
    texts = dict(zip(listed, conditions_texts(map(rules.__getitem__, listed), whole), strict=True))
    for leaf in numbers & leaves.splits.keys():
        texts[leaf] = say("stops_at_split", attribute=whole.name(leaves.splits[leaf]), number=leaf)
    rules_follow = extent == "screen" or (
        extent == "document" and max(map(cell_len, texts.values())) > _LONGEST_RULE_IN_A_TABLE
    )
    has_rate = result.positive or result.is_regression
    rate_name = say("leaf_rate" if has_rate else "class_precision")
    rate = (lambda mean: say.quantity(tree, mean)) if result.is_regression else say.percent

    def rate_cells(row: Row) -> dict[str, str]:
        cells = {say("rule_samples_heading"): say.tenths(row["scored"])}
        if not has_rate:
            cells[say("leaf_answer")] = prediction_text(rules[row["leaf"]].prediction, tree, say)
        cells[rate_name] = defined(row["rate"], rate)
        cells[say("interval_column")] = defined(
            row["low"], lambda low: say("interval", low=rate(low), high=rate(row["high"]))
        )
        if "lift" in row:
            decimals = max(say.precision - 1, 0)
            cells[say("lift")] = defined(row["lift"], lambda lift: fixed(lift, decimals))
            cells[say("found_so_far")] = say.percent(row["found"])
        return cells

    def change_cells(row: Row) -> dict[str, str]:
        cells = {}
        for key, name, write in (
            ("share", say("leaf_share"), say.percent),
            ("rate", rate_name, rate),
        ):
            if key in row:
                star = "* " if row[f"{key}_moved"] else ""
                cells[say("measure_then", name=name)] = defined(row[f"training_{key}"], write)
                cells[say("measure_now", name=name)] = star + defined(row[key], write)
        return cells

    def grid(rows: list[Row], cells_of: Callable[[Row], dict[str, str]], has_rules: bool) -> Grid:
        headings = say("leaf_number"), *cells_of(rows[0])
        cells = [(str(row["leaf"]), *cells_of(row).values()) for row in rows]
        if not has_rules:
            return Grid(headings, cells, range(len(headings)))
        cells = [(*each, texts[row["leaf"]]) for each, row in zip(cells, rows, strict=True)]
        return Grid((*headings, say("rule_column")), cells, range(len(headings)))

    if by_rate:
        yield Heading(say("leaves_on_these_rows" if by_change else "leaves_in_training"))
        yield grid(by_rate, rate_cells, has_rules=not rules_follow)
        if result.is_weighted:
            yield Paragraph.of(say("rates_are_weighted"))
    if by_change:
        yield Heading(say("then_and_now"))
        yield _population_stability(leaves.psi, leaves.psi_by_chance, say)
        changes = grid(by_change, change_cells, has_rules=not (rules_follow or by_rate))
        yield replace(changes, strong_rows=[at for at, row in enumerate(by_change) if _moved(row)])
        count = sum(map(_moved, leaves.rows))
        yield Paragraph.of(say("leaves_moved" if count else "no_leaf_moved", n=count))
    if rules_follow:
        if by_change:
            yield Heading(say("leaf_rules"))
        yield from (Paragraph((f"{leaf}: {text}",), "item") for leaf, text in texts.items())
    if others := len(leaves.rows) - len(listed):
        yield Paragraph.of(say("unlisted_leaves", n=others))


def _moved(row: Row) -> bool:
    return bool(row.get("share_moved") or row.get("rate_moved"))


def _listed(result: Evaluation, extent: Extent) -> tuple[list[Row], list[Row]]:
    """Choose the rows for the table of rates, and for that of changes. Either may have none."""
    rows, is_monitored = result.by_leaf.rows, result.by_leaf.is_monitored

    def first(most: int, key: Callable[[int], Any]) -> list[Row]:
        return [rows[at] for at in sorted(sorted(range(len(rows)), key=key)[:most])]

    by_rate = by_change = rows
    few = _MONITORED_LEAVES_ON_A_SCREEN if is_monitored else _LEAVES_ON_A_SCREEN
    if extent == "screen" and len(rows) > few + 1:
        by_rate, by_change = rows[:few], first(few, lambda at: not _moved(rows[at]))
    elif extent == "document":
        # The leaves that have moved come first, then a few of the highest rate, then the largest.
        by_rate = by_change = first(
            _LEAVES_IN_A_DOCUMENT,
            lambda at: (not _moved(rows[at]), at >= _LEAVES_IN_A_DOCUMENT // 3, -rows[at]["share"]),
        )
    return by_rate if result.rows else [], by_change if is_monitored else []


def _population_stability(psi: float, chance: float, say: Wording) -> Block:
    size = "psi_small" if psi < _SMALL_PSI else "psi_moderate" if psi < _LARGE_PSI else "psi_large"
    # The usual bands assume many rows in each of a few leaves.
    verdict = say("psi_unsure" if _SMALL_PSI <= psi < 3 * chance else size)
    text = say("psi", psi=say.measure(psi), verdict=verdict, chance=say.measure(chance))
    return Paragraph((text,), "plain" if psi < _SMALL_PSI else "strong")
