"""The options that each command takes."""

from typing import (
    Annotated,
    TypedDict,
)

from treeviz.options.drawing import (
    CardOptions,
    DrawOptions,
    PictureOptions,
    ViewOptions,
    WordOptions,
)
from treeviz.options.learning import LearnOptions
from treeviz.options.option import Option
from treeviz.options.reading import ReadOptions
from treeviz.options.sql import SqlOptions


class BuildOptions(ReadOptions, LearnOptions, total=False):
    pass


class FigureOptions(BuildOptions, DrawOptions, total=False):
    pass


class BytesOptions(FigureOptions, SqlOptions, total=False):
    pass


class ReportOptions(BuildOptions, ViewOptions, total=False):
    pass


class FormatOptions(TypedDict, total=False):
    """Output"""

    format: Annotated[str | None, Option("The format, where no extension gives it.", "F")]


class ExerciseOptions(TypedDict, total=False):
    """Output"""

    blank: Annotated[bool, Option("Write the exercise: the table, the task and cells to fill in.")]


class ExplainOptions(ReportOptions, ExerciseOptions, FormatOptions, total=False):
    pass


class PredictOptions(BuildOptions, WordOptions, total=False):
    pass


class EvaluateOptions(BuildOptions, WordOptions, PictureOptions, FormatOptions, total=False):
    pass


class RulesOptions(BuildOptions, WordOptions, SqlOptions, FormatOptions, total=False):
    pass


class OutputOptions(FormatOptions, total=False):
    """Output"""

    check: Annotated[bool, Option("Write nothing; exit 1 if an output is missing or stale.")]


class DiffOptions(BuildOptions, CardOptions, OutputOptions, total=False):
    pass


class StepOptions(TypedDict, total=False):
    """Output"""

    steps: Annotated[
        bool, Option("Show the tree growing: the pages of a PDF, or numbered PNG or SVG files.")
    ]


class RenderOptions(FigureOptions, SqlOptions, OutputOptions, StepOptions, total=False):
    pass
