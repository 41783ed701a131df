"""What a chart shows, with every word and number decided. A place on an axis runs from 0 to 1."""

from typing import NamedTuple, TypeAlias

Span = tuple[float, float]
Mix = tuple[tuple[int, float], ...]
"""The weight of each colour of class that has any."""


class Tick(NamedTuple):
    place: float
    text: str


class End(NamedTuple):
    place: float
    text: str
    tail: str
    """The range of the values that are gathered at this end, if any are."""


class Ruler(NamedTuple):
    ends: tuple[End, End]
    tails: tuple[Span, ...]
    """The stretches that hold far more of the axis than their width says."""


class Step(NamedTuple):
    """All thresholds between two neighbouring values divide the rows alike, and so score alike."""

    span: Span
    score: float
    is_allowed: bool


class Curve(NamedTuple):
    steps: tuple[Step, ...]
    rival: float | None
    """The best score of another attribute, where it is measured as the steps are."""


class Bin(NamedTuple):
    span: Span
    mix: Mix
    weight_text: str


class Histogram(NamedTuple):
    bins: tuple[Bin, ...]
    missing: Bin | None


class Dot(NamedTuple):
    place: float
    level: float
    """Its place on the target's axis."""
    size: float
    """Its weight, as a share of the heaviest dot's."""


class Cloud(NamedTuple):
    dots: tuple[Dot, ...]
    mean: Tick | None
    colour: int


class Scatter(NamedTuple):
    sides: tuple[Cloud, ...]
    missing: Cloud | None
    levels: Ruler


class ThresholdPlot(NamedTuple):
    samples: Histogram | Scatter
    ruler: Ruler
    cut: Tick
    curve: Curve
    missing_name: str


class Bar(NamedTuple):
    name: str
    mix: Mix
    weight_text: str


class Bars(NamedTuple):
    bars: tuple[Bar, ...]


class Strips(NamedTuple):
    """A row of points for each branch, where the target is a number."""

    names: tuple[str, ...]
    clouds: tuple[Cloud, ...]
    levels: Ruler


Plot: TypeAlias = ThresholdPlot | Bars | Strips


class Chart(NamedTuple):
    """Its size does not depend on its plot, so a figure is fitted before any row is read."""

    branches: tuple[str, ...]
    """The names of its rows, or none for a threshold."""
    cut: str
    mean: str
    """The node's own where the target is a number. Its branches' are about as long."""
    score: str
    rival: str
    """The best other attribute and its score."""
    has_rival_line: bool
    plot: Plot | None = None

    @property
    def is_regression(self) -> bool:
        return bool(self.mean)


def weight_of(mix: Mix) -> float:
    return sum(weight for _, weight in mix)
