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
    frames, partitions = [], set()
    for part in file.parts or [file]:
        try:
            frame = with_index(pd.read_parquet(BytesIO(part.content)))
        except ImportError:
            raise missing_extra("reading Parquet", "pyarrow") from None
        except (OSError, ValueError, NotImplementedError):
            raise TreevizError(f"{part.name} is a damaged Parquet file.") from None
        # The folder year=2024 stands for a column that its parts leave out.
        for folder in part.name.split("/")[:-1] if file.parts else ():
            name, sign, cell = map(unquote, folder.partition("="))
            if sign and name not in frame:
                frame[name] = "" if cell == _NULL_PARTITION else cell
                partitions.add(name)
        frames.append(frame)
        if set(frame.columns) != set(frames[0].columns):
            raise TreevizError(
                f"{file.name}: {file.parts[0].name} and {part.name} have different columns, "
                "so they are not parts of one table. Name one file."
            )
    whole = pd.concat([frame for frame in frames if len(frame)] or frames, ignore_index=True)
    sheet = read_frame(file.name, whole, options, as_written)
    return replace(sheet, partitions=frozenset(partitions))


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
