"""The two sides of a diff are read alike."""

import pytest

import treeviz
from tests.support.paths import ROOT

FORMAT_1 = ROOT / "tests/tree/format_1"


@pytest.mark.parametrize("is_saved", [False, True])
@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("B,Y|p,u|q,v", "b,y|p,u|q,v"),
        ("x;y|950,00;u|1.500;u|2.500;v", "x;y|950;u|1.500;u|2.500;v"),
        ("x,y|10,u|20,u|60,v", "x,y|10%,u|20%,u|60%,v"),
        ("x,y|10%,u|20%,u|60%,v", "x,y|10,u|20,u|60,v"),
        ("s,x,y|m,NA,u|NA,1.5,u|f,1.5,v|m,1.5,u", "s,x,y|m,?,u|NA,1.5,u|f,1.5,v|m,1.5,u"),
    ],
)
def test_one_table_written_in_two_ways_has_no_changes(cli, table, old, new, is_saved):
    old, new = (table(text.replace("|", "\n"), name) for text, name in ((old, "1"), (new, "2")))
    if is_saved:
        treeviz.save(treeviz.build(old), old := "old.json")
    assert cli("diff", old, new).status == cli("diff", new, old).status == 0


@pytest.mark.parametrize(("tree", "rows"), [("percent", "rates"), ("decimal_comma", "prices")])
def test_a_format_1_tree_is_that_of_its_table(cli, tree, rows):
    assert cli("diff", FORMAT_1 / f"{tree}.json", FORMAT_1 / f"{rows}.csv").status == 0
