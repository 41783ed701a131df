"""An evaluation is reported as its scores, its leaves, its mistakes and what matters in it."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from math import fsum
from typing import Any, Literal

import numpy as np
from rich.cells import cell_len

from treeviz.analyse.evaluation import Evaluation
from treeviz.analyse.rules import Rule, rules_at
from treeviz.analyse.score import Score
from treeviz.analyse.stability import RESAMPLES
from treeviz.base.digits import fixed, whole_percent
from treeviz.figure.curve import curves_in_a_row
from treeviz.figure.themes import THEMES
from treeviz.figure.tree_subject import describe
from treeviz.options.declarations import EvaluateOptions
from treeviz.report.document import Block, Heading, Illustration, Paragraph, Tabular
from treeviz.report.rules import conditions_texts
from treeviz.report.tree_figures import overview
from treeviz.tree.ties import TOLERANCE
from treeviz.wording.method import method, relation_to_model, weighting
from treeviz.wording.wording import Wording

_WIDEST_CONFUSION_TABLE = 8
_LISTED_CLASSES = 20
_LISTED_MISTAKES = 3
_LISTED_ATTRIBUTES = {"screen": 5, "document": 10, "all": 30}
_LISTED_RIVALS = 3
_LONGEST_BAR = 24
_EIGHTHS = ("", *"▏▎▍▌▋▊▉")
Extent = Literal["screen", "document", "all"]
Row = dict[str, Any]
_LEAVES_ON_A_SCREEN = 3
_MONITORED_LEAVES_ON_A_SCREEN = 5
_LEAVES_IN_A_DOCUMENT = 12
_LONGEST_RULE_IN_A_TABLE = 70
_SMALL_PSI, _LARGE_PSI = 0.1, 0.25


def evaluation_report(
    result: Evaluation, options: EvaluateOptions, extent: Extent
) -> Iterator[Block]:
    """Text starts with the verdict. A document first shows the tree to one who has not seen it."""
    tree, say = result.tree, Wording.of(options, [result.tree])
    yield Heading(say.name(options["title"] or tree.schema.target), level=1)
    yield from _opening(result, say, extent)
    leaves = [*_leaves(result, say, extent)] if tree.root.split or not result.folds else []
    if extent == "document":
        # Where nearly every leaf answers the common class, only the rates tell them apart.
        is_rare = any(score and score.is_lopsided for score in (result.training, result))
        positive = result.positive if result.is_positive_given or is_rare else None
        yield overview(tree, {**options, "positive": positive})
        yield from [*leaves, *_how_good(result, say)]
    else:
        yield from [*_how_good(result, say), *leaves]
    if result.confusion:
        yield Heading(say("by_class" if result.folds else "by_class_on_these_rows"))
        yield from _confusion(result, say)
    if extent == "document" and (curves := curves_in_a_row(result, say, THEMES[options["theme"]])):
        yield Illustration(scene=curves[0], description=curves[1], name="curves")
    if tree.root.split is None:
        yield Paragraph.of(say("no_split"))
    elif any(result.importances.values()) and (result.folds or extent != "screen"):
        yield Heading(say("what_matters"))
        yield _importances(result.importances, say, extent)
    if tree.root.split and result.folds:
        yield Heading(say("first_split"))
        yield from _stability(tree.root.split, result.stability, say)


def score_report(result: Evaluation, say: Wording) -> Iterator[Block]:
    """Give the few lines that follow a table's predictions."""
    samples = say.sample_count(float((result.rows.weight / result.rows.sample_weight).sum()))
    if result.auc is not None and result.is_lopsided:
        name = say.label(result.positive or "")
        yield Paragraph.of(say("scored_auc", auc=say.measure(result.auc), name=name))
    if result.accuracy is not None:
        right, n = map(say.weight, (result.confusion_matrix.trace(), result.rows.weight.sum()))
        phrase = "weighted_accuracy" if result.is_weighted else "scored_accuracy"
        accuracy = say.percent(result.accuracy)
        yield Paragraph.of(say(phrase, accuracy=accuracy, right=right, n=n, samples=samples))
        yield from _confusion(result, say)
    if result.rmse is not None:
        rmse, r2 = say.distance(result.tree, result.rmse), _defined(result.r2, say.measure)
        yield Paragraph.of(say("scored_rmse", rmse=rmse, r2=r2, samples=samples))
    if result.is_on_training_rows:
        yield Paragraph((say("scored_on_training"),), "strong")


