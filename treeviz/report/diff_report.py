"""A diff's report gives the changed decisions, whom they affect, and then the other changes."""

from collections.abc import Iterator

import numpy as np

from treeviz.analyse.diff.alignment import ChangeKind
from treeviz.analyse.diff.diff import Change, Diff
from treeviz.analyse.diff.samples import Flips
from treeviz.base.segments import Ints, groups_of
from treeviz.figure.diff.changes import (
    ARROW,
    ChangeWriter,
    is_weighted,
    settings,
    share_an_impurity,
    side_names,
    turn_text,
    verdict,
)
from treeviz.options.drawing import ViewOptions
from treeviz.report.document import Block, Grid, Heading, Paragraph, Tone
from treeviz.report.trace import report_writer
from treeviz.tree.records import NONE
from treeviz.tree.tree import Node
from treeviz.wording.method import kept_phrase
from treeviz.wording.wording import Wording, distance_text

_DECISIONS = 8
_NUMBERS = 3
_RULES = 8
_FLIP_GROUPS = 6
_ID_LENGTH = 160
_TONES: dict[ChangeKind, Tone] = {
    ChangeKind.REMOVED: "removed",
    ChangeKind.PRUNED: "removed",
    ChangeKind.ADDED: "added",
    ChangeKind.GROWN: "added",
}


def diff_report(diff: Diff, options: ViewOptions) -> Iterator[Block]:
    writer = _writer(diff, options)
    say = writer.say
    yield Heading(f"{side_names(diff, say)}: {verdict(diff, say)}", level=1)
    yield from map(Paragraph.of, settings(diff, say))
    if not diff.counts:
        return
    changed = diff.heaviest(np.flatnonzero(diff.kinds != NONE))
    is_numbers = diff.kinds[changed] == ChangeKind.NUMBERS.code
    decisions, most = changed[~is_numbers], options["cards"] or _DECISIONS
    for pair in diff.alignment.in_preorder(decisions[:most]).tolist():
        yield from _change(Change(diff, pair), writer)
    if len(decisions) > most:
        yield Heading(say("more_changes", n=len(decisions) - most))
    yield from consequences(diff, options)
    if is_numbers.any():
        yield from _new_numbers(diff, changed[is_numbers], options["cards"] or _NUMBERS, writer)


def consequences(diff: Diff, options: ViewOptions) -> Iterator[Block]:
    """Tell which samples' predictions changed, and by which rules the trees disagree."""
    yield from flip_blocks(diff, diff.flipped[0], options)
    yield from rule_blocks(diff, _writer(diff, options).say, options["cards"] or _RULES)


def _writer(diff: Diff, options: ViewOptions) -> ChangeWriter:
    return ChangeWriter(report_writer(diff.new.root, options, options["top"], _ID_LENGTH, diff.old))


def _new_numbers(diff: Diff, pairs: Ints, most: int, writer: ChangeWriter) -> Iterator[Block]:
    """Give a line each to a few nodes that decide as before, first those whose samples moved."""
    say = writer.say
    yield Heading(say("only_numbers", n=len(pairs)))
    listed = pairs[np.argsort(~diff.movements.has_movers[pairs], kind="stable")[:most]]
    for pair in diff.alignment.in_preorder(listed).tolist():
        change = Change(diff, pair)
        old, new = change.old, change.node
        assert old is not None
        facts = [_numbers(change, old, new, writer)]
        score = " / ".join(writer.headings(old, new))
        rows = writer.rows(old, new, writer.cards.top or 0)[0] if new.split else []
        # A loser's score is news only where the node's own numbers are the same.
        rows = [row for row in rows if row.wins or ARROW not in facts[0]]
        scores = (
            say("score_of", score=score, name=row.name, values=" / ".join(row.values))
            for row in rows
        )
        facts += [text for text in scores if ARROW in text]
        yield Paragraph.of(f"{say.path(change.path)} (#{new.number}): {'; '.join(facts)}")
        dispute = writer.cards.dispute(new)
        for line in filter(None, [dispute and f"! {dispute}", *writer.causes(change)]):
            yield Paragraph((line,), "item")
    if len(pairs) > most:
        yield Paragraph.of(say("more_changes", n=len(pairs) - most))


