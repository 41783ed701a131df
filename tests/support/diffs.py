"""Small tables to compare, and their changes in brief."""

import pandas as pd


def summary(diff, skip=()):
    return [(c.kind, "/".join(map(str, c.path))) for c in diff.changes if c.kind not in skip]


def frame(text):
    header, *rows = (line.split() for line in text.split(";"))
    return pd.DataFrame(rows, columns=header)
