"""See why a decision tree is the way it is."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from treeviz.analyse.diff.change import Change
    from treeviz.analyse.diff.diff import Diff
    from treeviz.api.diffs import diff
    from treeviz.api.figures import draw, render
    from treeviz.api.models import from_sklearn
    from treeviz.api.predictions import predict
    from treeviz.api.solutions import explain
    from treeviz.api.trees import build, load, save
    from treeviz.base.errors import TreevizError
    from treeviz.tree.condition import Condition
    from treeviz.tree.node import Candidate, Node
    from treeviz.tree.tree import Tree

__all__ = [
    "Candidate",
    "Change",
    "Condition",
    "Diff",
    "Node",
    "Tree",
    "TreevizError",
    "build",
    "diff",
    "draw",
    "explain",
    "from_sklearn",
    "load",
    "predict",
    "render",
    "save",
]

# Names load on first use, so that `treeviz --help` waits for neither NumPy nor pandas.
_HOMES = {
    "api.figures": ("draw", "render"),
    "api.predictions": ("predict",),
    "api.trees": ("build", "load", "save"),
    "api.diffs": ("diff",),
    "api.models": ("from_sklearn",),
    "api.solutions": ("explain",),
    "analyse.diff.change": ("Change",),
    "analyse.diff.diff": ("Diff",),
    "base.errors": ("TreevizError",),
    "tree.condition": ("Condition",),
    "tree.node": ("Candidate", "Node"),
    "tree.tree": ("Tree",),
}


def __dir__() -> list[str]:
    return __all__


if not TYPE_CHECKING:

    def __getattr__(name):
        for home, names in _HOMES.items():
            if name in names:
                return getattr(import_module(f"treeviz.{home}"), name)
        raise AttributeError(f"module 'treeviz' has no attribute {name!r}")
