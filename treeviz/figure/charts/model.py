"""A chart has every word and number decided. A position on an axis runs from 0 to 1."""

from typing import NamedTuple, TypeAlias

Span = tuple[float, float]
ColourWeights = tuple[tuple[int, float], ...]
"""These pairs give the weight of each colour of class that has any."""


class Tick(NamedTuple):
    position: float
    text: str
    tail: str = ""
    """At an end of the axis, this is the range of the values that are gathered there, if any."""


class AxisLabels(NamedTuple):
    ends: tuple[Tick, Tick]
    tails: tuple[Span, ...]
    """A tail is a stretch that holds far more of the axis than its width says."""


class ThresholdScore(NamedTuple):
    """All thresholds between two neighbouring values divide the rows alike, and so score alike."""

    span: Span
    score: float
    is_allowed: bool


class Bin(NamedTuple):
    span: Span
    weights: ColourWeights
    weight_text: str


class Histogram(NamedTuple):
    bins: tuple[Bin, ...]
    missing: Bin | None


class Dot(NamedTuple):
    position: float
    target: float
    """This is its position on the target's axis."""
    size: float
    """Its size is its weight, as a share of the heaviest dot's."""


class Dots(NamedTuple):
    dots: tuple[Dot, ...]
    mean: Tick | None
    colour: int


class Scatter(NamedTuple):
    sides: tuple[Dots, ...]
    missing: Dots | None
    target_axis: AxisLabels


class ThresholdPlot(NamedTuple):
    samples: Histogram | Scatter
    axis: AxisLabels
    threshold: Tick
    scores: tuple[ThresholdScore, ...]
    rival: float | None
    """This is the best score of another attribute, if it is measured as `scores` are."""
    missing_name: str
    case: Tick | None
    """This is the value of the highlighted row, if it comes here and has one."""


class Bar(NamedTuple):
    name: str
    weights: ColourWeights
    weight_text: str


class Bars(NamedTuple):
    bars: tuple[Bar, ...]
    case: int | None
    """The highlighted row belongs to the bar with this index."""


class Strips(NamedTuple):
    """Strips are a row of dots for each branch, where the target is a number."""

    names: tuple[str, ...]
    groups: tuple[Dots, ...]
    target_axis: AxisLabels
    case: int | None


Plot: TypeAlias = ThresholdPlot | Bars | Strips


class Chart(NamedTuple):
    """A chart's size does not depend on its plot, so a figure is fitted before any row is read."""

    branches: tuple[str, ...]
    """The branches name the chart's rows. A threshold's chart has none."""
    threshold: str
    mean: str
    """This is the node's mean, if the target is a number. Its branches' are about as long."""
    score: str
    rival: str
    """The rival is the best other attribute, with its score."""
    has_rival_line: bool
    has_case: bool = False
    """A highlighted row has a value here, which is written above the plot."""
    plot: Plot | None = None

    @property
    def is_regression(self) -> bool:
        return bool(self.mean)


def weight_of(weights: ColourWeights) -> float:
    return sum(weight for _, weight in weights)
