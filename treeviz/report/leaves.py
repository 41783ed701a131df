"""These tables have a row for each leaf: its rate, and how it has moved since training."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, Literal

from rich.cells import cell_len

from treeviz.analyse.evaluation import Evaluation
from treeviz.analyse.rules import Rule, rules_at
from treeviz.base.digits import fixed
from treeviz.report.document import Block, Grid, Heading, Paragraph
from treeviz.report.rules import conditions_texts
from treeviz.wording.wording import Wording

Extent = Literal["screen", "document", "all"]
Row = dict[str, Any]
_LEAVES_ON_A_SCREEN = 3
_MONITORED_LEAVES_ON_A_SCREEN = 5
_LEAVES_IN_A_DOCUMENT = 12
_LONGEST_RULE_IN_A_TABLE = 70
_SMALL_PSI, _LARGE_PSI = 0.1, 0.25


def defined(value: float | None, write: Callable[[float], str]) -> str:
    return "–" if value is None else write(value)


def leaves_report(result: Evaluation, say: Wording, extent: Extent) -> Iterator[Block]:
    """Rules follow the tables where a column would be too narrow for them, as on a screen."""
    leaves, whole = result.by_leaf, say.in_full()
    by_rate, by_change = _listed(result, extent)
    rules = rules_at(result.tree, (row["leaf"] for row in by_rate + by_change))
    texts = dict(zip(rules, conditions_texts(rules.values(), whole), strict=True))
    for leaf in rules.keys() & leaves.splits.keys():
        texts[leaf] = say("stops_at_split", attribute=whole.name(leaves.splits[leaf]), number=leaf)
    rules_follow = extent == "screen" or (
        extent == "document" and max(map(cell_len, texts.values())) > _LONGEST_RULE_IN_A_TABLE
    )

    def grid(cells: dict[int, dict[str, str]], has_rules: bool) -> Grid:
        headings = say("leaf_number"), *next(iter(cells.values()))
        rows = [(str(leaf), *cells[leaf].values(), texts[leaf]) for leaf in cells]
        if has_rules:
            return Grid((*headings, say("rule_column")), rows, range(len(headings)))
        return Grid(headings, [row[:-1] for row in rows], range(len(headings)))

    if by_rate:
        yield Heading(say("leaves_on_these_rows" if by_change else "leaves_in_training"))
        rates = {row["leaf"]: _rate_cells(row, rules[row["leaf"]], result, say) for row in by_rate}
        yield grid(rates, has_rules=not rules_follow)
        if result.is_weighted:
            yield Paragraph.of(say("rates_are_weighted"))
    if by_change:
        yield Heading(say("then_and_now"))
        yield _population_stability(leaves.psi, leaves.psi_by_chance, say)
        changes = {row["leaf"]: _change_cells(row, result, say) for row in by_change}
        moved = [at for at, row in enumerate(by_change) if _moved(row)]
        yield replace(grid(changes, has_rules=not (rules_follow or by_rate)), strong_rows=moved)
        count = sum(map(_moved, leaves.rows))
        yield Paragraph.of(say("leaves_moved" if count else "no_leaf_moved", n=count))
    if rules_follow:
        if by_change:
            yield Heading(say("leaf_rules"))
        for leaf in filter(texts.__contains__, leaves.numbers.tolist()):
            yield Paragraph((f"{leaf}: {texts[leaf]}",), "item")
    if others := len(leaves.rows) - len(rules):
        yield Paragraph.of(say("unlisted_leaves", n=others))


def _rate_column(result: Evaluation, say: Wording) -> tuple[str, Callable[[float], str]]:
    """Give the name of a leaf's rate, and the function that writes one."""
    if result.is_regression:
        return say("leaf_rate"), lambda mean: say.quantity(result.tree, mean)
    return say("leaf_rate" if result.positive else "class_precision"), say.percent


def _rate_cells(row: Row, rule: Rule, result: Evaluation, say: Wording) -> dict[str, str]:
    name, write = _rate_column(result, say)
    cells = {say("rule_samples_heading"): say.tenths(row["scored"])}
    if isinstance(rule.prediction, str) and not result.positive:
        cells[say("answer")] = say.label(rule.prediction)
    cells[name] = defined(row["rate"], write)
    cells[say("interval_column")] = defined(
        row["low"], lambda low: say("interval", low=write(low), high=write(row["high"]))
    )
    if "lift" in row:
        cells[say("lift")] = defined(row["lift"], lambda x: fixed(x, max(say.precision - 1, 0)))
        cells[say("found_so_far")] = say.percent(row["found"])
    return cells


def _change_cells(row: Row, result: Evaluation, say: Wording) -> dict[str, str]:
    cells, share = {}, (say("leaf_share"), say.percent)
    for key, (name, write) in ("share", share), ("rate", _rate_column(result, say)):
        if key in row:
            star = "* " if row[f"{key}_moved"] else ""
            cells[say("measure_then", name=name)] = defined(row[f"training_{key}"], write)
            cells[say("measure_now", name=name)] = star + defined(row[key], write)
    return cells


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