def _change(change: Change, writer: ChangeWriter) -> Iterator[Block]:
    say, old, new = writer.say, change.old, change.new
    where = say("change_at", kind=say(f"kind_{change.kind}"), path=say.path(change.path))
    number = f"#{change.node.number}"
    number = number if new else say("was_number", number=number)
    heading = f"{where} ({number}): {writer.decision(change)}"
    yield Heading(heading, tone=_TONES.get(change.kind, "changed"))
    if old is None or new is None:
        node = change.node
        facts = say.counts(node) or say.sample_count(node.n_samples)
        yield Paragraph.of(say.reason(node) if node.is_empty else facts)
    elif not (old.is_empty and new.is_empty):
        yield Paragraph.of(_numbers(change, old, new, writer))
    if old and new and (old.split or new.split):
        rows = writer.rows(old, new, writer.cards.top or 0)[0]
        own = kept_phrase(new) if new.is_kept else "chosen"
        if rows:
            yield Grid(
                (say("candidate"), *writer.headings(old, new), ""),
                [(row.name, *row.values, say(own) if row.wins else row.mark) for row in rows],
            )
    if new and (dispute := writer.cards.dispute(new)):
        yield Paragraph.of(f"! {dispute}")
    yield from map(Paragraph.of, (*writer.close_call(change), *writer.causes(change)))
    leaf = old if change.kind == ChangeKind.GROWN else new
    if leaf and change.kind in (ChangeKind.GROWN, ChangeKind.PRUNED, ChangeKind.LABEL):
        phrase = "was_leaf" if leaf is old else "leaf_because"
        yield Paragraph.of(say(phrase, label=say.answer(leaf), reason=say.reason(leaf)))


def _numbers(change: Change, old: Node, new: Node, writer: ChangeWriter) -> str:
    say = writer.say
    name = say.impurity_name(new.tree) if share_an_impurity(old.tree, new.tree) else say("entropy")
    facts = [f"{name} {writer.impurity(old, new)}"]
    if new.mean is None:
        facts.append(", ".join(writer.counts(change.diff, old, new).values()))
    elif change.kind != ChangeKind.MEAN:
        facts.insert(0, f"{say('card_mean')} {writer.mean(old, new)}")
    if new.mean is not None or is_weighted(old, new):
        facts.append(f"{say('samples')} {writer.samples(old, new)}")
    return "; ".join(facts)


def flip_blocks(diff: Diff, flips: Flips, options: ViewOptions) -> Iterator[Block]:
    writer = _writer(diff, options)
    say, named = writer.say, diff.vocabulary.prediction
    yield Heading(flip_count(diff, flips, say))
    if diff.disagreement.is_estimated and diff.unchecked:
        return
    groups = flip_groups(diff, flips)
    for group in map(flips.take, groups[:_FLIP_GROUPS]):
        turn = turn_text(named(group.old.item(0)), named(group.new.item(0)), diff.new, say)
        yield Paragraph.of(f"{turn}: {_flipped_ids(diff, group, writer)}")
    if others := sum(map(len, groups[_FLIP_GROUPS:])):
        yield Paragraph.of(say("more", n=others))
    if diff.unchecked:
        yield Paragraph.of(say("unchecked", n=diff.unchecked))


def flip_count(diff: Diff, flips: Flips, say: Wording) -> str:
    if diff.disagreement.is_estimated and diff.unchecked:
        return say("flips_unknown")
    if not diff.new.schema.is_regression:
        return say("flips", n=len(flips)) if len(flips) else say("no_flips")
    if not len(flips):
        return say("no_shifts")
    average = float(np.average(np.abs(flips.new - flips.old), weights=flips.weight))
    return say("shifts", n=len(flips), average=distance_text(average, diff.new, say))


def flip_groups(diff: Diff, flips: Flips) -> list[Ints]:
    """Group flips by their two predictions, the largest group or the furthest moved first."""
    was, now = (np.unique(each, return_inverse=True)[1] for each in (flips.old, flips.new))
    groups = groups_of((flips.is_old_row * len(flips) + was) * len(flips) + now)
    if not diff.new.schema.is_regression:
        return sorted(groups, key=len, reverse=True)
    distances = np.abs(flips.new - flips.old)
    return sorted(groups, key=lambda group: -distances[group[0]])


def _flipped_ids(diff: Diff, group: Flips, writer: ChangeWriter) -> str:
    tree, side = (diff.old, "old") if group.is_old_row[0] else (diff.new, "new")
    say, ids = writer.say, writer.ids(tree.samples, group.row)
    if diff.shared_samples.has_ids:
        return say("left_table", ids=ids) if side == "old" else ids
    phrase = "ids_in" if tree.schema.id_column else "rows_in"
    return say(phrase, ids=ids, side=say(side), n=len(group))


def rule_blocks(diff: Diff, say: Wording, most: int) -> Iterator[Block]:
    found = diff.disagreement
    if not found.rules:
        yield Heading(say("agree" if found.is_complete else "undecided"))
        if found.is_complete and len(diff.flipped[0]):
            yield Paragraph.of(say("own_cells"))
        return
    yield Heading(say("disagree"))
    for rule in found.rules[:most]:
        where = say.path(rule.conditions, None) if rule.conditions else say("always")
        samples = say.sample_count(round(rule.n_samples, 1) or rule.n_samples)
        samples = f"≈{samples}" if found.is_estimated else samples
        turn = turn_text(rule.old, rule.new, diff.new, say, arrow="->")
        yield Paragraph.of(f"{where}: {turn}  ({samples})")
    if not found.is_complete:
        yield Paragraph.of(say("countless_rules"))
    elif len(found.rules) > most:
        yield Paragraph.of(say("more_rules", n=len(found.rules) - most))
