"""Reading a worked solution as a student would."""

import re
from math import log2, sqrt

from hypothesis import strategies as st

import treeviz
from tests.support.tables import learnable

_ARITHMETIC = re.compile(r"(?:[-+×/()√²^,. \de]|log2|max)+")


def solved(source, **options):
    return " ".join(treeviz.explain(source, **options).split())


def lacking(text, steps):
    return [step for step in steps if step not in text]


def equations(text):
    """Each as the value of its printed terms, its sign, and its printed result."""
    for formula, sign, result in re.findall(
        r"(?<=[=:] )([^=:;\n]+) ([=≈]) (-?[\d.]+)(?=$|;)", text, re.M
    ):
        if _ARITHMETIC.fullmatch(formula):
            python = re.sub(r"log2 ([\d./e-]+)", r"log2(\1)", formula)
            python = re.sub(r"(?<=\d) log2", " * log2", python)
            for written, meant in {"×": "*", "²": "**2", "^": "**", "√": "sqrt"}.items():
                python = python.replace(written, meant)
            yield eval(python, {"log2": log2, "sqrt": sqrt}), sign, result


_FOR_CLASSES = [
    {},
    {"criterion": "gain-ratio"},
    {"criterion": "gini"},
    {"algorithm": "c4.5"},
    {"algorithm": "c4.5", "splits": "binary"},
    {"prune": "errors"},
    {"algorithm": "cart", "alpha": 0.02},
    {"algorithm": "cart", "min_leaf": 3, "folds": 2},
]
_FOR_NUMBERS = [{}, {"algorithm": "cart", "alpha": 0.05}, {"splits": "binary", "min_leaf": 2}]


def _trees(classes, settings):
    made = learnable(classes=classes, rows=(30, 60, 12), values=(2, 3, 5, 14))
    return st.builds(lambda table, options: table.build(**options), made, st.sampled_from(settings))


every_kind_of_tree = st.one_of(_trees((2, 3, 5), _FOR_CLASSES), _trees((0,), _FOR_NUMBERS))
