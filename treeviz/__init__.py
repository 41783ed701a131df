"""See why a decision tree is the way it is."""

import lazy_loader

# The public names are listed in __init__.pyi. Each loads on first use, so that `treeviz --help`
# waits for neither NumPy nor pandas.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
