"""`grade` marks trees that were written by hand."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from glob import glob
from typing import Unpack, overload

from treeviz.analyse.marking import Grade, Marker, Mistake, judges_stopping
from treeviz.api.trees import grown, growth_for, is_saved_tree, read_source, sheet_of, table_of
from treeviz.base import progress
from treeviz.base.errors import TreevizError
from treeviz.base.files import FilePath, expanded, is_path, read_file
from treeviz.learn.algorithms import check_confidence
from treeviz.options.declarations import BuildOptions, Data, GradeOptions, ViewOptions
from treeviz.options.option import only, resolve, with_keywords
from treeviz.output.files import as_paths
from treeviz.report.marks import mistake_text
from treeviz.report.trace import report_writer
from treeviz.table.table import Table
from treeviz.tree.text.reader import read_tree_text
from treeviz.tree.text.syntax import is_tree_text
from treeviz.tree.tree import Tree


@overload
def grade(data: Data, answer: FilePath, **options: Unpack[GradeOptions]) -> Grade: ...  # type: ignore[overload-overlap]
@overload
def grade(
    data: Data, answer: Sequence[FilePath], **options: Unpack[GradeOptions]
) -> list[Grade]: ...
@with_keywords
def grade(
    data: Data, answer: FilePath | Sequence[FilePath], **options: Unpack[GradeOptions]
) -> Grade | list[Grade]:
    """Mark a tree that is written in a text file, against the table that it should be grown from.

    A list of files, folders or patterns such as `answers/*.txt` gives a grade for each file. One
    that cannot be read then has an `error`, and does not stop the others.
    """
    options = resolve(GradeOptions, options)
    building = resolve(BuildOptions, only(BuildOptions, options))
    view = resolve(ViewOptions, only(ViewOptions, options))
    check_confidence(building)
    source = read_source(data)
    if isinstance(source, Tree) or is_saved_tree(source) or is_tree_text(source):
        raise TreevizError("grade needs the table first, and then the answers. This is a tree.")
    table = table_of(sheet_of(source, building), building)
    marker = marker_for(table, building)

    def marked(path: FilePath) -> Grade:
        file = read_file(path)
        written = read_tree_text(file, table, marker.growth)
        tree = marker.tree_of(written)
        writer = report_writer(tree.root, view, None)
        mistakes = (
            Mistake(each.node.path, each.kind, mistake_text(each, writer))
            for each in marker.findings(written, tree)
        )
        return Grade(file.name, tuple(mistakes), is_stopping_judged=judges_stopping(marker.growth))

    if is_path(answer):
        return marked(answer)
    grades, paths = [], list(dict.fromkeys(_files(as_paths(answer))))
    for done, path in enumerate(paths):
        try:
            grades.append(marked(path))
        except TreevizError as error:
            grades.append(Grade(path.encode(errors="backslashreplace").decode(), error=str(error)))
        progress.report("Marking", done + 1, len(paths))
    return grades


def marker_for(table: Table, options: BuildOptions) -> Marker:
    growth = growth_for(table, options | {"root": None})
    if options["root"] is None:
        return Marker(table, growth)
    unpruned: BuildOptions = {"prune": "none", "validation": None, "max_depth": 1}
    stump = grown(table, options | unpruned)
    return Marker(table, replace(growth, root=stump.growth.root), stump.root)


def _files(answers: Sequence[FilePath]) -> Iterator[str]:
    """Windows shells pass a pattern as it was typed. What matches nothing fails as a file would."""
    for answer in answers:
        path = expanded(answer)
        if path.is_dir():
            found = [str(each) for each in path.glob("*.[tT][xX][tT]")]
        else:
            # As on Windows, only * and ? are wild, and a name may hold brackets.
            found = glob(str(path).replace("[", "[[]"))  # noqa: PTH207 (Path takes no absolute pattern.)
        yield from sorted(found) or [str(answer)]