def _opening(result: Evaluation, say: Wording, extent: Extent) -> Iterator[Block]:
    """Say what the tree is, which class matters, and which other rows were given."""
    tree, leaves, target = result.tree, result.by_leaf, say.name(result.tree.schema.target)
    if extent == "document":
        n, names = len(tree.schema.names), say.names(tree.schema.names, _LISTED_ATTRIBUTES[extent])
        yield Paragraph.of(say("predicted_from", target=target, n=n, attributes=names))
    facts, *others = describe(tree.root, say)
    if tree.is_on_other_rows:
        # The tree's samples are not those that it grew on, and need not be these.
        facts = say("comma").join([*weighting(tree, say), *method(tree, say)])
        others = relation_to_model(tree, say)
    yield Paragraph.of(say("comma").join([facts, say("leaf_count", n=result.leaves)]))
    yield from map(Paragraph.of, others)
    if result.positive is not None:
        rate = float(np.average(leaves.training_rates.mean, weights=leaves.training_rates.weight))
        is_given = result.is_positive_given or extent == "document"
        phrase = "positive_given" if is_given else "positive_assumed"
        yield Paragraph.of(say(phrase, name=say.label(result.positive), rate=say.percent(rate)))
    if leaves.is_monitored:
        given, scored = leaves.shares.n_samples.sum(), leaves.rates.n_samples.sum()
        phrase = "all_scored" if scored == given else "some_scored" if scored else "none_scored"
        samples, known = say("n_samples", n=say.rough_weight(given)), say.rough_weight(scored)
        yield Paragraph.of(say(phrase, samples=samples, scored=known, target=target))
    if result.is_on_training_rows:
        yield Paragraph((say("own_rows_given"),), "strong")
    if result.folds and tree.written:
        yield Paragraph((say("given_in_every_fold"),), "strong")


def _how_good(result: Evaluation, say: Wording) -> Iterator[Block]:
    """The AUC leads where accuracy would mislead: with a rare class, or with class weights."""
    if not result.rows:
        return
    tree, baseline = result.tree, result.of_baseline
    always = baseline.rows.predicted.item(0)
    answer = (
        say.quantity(tree, always) if result.is_regression else _class_names(result, say)[always]
    )
    new = say("on_new_rows", n=result.folds.count) if result.folds else say("on_these_rows")
    scores: dict[str, Score] = {new: result}
    if result.training:
        scores[say("on_own_rows")] = result.training
    scores[say("always_answering", answer=answer)] = baseline

    def columns_of(
        name: str, measure: str, write: Callable[[float], str], error: float | None
    ) -> list[list[str]]:
        values = [name, *(_defined(getattr(score, measure), write) for score in scores.values())]
        blanks = [""] * (len(scores) - 1)
        return [values] if error is None else [values, ["", f"± {write(error)}", *blanks]]

    if result.is_regression:
        columns = columns_of(
            say("quality"), "rmse", lambda rmse: say.distance(tree, rmse), result.standard_error
        )
        columns += columns_of("R²", "r2", say.measure, None)
    else:
        name = say("agreement" if tree.growth.imitates else "quality")
        columns = columns_of(name, "accuracy", say.percent, result.standard_error)
    lead, doubt = baseline.loss * (1 - TOLERANCE) - result.loss, result.loss_standard_error
    if result.auc is not None:
        ranking = columns_of("AUC", "auc", say.measure, result.auc_standard_error)
        if result.is_lopsided or tree.growth.class_weight:
            columns = ranking + columns
            lead, doubt = result.auc - 0.5 - TOLERANCE, result.auc_standard_error or 0
        else:
            columns += ranking
    headings, *rows = zip([say("with_standard_error"), *scores], *columns, strict=True)
    yield Heading(say("how_good"))
    yield Tabular(headings, rows, number_columns=range(1, len(headings)))
    if result.is_lopsided:
        yield Paragraph.of(say("accuracy_says_little"))
    # Rows that all have one target cannot tell a good tree from the baseline.
    if lead <= doubt and baseline.loss:
        verdict = say("no_better" if lead <= 0 else "barely_better", answer=answer)
        yield Paragraph((verdict,), "strong")
        if tree.growth.prune is None and tree.root.split and not tree.growth.imported_from:
            yield Paragraph((say("try_pruning"),), "advice")


def _class_names(result: Evaluation, say: Wording) -> list[str]:
    return [*map(say.label, result.tree.schema.classes), say("another_class")]


