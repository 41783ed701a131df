"""A node's samples are counted for its chart, along a threshold's axis or by branch."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from treeviz.base.segments import Flags, Floats, Ints
from treeviz.figure.card.writer import CardWriter
from treeviz.figure.charts.axis import Axis
from treeviz.figure.charts.model import (
    Bar,
    Bars,
    Bin,
    ColourWeights,
    Dot,
    Dots,
    Histogram,
    Scatter,
    Span,
    Strips,
    ThresholdPlot,
    ThresholdScore,
    Tick,
    weight_of,
)
from treeviz.figure.themes import COLOURED_CLASSES, FIRST_SHADE
from treeviz.learn.workings.alternatives import Thresholds, boosted_thresholds
from treeviz.learn.workings.candidate import Working
from treeviz.table.table import Table
from treeviz.tree.candidates import Candidate
from treeviz.tree.ties import ranked
from treeviz.tree.tree import Node
from treeviz.wording.wording import Wording

_MOST_DOTS = 220
# However light a branch, it keeps this many dots.
_FEWEST_DOTS = 12
# Multiples of this, less their integer part, fill the interval from 0 to 1 evenly.
_GOLDEN_RATIO = (5**0.5 - 1) / 2

_MOST_STEPS = 120

_MOST_ROWS = 10
_LONGEST_SET = 14


@dataclass(frozen=True, eq=False)
class NodeSamples:
    """A node's samples are counted by class or drawn as dots. `indices` pick some of them."""

    node: Node
    table: Table
    writer: CardWriter
    case: Table | None
    """This holds the highlighted row, if it reaches the node."""

    @property
    def say(self) -> Wording:
        return self.writer.say

    @cached_property
    def rows(self) -> Ints:
        return self.node.entries[0]

    @cached_property
    def weights(self) -> Floats:
        return self.node.entries[1]

    def weights_by_group(self, indices: Ints, groups: Ints, count: int) -> list[ColourWeights]:
        """Give the weight of each colour of class, in each of `count` groups."""
        palette = np.array([self.writer.target.colours[name] for name in self.table.schema.classes])
        colours, width = palette[self.table.samples.classes[self.rows[indices]]], palette.max() + 1
        weights = np.bincount(groups * width + colours, self.weights[indices], count * width)
        # Only the positive class has a shade. It comes first, as in a card's bar.
        order = sorted(range(width), key=lambda colour: colour < FIRST_SHADE)
        return [
            tuple((colour, group[colour]) for colour in order if group[colour])
            for group in weights.reshape(count, width).tolist()
        ]

    def class_weights(self, indices: Ints) -> ColourWeights:
        return self.weights_by_group(indices, np.zeros_like(indices), 1)[0]

    @cached_property
    def targets(self) -> Floats:
        return np.asarray(self.table.samples.targets)[self.rows]

    @cached_property
    def target_axis(self) -> Axis:
        return Axis.of(self.targets)

    def dots_of(self, indices: Ints, positions: Floats | None, branch: Node | None) -> Dots:
        """Without `positions`, the dots spread evenly. A `branch` gives the mean and colour."""
        heights = self.target_axis.positions(self.targets[indices])
        order = np.argsort(heights) if positions is None else np.lexsort((heights, positions))
        weights = self.weights[indices][order]
        most = max(round(_MOST_DOTS * weights.sum() / self.node.weight), _FEWEST_DOTS)
        kept, sizes = thinned(weights, len(weights) if len(self.rows) <= _MOST_DOTS else most)
        spread = (0.5 + np.arange(len(kept)) * _GOLDEN_RATIO) % 1
        across = spread if positions is None else positions[order[kept]]
        dots = map(Dot, across.tolist(), heights[order[kept]].tolist(), sizes.tolist())
        if branch is None or branch.mean is None or branch.is_empty:
            return Dots(tuple(dots), None, COLOURED_CLASSES)
        text = self.say.quantity(branch.tree, branch.mean)
        mean = Tick(self.target_axis.position(branch.mean), text)
        return Dots(tuple(dots), mean, self.writer.target.colour(branch))


def thinned(weights: Floats, most: int) -> tuple[Ints, Floats]:
    """Choose which samples to draw and how large: all, or those at even steps of weight."""
    kept = np.arange(len(weights))
    if len(weights) > most:
        totals = weights.cumsum()
        steps = (np.arange(most) + 0.5) * totals[-1] / most
        kept, hits = np.unique(np.searchsorted(totals, steps), return_counts=True)
        weights = hits.astype(float)
    return kept, weights / weights.max(initial=0)


def threshold_plot(
    samples: NodeSamples, chosen: Candidate, threshold: float, rival: float | None
) -> ThresholdPlot:
    """Plot the samples along the attribute, and the score of every threshold."""
    node, table = samples.node, samples.table
    at = table.schema.names.index(chosen.attribute)
    values = table.column(at)[samples.rows]
    known, missing = np.flatnonzero(~np.isnan(values)), np.flatnonzero(np.isnan(values))
    axis = Axis.of(values[known], threshold)
    scale, case = table.schema.attributes[at].scale, None
    if samples.case is not None and not np.isnan(value := samples.case.column(at).item()):
        case = Tick(axis.position(value), scale.text(value))
    return ThresholdPlot(
        _scatter(samples, axis, values, threshold, missing)
        if table.schema.is_regression
        else _histogram(samples, axis, values, known, missing),
        axis.labels(scale),
        Tick(axis.position(threshold), samples.say.threshold(node)),
        _threshold_scores(axis, *_tried(samples, chosen, values)),
        rival,
        samples.say("chart_missing"),
        case,
    )


