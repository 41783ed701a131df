"""Random rows for a boosted model, and the check of one of its trees against the library."""

import numpy as np
import pandas as pd
from pytest import approx

from treeviz.importers.boosting import winners_gains
from treeviz.learn.grower import follow
from treeviz.tree.model import Reason
from treeviz.tree.predict import predict_rows


def patients(seed, classes=2, holes=0.1, count=400):
    """With 0 classes, the target is a positive number."""
    random = np.random.default_rng(seed)
    age, dose = random.normal(40, 10, count).round(1), random.integers(0, 9, count) / 10
    town = pd.Categorical(random.choice(["Ely", "Bath", "York", "北京", "Rye", "Wells"], count))
    ward = pd.Categorical(random.choice([7, 3, 12], count))
    X = pd.DataFrame({"age in years": age, "town": town, "dose": dose, "ward": ward})
    y = pd.Series(age / 10 + 3 * dose + town.codes % 3 + (ward == 3) + random.normal(size=count))
    shares = np.linspace(0, 1, classes + 1) ** 0.7
    X = X.mask(random.random(X.shape) < holes)
    return X, pd.qcut(y, shares, labels=False) if classes else y.abs()


def leaves_of(tree):
    """Give the index of each row's leaf."""
    return predict_rows(tree, tree.table).ends.node


def check_against(tree, leaves, predictions, gains):
    """Rows part as in the library, the whole predicts alike, and our own gains are its gains."""
    ours = leaves_of(tree)
    assert len({*zip(ours, leaves, strict=True)}) == len({*ours}) == len({*leaves}) > 1
    assert tree.whole_model(tree.table) == approx(predictions)
    assert tree.growth.boosting.has_gradients
    again = follow(tree, tree.table, Reason.MODEL)
    for each in (tree, again):
        found = sorted(winners_gains(each)[each.is_inner])
        assert found == approx(sorted(gains), rel=1e-4, abs=1e-5)
