"""A tree saved by a release opens, whole, in every later one."""

import json
from pathlib import Path

import pytest

import treeviz
from tests.support.paths import ROOT
from tests.support.seen import seen, seen_since_format_2

RECORDS = sorted(Path(__file__).parent.glob("format_*/*.seen.json"))


@pytest.mark.parametrize("record", RECORDS, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_it_has_the_nodes_and_predictions_that_its_release_gave(record):
    expected = json.loads(record.read_text("utf-8"))
    rows = ROOT / expected.pop("rows")
    more = expected.pop("more", None)
    tree = treeviz.load(record.with_name(record.name.replace(".seen", "")))
    treeviz.save(tree, "again.json")
    for opened in (tree, treeviz.load("again.json")):
        assert json.loads(json.dumps(seen(opened, rows))) == expected
        assert more is None or seen_since_format_2(opened) == more
    assert treeviz.draw(tree).startswith(b"<?xml")
