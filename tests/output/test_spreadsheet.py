import csv
import io

import pandas as pd
import pytest

from treeviz.output.spreadsheet import to_csv


def read(cells, delimiter=","):
    text = to_csv(pd.DataFrame({"n": 1, "note": cells, "p": 0.25}))
    return list(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter))


@pytest.mark.parametrize("delimiter", [",", ";", "\t"])
def test_no_formula_splits_off_whichever_separator_the_spreadsheet_expects(delimiter):
    cells = ["x;=1+1", "x\r=1+1", "x\n@A1", "x\t+A1", "x,=1+1", 'x;"=1+1"', "\t=1", "-1;-A1"]
    fields = [field.lstrip() for row in read(cells, delimiter) for field in row]
    assert [field for field in fields if field.startswith(("=", "@", "+", "-A"))] == []


def test_other_text_reads_back_as_it_was():
    cells = ["a;b", "a\rb", "a\r\nb", 'say "a", then b', "1;-2; +3", " padded ", "-5%", "纹理"]
    assert read([*cells, None]) == [["n", "note", "p"], *(["1", c, "0.25"] for c in [*cells, ""])]
