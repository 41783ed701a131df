"""A Parquet table is one file, or a folder of parts as Spark writes."""

import os
from dataclasses import replace
from io import BytesIO
from urllib.parse import unquote

import pandas as pd

from treeviz.base.errors import TreevizError, missing_extra
from treeviz.base.files import File, expanded
from treeviz.options.declarations import ReadOptions
from treeviz.read.formats.frames import read_frame, with_index
from treeviz.table.sheet import Sheet

_NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__"
# Each keeps a log, in a folder of this name, of which parts and rows are still in the table.
_LOGGED_TABLES = {"_delta_log": "Delta Lake", ".hoodie": "Hudi"}


def read_parquet(file: File, options: ReadOptions, as_written: bool) -> Sheet:
    _refuse_logged_table(file)
    frame = _joined_parts(file) if file.parts else _frame(file.name, file.content)
    sheet = read_frame(file.name, frame.reset_index(drop=True), options, as_written)
    partitions = frozenset(name for part in file.parts for name in _partitions(part.name))
    return replace(sheet, partitions=partitions)


def _refuse_logged_table(folder: File) -> None:
    """Refuse a folder that is a Delta Lake or Hudi table, holds one, or is part of one."""
    paths = (expanded(folder.name).resolve() / part.name for part in folder.parts)
    for parent in {parent for path in paths for parent in path.parents}:
        for log, kind in _LOGGED_TABLES.items():
            if os.path.isdir(parent / log):  # noqa: PTH112 (Path's own raises without permission.)
                raise TreevizError(
                    f"{folder.name} holds parts of a {kind} table, which keep deleted rows. "
                    "Export the table to a new folder first. In Spark: "
                    f'spark.read.format("{kind.split()[0].lower()}").load(TABLE)'
                    ".write.parquet(FOLDER)."
                )


def _joined_parts(folder: File) -> pd.DataFrame:
    frames = [
        _with_partitions(_frame(f"{part.name} in {folder.name}", part.content), part.name)
        for part in folder.parts
    ]
    for part, frame in zip(folder.parts, frames, strict=True):
        if set(frame.columns) != set(frames[0].columns):
            raise TreevizError(
                f"{folder.name}: {folder.parts[0].name} and {part.name} have different columns, "
                "so they are not parts of one table. Name one file."
            )
    return pd.concat([frame for frame in frames if len(frame)] or frames, ignore_index=True)


def _with_partitions(frame: pd.DataFrame, path: str) -> pd.DataFrame:
    cells = _partitions(path)
    return frame.assign(**{name: cell for name, cell in cells.items() if name not in frame})


def _partitions(path: str) -> dict[str, str]:
    """The folder year=2024 stands for a column that its parts leave out."""
    pairs = [folder.split("=", 1) for folder in path.split("/")[:-1] if "=" in folder]
    return {unquote(name): "" if text == _NULL_PARTITION else unquote(text) for name, text in pairs}


def _frame(name: str, content: bytes) -> pd.DataFrame:
    try:
        return with_index(pd.read_parquet(BytesIO(content)))
    except ImportError:
        raise missing_extra("reading Parquet", "pyarrow") from None
    except (OSError, ValueError, NotImplementedError):
        raise TreevizError(f"{name} is a damaged Parquet file.") from None
