"""These reports tell of an evaluation, and of the score of some predictions."""

from collections.abc import Iterator
from math import fsum, sqrt

import numpy as np

from treeviz.analyse.evaluation import Evaluation
from treeviz.analyse.score import Score
from treeviz.analyse.stability import RESAMPLES
from treeviz.base.digits import whole_percent
from treeviz.figure.curve import curves_in_a_row
from treeviz.figure.themes import THEMES
from treeviz.figure.tree_subject import describe
from treeviz.options.commands import EvaluateOptions
from treeviz.report.document import Block, Grid, Heading, Illustration, Paragraph
from treeviz.report.ending import overview
from treeviz.report.leaves import UNDEFINED, leaves_report
from treeviz.tree.ties import TOLERANCE
from treeviz.tree.tree import Tree
from treeviz.wording.wording import Wording, distance_text

_WIDEST_CONFUSION_TABLE = 8
_LISTED_CLASSES = 20
_LISTED_MISTAKES = 3
_ATTRIBUTES_ON_A_SCREEN = 5
_ATTRIBUTES_IN_A_DOCUMENT = 10
_ATTRIBUTES_IN_A_FILE = 30
_LISTED_RIVALS = 3
_LONGEST_BAR = 24
_EIGHTHS = ("", *"▏▎▍▌▋▊▉")


def evaluation_report(
    result: Evaluation, say: Wording, title: str | None, for_screen: bool = False
) -> Iterator[Block]:
    """A text report starts with the verdict. It has every leaf, or on a screen only a few."""
    yield Heading(say.name(title or result.tree.schema.target), level=1)
    yield from _opening(result, say, names_option=not result.is_positive_given)
    yield from _how_good(result, say)
    yield from leaves_report(result, say, "screen" if for_screen else "all")
    yield from _by_class(result, say)
    most = _ATTRIBUTES_ON_A_SCREEN if for_screen else _ATTRIBUTES_IN_A_FILE
    yield from _what_matters(result, say, most, for_screen)


def evaluation_document(
    result: Evaluation, say: Wording, options: EvaluateOptions
) -> Iterator[Block]:
    """A document is for someone who has seen neither the table nor the tree, in two pages."""
    tree, target = result.tree, say.name(result.tree.schema.target)
    yield Heading(say.name(options["title"] or tree.schema.target), level=1)
    names = [attribute.name for attribute in tree.schema.attributes]
    attributes = say.names(names, _ATTRIBUTES_IN_A_DOCUMENT)
    yield Paragraph.of(say("predicted_from", target=target, n=len(names), attributes=attributes))
    yield from _opening(result, say, names_option=False)
    # Where nearly every leaf answers the common class, only the rates tell them apart.
    is_rare = any(score and score.is_lopsided for score in (result.training, result.held_out))
    positive = result.positive if result.is_positive_given or is_rare else None
    yield overview(tree, {**options, "positive": positive})
    yield from leaves_report(result, say, "document")
    yield from _how_good(result, say)
    yield from _by_class(result, say)
    if curves := curves_in_a_row(result, say, THEMES[options["theme"]]):
        yield Illustration(scene=curves[0], description=curves[1], name="curves")
    yield from _what_matters(result, say, _ATTRIBUTES_IN_A_DOCUMENT, for_screen=False)


def _opening(result: Evaluation, say: Wording, names_option: bool) -> Iterator[Block]:
    facts, *others = describe(result.tree.root, say)
    yield Paragraph.of(say("comma").join([facts, say("leaf_count", n=result.leaves)]))
    yield from map(Paragraph.of, others)
    yield from map(Paragraph.of, _scope(result, say, names_option))
    if result.is_on_training_rows:
        yield Paragraph((say("own_rows_given"),), "strong")
    if result.folds and result.tree.written:
        yield Paragraph((say("given_in_every_fold"),), "strong")


def _how_good(result: Evaluation, say: Wording) -> Iterator[Block]:
    if result.held_out:
        yield Heading(say("how_good"))
        yield from _quality(result, result.held_out, say)


def _by_class(result: Evaluation, say: Wording) -> Iterator[Block]:
    if result.held_out and not result.is_regression:
        yield Heading(say("by_class" if result.folds else "by_class_on_these_rows"))
        yield from _confusion(result.held_out, result.tree, say)


