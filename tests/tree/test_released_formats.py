"""A tree saved by a release opens, whole, in every later one."""

import json
from pathlib import Path

import pytest

import treeviz
from tests.support.paths import ROOT
from tests.support.seen import seen, seen_since_format_2

RECORDS = sorted(Path(__file__).parent.glob("format_*/*.seen.json"))


def to_rounding(value):
    """A node's statistics are worked out from its samples on loading, in another order."""
    if isinstance(value, dict):
        return {key: to_rounding(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(to_rounding, value))
    return pytest.approx(value, rel=1e-12, abs=1e-14) if isinstance(value, float) else value


@pytest.mark.parametrize("record", RECORDS, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_it_has_the_nodes_and_predictions_that_its_release_gave(record):
    expected = json.loads(record.read_text("utf-8"))
    rows = ROOT / expected.pop("rows")
    more = expected.pop("more", None)
    tree = treeviz.load(record.with_name(record.name.replace(".seen", "")))
    treeviz.save(tree, "again.json")
    for opened in (tree, treeviz.load("again.json")):
        assert json.loads(json.dumps(seen(opened, rows))) == to_rounding(expected)
        assert more is None or seen_since_format_2(opened) == to_rounding(more)
    assert treeviz.draw(tree).startswith(b"<?xml")
