"""Each command takes its own mix of the groups of options."""

from typing import Annotated, Literal, TypedDict

from treeviz.options.drawing import (
    CardOptions,
    DrawOptions,
    PictureOptions,
    PositiveOptions,
    Stability,
    TitleOptions,
    ViewOptions,
    WordOptions,
)
from treeviz.options.learning import AlgorithmOptions, LearnOptions
from treeviz.options.option import Option
from treeviz.options.reading import ReadOptions


class SqlOptions(TypedDict, total=False):
    dialect: Annotated[
        Literal["duckdb", "sqlite", "postgres", "mysql", "spark"] | None,
        Option("The database that will run the SQL; mysql is for MariaDB too."),
    ]
    returns: Annotated[
        Literal["answer", "leaf", "probability"],
        Option("What the SQL gives; probability is that of --positive.", default="answer"),
    ]


class BuildOptions(ReadOptions, LearnOptions, total=False):
    pass


class FigureOptions(BuildOptions, DrawOptions, total=False):
    pass


class BytesOptions(FigureOptions, SqlOptions, total=False):
    pass


class ReportOptions(BuildOptions, ViewOptions, total=False):
    pass


class PrintOptions(ReportOptions, PositiveOptions, total=False):
    stability: Stability


class FormatOptions(TypedDict, total=False):
    format: Annotated[str | None, Option("The format, where no extension gives it.", "F")]


class ExplainOptions(ReportOptions, TitleOptions, FormatOptions, total=False):
    blank: Annotated[bool, Option("Write the exercise: the table, the task and cells to fill in.")]


class GradeOptions(ReadOptions, AlgorithmOptions, WordOptions, total=False):
    pass


class PredictOptions(BuildOptions, WordOptions, total=False):
    pass


class EvaluateOptions(
    BuildOptions, WordOptions, PositiveOptions, PictureOptions, FormatOptions, total=False
):
    curve: Annotated[
        Literal["errors", "roc", "gains"] | None,
        Option("The curve that a picture shows. With it, a .pdf is that curve alone."),
    ]


class RulesOptions(
    BuildOptions, PositiveOptions, WordOptions, SqlOptions, FormatOptions, total=False
):
    pass


class OutputOptions(FormatOptions, total=False):
    check: Annotated[bool, Option("Write nothing; exit 1 if an output is missing or stale.")]


class DiffOptions(BuildOptions, CardOptions, OutputOptions, total=False):
    pass


class RenderOptions(FigureOptions, SqlOptions, OutputOptions, total=False):
    steps: Annotated[
        bool,
        Option("Show the tree growing: a PDF, a PowerPoint deck, or numbered PNG or SVG files."),
    ]
