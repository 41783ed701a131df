"""Random tables for property tests."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
import pandas as pd
from hypothesis import settings
from hypothesis import strategies as st

import treeviz

# A comparison with an independent answer can catch faults that only a rare table shows.
thoroughly = settings(max_examples=2 * settings().max_examples)


@dataclass
class Made:
    rows: list
    numeric: list

    @property
    def frame(self):
        return pd.DataFrame(self.rows)

    @property
    def options(self):
        numeric = [*self.numeric, "y"] if isinstance(self.rows[0]["y"], float) else self.numeric
        categorical = [name for name in self.rows[0] if name not in (*numeric, "w")]
        weight = "w" if "w" in self.rows[0] else None
        return {
            "numeric": numeric,
            "categorical": categorical,
            "count": weight,
            "target": "y",
            "no_id": True,
        }

    def build(self, **options):
        frame = self.frame
        # Beside a single value, a blank would mean "not ticked".
        lone = {name: "?" for name in self.options["categorical"] if frame[name].nunique() == 1}
        return treeviz.build(frame.fillna(lone), **self.options, **options)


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


def tables(
    numbers=(0, 3),
    holes=(0, 0, 0.1, 0.4),
    weighted=(False, True),
    values=(2, 3, 4, 12),
    rows=(25, 40, 12, 5, 2, 1),
):
    return st.builds(
        make,
        seed=st.integers(0, 10**6),
        rows=st.sampled_from(rows),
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
            node.label if node.mean is None else rounded(node.mean),
            node.ids if ids else None,
            {name: rounded(weight) for name, weight in node.counts.items()},
            {name: rounded(gain) for name, gain in node.gains.items()},
        )
        for node in tree.nodes
    ]


def with_a_pattern(made, seed, classes):
    """Let the target follow the cells, with noise. Without classes it is a number."""
    random = np.random.default_rng(seed)
    effects = defaultdict(random.normal)
    for row in made.rows:
        cells = [(name, cell) for name, cell in row.items() if name not in ("y", "w")]
        score = sum(effects[cell] for cell in cells) + random.normal(scale=0.7)
        row["y"] = f"k{int(score // 1.5) % classes}" if classes else round(score, 3)
    return made


def learnable(classes=(2, 3, 5), rows=(60, 120, 15, 3), **shape):
    """Tables that are worth pruning."""
    made = tables(**{"numbers": (0, 2), "values": (2, 3, 5), "rows": rows} | shape)
    return st.builds(with_a_pattern, made, st.integers(0, 10**6), st.sampled_from(classes))
