"""`--model`: a table's rows on a tree that was made elsewhere."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from treeviz.api.trees import read_source
from treeviz.base.errors import TreevizError
from treeviz.base.files import File, is_path, is_stream
from treeviz.infer.new_rows import other_samples
from treeviz.learn.learner import on_other_rows
from treeviz.options.commands import BuildOptions
from treeviz.options.reading import FileOptions
from treeviz.options.resolving import changed, declared
from treeviz.table.sheet import Sheet
from treeviz.tree.saved import from_json
from treeviz.tree.tree import Tree

_FOR_ANY_ROWS = ("model", "target", "id", "no_id", "count", "weight", "no_weight", "missing")


def tree_with_model(
    sheet: Sheet, options: BuildOptions, also_takes: Collection[str], source: object = None
) -> Tree:
    """`source` is what the sheet was read from."""
    model = saved_model(options, also_takes)
    tree = on_other_rows(model, other_samples(sheet, model.schema, options))
    return replace(tree, file_names=(_file_name(options["model"]), _file_name(source)))


def _file_name(source: object) -> str:
    return Path(source).name if is_path(source) and not is_stream(source) else ""


def saved_model(options: BuildOptions, also_takes: Collection[str] = ()) -> Tree:
    """The tree that `model` names. Options that would have changed its growth are refused."""
    model = read_source(options["model"])
    model = from_json(model) if isinstance(model, File) else getattr(model, "tree_", model)
    if not isinstance(model, Tree):
        raise TreevizError(f"model takes a Tree or a saved tree, not {type(model).__name__}.")
    for option in changed(BuildOptions, options):
        if option.name not in (*_FOR_ANY_ROWS, *declared(FileOptions), *also_takes):
            raise TreevizError(
                f"{option.flag} is for growing a tree, and --model is already grown."
            )
    return model
