"""Every option, declared once: each is a command-line flag, a keyword and a docs option."""

import math
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from numbers import Integral, Real
from typing import (
    TYPE_CHECKING,
    Annotated,
    Any,
    Literal,
    TypeAlias,
    TypedDict,
    TypeVar,
    cast,
    get_args,
    get_origin,
    get_type_hints,
)

from treeviz.errors import TreevizError, listed, quoted, suggestion

FilePath: TypeAlias = str | os.PathLike[str]
if TYPE_CHECKING:
    from pandas import DataFrame

    Data: TypeAlias = FilePath | DataFrame
else:
    Data = object

MAX_CARDS = 10_000
Criterion = Literal["gain", "gain-ratio", "gini"]


@dataclass(frozen=True)
class Option:
    help: str
    metavar: str | None = None
    default: Any = None
    least: float = 0
    most: float = math.inf
    # Filled in from the declaration by `declared`.
    name: str = ""
    group: str = ""
    kind: type = str
    choices: tuple[str, ...] = ()

    @property
    def flag(self) -> str:
        return "--" + self.name.replace("_", "-")

    def checked(self, value: Any) -> Any:
        if value is None:
            return self.default
        if self.choices:
            if value not in self.choices:
                raise self._refusal(f"one of {listed(self.choices)}", value)
            return value
        if self.kind is list:
            many = isinstance(value, str) or not hasattr(value, "__iter__")
            return (str(value),) if many else tuple(map(str, value))
        if self.kind in (int, float):
            fits = isinstance(value, Integral if self.kind is int else Real)
            if not (fits and self.least <= value <= self.most and value < math.inf):
                span = "up" if self.most == math.inf else f"to {self.most:,}"
                number = "a whole number" if self.kind is int else "a number"
                raise self._refusal(f"{number} from {self.least} {span}", value)
        return value if self.kind is object else self.kind(value)

    def _refusal(self, wanted: str, value: object) -> TreevizError:
        return TreevizError(f"{self.flag} takes {wanted}, not {quoted(value)}.")


class FileOptions(TypedDict, total=False):
    """Files"""

    encoding: Annotated[str | None, Option("The file's encoding, such as gbk.", "NAME")]
    sep: Annotated[str | None, Option("What separates cells: a character, tab or space.", "CHAR")]
    no_header: Annotated[bool, Option("The first row is data; columns are named A, B, C...")]
    sheet: Annotated[str | int | None, Option("A workbook's sheet: its name, or 1, 2...", "SHEET")]


class ReadOptions(FileOptions, total=False):
    """Columns"""

    target: Annotated[str | None, Option("The column of classes; the last by default.", "COLUMN")]
    id: Annotated[str | None, Option("The column of sample IDs.", "COLUMN")]
    no_id: Annotated[bool, Option("No column holds IDs: number the rows from 1.")]
    weight: Annotated[str | None, Option("The column of row weights.", "COLUMN")]
    no_weight: Annotated[bool, Option("No column holds weights, whatever its name.")]
    attributes: Annotated[Sequence[str], Option("Use only these columns as candidates.", "COLUMNS")]
    ignore: Annotated[Sequence[str], Option("Leave these columns out.", "COLUMNS")]
    numeric: Annotated[Sequence[str], Option("Split these columns at thresholds.", "COLUMNS")]
    categorical: Annotated[Sequence[str], Option("Give these a branch per value.", "COLUMNS")]
    missing: Annotated[
        Sequence[str], Option("Cells that mean missing, beside ? and blank.", "TEXT")
    ]
    fold_case: Annotated[bool, Option("Values that differ only in letter case are one.")]
    keep_case: Annotated[bool, Option("Values that differ in letter case stay apart.")]


class LearnOptions(TypedDict, total=False):
    """Learning"""

    criterion: Annotated[Criterion, Option("The score that picks a split.", default="gain")]
    prefer: Annotated[Sequence[str], Option("Attributes that win ties, in order.", "COLUMNS")]
    max_depth: Annotated[int | None, Option("Grow at most this many splits deep.", "N")]
    min_split: Annotated[float, Option("Split only nodes with this many samples.", "N", 0)]
    min_gain: Annotated[float, Option("Split only for at least this gain.", "BITS", 0)]
    prune: Annotated[
        Literal["balanced", "pre", "post"] | None,
        Option("Leave evenly mixed nodes unsplit, or prune against --validation."),
    ]
    validation: Annotated[Data | None, Option("The rows that judge pre- or post-pruning.", "FILE")]


class BuildOptions(ReadOptions, LearnOptions, total=False):
    pass


