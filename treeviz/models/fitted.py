"""Which models can be imported."""

from typing import Any

from treeviz.base.errors import TreevizError, missing_extra
from treeviz.read.sheet import check_width
from treeviz.table.schema import MAX_CLASSES


def check_model(model: Any) -> None:
    try:
        from sklearn.tree import DecisionTreeClassifier
    except ImportError:
        raise missing_extra("from_sklearn", "scikit-learn") from None
    if not isinstance(model, DecisionTreeClassifier):
        raise TreevizError(
            f"from_sklearn takes a DecisionTreeClassifier, not {type(model).__name__}."
        )
    if not hasattr(model, "tree_"):
        raise TreevizError("the model is not fitted. Call its fit first.")
    if model.n_outputs_ > 1 or len(model.classes_) > MAX_CLASSES:
        raise TreevizError(f"the model must have one target, of at most {MAX_CLASSES:,} classes.")
    if model.monotonic_cst is not None:
        raise TreevizError("with monotonic_cst, a model's classes do not follow from its samples.")
    check_width("the model", model.n_features_in_)
