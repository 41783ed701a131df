"""Each option is declared here in its group, and each command takes a mix of the groups."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Literal, Protocol, TypeAlias, TypedDict

from treeviz.base.files import FilePath
from treeviz.options.option import Option

if TYPE_CHECKING:
    from pandas import DataFrame

    class ArrowFrame(Protocol):
        """This is a frame of polars or Arrow, or a DuckDB query."""

        def __arrow_c_stream__(self) -> object: ...

    class LazyFrame(Protocol):
        def collect(self) -> object: ...

    Data: TypeAlias = FilePath | DataFrame | ArrowFrame | LazyFrame
else:
    Data = object

Algorithm = Literal["id3", "c4.5", "cart"]
CriterionName = Literal["gain", "gain-ratio", "gini"]
SplitKind = Literal["multiway", "binary"]
PruneMethod = Literal["balanced", "pre", "post", "errors", "cost"]
LANGUAGES = {"en": "english", "zh": "chinese"}
"""Each language's code, and the name of its catalogue in wording/."""
MAX_CARDS = 10_000
Stability = Annotated[
    bool, Option("Show how often each candidate would win if the data were resampled.")
]


class FileOptions(TypedDict, total=False):
    encoding: Annotated[str | None, Option("The file's encoding, such as gbk.", "NAME")]
    sep: Annotated[str | None, Option("What separates cells: a character, tab or space.", "CHAR")]
    no_header: Annotated[bool, Option("The first row is data; columns are named A, B, C...")]
    sheet: Annotated[str | int | None, Option("A workbook's sheet: its name, or 1, 2...", "SHEET")]
    range: Annotated[str | None, Option("The cells that hold the table, such as B3:F20.", "CELLS")]
    decimal: Annotated[
        Literal["point", "comma"] | None, Option("The decimal mark: 1,234.5 or 1.234,5.")
    ]


class ReadOptions(FileOptions, total=False):
    target: Annotated[str | None, Option("The column to predict; the last by default.", "COLUMN")]
    id: Annotated[str | None, Option("The column of sample IDs.", "COLUMN")]
    no_id: Annotated[bool, Option("No column holds IDs: number the rows from 1.")]
    count: Annotated[str | None, Option("The column of how many samples each row is.", "COLUMN")]
    weight: Annotated[str | None, Option("The column of how much each row matters.", "COLUMN")]
    no_weight: Annotated[bool, Option("No column holds counts or weights, whatever its name.")]
    attributes: Annotated[Sequence[str], Option("Use only these columns as candidates.", "COLUMNS")]
    ignore: Annotated[Sequence[str], Option("Leave these columns out.", "COLUMNS")]
    numeric: Annotated[Sequence[str], Option("Read these as numbers, the target too.", "COLUMNS")]
    categorical: Annotated[Sequence[str], Option("Give these a branch per value.", "COLUMNS")]
    missing: Annotated[
        Sequence[str], Option("Cells that mean missing, beside ? and blank.", "TEXT")
    ]
    fold_case: Annotated[bool, Option("Values that differ only in letter case are one.")]
    keep_case: Annotated[bool, Option("Values that differ in letter case stay apart.")]


# These are all that it takes to judge a split or a leaf.
class AlgorithmOptions(TypedDict, total=False):
    algorithm: Annotated[
        Algorithm, Option("Sets --criterion, --splits, --min-leaf and --prune.", default="id3")
    ]
    criterion: Annotated[CriterionName | None, Option("The score that picks a split.")]
    splits: Annotated[SplitKind | None, Option("A branch for each category, or two sets of them.")]
    root: Annotated[str | None, Option('Force the first split: Age, or "Age <= 30".', "SPLIT")]
    max_depth: Annotated[int | None, Option("Grow at most this many splits deep.", "N")]
    min_split: Annotated[float, Option("Split only nodes with this many samples.", "N", 0)]
    min_leaf: Annotated[float | None, Option("Two branches must get this many samples.", "N")]
    min_gain: Annotated[float, Option("Split only for at least this gain.", "GAIN", 0)]
    prune: Annotated[
        Literal["none", "balanced", "pre", "post", "errors", "cost"] | None,
        Option("How to cut the tree back; pre and post need --validation."),
    ]
    confidence: Annotated[
        float | None,
        Option("For --prune errors: 0.25, or lower to cut more.", "C", least=1e-9, most=0.5),
    ]
    class_weight: Annotated[
        object, Option("How much each class matters: balanced, or as in bad=5,good=1.", "WEIGHTS")
    ]


class LearnOptions(AlgorithmOptions, total=False):
    model: Annotated[
        object, Option("A saved or written tree, or a model of XGBoost or LightGBM.", "FILE")
    ]
    tree: Annotated[
        int | None, Option("Which tree of a --model that has many, from 0.", "N", least=-math.inf)
    ]
    imitate: Annotated[bool, Option("Grow a small tree on the predictions of the --model.")]
    prefer: Annotated[Sequence[str], Option("Attributes that win ties, in order.", "COLUMNS")]
    validation: Annotated[Data | None, Option("The rows that judge pre- or post-pruning.", "FILE")]
    alpha: Annotated[
        float | None, Option("For --prune cost: a leaf's cost, or else folds choose it.", "A")
    ]
    folds: Annotated[int, Option("Folds of cross-validation.", "N", 10, least=2, most=1000)]
    seed: Annotated[
        int, Option("Another number shuffles the folds differently.", "N", 0, most=2**32 - 1)
    ]


