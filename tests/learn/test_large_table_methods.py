"""The methods that only large tables set off, made to run on small ones."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest

import treeviz
from tests.learn.test_c45 import as_weka_prints
from tests.learn.test_cart import assert_best_by_brute_force
from tests.learn.test_properties import assert_agrees
from tests.support.tables import make, with_a_pattern
from treeviz.base import segments
from treeviz.learn.prune import cost
from treeviz.learn.search import blocks, counting, sorting, thresholds


@pytest.fixture(params=["counted", "sorted"])
def as_if_large(request, monkeypatch):
    monkeypatch.setattr(blocks, "_WORTH_A_BLOCK", 0)
    monkeypatch.setattr(blocks, "_CLASS_COUNTS", (2, 4))
    monkeypatch.setattr(sorting, "_SORTED_AT_ONCE", 8)
    monkeypatch.setattr(segments, "_LONG_ROW", 8)
    monkeypatch.setattr(counting, "CELLS_PER_ENTRY", 10**6 if request.param == "counted" else 0)


@pytest.mark.usefixtures("as_if_large")
@pytest.mark.parametrize(
    ("classes", "holes", "weighted"),
    [(2, 0, False), (2, 0.05, True), (3, 0, False), (3, 0.05, True), (6, 0, False)],
)
def test_the_recursive_reference_agrees(classes, holes, weighted):
    made = make(3, 120, 7, 2, 2, classes, holes, weighted)
    assert_agrees(made, "gain", max_depth=4)
    assert_agrees(made, "gini", max_depth=2)


@pytest.mark.usefixtures("as_if_large")
@pytest.mark.parametrize("name", ["credit-g", "iris"])
def test_it_grows_j48s_tree(shared, name):
    tree = treeviz.build(shared / "uci" / f"{name}.csv", algorithm="c4.5")
    expected = (shared / "weka_j48" / f"{name}.txt").read_text().splitlines()
    assert list(as_weka_prints(tree)) == expected


@pytest.mark.usefixtures("as_if_large")
@pytest.mark.parametrize("splits", ["binary", "multiway"])
@pytest.mark.parametrize("holes", [0, 0.1])
def test_a_numeric_target_gets_the_best_splits(splits, holes):
    made = with_a_pattern(make(4, 60, 3, 2, 3, 2, holes), 0, 0)
    for node in made.build(splits=splits, max_depth=2).nodes:
        assert_best_by_brute_force(made, node, "variance", splits == "binary")


def test_testing_a_few_rows_at_a_time_gives_the_same_cost_path(monkeypatch):
    made = with_a_pattern(make(5, 200, 2, 2, 3, 2, holes=0.05), 0, 2)
    at_once = made.build(algorithm="cart").cost_path
    monkeypatch.setattr(cost, "_ANSWERS", 60)
    assert made.build(algorithm="cart").cost_path.error == pytest.approx(at_once.error)


@pytest.mark.parametrize("bits", [31, 32, 63, 64])
def test_the_stable_sort_takes_keys_that_fill_a_word_with_their_positions(bits):
    most = 2 ** (bits - 2) - 1
    keys, order = segments.stable_sort(np.array([most, 0, most]))
    assert (keys.tolist(), order.tolist()) == ([0, most, most], [1, 0, 2])


@pytest.mark.parametrize("rows", [1, 2])
@pytest.mark.parametrize("length", [3, 30])
def test_the_first_of_the_items_that_nearly_tie_is_taken(rows, length):
    values = np.ones((rows, 2, length))
    values[..., 1:3] = 0.1, 0
    found = segments.Segments(np.array([length, length])).first_near_least(
        values.reshape(rows, -1), slack=np.array([0.2, 0])
    )
    assert (found % length).tolist() == [[1, 2]] * rows


@pytest.mark.parametrize("dtype", [np.int8, np.int16])
@pytest.mark.parametrize("least", [-1, 0])
def test_packed_cells_come_back_as_they_were(dtype, least):
    columns, rows = np.array([10, 0, 7, 3]), np.arange(200)[::-1]
    for count in (1, 2, 3, 4, 7, 8, 15, 16, 17, 127, 128):
        cells = np.random.default_rng(count).integers(least, count, (11, 200), dtype)
        assert (blocks.CellsByRow(cells).take(columns, rows) == cells[columns][:, rows]).all()


@pytest.mark.parametrize("rank_bits", range(24, 32))
def test_a_sweep_sorts_alike_however_many_bits_the_ranks_take(monkeypatch, rank_bits):
    sweep = sorting.Sweep
    monkeypatch.setattr(thresholds, "Sweep", lambda batch, _: sweep(batch, 2**rank_bits - 1))
    assert_agrees(make(6, 40, 0, 2, 8, 3), max_depth=4)


def peak_bytes(frame, **options):
    treeviz.build(frame[:50], **options)
    tracemalloc.start()
    try:
        treeviz.build(frame, **options)
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_pruning_a_deep_tree_takes_about_the_memory_of_growing_it():
    # Each level peels off one value of x, so the rows pass 30 levels on average.
    x = np.arange(20_000) % 60
    frame = pd.DataFrame({"x": x / 2, "y": np.where(x % 2, "a", "b")})
    assert peak_bytes(frame, prune="errors") < 1.8 * peak_bytes(frame)
