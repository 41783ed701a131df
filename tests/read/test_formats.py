"""Other programs' tables are read as those programs read them, or refused by name."""

import io
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import pandas as pd
import pytest

import treeviz
from tests.support.sheets import NAMES, POTS, SEEDS, as_text, as_xlsx, assert_is_seeds
from treeviz import TreevizError


def lines(template, rows=POTS):
    return "".join(template.format(*row, n=n) + "\n" for n, row in enumerate(rows, start=1))


ARFF = """% seed trial
@relation seeds

@attribute Soil {sand, loam, clay}
@ATTRIBUTE 'Light' {sun, shade} % at noon
@attribute Sprouted {yes, no}

@data
"""
PAGE = "# Trial\n\nEight pots, one week.\n\n```\na | b\n--|--\n```\n\n| Soil | Light | Sprouted |\n"
FILES = {
    "weka.arff": ARFF + lines("{},{},{}"),
    "quoted.arff": ARFF + lines("'{}', \"{}\", {} % pot {n}\n%"),
    "orange.tab": "Sprouted\tSoil\tLight\nno yes\tclay loam sand\tsun shade\nclass\t\t\n"
    + lines("{2}\t{0}\t{1}"),
    "short.tab": "Soil\tLight\tSprouted\nd\td\td\n\t\tclass\n" + lines("{}\t{}\t{}"),
    "roles.txt": "Soil\tLight\tSprouted\tA\tB\nd\td\td\ts\td\n\t\tclass\tmeta\tignore\n"
    + lines("{0}\t{1}\t{2}\t{2}\t{2}"),
    "notes.md": PAGE + "|---|:-:|---|\n" + lines("| {} | {} | **{}** |") + "\nSo.\n\na|b\n-|-\n1|2",
    "boxed.txt": "+--+--+--+\n" + lines("| {} | {} | {} |\n+--+--+--+", SEEDS) + "8 rows in set\n",
    "boxes.txt": "+--+--+--+\n" + lines("|{}|{}|{}|", SEEDS) + "+--+--+--+\n\n+-+-+\n|a|b|\n",
    "bare.txt": "Soil | Light | Sprouted\n--- | --- | ---\n" + lines("{} | {} | {}"),
    "r.txt": '"Soil" "Light" "Sprouted"\n' + lines('"{n}" "{}" "{}" "{}"'),
    "r.tsv": "Soil\tLight\tSprouted\n" + lines("pot{n}\t{}\t{}\t{}"),
    "single.csv": "Soil,Light,Sprouted\n" + lines("'{}','{}','{}'"),
    "all_single.csv": lines("'{}'; '{}'; '{}'", SEEDS),
}


@pytest.mark.parametrize("name", FILES)
def test_each_format_gives_the_same_tree(table, name):
    tree = treeviz.build(table(FILES[name], name))
    assert_is_seeds(tree)
    assert set(tree.schema.classes) == {"yes", "no"}


def test_arff_declares_kinds_and_order(table):
    text = "@relation r\n@attribute 'pot size' real\n@attribute code {9,8,7,6,5,4,'a, b'}\n"
    text += "@attribute y {v,u}\n@data\n1,4,u\n1,5,u\n2,6,v\n2,7,v\n?,8,v\n2,9,v\n1,'a, b',u\n"
    schema = treeviz.build(table(text)).schema
    size, code = schema.attributes
    assert (size.name, size.values, schema.classes) == ("pot size", None, ("v", "u"))
    assert code.values == (*"987654", "a, b")


def test_the_row_names_of_r_are_the_ids(table):
    text = '"Soil" "Light" "Sprouted"\n' + lines('"pot {n}" "{}" "{}" "{}"')
    assert list(treeviz.build(table(text)).root.ids) == [f"pot {n}" for n in range(1, 9)]


def test_single_quotes_hold_commas_but_an_apostrophe_is_text(table):
    quoted = treeviz.build(table("a,y\n'p, q','u'\n'it''s','v'\n"))
    assert quoted.schema.attributes[0].values == ("p, q", "it's")
    bare = treeviz.build(table("a,y\n'tis,u\n'p',v\nq,v\n"))
    assert bare.schema.attributes[0].values == ("'tis", "'p'", "q")


