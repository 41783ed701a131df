"""Random tables for property tests."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from hypothesis import strategies as st

import treeviz


@dataclass
class Made:
    rows: list
    numeric: list

    @property
    def frame(self):
        return pd.DataFrame(self.rows)

    @property
    def options(self):
        categorical = [name for name in self.rows[0] if name not in (*self.numeric, "w")]
        weight = "w" if "w" in self.rows[0] else None
        return {
            "numeric": self.numeric,
            "categorical": categorical,
            "weight": weight,
            "target": "y",
            "no_id": True,
        }

    def build(self, **options):
        return treeviz.build(self.frame, **self.options, **options)


def make(seed, rows, categories, numbers, values, classes, holes=0.0, weighted=False):
    random = np.random.default_rng(seed)
    columns = {
        f"c{n}": [f"v{v}" for v in random.integers(0, values, rows)] for n in range(categories)
    }
    columns |= {
        f"x{n}": (random.integers(0, 2 * values, rows) / 4).tolist() for n in range(numbers)
    }
    names = [str(name) for name in random.permutation(list(columns))]
    made = []
    for at in range(rows):
        row = {
            name: None if at and random.random() < holes else columns[name][at] for name in names
        }
        row["y"] = f"k{random.integers(classes)}"
        made.append(row | ({"w": int(random.integers(1, 5))} if weighted else {}))
    return Made(made, [name for name in names if name.startswith("x")])


def tables(numbers=(0, 3), holes=(0, 0, 0.1, 0.4), weighted=(False, True), values=(2, 3, 4, 12)):
    return st.builds(
        make,
        seed=st.integers(0, 10**6),
        rows=st.sampled_from([25, 40, 12, 5, 2, 1]),
        categories=st.integers(1, 4),
        numbers=st.integers(*numbers),
        values=st.sampled_from(values),
        classes=st.sampled_from([2, 3, 9, 1]),
        holes=st.sampled_from(holes),
        weighted=st.sampled_from(weighted),
    )


criteria = st.sampled_from(["gain", "gain-ratio", "gini"])


def rounded(number):
    # The offset keeps exact binary fractions, such as 0.80078125, off the rounding boundary.
    return round(number + 1.37e-9, 7)


def outline(tree, ids=True):
    """All that a reader can see of a tree, for comparing two."""
    return [
        (
            tuple(map(str, node.path)),
            node.split,
            node.label,
            node.ids if ids else None,
            {name: rounded(weight) for name, weight in node.counts.items()},
            {name: rounded(gain) for name, gain in node.gains.items()},
        )
        for node in tree.nodes
    ]
