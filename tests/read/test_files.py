"""A file as people save it gives the tree of the clean one, or a message that names the cause."""

import gzip
import io
import re

import pandas as pd
import pytest
import xlwt
from hypothesis import given
from hypothesis import strategies as st

import treeviz
from tests.support.paths import SAMPLES, TENNIS, WATERMELON
from tests.support.tables import outline
from treeviz import TreevizError

CLEAN = SAMPLES / "watermelon_numeric.csv"
TEXT = CLEAN.read_text("utf-8")
HEADER, BODY = TEXT.split("\n", 1)
FORMS = {
    "bom": TEXT.encode("utf-8-sig"),
    "utf-16 tabs": TEXT.replace(",", "\t").encode("utf-16"),
    "gbk crlf": TEXT.replace("\n", "\r\n").encode("gbk"),
    "bom as ?": ("?" + TEXT).encode("gbk"),
    "cr": TEXT.replace("\n", "\r"),
    "decimal commas": TEXT.replace(",", ";").replace(".", ","),
    "quoted decimal commas": re.sub(r"0\.(\d+)", r'"0,\1"', TEXT),
    "pipes": TEXT.replace(",", "|"),
    "markdown": "".join(
        f"| {line.replace(',', ' | ')} |\n" for line in [HEADER, "---," * 9 + "---", *BODY.split()]
    ),
    "sep line": "sep=;\n" + TEXT.replace(",", ";"),
    "title": "西瓜数据集 3.0\n\n" + TEXT,
    "padded title": "西瓜数据集" + "," * 9 + "\n导出,2016" + "," * 8 + "\n" + TEXT,
    "empty rows": "\n" + TEXT.replace("\n", "\n,,,,,,,,,\n\n"),
    "trailing columns": TEXT.replace("\n", ",,\n"),
    "leading column": "".join(f",{line}\n" for line in TEXT.split()),
    "spaces after commas": TEXT.replace(",", ", "),
    "runs of spaces": TEXT.replace(",", "   "),
    "single spaces": TEXT.replace(",", " "),
    "spaces and decimal commas": TEXT.replace(",", " ").replace(".", ","),
    "full-width commas": TEXT.replace(",", "，"),
    "all quoted": "".join('"' + line.replace(",", '","') + '"\n' for line in TEXT.split()),
    "gzip": gzip.compress(TEXT.encode()),
    "footer": TEXT + "\n来源：周志华\n",
    "header twice": TEXT.replace("\n9,", f"\n{HEADER}\n9,"),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_resaved_file_gives_the_same_tree(table, form):
    tree = treeviz.build(table(FORMS[form], "melons.txt"))
    assert outline(tree) == outline(treeviz.build(CLEAN))
    assert tree.schema.id_column == "编号"


def test_windows_1252_is_named_in_a_note(table, notes):
    rows = "météo,journée,décision\nensoleillé,été,sortir\npluie légère,hiver,rester à la maison\n"
    assert treeviz.build(table(rows.encode("cp1252"))).root.split == "météo"
    assert '"météo" (--encoding)' in notes.text


def test_quoted_cells_keep_commas_and_line_breaks(table):
    tree = treeviz.build(table('a,y\r\n"p, q",u\r\n"r\r\ns",v\r\n'))
    assert tree.schema.attributes[0].values == ("p, q", "r\ns")


def test_values_with_spaces_in_a_pasted_table(table):
    tree = treeviz.build(table("age group   buys\nmiddle aged  yes\nyoung        no\n"))
    assert tree.schema.attributes[0].values == ("middle aged", "young")


@pytest.mark.parametrize(
    ("suffix", "engine"), [("xlsx", "openpyxl"), ("ods", "odf"), ("csv", "openpyxl")]
)
def test_a_workbook_with_a_title_gives_the_same_tree(table, suffix, engine):
    book = io.BytesIO()
    with pd.ExcelWriter(book, engine=engine) as writer:
        pd.DataFrame([["西瓜"]]).to_excel(writer, sheet_name="cover", header=False, index=False)
        pd.DataFrame([["表 4.3"]]).to_excel(writer, sheet_name="data", header=False, index=False)
        pd.read_csv(CLEAN).astype({"编号": float}).to_excel(
            writer, sheet_name="data", startrow=2, index=False
        )
    path = table(book.getvalue(), f"melons.{suffix}")
    for sheet in (None, "data", 2):
        assert outline(treeviz.build(path, sheet=sheet)) == outline(treeviz.build(CLEAN))
    with pytest.raises(TreevizError, match='Did you mean "data"'):
        treeviz.build(path, sheet="date")


def test_a_cell_merged_down_is_the_value_of_each_row():
    frame = pd.DataFrame({"a": list("ppqq"), "b": list("rsrs"), "y": list("uuvv")})
    frame.set_index(["a", "b"]).to_excel("merged.xlsx")
    assert outline(treeviz.build("merged.xlsx")) == outline(treeviz.build(frame))


def test_a_missing_header_is_asked_about(table):
    path = table(TENNIS.read_text().split("\n", 1)[1])
    with pytest.raises(TreevizError, match=r"line 1 reads like data.*--no-header"):
        treeviz.build(path)
    root = treeviz.build(path, no_header=True).root
    assert (root.split, len(root.ids), root.ids[0]) == ("B", 14, "D1")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("a,y\n", "no rows"),
        ("y\nu\nv\n", "only one column"),
        ("a,b,y\np,q,u\n\np,q,r,v\np,q,u\n", "line 4 has 4 cells"),
        ("a,y\n" + "p,u\n" * 500 + "p,q,v\n", "line 502 has 3 cells"),
        ('a,y\np,u\n"q,v\nr,u\n', "line 3: a quote is never closed"),
        ("a,y,extra\np,u,\nq,v,odd\np,u,\n", "mostly blank"),
        ("a,a,y\np,q,u\n", 'more than one column named "a"'),
        (b"PK\x03\x04 not a workbook", "damaged"),
        (b"\x1f\x8b\x08 not gzip", "damaged gzip"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0", "neither text nor a workbook"),
    ],
)
def test_a_bad_file_gets_a_message_that_names_the_cause(table, content, message):
    with pytest.raises(TreevizError, match=message):
        treeviz.build(table(content))