def test_a_folder_of_parquet_parts_is_one_table():
    frame = pd.DataFrame(POTS, columns=NAMES)
    frame[["Light", "Soil", "Sprouted"]].to_parquet("by_soil", partition_cols=["Soil"], index=False)
    assert_is_seeds(treeviz.build("by_soil", target="Sprouted"))
    with pytest.raises(TreevizError, match="--target Sprouted or --target Soil"):
        treeviz.build("by_soil")
    Path("parts").mkdir()
    Path("parts/_SUCCESS").touch()
    frame[:3].to_parquet("parts/part-0.snappy.parquet")
    frame[3:].to_parquet("parts/part-1.snappy.parquet")
    assert_is_seeds(treeviz.build("parts"))
    frame[["Soil"]].to_parquet("parts/other.parquet")
    with pytest.raises(TreevizError, match="different columns"):
        treeviz.build("parts")


def word_document():
    content = io.BytesIO()
    with ZipFile(content, "w") as archive:
        archive.writestr("word/document.xml", "<document/>")
    return content.getvalue()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("\\begin{tabular}{lll}\n" + lines("{} & {} & {} \\\\", SEEDS), "is LaTeX.*csv"),
        (word_document(), "is a Word document.*spreadsheet"),
        (b"%PDF-1.7\n\xe2\xe3", "is a PDF.*spreadsheet"),
        ("<html><table><tr><td>a, b", "is HTML"),
        (ARFF + "clay,sun\n", "line 9 has 2 values"),
        (ARFF + "peat,sun,no\n", 'line 9: "peat" is not declared'),
        ("Tid Marital Status Cheat\n1 Single No\n2 Married No\n", "4 words, but the rows have 3"),
        ("day,x,y\n1,0,5,u\n2,0,7,v\n3,1,5,u\n", "line 2 has 4 cells"),
        ("Outlook\nvery sunny\nlight rain\nvery sunny\n", "only one column"),
        ("Marital status\nnever married\nmarried\nnot known\nnever married\n", "only one column"),
    ],
    ids=range(10),
)
def test_a_refusal_names_the_cause(table, content, message):
    with pytest.raises(TreevizError, match=message):
        treeviz.build(table(content))


def test_rows_of_one_column_keep_their_spaces(table):
    tree = treeviz.build(table("sky,y\nvery sunny,u\nlight rain,v\n"))
    rows = table("sky\nlight rain\nvery sunny\n", "rows.csv")
    assert list(treeviz.predict(tree, rows)["prediction"]) == ["v", "u"]


@pytest.mark.parametrize("separator", ["z", "0", ".", "::"])
def test_any_text_can_separate_cells(table, separator):
    text = as_text(SEEDS).replace(",", separator)
    assert_is_seeds(treeviz.build(table(text), sep=separator))


def test_a_wrong_separator_gets_one_line(table, cli):
    result = cli("render", table(as_text(SEEDS)), "--sep", "c")
    assert result.status == 2
    assert "table.csv" in result.err.splitlines()[-1]


def test_a_small_table_needs_no_pandas_and_leaves_the_process_as_it_was(table):
    long_cell = as_text([["a", "y"], ["p" * 130_000, "u"], ["q", "v"]])
    paths = [table(long_cell), table(as_xlsx(SEEDS), "seeds.xlsx")]
    script = """
import csv, sys, warnings, numpy
before = csv.field_size_limit(), list(warnings.filters)
import treeviz
for path in sys.argv[1:]:
    treeviz.build(path)
print("pandas" in sys.modules, before == (csv.field_size_limit(), warnings.filters))
"""
    root = Path(treeviz.__file__).parent.parent
    printed = subprocess.check_output([sys.executable, "-c", script, *paths], cwd=root, text=True)
    assert printed.split() == ["False", "True"]


def test_a_cell_past_the_limit_of_csv_is_an_error_that_names_its_line(table):
    path = table(as_text([["a", "y"], ["q", "v"], ["p" * 200_000, "u"]]))
    with pytest.raises(TreevizError, match=r"line 3: .* a cell has over 131,072 characters"):
        treeviz.build(path)


def test_a_line_may_be_longer_than_a_cell(table):
    rows = [[f"{word}{n:0200}" for n in range(800)] for word in "apq"]
    tree = treeviz.build(table(as_text(rows)), no_id=True, keep_case=True)
    assert len(tree.schema.attributes) == 799


def test_markdown_escapes_are_not_part_of_a_value(table):
    page = "| Price | y |\n|---|---|\n| \\$\\$ | u |\n| \\$ | v |\n"
    assert treeviz.build(table(page, "page.md")).schema.attributes[0].values == ("$$", "$")


def test_code_fences_are_not_rows_to_predict(table):
    fenced = table(f"```csv\n{as_text(SEEDS)}```\n")
    assert len(treeviz.predict(treeviz.build(fenced), fenced)) == 8
