"""A tree saved by a release opens, whole, in every later one."""

import json
from pathlib import Path

import pytest

import treeviz
from tests.support.paths import ROOT
from tests.support.seen import seen

RECORDS = sorted(Path(__file__).parent.glob("format_*/*.seen.json"))


@pytest.mark.parametrize("record", RECORDS, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_it_has_the_nodes_and_predictions_that_its_release_gave(record):
    expected = json.loads(record.read_text("utf-8"))
    rows = ROOT / expected.pop("rows")
    tree = treeviz.load(record.with_name(record.name.replace(".seen", "")))
    assert seen(tree, rows) == expected
    treeviz.save(tree, "again.json")
    assert seen(treeviz.load("again.json"), rows) == expected
    assert treeviz.draw(tree).startswith(b"<?xml")
