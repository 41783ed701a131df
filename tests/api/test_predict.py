import csv
from pathlib import Path

import pandas as pd
import pytest
from pytest import approx

import treeviz
from tests.support.paths import TENNIS, TRAIN, VALIDATION


def days(*rows):
    return pd.DataFrame(rows, columns=["Outlook", "Temperature", "Humidity", "Wind"])


def test_rows_are_matched_by_name_and_keep_their_index():
    rows = days(["sunny", "Cool", "High", "Strong"]).iloc[:, ::-1].rename(columns=str.upper)
    predicted = treeviz.predict(treeviz.build(TENNIS), rows.set_axis([7]))
    assert list(predicted.columns) == [*rows.columns, "prediction", "p(No)", "p(Yes)", "leaf"]
    assert predicted.loc[7].tolist()[4:] == ["No", 1, 0, 3]


def test_a_missing_value_blends_the_branches():
    row = treeviz.predict(TENNIS, days([None, "Hot", "High", "Strong"])).iloc[0]
    # Sunny (5 of 14) and Rain (5) both end in No; Overcast (4) is Yes.
    assert (row["prediction"], row["p(No)"]) == ("No", approx(10 / 14))


def test_an_unseen_value_stops_the_row_and_is_flagged(notes):
    rows = days(["Rain", "Hot", "High", "Gale"], ["Overcast", "Hot", "High", "Gale"])
    predicted = treeviz.predict(TENNIS, rows)
    assert predicted[["prediction", "leaf", "unseen"]].values.tolist() == [
        ["Yes", 6, "Wind"],
        ["Yes", 5, ""],
    ]
    assert predicted["p(Yes)"][0] == approx(3 / 5)
    assert "never seen" in notes.text


def test_a_missing_column_is_named():
    with pytest.raises(treeviz.TreevizError, match='no column "Wind"'):
        treeviz.predict(TENNIS, days(["Rain", "Hot", "High", "Weak"]).drop(columns="Wind"))


def test_nothing_is_guessed_again(table):
    tree = treeviz.build(table("x,y\n0.5,u\n1.5,v\n2.5,v\n"))
    assert treeviz.predict(tree, table("x\n1\n1\n2\n", "rows.csv"))["prediction"].tolist() == list(
        "uuv"
    )


def test_a_prediction_column_of_the_rows_own_is_kept():
    predicted = treeviz.predict(
        TENNIS, days(["Rain", "Hot", "High", "Weak"]).assign(prediction="mine")
    )
    assert predicted.loc[0, ["prediction (given)", "prediction"]].tolist() == ["mine", "Yes"]


def test_accuracy_and_confusion_are_reported(cli):
    result = cli("predict", TRAIN, VALIDATION, "--prefer", "脐部", "-o", "out.csv")
    lines = [line.split() for line in result.out.splitlines()]
    assert lines[0] == ["accuracy", "42.9%", "(3", "of", "7)"]
    assert lines[2:] == [["是", "1", "2", "33.3%", "33.3%"], ["否", "2", "2", "50.0%", "50.0%"]]
    assert Path("out.csv").read_bytes().startswith("\ufeff编号,".encode())


def test_formulas_stay_text_and_signs_and_numbers_stay_as_they_are(cli, table):
    cells = ["=1+1", "@SUM(A1)", "-2+3", "+cmd|x", "-1", "+1.5e3", "007", "+", "-"]
    rows = table("a,=note\n" + "".join(f"p,{cell}\n" for cell in cells), "rows.csv")
    assert cli("predict", table("a,y\np,-\nq,+\n"), rows, "-o", "out.csv").status == 0
    header, *written = csv.reader(Path("out.csv").read_text("utf-8-sig").splitlines())
    assert header[1] == "'=note"
    assert [row[1] for row in written] == ["'" + cell for cell in cells[:4]] + cells[4:]
    assert {row[2] for row in written} == {"-"}


def test_rows_that_name_their_classes_otherwise_get_no_accuracy(cli, table):
    rows = table("a,y\np,0\nq,1\n", "rows.csv")
    result = cli("predict", table("a,y\np,died\nq,survived\n"), rows)
    assert "0.0%" not in result.err and "no accuracy is given" in result.err
