"""From a file of any supported kind, or a DataFrame, to a Sheet."""

from dataclasses import replace
from io import BytesIO
from typing import Any

import pandas as pd

from treeviz.base.errors import TreevizError, missing_extra
from treeviz.base.files import File
from treeviz.options.reading import ReadOptions
from treeviz.read.delimited import read_delimited
from treeviz.read.sheet import Sheet

_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def read_sheet(source: object, options: ReadOptions, as_written: bool = False) -> Sheet:
    """With `as_written`, the sheet keeps its rows just as they were given."""
    if isinstance(source, pd.DataFrame):
        sheet = Sheet.of("the DataFrame", _with_index(source), keeps_blank_rows=as_written)
        return replace(sheet, given=source)
    if not isinstance(source, File):
        raise TreevizError(f"expected a path or a DataFrame, not {type(source).__name__}.")
    frame, decimal_comma = _read_frame(source, options, as_written)
    sheet = Sheet.of(source.name, frame, decimal_comma)
    if not as_written:
        return sheet
    given = frame.iloc[sheet.places].reset_index(drop=True)
    return replace(sheet, given=given, places=sheet.row_numbers - 1)


def _read_frame(file: File, options: ReadOptions, as_written: bool) -> tuple[pd.DataFrame, bool]:
    if file.content.startswith(_WORKBOOK_SIGNATURES):
        from treeviz.read.workbook import read_workbook

        return read_workbook(file, options), False
    if file.content.startswith(b"PAR1\x15"):
        return _with_index(_read_parquet(file)), False
    return read_delimited(file, options, as_written)


def only_counts_rows(index: "pd.Index[Any]") -> bool:
    return index.name is None and (index.dtype.kind in "iu" or not index.is_unique)


def _with_index(frame: pd.DataFrame) -> pd.DataFrame:
    """An index of names or labels is the first column. One that only counts rows is none."""
    names = frame.index.names
    if all(name in frame.columns for name in names):
        return frame
    if len(names) == 1 and only_counts_rows(frame.index):
        return frame
    return frame.reset_index(names=[name or "" for name in names], allow_duplicates=True)


def _read_parquet(file: File) -> pd.DataFrame:
    try:
        return pd.read_parquet(BytesIO(file.content))
    except ImportError:
        raise missing_extra("reading Parquet", "pyarrow") from None
    except (OSError, ValueError, NotImplementedError):
        raise TreevizError(f"{file.name} is a damaged Parquet file.") from None
