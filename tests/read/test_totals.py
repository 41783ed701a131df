"""A last row of sums is no sample, with or without a label, however the table arrives."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import treeviz
from treeviz.read.delimited import LONG_TEXT


def sales(count):
    draw = np.random.default_rng(0)
    shops = draw.choice(["north", "south"], count)
    units, prices = draw.integers(1, 999, count), draw.integers(100, 9999, count) / 10
    return pd.DataFrame({"shop": shops, "units": units, "price": prices})


def with_sums(frame):
    return pd.concat([frame, frame.sum(numeric_only=True).to_frame().T], ignore_index=True)


def samples_in(source):
    return treeviz.build(source, target="price", numeric="price", max_depth=1).root.weight


@pytest.mark.parametrize(
    "columns", [["shop", "units", "price"], ["shop", "price"], ["units", "price"]]
)
def test_a_dataframes_bare_sums_are_left_out(columns, notes):
    assert samples_in(with_sums(sales(30)[columns])) == 30
    assert "left out row 31, for holding totals" in notes.text


def test_a_long_files_bare_sums_are_left_out(in_scratch_folder):
    with_sums(sales(30_000)).to_csv("sales.csv", index=False)
    assert Path("sales.csv").stat().st_size > LONG_TEXT
    assert samples_in("sales.csv") == 30_000


@pytest.mark.parametrize("column, cell", [("shop", "north"), ("units", 7)])
def test_a_last_row_with_any_other_cell_is_a_sample(column, cell):
    frame = with_sums(sales(30))
    frame.loc[30, column] = cell
    assert samples_in(frame) == 31


def test_the_centre_of_a_balanced_design_is_a_sample():
    frame = pd.DataFrame({"units": [-1, 1, -1, 1, 0], "price": [-2, 2, -1, 1, 0]})
    assert samples_in(frame) == 5
