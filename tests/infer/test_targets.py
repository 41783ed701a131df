"""Which column is the target, and whether it holds classes or numbers."""

import numpy as np
import pytest

from treeviz import TreevizError
from treeviz.api.trees import read_source, sheet_of, table_of
from treeviz.infer.new_rows import code_rows
from treeviz.options.commands import BuildOptions
from treeviz.options.resolving import resolve

POINTS = "x,y\n1,5.56\n2,5.70\n3,5.91\n4,6.40\n5,6.80\n6,7.05\n"
HOURS = "Outlook,Hours\n" + "".join(
    f"{outlook},{hours}\n"
    for outlook, hours in zip(
        "RROSSSORRSROOS", [25, 30, 46, 45, 52, 23, 43, 35, 38, 46, 48, 52, 44, 30], strict=True
    )
)


@pytest.fixture
def sheet(table):
    return lambda text: sheet_of(read_source(table(text)), resolve(BuildOptions, {}))


@pytest.fixture
def read(sheet):
    return lambda text, **options: table_of(sheet(text), resolve(BuildOptions, options))


def test_a_named_target_of_decimals_is_a_number(read, notes):
    points = read(POINTS, target="y")
    assert (points.schema.classes, points.schema.names) == ((), ["x"])
    assert points.samples.targets.tolist() == [5.56, 5.70, 5.91, 6.40, 6.80, 7.05]
    assert not points.samples.classes.any()
    assert "regression" in notes.text and "--categorical" in notes.text


@pytest.mark.parametrize(
    ("text", "options"), [(POINTS, {}), (HOURS, {}), (HOURS, {"target": "Hours"})]
)
def test_other_numbers_ask(read, text, options):
    with pytest.raises(TreevizError, match=r"--numeric.*--categorical"):
        read(text, **options)


def test_the_flags_say_which(read):
    assert read(HOURS, numeric="Hours").samples.targets.var() == pytest.approx(86.883, abs=5e-4)
    assert len(read(HOURS, categorical="Hours").schema.classes) == 11


def test_new_rows_may_lack_their_number(read, sheet):
    schema = read(POINTS, target="y").schema
    samples = code_rows(sheet("x,y\n1,2.5\n2,?\n3,NA\n"), schema).samples
    np.testing.assert_equal(samples.targets, [2.5, np.nan, np.nan])
    assert samples.classes.tolist() == [0, -1, -1]
    assert np.isnan(code_rows(sheet("x,z\n1,2\n"), schema).samples.targets).all()
