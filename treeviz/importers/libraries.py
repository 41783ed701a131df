"""A fitted model, or its file, is handed to the module of the library that made it."""

import re
from importlib import import_module
from typing import TYPE_CHECKING, Any

from treeviz.base.errors import TreevizError
from treeviz.base.files import File

if TYPE_CHECKING:
    from treeviz.importers.fitted import FittedModel

# Each module here has `from_model`, for the classes that these packages define.
_PACKAGES = {
    "xgboost": "xgboost",
    "lightgbm": "lightgbm",
    "sklearn.tree": "forests",
    "sklearn.ensemble._forest": "forests",
    "sklearn.ensemble._gb": "gradient_boosting",
    "sklearn.ensemble._hist_gradient_boosting": "gradient_boosting",
}
# Each module here has `from_file`, for the bytes of a file that opens so.
_OPENINGS = {rb'\s*\{\s*"learner"\s*:': "xgboost", rb"tree\r?\nversion=": "lightgbm"}
_UNREAD_OPENINGS = {
    rb"\x80[\x02-\x05]": "a pickle, which could run any code, so it is never loaded",
    rb"\{L\x00|binf": "in one of XGBoost's binary formats",
}


def from_model(model: Any) -> "FittedModel | None":
    """Read a fitted model of trees. Any other model gives None."""
    origins = [f"{kind.__module__}." for kind in type(model).__mro__]
    for package, module in _PACKAGES.items():
        if any(origin.startswith(f"{package}.") for origin in origins):
            if hasattr(model, "fit") and not hasattr(model, "n_features_in_"):
                raise TreevizError("the model is not fitted. Call its fit first.")
            failure = f"this {type(model).__name__} is not a fitted model that treeviz can read."
            return _read(import_module(f"treeviz.importers.{module}").from_model, model, failure)
    return None


def from_file(file: File) -> "FittedModel | None":
    """Read a boosted model's file. Any other text gives None."""
    content = file.content.removeprefix(b"\xef\xbb\xbf")
    for opening, what in _UNREAD_OPENINGS.items():
        if re.match(opening, content):
            raise TreevizError(
                f"{file.name} is {what}. Save the model with save_model, as XGBoost's .json or "
                "LightGBM's .txt, or give the fitted object in Python."
            )
    for opening, module in _OPENINGS.items():
        if re.match(opening, content):
            failure = f"{file.name} is a damaged model, or too old a one. Save it again."
            return _read(import_module(f"treeviz.importers.{module}").from_file, content, failure)
    return None


def _read(reader: Any, source: Any, failure: str) -> "FittedModel":
    try:
        return reader(source)
    except TreevizError:
        raise
    except (ValueError, LookupError, TypeError, AttributeError, ArithmeticError) as error:
        raise TreevizError(failure) from error