class WordOptions(TypedDict, total=False):
    lang: Annotated[
        str, Option("The language of the wording.", default="en", choices=(*LANGUAGES,))
    ]
    precision: Annotated[int, Option("Decimals of entropy and gains.", "N", 3, most=12)]
    class_names: Annotated[
        object, Option("Show classes by other names, as in 0=died,1=survived.", "OLD=NEW,...")
    ]


class PositiveOptions(TypedDict, total=False):
    positive: Annotated[object, Option("The class that matters, whose rate is shown.", "CLASS")]


class ViewOptions(WordOptions, total=False):
    depth: Annotated[int | None, Option("Show this many levels below the top node.", "N")]
    node: Annotated[int | None, Option("Start at the node with this number.", "N", least=1)]
    cards: Annotated[
        int | None,
        Option(
            "Show at most this many nodes, however large the figure.", "N", least=1, most=MAX_CARDS
        ),
    ]
    top: Annotated[int | None, Option("List this many candidates at a node.", "N", least=1)]


class TitleOptions(TypedDict, total=False):
    title: Annotated[str | None, Option("A heading instead of the target's name.", "TEXT")]


class PictureOptions(TitleOptions, total=False):
    theme: Annotated[
        Literal["default", "print", "dark", "auto"],
        Option(
            "The colours; print is pure greyscale, and auto follows the page.", default="default"
        ),
    ]
    dpi: Annotated[int, Option("Dots per inch of a PNG.", "N", 192, least=10, most=2400)]


class CardOptions(ViewOptions, PictureOptions, total=False):
    colors: Annotated[
        object, Option("Give classes colours, as in yes=green,no=#c00.", "CLASS=COLOR,...")
    ]
    page: Annotated[
        str | None,
        Option("Fit a4, a4-landscape, letter, a slide, or centimetres as in 16x10.", "PAGE"),
    ]
    detail: Annotated[
        Literal["full", "compact", "summary", "minimal"] | None,
        Option("How much a card says; full, unless --page needs less."),
    ]
    charts: Annotated[bool, Option("Draw on each split a chart of why it was made.")]
    direction: Annotated[
        Literal["down", "right"] | None,
        Option("Where the tree grows; down, unless it fits --page better to the right."),
    ]
    rows: Annotated[bool, Option("Put the table's own cells in an .html page.")]


# These are for one tree, and a diff does not take them.
class DrawOptions(CardOptions, PositiveOptions, total=False):
    layout: Annotated[
        Literal["tree", "outline"],
        Option("Cards, or a row for each node and a column for each attribute.", default="tree"),
    ]
    highlight: Annotated[str | int | None, Option("Mark this sample's path to its leaf.", "ID")]
    case: Annotated[
        object, Option('Mark the path of a new row, as in "Outlook=Sunny, Wind=Weak".', "TEXT")
    ]
    stability: Stability


class SqlOptions(TypedDict, total=False):
    dialect: Annotated[
        Literal["duckdb", "sqlite", "postgres", "mysql", "spark"] | None,
        Option("The database that will run the SQL; mysql is for MariaDB too."),
    ]
    returns: Annotated[
        Literal["answer", "leaf", "probability"],
        Option("What the SQL gives; probability is that of --positive.", default="answer"),
    ]


class BuildOptions(ReadOptions, LearnOptions):
    """These make a tree of a table. Most commands take them, and add their own."""


class FigureOptions(BuildOptions, DrawOptions):
    """`show` and the docs plugins take these."""


class BytesOptions(FigureOptions, SqlOptions):
    """`draw` takes these."""


class PrintOptions(BuildOptions, ViewOptions, PositiveOptions, total=False):
    stability: Stability


class FormatOptions(TypedDict, total=False):
    format: Annotated[str | None, Option("The format, where no extension gives it.", "F")]


class ExplainOptions(BuildOptions, ViewOptions, TitleOptions, FormatOptions, total=False):
    blank: Annotated[bool, Option("Write the exercise: the table, the task and cells to fill in.")]


class GradeOptions(ReadOptions, AlgorithmOptions, WordOptions):
    """`grade` takes these."""


class PredictOptions(BuildOptions, WordOptions):
    """`predict` takes these."""


class EvaluateOptions(
    BuildOptions, WordOptions, PositiveOptions, PictureOptions, FormatOptions, total=False
):
    curve: Annotated[
        Literal["errors", "roc", "gains"] | None,
        Option("The curve that a picture shows. With it, a .pdf is that curve alone."),
    ]


class RulesOptions(BuildOptions, PositiveOptions, WordOptions, SqlOptions, FormatOptions):
    """`rules` takes these."""


class OutputOptions(FormatOptions, total=False):
    check: Annotated[bool, Option("Write nothing; exit 1 if an output is missing or stale.")]


class DiffOptions(BuildOptions, CardOptions, OutputOptions):
    """The command `diff` takes these."""


class RenderOptions(FigureOptions, SqlOptions, OutputOptions, total=False):
    steps: Annotated[
        bool,
        Option("Show the tree growing: a PDF, a PowerPoint deck, or numbered PNG or SVG files."),
    ]
