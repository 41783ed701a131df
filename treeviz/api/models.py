"""`--model`: a table's rows on a tree that was made elsewhere, or written by hand."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from treeviz.api.trees import grown, read_source, table_of
from treeviz.base.errors import TreevizError
from treeviz.base.files import File, is_path, is_stream
from treeviz.infer.new_rows import other_samples
from treeviz.learn.learner import on_other_rows
from treeviz.options.commands import BuildOptions
from treeviz.options.reading import FileOptions
from treeviz.options.resolving import changed, declared
from treeviz.table.sheet import Sheet
from treeviz.tree.saved import from_json, is_saved_tree
from treeviz.tree.tree import Tree

_FOR_ANY_ROWS = ("model", "target", "id", "no_id", "count", "weight", "no_weight", "missing")


def tree_with_model(
    sheet: Sheet,
    model: Tree | File,
    options: BuildOptions,
    also_takes: Collection[str] = (),
    source: object = None,
) -> Tree:
    """`source` is what the sheet was read from."""
    if isinstance(model, File):
        return grown(table_of(sheet, options), options, also_takes, model)
    tree = on_other_rows(model, other_samples(sheet, model.schema, options))
    return replace(tree, file_names=(_file_name(options["model"]), _file_name(source)))


def _file_name(source: object) -> str:
    return Path(source).name if is_path(source) and not is_stream(source) else ""


def open_model(options: BuildOptions, also_takes: Collection[str] = ()) -> Tree | File:
    """Give the tree or the tree's text that `model` names. A grown tree takes no options."""
    model = read_source(options["model"])
    if isinstance(model, File) and not is_saved_tree(model):
        return model
    model = from_json(model) if isinstance(model, File) else getattr(model, "tree_", model)
    if not isinstance(model, Tree):
        given = options["model"]
        hint = " Give from_sklearn(model, X, y)." if hasattr(given, "fit") else ""
        raise TreevizError(
            f"model takes a Tree, or the file of a saved or written one, not "
            f"{type(given).__name__}.{hint}"
        )
    for option in changed(BuildOptions, options):
        if option.name not in (*_FOR_ANY_ROWS, *declared(FileOptions), *also_takes):
            raise TreevizError(
                f"{option.flag} is for growing a tree, and --model is already grown."
            )
    return model