class ViewOptions(TypedDict, total=False):
    """What to show"""

    depth: Annotated[int | None, Option("Show this many levels below the top node.", "N")]
    node: Annotated[int | None, Option("Start at the node with this number.", "N", least=1)]
    cards: Annotated[
        int | None,
        Option("Show at most this many nodes; a figure has 60.", "N", least=1, most=MAX_CARDS),
    ]
    top: Annotated[int | None, Option("List this many candidates at a node.", "N", least=1)]
    lang: Annotated[Literal["en", "zh"], Option("The language of the wording.", default="en")]
    precision: Annotated[int, Option("Decimals of entropy and gains.", "N", 3, most=12)]


class DrawOptions(ViewOptions, total=False):
    """Drawing"""

    detail: Annotated[
        Literal["full", "compact", "minimal"], Option("How much a card says.", default="full")
    ]
    highlight: Annotated[str | int | None, Option("Mark this sample's way to its leaf.", "ID")]
    direction: Annotated[
        Literal["down", "right"], Option("The way the tree grows on the page.", default="down")
    ]
    theme: Annotated[
        Literal["default", "print", "dark"],
        Option("The colours; print is pure greyscale.", default="default"),
    ]
    title: Annotated[str | None, Option("A heading in place of the target's name.", "TEXT")]
    rows: Annotated[bool, Option("Put the table's own cells in an .html page.")]
    dpi: Annotated[int, Option("Dots per inch of a PNG.", "N", 192, least=10, most=2400)]


class FigureOptions(BuildOptions, DrawOptions, total=False):
    pass


class ReportOptions(BuildOptions, ViewOptions, total=False):
    pass


class FormatOptions(TypedDict, total=False):
    """Output"""

    format: Annotated[str | None, Option("The format, where no extension gives it.", "F")]


class ExplainOptions(ReportOptions, FormatOptions, total=False):
    pass


class OutputOptions(FormatOptions, total=False):
    """Output"""

    check: Annotated[bool, Option("Write nothing; exit 1 if an output is missing or stale.")]


class RenderOptions(FigureOptions, OutputOptions, total=False):
    pass


_GROUPS = (
    FileOptions,
    ReadOptions,
    LearnOptions,
    ViewOptions,
    DrawOptions,
    FormatOptions,
    OutputOptions,
)
_OPPOSITES = (("id", "no_id"), ("weight", "no_weight"), ("fold_case", "keep_case"))
Options = TypeVar("Options", bound=Mapping[str, object])


@cache
def declared(options: type) -> dict[str, Option]:
    """The options of one of the classes above, by keyword."""
    return {name: _completed(name, hint) for name, hint in _hints(options).items()}


def _hints(options: type) -> dict[str, Any]:
    return get_type_hints(options, include_extras=True)


def _completed(name: str, hint: Any) -> Option:
    annotation, option = get_args(hint)
    group = next(str(group.__doc__) for group in _GROUPS if name in group.__annotations__)
    option = replace(option, name=name, group=group)
    if get_origin(annotation) is Sequence:
        return replace(option, kind=list, default=())
    if annotation is bool:
        return replace(option, kind=bool, default=False)
    if type(None) in get_args(annotation):
        annotation = get_args(annotation)[0]
    if get_origin(annotation) is Literal:
        return replace(option, choices=get_args(annotation))
    return replace(option, kind=annotation)


def resolve(options: type[Options], given: Mapping[str, Any]) -> Options:
    """Check the given keywords, and add the default of every other."""
    known = declared(options)
    for name in given.keys() - known.keys():
        raise TreevizError(f"there is no option {quoted(name)}. {suggestion(name, known)}")
    for one, other in _OPPOSITES:
        if given.get(one) and given.get(other):
            raise TreevizError(f"{known[one].flag} and {known[other].flag} contradict each other.")
    return cast(Options, {name: option.checked(given.get(name)) for name, option in known.items()})


def only(options: type[Options], given: Mapping[str, Any]) -> Options:
    return cast(Options, {name: given[name] for name in declared(options) if name in given})


def changed(options: type, resolved: Mapping[str, Any]) -> list[Option]:
    """Those of a class's options that are not at their defaults."""
    return [
        option
        for name, option in declared(options).items()
        if (
            resolved[name] is not None
            if option.default is None
            else resolved[name] != option.default
        )
    ]


def split_lists(items: Sequence[str], whole: Sequence[str] = ()) -> list[str]:
    """Open up `a,b` lists, except for names that have a comma of their own."""
    return [
        part.strip()
        for item in items
        for part in ([item] if item in whole else item.replace("，", ",").split(","))
        if part.strip()
    ]
