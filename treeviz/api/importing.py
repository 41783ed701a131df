"""`from_sklearn` joins a tree that another library fitted to the rows that it was fitted on."""

from collections.abc import Iterable, Mapping
from importlib.util import find_spec
from typing import Any

from treeviz.base.errors import missing_extra
from treeviz.importers import rows
from treeviz.read.formats.frames import as_pandas
from treeviz.table.column import clean
from treeviz.table.schema import Schema
from treeviz.table.table import Samples
from treeviz.tree.growth import Growth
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
    from treeviz.importers.features import Features, traced_attributes
    from treeviz.importers.fitted_tree import imported_model, imported_tree
    from treeviz.importers.lineage import steps_of
    from treeviz.importers.scikit_learn import fitted_tree, in_its_forest

    X, y, steps = rows.as_model_saw(X), as_pandas(y), steps_of(model) or [model]
    fitted = fitted_tree(steps[-1], tree)
    features = Features.of(steps, X, feature_names)

    count = len(features.rows)
    codes, numbers = rows.targets_of(y, fitted.classes, count)
    id_column, sample_ids = rows.ids_of(X, y, count, ids)
    weights, counts, class_weight = fitted.weigh(codes, rows.weights_of(sample_weight, count))
    samples = Samples(sample_ids, codes, weights, numbers, counts)

    traced = traced_attributes(features, fitted.feature)
    # X may hold the target too, in a column that the model drops.
    used = [features.names[lineage.column] for lineage in features.lineages if lineage]
    schema = Schema(
        clean(target or rows.target_name(y, used, fitted.classes is None)),
        rows.names_of_classes(fitted.classes, class_names),
        tuple(each.attribute for each in traced),
        id_column,
        missing=rows.MARKERS,
        fold_case=False,
        truths_are_numbers=True,
    )
    rows.distinct(schema.names, "columns")
    growth = Growth(
        fitted.criterion,
        imported_from=fitted.name,
        splits="binary",
        incomplete=tuple(each.attribute.name for each in traced if each.is_missing.any()),
        class_weight=class_weight,
    )
    table = rows.table_of(schema, samples, [each.cells for each in traced])
    found = imported_tree(fitted, imported_model(fitted, features, traced, schema, growth), table)
    return in_its_forest(found, steps[-1], tree, features, traced)
