"""A diff's report gives the changed decisions, whom they affect, and then the other changes."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from treeviz.analyse.diff.alignment import ChangeKind
from treeviz.analyse.diff.diff import Diff
from treeviz.analyse.diff.rules import Transition
from treeviz.analyse.diff.samples import SampleAnswers
from treeviz.figure.card.writer import CardWriter
from treeviz.figure.diff.changes import (
    ARROW,
    ChangeWriter,
    ids_text,
    settings,
    side_names,
    transition_text,
    verdict,
)
from treeviz.options.declarations import ViewOptions
from treeviz.report.document import Block, Heading, Paragraph, Tabular, Tone
from treeviz.report.trace import report_writer
from treeviz.tree.records import NONE
from treeviz.wording.method import kept_phrase, why_a_leaf
from treeviz.wording.wording import Wording

LISTED_RULES = 8
_DECISIONS = 8
_NUMBERS = 3
_FLIP_GROUPS = 6
_ID_LENGTH = 160
_TONES: dict[str, Tone] = {
    "removed": "removed",
    "pruned": "removed",
    "added": "added",
    "grown": "added",
}


def diff_report(diff: Diff, options: ViewOptions) -> Iterator[Block]:
    cards = report_writer(diff.new.root, options, options["top"], _ID_LENGTH, diff.old)
    say = cards.say
    yield Heading(f"{side_names(diff, say)}: {verdict(diff, say)}", level=1)
    yield from map(Paragraph.of, settings(diff, say))
    if not diff.counts:
        return
    pairs, most = diff.heaviest(diff.alignment.kinds != NONE), options["cards"] or _DECISIONS
    for change in diff.changes_at(pairs[:most]):
        yield from _changed_decision(ChangeWriter(change, cards))
    if len(pairs) > most:
        yield Heading(say("more_changes", n=len(pairs) - most))

    heading, *unchecked = flip_summary(diff, diff.samples.flips, say)
    yield Heading(heading)
    yield from map(Paragraph.of, (*_flip_lines(diff, cards), *unchecked))
    heading, *rules = rule_lines(diff, say, options["cards"] or LISTED_RULES)
    yield Heading(heading)
    yield from map(Paragraph.of, rules)

    pairs, most = diff.heaviest(diff.kinds == ChangeKind.NUMBERS.code), options["cards"] or _NUMBERS
    if len(pairs):
        yield Heading(say("only_numbers", n=len(pairs)))
    with_movers_first = pairs[np.argsort(~np.isin(pairs, diff.movers.pair), kind="stable")]
    for change in diff.changes_at(with_movers_first[:most]):
        yield from _new_numbers(ChangeWriter(change, cards))
    if len(pairs) > most:
        yield Paragraph.of(say("more_changes", n=len(pairs) - most))


def _changed_decision(writer: ChangeWriter) -> Iterator[Block]:
    say, change, old, new = writer.say, writer.change, writer.old, writer.new
    where = say("change_at", kind=say(f"kind_{change.kind}"), path=say.path(change.path))
    number = f"#{new.number}" if change.new else say("was_number", number=f"#{old.number}")
    tone = _TONES.get(change.kind, "changed")
    yield Heading(f"{where} ({number}): {writer.decision()}", tone=tone)
    if old is new:
        facts = say.counts(new.counts) or say.sample_count(new.n_samples)
        yield Paragraph.of(why_a_leaf(new, say) if new.is_empty else facts)
    elif writer.has_numbers:
        yield Paragraph.of(_numbers(writer))
    has_candidates = old is not new and (old.split or new.split)
    if has_candidates and (rows := writer.rows(writer.cards.top or 0)[0]):
        own = say(kept_phrase(new) if new.is_kept else "chosen")
        yield Tabular(
            (say("candidate"), *writer.headings(), ""),
            [(row.name, *row.values, own if row.wins else row.mark) for row in rows],
        )
    if change.new and (dispute := writer.cards.dispute(new)):
        yield Paragraph.of(f"! {dispute}")
    yield from map(Paragraph.of, (*writer.close_call(), *writer.causes()))
    if change.kind in (ChangeKind.GROWN, ChangeKind.PRUNED, ChangeKind.LABEL):
        phrase, leaf = ("was_leaf", old) if new.split else ("leaf_because", new)
        yield Paragraph.of(say(phrase, label=say.answer(leaf), reason=why_a_leaf(leaf, say)))


def _new_numbers(writer: ChangeWriter) -> Iterator[Block]:
    say, new, facts = writer.say, writer.new, [_numbers(writer)]
    for row in writer.rows(writer.cards.top or 0)[0]:
        score, values = " / ".join(writer.headings()), " / ".join(row.values)
        # A loser's score is news only where the node's own numbers are the same.
        if ARROW in row.name + values and (row.wins or ARROW not in facts[0]):
            facts.append(say("score_of", score=score, name=row.name, values=values))
    yield Paragraph.of(f"{say.path(new.path)} (#{new.number}): {'; '.join(facts)}")
    dispute = writer.cards.dispute(new)
    for line in filter(None, [dispute and f"! {dispute}", *writer.causes()]):
        yield Paragraph((line,), "item")


def _numbers(writer: ChangeWriter) -> str:
    say, new, change = writer.say, writer.new, writer.change
    is_shared = change.diff.shares_an_impurity
    name = say.impurity_name(new.tree) if is_shared else say("impurity_entropy")
    facts = [f"{name} {writer.impurity()}"]
    if new.mean is None:
        facts.append(", ".join(writer.counts().values()))
    elif change.kind != ChangeKind.MEAN:
        facts.insert(0, f"{say('card_mean')} {writer.mean()}")
    if new.mean is not None or writer.is_weighted:
        facts.append(f"{say('samples')} {writer.samples()}")
    return "; ".join(facts)


def flip_summary(diff: Diff, flips: SampleAnswers, say: Wording) -> list[str]:
    """Count the samples that flip and then, if there are any, those that were not checked."""
    if diff.unchecked and diff.disagreement.is_estimated:
        return [say("flips_unknown")]
    count = round(flips.n_samples.sum())
    if diff.new.schema.classes:
        heading = say("flips" if count else "no_flips", n=count)
    elif count:
        average = float(np.average(abs(flips.new - flips.old), weights=flips.weight))
        heading = say("shifts", n=count, average=say.distance(diff.new, average))
    else:
        heading = say("no_shifts")
    return [heading, say("unchecked", n=diff.unchecked)] if diff.unchecked else [heading]


def flip_groups(diff: Diff, flips: SampleAnswers) -> list[tuple[Transition, list[int]]]:
    """Group flips by table and predictions, the furthest moved or else the largest group first."""
    groups, is_old = defaultdict(list), flips.sample >= diff.samples.new_count
    keys = zip(flips.old.tolist(), flips.new.tolist(), is_old.tolist(), strict=True)
    for at, key in enumerate(keys):
        groups[key].append(at)
    found = [(Transition(old, new), members) for (old, new, _), members in groups.items()]
    return sorted(found, key=lambda each: -abs(each[0].shift or flips.n_samples[each[1]].sum()))


def _flip_lines(diff: Diff, cards: CardWriter) -> Iterator[str]:
    say, flips, shared = cards.say, diff.samples.flips, diff.samples
    groups = flip_groups(diff, flips)
    for transition, members in groups[:_FLIP_GROUPS]:
        rows, tree, side = flips.sample[members], diff.new, "new"
        if rows[0] >= shared.new_count:
            rows, tree, side = shared.old_rows[rows], diff.old, "old"
        ids = ids_text(tree, rows, cards)
        if not shared.has_ids:
            phrase = "ids_in" if tree.schema.id_column else "rows_in"
            ids = say(phrase, ids=ids, side=say(side), n=len(rows))
        elif side == "old":
            ids = say("left_table", ids=ids)
        yield f"{transition_text(transition, diff.new, say)}: {ids}"
    if others := [at for _, members in groups[_FLIP_GROUPS:] for at in members]:
        yield say("more", n=round(flips.n_samples[others].sum()))


def rule_lines(diff: Diff, say: Wording, most: int) -> Iterator[str]:
    """Give a heading, then a line for each of the heaviest rules, and then any remark."""
    found, trees = diff.disagreement, (diff.old, diff.new)
    has_missing = any(tree.spreads or tree.growth.incomplete for tree in trees)
    agree = "agree_if_complete" if has_missing else "agree"
    yield say("disagree" if found.rules else agree if found.is_complete else "undecided")
    for rule in found.rules[:most]:
        where = say("and").join(say.by_attribute(rule.conditions)) or say("always")
        samples = say.sample_count(round(rule.n_samples, 1) or rule.n_samples)
        samples = f"≈{samples}" if found.is_estimated else samples
        yield f"{where}: {transition_text(rule, diff.new, say, arrow='->')}  ({samples})"
    if found.rules and not found.is_complete:
        yield say("countless_rules")
    elif len(found.rules) > most:
        yield say("more_rules", n=len(found.rules) - most)
    elif found.is_complete and not found.rules and len(diff.samples.flips):
        yield say("own_cells")
