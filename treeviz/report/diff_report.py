"""A diff in words: the verdict, the changes, and whom they concern."""

from collections.abc import Iterator

import numpy as np

from treeviz.analyse.diff.alignment import Kind
from treeviz.analyse.diff.change import Change
from treeviz.analyse.diff.diff import Diff
from treeviz.base.segments import Ints, groups_of
from treeviz.figure.change_wording import ChangeWriter, becomes, settings, side_names, verdict
from treeviz.options.drawing import ViewOptions
from treeviz.report.document import Block, Grid, Heading, Paragraph, Tone
from treeviz.report.trace import report_writer
from treeviz.tree.columns import NONE
from treeviz.wording.wording import Wording

_DECISIONS = 8
_NUMBERS = 2
_RULES = 8
_FLIP_GROUPS = 6
_ID_ROOM = 160
_TONES: dict[Kind, Tone] = {
    Kind.REMOVED: "removed",
    Kind.PRUNED: "removed",
    Kind.ADDED: "added",
    Kind.GROWN: "added",
    Kind.NUMBERS: "strong",
}


def diff_report(diff: Diff, options: ViewOptions) -> Iterator[Block]:
    writer = ChangeWriter(report_writer(diff.new.root, options, options["top"], _ID_ROOM, diff.old))
    say = writer.say
    yield Heading(f"{side_names(diff, say)}: {verdict(diff, say)}", level=1)
    yield from map(Paragraph.of, settings(diff, say))
    if not diff.counts:
        return
    pairs = _listed_pairs(diff, options["cards"])
    for pair in diff.alignment.in_preorder(pairs).tolist():
        yield from _change(Change(diff, pair), writer)
    if others := sum(diff.counts.values()) - len(pairs):
        yield Heading(say("more_changes", n=others))
    yield from _flips(diff, writer)
    yield from _rules(diff, say, options["cards"] or _RULES)


def _listed_pairs(diff: Diff, most: int | None) -> Ints:
    """The heaviest changed decisions, and a few changes of numbers: first, where samples moved."""
    changed = np.flatnonzero(diff.kinds != NONE)
    changed = changed[np.argsort(-diff.alignment.weights[changed].round(9), kind="stable")]
    is_numbers = diff.kinds[changed] == Kind.NUMBERS.code
    decisions, numbers = changed[~is_numbers], changed[is_numbers]
    numbers = numbers[np.argsort(~diff.movements.has_movers[numbers], kind="stable")]
    if most is not None:
        return np.concatenate([decisions, numbers])[:most]
    decisions = decisions[:_DECISIONS]
    return np.concatenate([decisions, numbers[: max(_NUMBERS, _DECISIONS - len(decisions))]])


def _change(change: Change, writer: ChangeWriter) -> Iterator[Block]:
    say, old, new = writer.say, change.old, change.new
    where = say("change_at", kind=say(f"kind_{change.kind}"), path=say.path(change.path))
    number = f"#{change.node.number}"
    number = number if new else say("was_number", number=number)
    heading = f"{where} ({number}): {writer.decision(change)}"
    yield Heading(heading, tone=_TONES.get(change.kind, "changed"))
    if old is None or new is None:
        yield Paragraph.of(say.counts(change.node) or say.reason(change.node))
    elif not (old.is_empty and new.is_empty):
        counts = ", ".join(writer.counts(change.diff, old, new).values())
        yield Paragraph.of(f"{say('entropy')} {writer.entropy(old, new)}; {counts}")
    if old and new:
        rows = writer.rows(old, new, writer.cards.top or 0)[0]
        if rows:
            yield Grid(
                (say("candidate"), *writer.headings(old, new), ""),
                [(row.name, *row.values, say("chosen") if row.wins else row.mark) for row in rows],
            )
    yield from map(Paragraph.of, writer.causes(change))
    leaf = old if change.kind == Kind.GROWN else new
    if leaf and change.kind in (Kind.GROWN, Kind.PRUNED, Kind.LABEL):
        phrase = "was_leaf" if leaf is old else "leaf_because"
        yield Paragraph.of(say(phrase, label=say.label(leaf.label), reason=say.reason(leaf)))


def _flips(diff: Diff, writer: ChangeWriter) -> Iterator[Block]:
    say, flips, classes = writer.say, diff.flipped[0], diff.vocabulary.classes
    if diff.disagreement.is_estimated and diff.unchecked:
        yield Heading(say("flips_unknown"))
        return
    yield Heading(say("flips", n=len(flips)) if len(flips) else say("no_flips"))
    keys = (flips.is_old_row * len(classes) + flips.old_label) * len(classes) + flips.new_label
    groups = sorted(groups_of(keys), key=len, reverse=True)
    for group in map(flips.take, groups[:_FLIP_GROUPS]):
        tree, side = (diff.old, "old") if group.is_old_row[0] else (diff.new, "new")
        ids = writer.ids(tree.samples, group.row)
        if group.is_old_row[0] and diff.shared_samples.has_ids:
            ids = say("left_table", ids=ids)
        elif not diff.shared_samples.has_ids:
            ids = say(
                "ids_in" if tree.schema.id_column else "rows_in",
                ids=ids,
                side=say(side),
                n=len(group),
            )
        was, now = (say.label(classes[label[0]]) for label in (group.old_label, group.new_label))
        yield Paragraph.of(f"{becomes(was, now)}: {ids}")
    if others := sum(map(len, groups[_FLIP_GROUPS:])):
        yield Paragraph.of(say("more", n=others))
    if diff.unchecked:
        yield Paragraph.of(say("unchecked", n=diff.unchecked))


def _rules(diff: Diff, say: Wording, most: int) -> Iterator[Block]:
    found = diff.disagreement
    if not found.rules:
        yield Heading(say("agree" if found.is_complete else "undecided"))
        if found.is_complete and len(diff.flipped[0]):
            yield Paragraph.of(say("own_cells"))
        return
    yield Heading(say("disagree"))
    for rule in found.rules[:most]:
        where = say.path(rule.conditions, None) if rule.conditions else say("always")
        weight = say.sample_count(round(rule.weight, 1) or rule.weight)
        weight = f"≈{weight}" if found.is_estimated else weight
        yield Paragraph.of(f"{where}: {say.label(rule.old)} -> {say.label(rule.new)}  ({weight})")
    if not found.is_complete:
        yield Paragraph.of(say("countless_rules"))
    elif len(found.rules) > most:
        yield Paragraph.of(say("more_rules", n=len(found.rules) - most))
