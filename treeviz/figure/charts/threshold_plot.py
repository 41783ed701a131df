"""The plot of a threshold: the samples along the attribute, and every threshold's score."""

import numpy as np

from treeviz.base.segments import Flags, Floats, Ints
from treeviz.figure.charts.axis import Axis
from treeviz.figure.charts.model import (
    Bin,
    Curve,
    Histogram,
    Mix,
    Scatter,
    Span,
    Step,
    ThresholdPlot,
    Tick,
    weight_of,
)
from treeviz.figure.charts.samples import NodeSamples
from treeviz.learn.workings.alternatives import Thresholds
from treeviz.learn.workings.candidate import Working
from treeviz.tree.candidates import Candidate

_MOST_STEPS = 120


def threshold_plot(
    samples: NodeSamples, chosen: Candidate, cut: float, rival: float | None
) -> ThresholdPlot:
    node, table = samples.node, samples.table
    at = table.schema.names.index(chosen.attribute)
    values = table.column(at)[samples.rows]
    known, missing = np.flatnonzero(~np.isnan(values)), np.flatnonzero(np.isnan(values))
    axis = Axis.of(values[known], cut)
    return ThresholdPlot(
        _scatter(samples, axis, values, cut, missing)
        if table.schema.is_regression
        else _histogram(samples, axis, values, known, missing),
        axis.ruler(table.schema.attributes[at].scale),
        Tick(axis.place(cut), node.branch_condition(0).value_text),
        Curve(_steps(Working(table, node, chosen), axis), rival),
        samples.say("chart_missing"),
    )


def _histogram(
    samples: NodeSamples, axis: Axis, values: Floats, known: Ints, missing: Ints
) -> Histogram:
    def counted(span: Span, mix: Mix) -> Bin:
        return Bin(span, mix, samples.say.rough_weight(weight_of(mix)))

    mixes = samples.mixes(known, axis.bins(values[known]), len(axis.spans))
    return Histogram(
        tuple(map(counted, axis.spans, mixes)),
        counted((0, 1), samples.mix(missing)) if len(missing) else None,
    )


def _scatter(
    samples: NodeSamples, axis: Axis, values: Floats, cut: float, missing: Ints
) -> Scatter:
    sides = np.flatnonzero(values <= cut), np.flatnonzero(values > cut)
    return Scatter(
        tuple(
            samples.cloud(side, axis.places(values[side]), branch)
            for side, branch in zip(sides, samples.node.children, strict=True)
        ),
        samples.cloud(missing, None, None) if len(missing) else None,
        samples.levels.ruler(samples.table.schema.target_scale),
    )


def _steps(working: Working, axis: Axis) -> tuple[Step, ...]:
    cuts = Thresholds(working)
    above = np.searchsorted(axis.distinct, cuts.thresholds, side="right")
    starts, ends = axis.places(axis.distinct[above - 1]), axis.places(axis.distinct[above])
    kept = _best_of_each_slice(starts, cuts.decreases, cuts.is_allowed)
    spans = zip(starts[kept].tolist(), ends[kept].tolist(), strict=True)
    return tuple(map(Step, spans, cuts.decreases[kept].tolist(), cuts.is_allowed[kept].tolist()))


def _best_of_each_slice(starts: Floats, scores: Floats, is_allowed: Flags) -> Ints:
    """Thresholds too close to tell apart are drawn as the best of them, so no peak is lost."""
    if len(starts) <= _MOST_STEPS:
        return np.arange(len(starts))
    slices = 2 * (starts * _MOST_STEPS).astype(int) + is_allowed
    best_first = np.argsort(-scores, kind="stable")
    return np.sort(best_first[np.unique(slices[best_first], return_index=True)[1]])
