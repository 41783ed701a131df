"""A full tree from a table in memory. Each library gets the table in the form that suits it."""

import numpy as np
import ydf
from sklearn.tree import DecisionTreeClassifier
from tables import SHRINK, noisy_table, shape
from timing import heading, row, side_by_side

import treeviz

SHAPES = [
    (100_000, 20, 5, 3),
    (1_000_000, 20, 5, 3),
    (500_000, 12, 8, 2),
    (200_000, 20, 20, 10),
    (300_000, 20, 2, 2),
    (100_000, 16, None, 2),
    (100_000, 16, None, 10),
    (200_000, 16, None, 3),
]


def measure(rows: int, columns: int, values: int | None, classes: int) -> list[float]:
    table = noisy_table(rows, columns, values, classes)
    attributes = table.iloc[:, :-1]
    X = np.asfortranarray(attributes.apply(lambda c: c.cat.codes) if values else attributes, "f4")
    arrays = {name: np.asarray(c, "f4" if c.dtype == float else "S") for name, c in table.items()}
    cart = ydf.CartLearner(
        label="y", max_depth=-1, min_examples=1, validation_ratio=0.0, min_vocab_frequency=1
    )
    return side_by_side(
        lambda: treeviz.build(table),
        lambda: cart.train(arrays),
        lambda: DecisionTreeClassifier(criterion="entropy").fit(X, table.y.cat.codes),
    )


ydf.verbose(0)
measure(1000, 5, 3, 2)
heading(
    "Table", "treeviz", "YDF's CART", "scikit-learn", "Against the faster", "Against scikit-learn"
)
for rows, *others in SHAPES:
    each = rows // SHRINK, *others
    ours, *peers = times = measure(*each)
    row(
        shape(*each),
        *(f"{t:.2f} s" for t in times),
        f"{min(peers) / ours:.1f}×",
        f"{peers[1] / ours:.1f}×",
    )
