"""Trees are grown, saved and loaded here, for every other public function too."""

from codecs import BOM_UTF8
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias, Unpack

import numpy as np

from treeviz.base import progress
from treeviz.base.errors import TreevizError, quoted, suggestion
from treeviz.base.files import File, FilePath, is_path, is_stream, read_file, write_files
from treeviz.base.notes import note
from treeviz.learn.algorithms import check_combination, growth_of
from treeviz.learn.learner import learn
from treeviz.options.declarations import BuildOptions, Data
from treeviz.options.option import changed, resolve, split_lists, with_keywords, without
from treeviz.table.sheet import Sheet, match_name
from treeviz.table.table import Table
from treeviz.tree.growth import Growth
from treeviz.tree.text.syntax import OPERATOR, is_tree_text, signs
from treeviz.tree.tree import Tree

Source: TypeAlias = "Data | Tree"


@with_keywords
def build(data: Data, **options: Unpack[BuildOptions]) -> Tree:
    """Grow a tree from a file or a DataFrame. The keywords are the command line's flags."""
    return tree_of(data, resolve(BuildOptions, options))


def save(tree: Tree, path: FilePath) -> None:
    """Write a tree as .json that stands alone, or as .txt to edit and give back as a `model`."""
    if not isinstance(tree, Tree):
        raise TreevizError(f"save takes a Tree, not {type(tree).__name__}. Call build first.")
    check_tree_path(path)
    if Path(path).suffix.lower() == ".txt":
        from treeviz.tree.text.writer import to_text
        from treeviz.wording.method import relation_to_model
        from treeviz.wording.wording import Wording

        say = Wording(is_regression=tree.schema.is_regression)
        write_files({path: to_text(tree, relation_to_model(tree, say))})
        return
    from treeviz.tree.saved import to_json

    write_files({path: to_json(tree)})
    if tree.schema.is_regression:
        note(f"{path} holds each sample's ID and exact {tree.schema.target}")


def load(path: FilePath) -> Tree:
    """Read a saved tree."""
    return saved_tree(read_file(path))


def saved_tree(file: File) -> Tree:
    from treeviz.tree.saved import from_json

    if is_tree_text(file):
        raise TreevizError(
            f"{file.name} is a tree as text, which needs its table: give TABLE --model {file.name}."
        )
    return from_json(file)


def is_saved_tree(source: object) -> bool:
    if not isinstance(source, File):
        return False
    opening = b"".join(source.content[:200].removeprefix(BOM_UTF8).split())
    return source.name.lower().endswith((".json", ".json.gz")) or opening.startswith(b'{"')


def check_tree_path(path: FilePath) -> None:
    if Path(path).suffix.lower() not in (".json", ".txt") and not is_stream(path):
        raise TreevizError(
            f"a tree is saved as .json or .txt, not as {path}. For a figure, use render."
        )


def tree_of(source: Source, options: BuildOptions, also_used: Collection[str] = ()) -> Tree:
    """Give the tree that a source holds, or else make one of its table.

    An option that plays no part in that is refused or noted, unless it is `also_used` by the
    caller, as the seed is for `--stability`.
    """
    opened, for_tree = open_source(source, options), without(options, also_used)
    if isinstance(opened, Tree):
        refuse_table_options(for_tree)
        return opened
    if options["model"] is not None:
        from treeviz.api.models import open_model, tree_with_model

        tree = tree_with_model(opened, open_model(for_tree), options, source)
    elif options["tree"] is not None:
        raise TreevizError(
            "--tree picks one tree of a forest or a boosted model. Give --model too."
        )
    else:
        tree = grown(table_of(opened, options), options)
    note_unused_folds(for_tree, tree)
    return tree


def open_source(source: Source, options: BuildOptions) -> Tree | Sheet:
    check_combination(options)
    if hasattr(type(source), "fit"):
        raise TreevizError(
            f"{type(source).__name__} is a model, not a Tree. Give from_sklearn(model, X, y), "
            "the tree_ of a TreeClassifier or TreeRegressor, or rows with model= and imitate=True."
        )
    opened = read_source(named_array(source) if options["imitate"] else source)
    if isinstance(opened, File) and (is_saved_tree(opened) or is_tree_text(opened)):
        return saved_tree(opened)
    return opened if isinstance(opened, Tree) else sheet_of(opened, options)


def named_array(source: object) -> object:
    """The array that a model was fitted on becomes a DataFrame of x0, x1 and so on."""
    if not isinstance(source, np.ndarray) or source.ndim != 2:
        return source
    import pandas as pd

    return pd.DataFrame(source).add_prefix("x")


def read_source(source: object) -> object:
    progress.report("Reading")
    return read_file(source) if is_path(source) else source


def sheet_of(source: object, options: BuildOptions, as_written: bool = False) -> Sheet:
    from treeviz.read.source import read_sheet

    return read_sheet(source, options, as_written)


def table_of(sheet: Sheet, options: BuildOptions) -> Table:
    from treeviz.infer.training import training_table

    return training_table(sheet, options)


def refuse_table_options(options: BuildOptions) -> None:
    for option in changed(BuildOptions, options):
        hint = " To show less of it, use --depth." if option.name == "max_depth" else ""
        raise TreevizError(f"{option.flag} is for tables, and this tree is already grown.{hint}")


def note_unused_folds(options: BuildOptions, *trees: Tree) -> None:
    if options["imitate"] or any(tree.growth.folds for tree in trees):
        return
    for option in changed(BuildOptions, options):
        if option.name in ("folds", "seed"):
            note(f"{option.flag} does not change this tree, as no cross-validation prunes it")


def grown(table: Table, options: BuildOptions, text: File | None = None) -> Tree:
    """Grow a tree, keeping what a tree's `text` or a condition in `root` has decided."""
    root = options["root"]
    if root and text:
        raise TreevizError(f"--root and {text.name} both give the first split. Leave one out.")
    if root and not match_name(root, table.schema.names) and OPERATOR.search(signs(root)):
        text, options = File("--root", root.encode(errors="replace")), {**options, "root": None}
    growth, validation = growth_for(table, options), validation_rows(table, options)
    written = None
    if text is not None:
        from treeviz.tree.text.reader import read_tree_text

        written = read_tree_text(text, table, growth)
    tree = learn(table, growth, validation, written)
    return tree if validation is None else replace(tree, validation=validation)


def growth_for(table: Table, options: BuildOptions) -> Growth:
    names, root = table.schema.names, options["root"]
    prefer = [_attribute("--prefer", name, names) for name in split_lists(options["prefer"], names)]
    root = None if root is None else _attribute("--root", root, names)
    return growth_of(options, table, tuple(dict.fromkeys(prefer)), root)


def _attribute(flag: str, wanted: str, names: list[str]) -> str:
    name = match_name(wanted, names)
    if name is None:
        hint = suggestion(wanted, names)
        raise TreevizError(f"{flag} names {quoted(wanted)}, which is no attribute. {hint}")
    return name


def validation_rows(table: Table, options: BuildOptions) -> Table | None:
    if options["validation"] is None:
        return None
    from treeviz.infer.new_rows import validation_table

    sheet = sheet_of(read_source(options["validation"]), for_second_file(options))
    return validation_table(sheet, table.schema, options["decimal"])


def for_second_file(options: BuildOptions) -> BuildOptions:
    """A range names cells of the table that grows the tree, and would cut other rows short."""
    return {**options, "range": None}