def _what_matters(result: Evaluation, say: Wording, most: int, for_screen: bool) -> Iterator[Block]:
    split = result.tree.root.split
    if split is None:
        yield Paragraph.of(say("no_split"))
        return
    if any(result.importances.values()) and (result.folds or not for_screen):
        yield Heading(say("what_matters"))
        yield _importances(result.importances, most, for_screen, say)
    if result.folds:
        yield Heading(say("first_split"))
        yield from _stability(split, result.stability, say)


def _scope(result: Evaluation, say: Wording, names_option: bool) -> Iterator[str]:
    """Say which class matters, and which other rows were given."""
    leaves, target = result.by_leaf, say.name(result.tree.schema.target)
    if result.positive is not None:
        rate = np.average(leaves.then.rates.mean, weights=leaves.then.scored_weight)
        phrase = "positive_assumed" if names_option else "positive_given"
        yield say(phrase, name=say.label(result.positive), rate=say.percent(float(rate)))
    if leaves.now is not None:
        given, scored = leaves.now.n_samples.sum(), leaves.now.n_scored.sum()
        phrase = "all_scored" if scored == given else "some_scored" if scored else "none_scored"
        samples = say("n_samples", n=say.rough_weight(given))
        yield say(phrase, samples=samples, scored=say.rough_weight(scored), target=target)


def score_report(
    score: Score, tree: Tree, is_on_training_rows: bool, say: Wording
) -> Iterator[Block]:
    if score.classes:
        right, n = (say.weight(weight) for weight in (score.confusion.trace(), score.weight))
        accuracy = say.percent(1 - score.error)
        if score.auc and score.positive is not None and score.is_lopsided:
            auc, name = say.measure(score.auc[0]), say.label(score.classes[score.positive])
            yield Paragraph.of(say("scored_auc", auc=auc, name=name))
        if score.is_weighted:
            samples = say.sample_count(score.n_samples)
            yield Paragraph.of(say("weighted_accuracy", accuracy=accuracy, samples=samples))
        else:
            yield Paragraph.of(say("scored_accuracy", accuracy=accuracy, right=right, n=n))
        yield from _confusion(score, tree, say)
    else:
        rmse, samples = (
            distance_text(sqrt(score.error), tree, say),
            say.sample_count(score.n_samples),
        )
        yield Paragraph.of(say("scored_rmse", rmse=rmse, r2=_r2(score, say), samples=samples))
    if is_on_training_rows:
        yield Paragraph((say("scored_on_training"),), "strong")


def _quality(result: Evaluation, held_out: Score, say: Wording) -> Iterator[Block]:
    """The AUC leads where accuracy would mislead: with a rare class, or with class weights."""
    tree, answer = result.tree, _baseline_answer(held_out, result.tree, say)
    scores = [held_out, *filter(None, [result.training])]
    names = [
        say("on_new_rows", n=result.folds.count) if result.folds else say("on_these_rows"),
        *[say("on_own_rows")] * (len(scores) - 1),
        say("always_answering", answer=answer),
    ]
    baseline, error = result.baseline or 0, result.standard_error or 0
    lead = held_out.baseline_error * (1 - TOLERANCE) - held_out.error
    doubt, auc_leads = held_out.standard_error, False

    def with_error(name: str, values: list[str], error: str) -> list[list[str]]:
        return [[name, *values], ["", f"± {error}", *[""] * len(scores)]]

    if result.is_regression:
        sizes = (*(sqrt(score.error) for score in scores), baseline, error)
        *values, margin = (distance_text(size, tree, say) for size in sizes)
        columns = with_error(say("rmse"), values, margin)
        columns.append(["R²", *(_r2(score, say) for score in scores), say.measure(0)])
    else:
        shares = (*(1 - score.error for score in scores), baseline)
        measure = say("agreement" if tree.growth.imitates else "accuracy")
        columns = with_error(measure, [*map(say.percent, shares)], say.percent(error))
    if held_out.auc:
        aucs = [say.measure(score.auc[0]) if score.auc else UNDEFINED for score in scores]
        ranking = with_error("AUC", [*aucs, say.measure(0.5)], say.measure(held_out.auc[1]))
        auc_leads = held_out.is_lopsided or bool(tree.growth.class_weight)
        columns = ranking + columns if auc_leads else columns + ranking
        if auc_leads:
            lead, doubt = held_out.auc[0] - 0.5 - TOLERANCE, held_out.auc[1]
    headings, *rows = zip([say("with_standard_error"), *names], *columns, strict=True)
    yield Grid(headings, rows, number_columns=range(1, len(headings)))
    if held_out.is_lopsided:
        yield Paragraph.of(say("accuracy_says_little"))
    # Rows that all have one target cannot tell a good tree from the baseline.
    if lead <= doubt and held_out.baseline_error:
        verdict = say("no_better" if lead <= 0 else "barely_better", answer=answer)
        yield Paragraph((verdict,), "strong")
        if tree.growth.prune is None and tree.root.split and not tree.growth.imported_from:
            yield Paragraph((say("try_pruning"),), "advice")


