"""Comparing two trees or tables."""

from pathlib import Path
from typing import Unpack, cast

from treeviz.analyse.diff.diff import Diff
from treeviz.analyse.diff.restating import in_same_terms
from treeviz.api.keywords import with_keywords
from treeviz.api.trees import Source, grown, open_source, refuse_table_options
from treeviz.base.errors import TreevizError
from treeviz.base.files import STANDARD_STREAM, is_path
from treeviz.base.text import visible
from treeviz.options.commands import BuildOptions
from treeviz.options.resolving import resolve
from treeviz.tree.tree import Tree


@with_keywords
def diff(old: Source, new: Source, **options: Unpack[BuildOptions]) -> Diff:
    """Compare two Trees, saved trees or tables. The keywords apply to each table."""
    options = resolve(BuildOptions, options)
    if all(isinstance(side, str) and side == STANDARD_STREAM for side in (old, new)):
        raise TreevizError("only one side of a diff can be standard input.")
    sides = [open_source(source, options) for source in (old, new)]
    trees = [side for side in sides if isinstance(side, Tree)]
    if len(trees) == len(sides):
        refuse_table_options(options)
    else:
        from treeviz.infer.alike import tables_read_alike

        sheets = [side for side in sides if not isinstance(side, Tree)]
        tables = iter(tables_read_alike(sheets, [tree.schema for tree in trees], options))
        sides = [side if isinstance(side, Tree) else grown(next(tables), options) for side in sides]
    before, after = cast(list[Tree], sides)
    return Diff(*in_same_terms(before, after), _names(old, new))


def _names(old: Source, new: Source) -> tuple[str, str] | None:
    """The files' names, with their folders where that is all that tells them apart."""
    if not (is_path(old) and is_path(new)):
        return None
    was, now = Path(cast(str, old)), Path(cast(str, new))
    parts = next((n for n in range(1, len(now.parts) + 1) if was.parts[-n:] != now.parts[-n:]), 1)
    return visible("/".join(was.parts[-parts:])), visible("/".join(now.parts[-parts:]))
