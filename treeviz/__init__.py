"""See why a decision tree is the way it is."""

import lazy_loader

# The public names are listed in __init__.pyi. Each loads on first use, so that `treeviz --help`
# waits for neither NumPy nor pandas.
__getattr__, _, _NAMES = lazy_loader.attach_stub(__name__, __file__)
# `import *` and help() load every name that is listed, and these need scikit-learn.
__all__ = [name for name in _NAMES if name not in ("TreeClassifier", "TreeRegressor")]


def __dir__() -> list[str]:
    return __all__
