"""`--model` takes a saved tree, a written one or another library's model, for a table's rows."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from treeviz.api.trees import grown, is_saved_tree, read_source, saved_tree, table_of
from treeviz.base.errors import TreevizError
from treeviz.base.files import File, is_path, is_stream
from treeviz.importers.libraries import from_file
from treeviz.infer.new_rows import other_samples
from treeviz.learn.learner import on_other_rows
from treeviz.options.declarations import BuildOptions, FileOptions
from treeviz.options.option import changed, declared, without
from treeviz.table.sheet import Sheet
from treeviz.tree.tree import Tree

_FOR_ANY_ROWS = ("model", "target", "id", "no_id", "count", "weight", "no_weight", "missing")


def tree_with_model(sheet: Sheet, model: Any, options: BuildOptions, source: object) -> Tree:
    """Put a sheet's rows on a model, or imitate it. `source` is what the sheet was read from."""
    if options["imitate"]:
        from treeviz.api.imitation import imitation

        return imitation(model, sheet, options, source)
    if isinstance(model, File):
        return grown(table_of(sheet, options), options, model)
    if isinstance(model, Tree):
        tree = on_other_rows(model, other_samples(sheet, model.schema, options))
        return replace(tree, file_names=(_file_name(options["model"]), _file_name(source)))
    from treeviz.api.importing import fitted_on_sheet

    tree = fitted_on_sheet(model, sheet, options, source)
    return replace(tree, file_names=(tree.growth.imported_from or "", _file_name(source)))


def _file_name(source: object) -> str:
    return Path(source).name if is_path(source) and not is_stream(source) else ""


def open_model(options: BuildOptions) -> Any:
    """Give the Tree, the tree's text or the fitted model that `model` names."""
    model: Any = read_source(options["model"])
    if is_file := isinstance(model, File):
        model = from_file(model) or (saved_tree(model) if is_saved_tree(model) else model)
    if options["imitate"]:
        return model
    # A TreeClassifier or a TreeRegressor holds a Tree, also as the best of a search.
    if isinstance(own := getattr(getattr(model, "best_estimator_", model), "tree_", None), Tree):
        model = own
    if isinstance(model, Tree | File) and options["tree"] is not None:
        raise TreevizError("--tree picks one tree of many, and this --model is a single tree.")
    if isinstance(model, Tree):
        model.refuse_if_boosted("--model", "it needs the trees before it. Give the whole model")
        _refuse_growing_options(options)
    elif not (is_file or hasattr(model, "predict")):
        raise TreevizError(
            f"model takes a Tree, a fitted model or the file of one, not {type(model).__name__}."
        )
    elif not isinstance(model, File):
        _refuse_growing_options(without(options, ("tree", "ignore", "keep_case", "fold_case")))
    return model


def _refuse_growing_options(options: BuildOptions) -> None:
    for option in changed(BuildOptions, options):
        if option.name not in (*_FOR_ANY_ROWS, *declared(FileOptions)):
            raise TreevizError(
                f"{option.flag} is for growing a tree, and --model is already grown."
            )