@pytest.mark.parametrize(
    ("content", "note"),
    [
        ("y,a,b\nu,p,q\nv,r\nu,p,q\n", "too few cells on line 3"),
        ('a,b,y\np,q,u\n",q,v\n",r,u\np,r,v\n', "a quote on line 3"),
    ],
)
def test_no_row_is_shifted_or_swallowed_without_a_word(table, notes, content, note):
    treeviz.build(table(content), target="y")
    assert note in notes.text


def test_long_columns_of_measurements_are_read_exactly(table, notes):
    values = [repr(n / 7) for n in range(1, 400)]
    rows = "".join(f"p,{value},{'uv'[at > 200]}\n" for at, value in enumerate(values))
    assert treeviz.build(table("a,x,y\n" + rows)).table.numbers[0].tolist() == list(
        map(float, values)
    )
    treeviz.build(table("a,x,y\n" + rows + "p,NA,u\n"))
    assert "1 missing cell" in notes.text
    with pytest.raises(TreevizError, match='row 400: "inf"'):
        treeviz.build(table("a,x,y\n" + rows + "p,inf,u\n"))


pieces = st.sampled_from(
    [*',;\t|\n\n\r" ?-.01ab\0', "NA", "1e999", "count", "id", "是", "sep=", "\ufeff"]
)


@given(
    st.binary(max_size=200)
    | st.lists(pieces, max_size=60).map(lambda parts: "".join(parts).encode())
)
def test_arbitrary_bytes_give_a_figure_or_a_clear_error(table, content):
    try:
        assert treeviz.draw(table(content)).startswith(b"<?xml")
    except TreevizError as error:
        assert "table.csv" in str(error)


def test_an_old_excel_file_gives_the_same_tree():
    book = xlwt.Workbook()
    sheet = book.add_sheet("西瓜")
    for row, line in enumerate(WATERMELON.read_text("utf-8").splitlines()):
        for place, cell in enumerate(line.split(",")):
            sheet.write(row, place, float(cell) if cell.isdigit() else cell)
    book.save("melons.xls")
    assert treeviz.draw("melons.xls", "dot") == treeviz.draw(WATERMELON, "dot")
