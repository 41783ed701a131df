"""What each cell is: missing, a stray, or a spelling of a value."""

import pandas as pd
import pytest

import treeviz
from treeviz import TreevizError

HOLE = "c;t;y|a;9;n|a;1,5;n|a;12,5;y|a;-99,9;y|a;9;n|a;14,5;y"
REGIONS = (
    "Region,Spend,Renewed|NA,1.5,no|NA,NA,no|EU,2.5,yes|AS,3.5,yes|EU,1.2,yes|NA,4.4,no|AS,2.2,yes"
)


def column_of(cells):
    return "x,y|" + "|".join(f"{cell},{'uv'[at % 2]}" for at, cell in enumerate(cells))


@pytest.mark.parametrize("marker", ["-99,9", "-99.9", "-99,90", "NA,-99,9"])
def test_a_marker_that_is_a_number_matches_by_value(grow, notes, marker):
    grow(HOLE, missing=marker)
    assert " 1 missing cell" in notes.text


def test_a_list_of_markers_is_still_a_list(grow, notes):
    grow(column_of([1.5, 99, 2.5, 999, 3.5]), missing="99,999")
    assert " 2 missing cell" in notes.text


def test_words_among_numbers_ask_in_a_short_table_too(asks):
    levels = column_of(["<5", 12, 13, 14, 15, 16, 17, "<5", 12, 17])
    assert 'row 1: "<5"' in asks(levels, '--missing "<5"', "--categorical x")


def test_a_dash_among_numbers_says_nothing_of_other_columns(grow):
    tree = grow("test,age,y|-,21,y|+,-,n|+,33,n|-,44,y|+,55,n|+,61,n|-,70,y")
    assert (tree.root.split, round(tree.root.gains["test"], 3)) == ("test", 0.985)


def test_na_is_a_value_where_it_looks_like_the_others(grow, notes):
    tree = grow(REGIONS)
    assert (tree.root.split, round(tree.root.gains["Region"], 3)) == ("Region", 0.985)
    assert '"NA" in column "Region" is a value like any other (--missing)' in notes.text


@pytest.mark.parametrize(("one", "other"), [("Europe", "Asia"), ("YES", "NO"), ("M", "F")])
def test_elsewhere_it_carries_over_unless_the_column_is_named(grow, one, other):
    text = REGIONS.replace("EU", one).replace("AS", other)
    assert grow(text).schema.attributes[0].values == (one, other)
    assert grow(text, categorical="Region").schema.attributes[0].values == ("NA", one, other)


@pytest.mark.parametrize("options", [{}, {"keep_case": True}])
def test_the_dashes_are_one(grow, options):
    classes = ["+", "+", "−", "+", "-", "–", "−", "+", "−"]
    text = "a1\tTarget Class|" + "|".join(map("\t".join, zip("TTTFFFFTF", classes, strict=True)))
    root = grow(text, **options).root
    assert (root.counts, round(root.entropy, 3)) == ({"+": 4, "−": 5}, 0.991)


def test_likely_typos_are_named_and_never_merged(grow, notes):
    tree = grow(
        "Weather , Play|Sunny , No|Sunny , No|Clody , Yes|Rain , Yes|Rain , Y|Rain , No"
        "|Cloudy , Yes|Sunny , No"
    )
    assert tree.schema.classes == ("No", "Yes", "Y") and len(tree.schema.attributes[0].values) == 4
    assert 'row 3, "Clody"' in notes.text and 'row 5, "Y"' in notes.text
    assert notes.text.count("a value of its own") == 2


@pytest.mark.parametrize(
    "pair",
    [
        *(("v1", "v2"), ("26...30", "26...35"), ("vhigh", "high"), ("Type A", "Type B")),
        *(("A", "AB"), ("Stage III", "Stage II"), ("非常不满意", "非常满意"), ("Mild", "Wild")),
    ],
)
def test_codes_ranges_and_other_words_are_no_typos(grow, notes, pair):
    grow(column_of([pair[0], pair[1], pair[1]]))
    assert "a value of its own" not in notes.text


def test_true_is_no_number_for_a_tree_that_grew_on_numbers(grow):
    with pytest.raises(TreevizError, match=r'"True" .* is not a number'):
        treeviz.predict(grow(column_of([0.5, 2.5])), pd.DataFrame({"x": [True]}))


@pytest.mark.parametrize(
    ("cells", "options", "values"),
    [
        (["950,50", "1.500", "3.000"], {"categorical": "x"}, {"950,50", "1.500", "3.000"}),
        (["3", "3.000", "12.000"], {"categorical": "x"}, {"3", "3.000", "12.000"}),
        (["0.5", "1.0", "2.00"], {"categorical": "x"}, {"0.5", "1", "2"}),
        (["1.000", "2.000", "3.000"], {"categorical": "x", "decimal": "point"}, {"1", "2", "3"}),
    ],
)
def test_a_tree_knows_its_own_categories_that_end_in_zeros(grow, predict, cells, options, values):
    text = "y;x|u;{}|v;{}|w;{}".format(*cells)
    tree = grow(text, target="y", **options)
    assert set(tree.schema.attributes[0].values) == values
    assert predict(tree, text) == ["u", "v", "w"]
    assert not treeviz.diff(tree, "rows.csv").changes


def test_a_power_is_not_read_as_one_more_digit(grow):
    tree = grow("dose,area,y|10²,2.5 m²,a|10³,3.5 m²,a|10⁴,4.5 m²,b|10⁵,5.5 m²,b")
    assert [each.values for each in tree.schema.attributes] == [("10²", "10³", "10⁴", "10⁵"), None]


def test_a_ticked_column_that_a_case_leaves_out_is_missing_and_not_blank(grow):
    tree = grow("tea,b,y|x,p,yes|x,q,yes|x,p,yes|,q,no")
    assert treeviz.predict(tree, case="b=p")["p(yes)"][0] == 0.75
    assert treeviz.predict(tree, case={"tea": "", "b": "p"})["p(yes)"][0] == 0
