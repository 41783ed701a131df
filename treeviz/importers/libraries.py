"""A boosted model, or its file, is handed to the module of the library that made it."""

import re
from importlib import import_module
from typing import TYPE_CHECKING, Any

from treeviz.base.errors import TreevizError
from treeviz.base.files import File

if TYPE_CHECKING:
    from treeviz.importers.boosting import Ensemble

# Each module here has `from_model`, for the classes that these packages define.
_PACKAGES = {
    "xgboost": "xgboost",
    "lightgbm": "lightgbm",
    "sklearn.ensemble._gb": "gradient_boosting",
    "sklearn.ensemble._hist_gradient_boosting": "gradient_boosting",
}
# Each module here has `from_file`, for the bytes of a file that opens so.
_OPENINGS = {rb'\s*\{\s*"learner"\s*:': "xgboost", rb"tree\r?\nversion=": "lightgbm"}
_UNREAD_OPENINGS = {
    rb"\x80[\x02-\x05]": "a pickle, which could run any code, so it is never loaded",
    rb"\{L\x00|binf": "in one of XGBoost's binary formats",
}


def ensemble_of(model: Any) -> "Ensemble | None":
    """Read a fitted boosted model. Any other model gives None."""
    for kind in type(model).__mro__:
        for package, module in _PACKAGES.items():
            if f"{kind.__module__}.".startswith(f"{package}."):
                return import_module(f"treeviz.importers.{module}").from_model(model)
    return None


def ensemble_in(file: File) -> "Ensemble | None":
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
            try:
                return import_module(f"treeviz.importers.{module}").from_file(content)
            except TreevizError:
                raise
            except (ValueError, LookupError, TypeError, AttributeError, ArithmeticError):
                raise TreevizError(
                    f"{file.name} is a damaged model, or too old a one. Save it again."
                ) from None
    return None