def _histogram(
    samples: NodeSamples, axis: Axis, values: Floats, known: Ints, missing: Ints
) -> Histogram:
    def counted(span: Span, weights: ColourWeights) -> Bin:
        return Bin(span, weights, samples.say.rough_weight(weight_of(weights)))

    bins = samples.weights_by_group(known, axis.bins(values[known]), len(axis.spans))
    return Histogram(
        tuple(map(counted, axis.spans, bins)),
        counted((0, 1), samples.class_weights(missing)) if len(missing) else None,
    )


def _scatter(
    samples: NodeSamples, axis: Axis, values: Floats, threshold: float, missing: Ints
) -> Scatter:
    sides = np.flatnonzero(values <= threshold), np.flatnonzero(values > threshold)
    return Scatter(
        tuple(
            samples.dots_of(side, axis.positions(values[side]), branch)
            for side, branch in zip(sides, samples.node.children, strict=True)
        ),
        samples.dots_of(missing, None, None) if len(missing) else None,
        samples.target_axis.labels(samples.table.schema.target_scale),
    )


def _tried(samples: NodeSamples, chosen: Candidate, values: Floats) -> tuple[Floats, Floats, Flags]:
    """List every threshold, its score, and whether it is allowed."""
    boosting, gradients = samples.node.tree.growth.boosting, samples.table.gradients
    if boosting is None:
        tried = Thresholds(Working(samples.table, samples.node, chosen))
        return tried.thresholds, tried.decreases, tried.is_allowed
    if gradients is None or not boosting.has_gradients:
        return np.empty(0), np.empty(0), np.empty(0, dtype=bool)
    min_leaf = samples.node.tree.growth.min_leaf
    return boosted_thresholds(values, gradients[:, samples.rows], boosting, min_leaf)


def _threshold_scores(
    axis: Axis, thresholds: Floats, scores: Floats, is_allowed: Flags
) -> tuple[ThresholdScore, ...]:
    above = np.searchsorted(axis.distinct, thresholds, side="right")
    starts, ends = axis.positions(axis.distinct[above - 1]), axis.positions(axis.distinct[above])
    kept = _best_of_each_slice(starts, scores, is_allowed)
    spans = zip(starts[kept].tolist(), ends[kept].tolist(), strict=True)
    return tuple(map(ThresholdScore, spans, scores[kept].tolist(), is_allowed[kept].tolist()))


def _best_of_each_slice(starts: Floats, scores: Floats, is_allowed: Flags) -> Ints:
    """Thresholds too close to tell apart are drawn as the best of them, so no peak is lost."""
    if len(starts) <= _MOST_STEPS:
        return np.arange(len(starts))
    slices = 2 * (starts * _MOST_STEPS).astype(int) + is_allowed
    best_first = np.argsort(-scores, kind="stable")
    return np.sort(best_first[np.unique(slices[best_first], return_index=True)[1]])


class BranchRow(NamedTuple):
    name: str
    branches: list[Node]


def branch_rows(node: Node, say: Wording) -> list[BranchRow]:
    """Each branch has a row. Where they are too many, the lightest share the last."""
    children = node.children
    if len(children) <= _MOST_ROWS:
        return [BranchRow(_name(child, say), [child]) for child in children]
    filled = [child.branch for child in children if not child.is_empty]
    own = set(ranked([child.weight for child in children], filled)[: _MOST_ROWS - 1])
    rest = [child for child in children if child.branch not in own]
    rows = [BranchRow(_name(child, say), [child]) for child in children if child.branch in own]
    return [*rows, BranchRow(say("more", n=len(rest)), rest)]


def _name(branch: Node, say: Wording) -> str:
    """A long set of values is given by its first. The branch itself names them all."""
    name, values = say.branch(branch), branch.condition and branch.condition.value
    if len(name) > _LONGEST_SET and isinstance(values, tuple) and len(values) > 1:
        return f"{say.name(values[0])} +{len(values) - 1}"
    return name


def branch_plot(samples: NodeSamples) -> Bars | Strips:
    """Plot a row for each branch of a category, and one for missing values."""
    node, say, tree = samples.node, samples.say, samples.node.tree
    rows = branch_rows(node, say)

    def branches_of(table: Table, indices: Ints) -> Ints:
        split = np.full(len(indices), tree.split_rows[node.index])
        return tree.splits.branches(table, indices, split)

    taken, case = branches_of(samples.table, samples.rows), None
    if samples.case is not None:
        row_of = {child.branch: at for at, row in enumerate(rows) for child in row.branches}
        case = row_of.get(branches_of(samples.case, np.arange(1)).item())
    members: list[Ints] = [
        np.flatnonzero(np.isin(taken, [child.branch for child in row.branches])) for row in rows
    ]
    if len(missing := np.flatnonzero(taken < 0)):
        rows.append(BranchRow(say("missing_or_new" if len(node.stopped[0]) else "missing"), []))
        members.append(missing)
    names = tuple(row.name for row in rows)
    if not tree.schema.is_regression:
        bars = list(map(samples.class_weights, members))
        counts = [say.rough_weight(weight_of(bar)) for bar in bars]
        # Bars that hold just the samples of the cards below must give the same numbers.
        if not (len(missing) or tree.samples.is_weighted):
            counts = [samples.writer.size(row.branches) for row in rows]
        return Bars(tuple(map(Bar, names, bars, counts)), case)
    groups = (
        samples.dots_of(indices, None, row.branches[0] if len(row.branches) == 1 else None)
        for row, indices in zip(rows, members, strict=True)
    )
    return Strips(names, tuple(groups), samples.target_axis.labels(tree.schema.target_scale), case)