def _confusion(result: Evaluation, say: Wording) -> Iterator[Block]:
    """Give the confusion matrix if it is narrow, or else each class's commonest answers."""
    cells, classes = result.confusion_matrix, result.tree.schema.classes
    totals, names = cells.sum(axis=1), _class_names(result, say)
    present = np.flatnonzero(totals + np.append(cells.sum(axis=0), 0)).tolist()
    listed = sorted(sorted(present, key=lambda at: -totals[at])[:_LISTED_CLASSES])
    columns, imitates = [at for at in listed if at < len(classes)], result.tree.growth.imitates
    shares = zip(result.precision.values(), result.recall.values(), strict=True)
    rates = [[_defined(share, say.percent) for share in pair] for pair in [*shares, (None, None)]]

    def commonest(row: int) -> str:
        given = np.argsort(-cells[row], kind="stable")[: np.count_nonzero(cells[row])].tolist()
        counts = [say.count(classes[at], cells.item(row, at)) for at in given]
        return say.names(counts, _LISTED_MISTAKES)

    measures = say("class_precision"), say("class_recall")
    if len(columns) <= _WIDEST_CONFUSION_TABLE:
        corner = say("model_by_tree" if imitates else "actual_by_predicted")
        corner += say("in_weights") if result.is_weighted else ""
        headings = (corner, *(names[at] for at in columns), *measures)
        rows = [
            (names[at], *map(say.weight, cells[at, columns].tolist()), *rates[at]) for at in listed
        ]
        yield Tabular(headings, rows, number_columns=range(1, len(headings)))
    else:
        actual = say("unnamed_prediction" if imitates else "actual_class")
        rows = [(names[at], *rates[at], commonest(at)) for at in listed]
        yield Tabular((actual, *measures, say("predicted_as")), rows, number_columns=(1, 2))
    if len(listed) < len(present):
        yield Paragraph.of(say("more_classes", n=len(present) - len(listed)))


def _importances(shares: dict[str, float], say: Wording, extent: Extent) -> Block:
    """List the attributes that count for anything: in one line on a screen, or else with bars."""
    nothing, most = say.percent(0), _LISTED_ATTRIBUTES[extent]
    ranked = [(name, share) for name, share in Counter(shares).most_common() if share]
    listed = ranked if len(ranked) <= most + 1 else ranked[:most]
    rows = [
        (say.name(name), say.percent(share), _bar(share / ranked[0][1]))
        for name, share in listed
        if say.percent(share) != nothing
    ]
    others = [share for _, share in ranked[len(rows) :]]
    if (together := say.percent(fsum(others))) != nothing:
        rows.append((say("others_together", n=len(others)), together, ""))
    if extent == "screen":
        return Paragraph.of(say("comma").join(f"{name} {share}" for name, share, _ in rows))
    return Tabular((say("attribute"), say("importance"), ""), rows, number_columns=(1,))


def _bar(share: float) -> str:
    blocks, eighths = divmod(round(share * _LONGEST_BAR * 8), 8)
    return "█" * blocks + _EIGHTHS[eighths]


def _stability(split: str, shares: dict[str, float], say: Wording) -> Iterator[Block]:
    share = whole_percent(shares[split])
    yield Paragraph.of(say("root_wins", n=RESAMPLES, attribute=say.name(split), share=share))
    rivals = [
        f"{say.name(name)} {whole_percent(wins)}"
        for name, wins in Counter(shares).most_common()
        if name != split and wins >= 0.005
    ]
    if rivals:
        yield Paragraph.of(say("root_rivals", rivals=say.names(rivals, _LISTED_RIVALS)))


def _defined(value: float | None, write: Callable[[float], str]) -> str:
    return "–" if value is None else write(value)


def _leaves(result: Evaluation, say: Wording, extent: Extent) -> Iterator[Block]:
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

    def grid(cells: dict[int, dict[str, str]], has_rules: bool) -> Tabular:
        headings = say("leaf_number"), *next(iter(cells.values()))
        rows = [(str(leaf), *cells[leaf].values(), texts[leaf]) for leaf in cells]
        if has_rules:
            return Tabular((*headings, say("rule_column")), rows, range(len(headings)))
        return Tabular(headings, [row[:-1] for row in rows], range(len(headings)))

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
    cells[name] = _defined(row["rate"], write)
    cells[say("interval_column")] = _defined(
        row["low"], lambda low: say("interval", low=write(low), high=write(row["high"]))
    )
    if "lift" in row:
        cells[say("lift")] = _defined(row["lift"], lambda x: fixed(x, max(say.precision - 1, 0)))
        cells[say("found_so_far")] = say.percent(row["found"])
    return cells


def _change_cells(row: Row, result: Evaluation, say: Wording) -> dict[str, str]:
    cells, share = {}, (say("leaf_share"), say.percent)
    for key, (name, write) in ("share", share), ("rate", _rate_column(result, say)):
        if key in row:
            star = "* " if row[f"{key}_moved"] else ""
            cells[say("measure_then", name=name)] = _defined(row[f"training_{key}"], write)
            cells[say("measure_now", name=name)] = star + _defined(row[key], write)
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
