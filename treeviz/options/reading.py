"""These options say how a table is read."""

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