def _baseline_answer(score: Score, tree: Tree, say: Wording) -> str:
    if not score.classes:
        return say.quantity(tree, score.baseline_answer)
    return [*map(say.label, score.classes), say("another_class")][int(score.baseline_answer)]


def _r2(score: Score, say: Wording) -> str:
    return UNDEFINED if score.r2 is None else say.measure(score.r2)


def _confusion(score: Score, tree: Tree, say: Wording) -> Iterator[Block]:
    """Give the confusion matrix if it is narrow, or else each class's commonest answers."""
    cells, classes = score.confusion, score.classes
    names = [*map(say.label, classes), say("another_class")]
    totals, precision, recall = cells.sum(axis=1), score.precision, score.recall
    present = np.flatnonzero(totals + np.append(cells.sum(axis=0), 0))
    listed = np.sort(
        present[np.argsort(-totals[present], kind="stable")[:_LISTED_CLASSES]]
    ).tolist()
    columns = [at for at in listed if at < len(classes)]
    is_narrow = len(columns) <= _WIDEST_CONFUSION_TABLE

    def answers(row: int) -> list[str]:
        if is_narrow:
            return [say.weight(cells.item(row, at)) for at in columns]
        given = np.argsort(-cells[row], kind="stable")[: np.count_nonzero(cells[row])].tolist()
        return [
            say.names(
                [say.count(classes[at], cells.item(row, at)) for at in given], _LISTED_MISTAKES
            )
        ]

    def rates(row: int) -> list[str]:
        shares = (
            each.get(classes[row]) if row < len(classes) else None for each in (precision, recall)
        )
        return [UNDEFINED if share is None else say.percent(share) for share in shares]

    measures = say("class_precision"), say("class_recall")
    if is_narrow:
        corner = say("model_by_tree" if tree.growth.imitates else "actual_by_predicted")
        corner += say("in_weights") if score.is_weighted else ""
        headings = (corner, *(names[at] for at in columns), *measures)
        rows = [(names[row], *answers(row), *rates(row)) for row in listed]
        yield Grid(headings, rows, number_columns=range(1, len(headings)))
    else:
        actual = say("unnamed_prediction" if tree.growth.imitates else "actual_class")
        headings = (actual, *measures, say("predicted_as"))
        rows = [(names[row], *rates(row), *answers(row)) for row in listed]
        yield Grid(headings, rows, number_columns=(1, 2))
    if len(listed) < len(present):
        yield Paragraph.of(say("more_classes", n=len(present) - len(listed)))


def _importances(shares: dict[str, float], most: int, for_screen: bool, say: Wording) -> Block:
    """List the attributes that count for anything: in one line on a screen, or else with bars."""
    nothing = say.percent(0)
    ranked = sorted(
        ((name, share) for name, share in shares.items() if share), key=lambda each: -each[1]
    )
    listed = ranked if len(ranked) <= most + 1 else ranked[:most]
    rows = [
        (say.name(name), say.percent(share), _bar(share / ranked[0][1]))
        for name, share in listed
        if say.percent(share) != nothing
    ]
    others = [share for _, share in ranked[len(rows) :]]
    if (together := say.percent(fsum(others))) != nothing:
        rows.append((say("others_together", n=len(others)), together, ""))
    if for_screen:
        return Paragraph.of(say("comma").join(f"{name} {share}" for name, share, _ in rows))
    return Grid((say("attribute"), say("importance"), ""), rows, number_columns=(1,))


def _bar(share: float) -> str:
    blocks, eighths = divmod(round(share * _LONGEST_BAR * 8), 8)
    return "█" * blocks + _EIGHTHS[eighths]


def _stability(split: str, shares: dict[str, float], say: Wording) -> Iterator[Block]:
    share = whole_percent(shares[split])
    yield Paragraph.of(say("root_wins", n=RESAMPLES, attribute=say.name(split), share=share))
    rivals = [
        f"{say.name(name)} {whole_percent(shares[name])}"
        for name in sorted(shares, key=lambda name: -shares[name])
        if name != split and shares[name] >= 0.005
    ]
    if rivals:
        yield Paragraph.of(say("root_rivals", rivals=say.names(rivals, _LISTED_RIVALS)))
