"""Trees that scikit-learn has fitted."""

from collections.abc import Iterable, Mapping
from importlib.util import find_spec
from typing import Any

from treeviz.base.errors import missing_extra
from treeviz.importers import rows
from treeviz.read.formats.frames import as_pandas
from treeviz.table.column import clean
from treeviz.tree.tree import Tree


def from_sklearn(
    model: Any,
    X: Any,
    y: Any,
    *,
    tree: int | None = None,
    sample_weight: Any = None,
    feature_names: Iterable[str] | None = None,
    class_names: Iterable[str] | Mapping[Any, str] | None = None,
    ids: Iterable[object] | None = None,
    target: str | None = None,
) -> Tree:
    """A fitted decision tree as a Tree, with its samples and every candidate's gain.

    It may be one `tree` of a forest, the last step of a Pipeline or the best of a search.
    `X`, `y` and `sample_weight` are those that the model was fitted on.
    """
    if find_spec("sklearn") is None:
        raise missing_extra("from_sklearn", "scikit-learn")
    from treeviz.importers.fitted import Fitted
    from treeviz.importers.importing import imported, samples_of, targets_of
    from treeviz.importers.preparation import Preparation

    X, y = rows.as_model_saw(X), as_pandas(y)
    fitted = Fitted.of(model, tree)
    preparation = Preparation.of(fitted, X, feature_names)
    targets = targets_of(y, len(preparation.rows))
    id_column, sample_ids = rows.ids_of(X, y, len(targets), ids)
    samples = samples_of(fitted, targets, sample_weight, sample_ids)
    # X may hold the target too, in a column that the model drops.
    traced = {origin.column for origin in preparation.origins if origin}
    used = [preparation.names[column] for column in traced]
    target = target or rows.target_name(y, used, fitted.classes is None)
    return imported(fitted, preparation, samples, clean(target), class_names, id_column)
