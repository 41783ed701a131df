"""Which column is the target, and whether it holds classes or numbers."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import treeviz
from treeviz import TreevizError
from treeviz.api.trees import read_source, sheet_of, table_of
from treeviz.infer.new_rows import code_rows
from treeviz.options.declarations import BuildOptions
from treeviz.options.option import resolve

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


def test_a_named_target_of_many_whole_numbers_is_a_number(read, notes):
    assert read(HOURS, target="Hours").samples.targets.var() == pytest.approx(86.883, abs=5e-4)
    assert "regression" in notes.text and "--categorical Hours" in notes.text


def test_a_guessed_target_of_numbers_asks(asks):
    asks(HOURS, "--numeric Hours", "--categorical Hours", "--target Outlook")
    assert "--categorical" not in asks(POINTS, "--numeric y")


@pytest.mark.parametrize(
    ("header", "last"),
    [
        ("a,size", [1.5, 2.5, 3.1, 4.2, 5.9, 6.3]),
        ("a,seller", ["Al", "Bo", "Cy", "Di", "Ed", "Fay"]),
        ("a,extra", ["u", "v", "", "", "", ""]),
        ("class,b", "uvuvuv"),
        ("a,sold", ["x", "x", "x", "x", "", ""]),
    ],
)
def test_every_question_offers_the_first_column_after_the_ids(asks, header, last):
    prices = [310, 455, 290, 720, 515, 380]
    rows = (f"|{at + 1},{prices[at]},{'pq'[at % 2]},{cell}" for at, cell in enumerate(last))
    asks(f"id,price,{header}{''.join(rows)}", "--target price")
    assert treeviz.load("tree.json").schema.is_regression


def test_a_target_that_is_ticked_or_blank_asks(read):
    with pytest.raises(TreevizError, match='only "x" and blanks'):
        read("a,y\np,x\nq,\np,x\n", target="y")


def test_the_flags_say_which(read):
    assert read(HOURS, numeric="Hours").samples.targets.var() == pytest.approx(86.883, abs=5e-4)
    assert len(read(HOURS, categorical="Hours").schema.classes) == 11


def test_new_rows_may_lack_their_number(read, sheet):
    schema = read(POINTS, target="y").schema
    samples = code_rows(sheet("x,y\n1,2.5\n2,?\n3,NA\n"), schema).samples
    np.testing.assert_equal(samples.targets, [2.5, np.nan, np.nan])
    assert samples.classes.tolist() == [0, -1, -1]
    assert np.isnan(code_rows(sheet("x,z\n1,2\n"), schema).samples.targets).all()


SEEDS = "no,clay,sun|no,clay,shade|yes,loam,sun|yes,loam,shade|yes,sand,sun|no,sand,shade"


@pytest.mark.parametrize(
    ("first", "name"),
    [("Class", "seeds.csv"), ("类别", "seeds.csv"), ("Has grown", "has_grown.csv")],
)
def test_another_column_named_as_a_target_asks(asks, first, name):
    offer = f'--target "{first}"' if " " in first else f"--target {first}"
    asks(f"{first},Soil,Light|{SEEDS}", offer, "--target Light", name=name)


def test_it_does_not_ask_where_the_last_is_named_so_too(grow):
    assert grow(f"Class,Soil,Target|{SEEDS}").schema.target == "Target"


@pytest.mark.parametrize("remarks", ["Remarks", "Notes", "备注"])
def test_remarks_are_passed_over(grow, notes, remarks):
    schema = grow(f"Soil,Sprouted,{remarks}|clay,no,late|loam,yes,|loam,yes,dry").schema
    assert (schema.target, schema.names) == ("Sprouted", ["Soil"])
    assert f'set aside "{remarks}", as remarks' in notes.text


def test_a_guessed_target_of_many_whole_numbers_offers_the_columns_of_classes(read):
    days = zip(2 * ["no,clay", "yes,loam", "yes,sand", "no,sand"], range(3, 27, 3), strict=True)
    text = "Sprouted,Soil,Days\n" + 2 * "".join(f"{cells},{day}\n" for cells, day in days)
    with pytest.raises(TreevizError, match='--target could be "Sprouted", "Soil"'):
        read(text)


@pytest.mark.parametrize(("classes", "rows"), [(2, 2), (5, 6), (12, 60)])
def test_few_whole_numbers_are_classes(read, classes, rows):
    def text(classes, rows):
        return "a,y\n" + "".join(f"p,{row % classes}\n" for row in range(rows))

    assert len(read(text(classes, rows)).schema.classes) == classes
    with pytest.raises(TreevizError, match="measurements"):
        read(text(classes + 1, rows + rows // 10 + 1))


@pytest.mark.parametrize("marks", ["???", "？"])
def test_a_class_of_question_marks_is_a_row_to_be_predicted(notes, marks):
    rows = ["clay,sun,no", "clay,shade,no", "loam,sun,yes", "loam,shade,yes", "sand,sun,yes"]
    rows += ["sand,shade,no", "loam,sun,yes", "clay,sun,no", f"sand,sun,{marks}"]
    frame = pd.DataFrame([row.split(",") for row in rows], columns=["Soil", "Light", "Sprouted"])
    frame.to_excel("query.xlsx", index=False)
    tree = treeviz.build("query.xlsx")
    assert (tree.root.weight, round(tree.root.gains["Soil"], 3)) == (8, 0.75)
    assert 'left out row 9, whose "Sprouted" is to be predicted' in notes.text
    assert treeviz.predict(tree, "query.xlsx")["prediction"].iloc[-1] == "yes"


def test_what_a_file_declares_lies_beneath_the_options(sheet):
    declared = {"target": "a", "ignore": ["b"], "numeric": ["c"]}
    file = replace(sheet("a,b,c,d\nu,p,1,s\nv,q,2,s\nu,q,2,t\n"), declared=declared)

    def roles(**options):
        schema = table_of(file, resolve(BuildOptions, options)).schema
        return schema.target, {each.name: each.values is None for each in schema.attributes}

    assert roles() == ("a", {"c": True, "d": False})
    assert roles(target="b", categorical="c") == ("b", {"a": False, "c": False, "d": False})
    assert roles(ignore="a") == ("d", {"c": True})
