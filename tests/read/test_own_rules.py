"""ARFF, Orange and R are read by their own rules, and formats that cannot be are refused."""

from pathlib import Path

import pandas as pd
import pytest

import treeviz
from treeviz import TreevizError


def arff(kind, rows):
    return f"@relation r\n@attribute a {kind}\n@attribute c {{p,q}}\n@data\n" + "\n".join(rows)


def values(tree):
    return {each.name: each.values for each in tree.schema.attributes}


@pytest.mark.parametrize(
    ("java", "python"),
    [
        ("dd/MM/yyyy", "%d/%m/%Y"),
        ("MM/dd/yy", "%m/%d/%y"),
        ("yyyyMMdd", "%Y%m%d"),
        ("yyyy-dd-MM'T'HH:mm:ss", "%Y-%d-%mT%H:%M:%S"),
        ("EEE, d MMM yyyy hh:mm a", "%a, %d %b %Y %I:%M %p"),
    ],
)
def test_arff_dates_have_their_declared_format(table, java, python):
    days = [pd.Timestamp(2024, month, day) for day in (1, 2, 3) for month in (1, 2, 3, 4)]
    rows = [f"'{day:{python}}',{'pq'[day.month > 2]}" for day in days]
    tree = treeviz.build(table(arff(f'date "{java}"', rows)))
    assert tree.root.gains == {"a": 1}
    new = pd.DataFrame({"a": ["2024-02-04", "2024-02-28"]})
    assert list(treeviz.predict(tree, new)["prediction"]) == ["p", "q"]


@pytest.mark.parametrize("weighted", ["x,p,{5}", "x, p, { 5.000 } % five", "x,p {5}"])
def test_arff_braces_hold_a_weight(table, weighted):
    path = table(arff("{x,y}", [weighted, "y,q,{0.125}", "x,p", "y,q"]))
    tree = treeviz.build(path)
    assert (tree.root.counts, len(tree.root.ids)) == ({"p": 6, "q": 1.125}, 4)
    assert tree.schema.count_column is None
    assert list(treeviz.predict(tree, path)["prediction"]) == list("pqpq")
    plain = treeviz.build(path, no_weight=True)
    assert (plain.root.counts, plain.schema.names) == ({"p": 2, "q": 2}, ["a"])


def test_arff_question_mark_is_a_value_only_in_quotes(table):
    path = table(arff("{x,'?'}", ["x,p", "'?',q", "x,p", "'?',q", "?,p"]))
    tree = treeviz.build(path)
    assert values(tree) == {"a": ("x", "?")}
    assert [node.weight for node in tree.nodes] == [5, 2.5, 2.5]
    assert list(treeviz.predict(tree, path)["p(q)"]) == pytest.approx([0, 0.8, 0, 0.8, 0.4])


def test_arff_percent_begins_a_comment_outside_quotes(table):
    tree = treeviz.build(table(arff("{'5%',y}%it's", ["'5%',p%note", "y,q%it's, so", "y,q"])))
    assert (values(tree), tree.root.counts) == ({"a": ("5%", "y")}, {"p": 1, "q": 2})


def test_arff_numbers_have_a_decimal_point(table):
    tree = treeviz.build(table(arff("real", ["1.250,p", "1.750,q", "1.125,p", "?,q"])))
    assert tree.root.threshold == 1.5


@pytest.mark.parametrize("separator", "\t,")
def test_orange_has_its_own_missing_values_and_strings_are_metas(table, separator):
    rows = ["a;b;note;w;k", "d;c;string;c;d", ";;;weight;class", "u;0;s;2;p", "v;9;t;1;q"]
    rows += [f"{marker};{marker};s;1;p" for marker in ("~", ".", "NA", "nan", "?")]
    tree = treeviz.build(table("\n".join(rows).replace(";", separator)))
    assert values(tree) == {"a": ("u", "v"), "b": None}
    assert (tree.root.counts, tree.schema.weight_column) == ({"p": 7, "q": 1}, "w")


def test_orange_flags_may_come_before_the_names(table):
    path = table("C#len,cD#kind,mS#name,D#col,i#x\n1,p,a,7,p\n1,p,a,~,p\n2,q,b,8,q\n2,q,b,7,q\n")
    tree = treeviz.build(path)
    assert (tree.schema.target, values(tree)) == ("kind", {"len": None, "col": ("7", "8")})
    assert list(treeviz.predict(tree, path)["prediction"]) == list("ppqq")


def test_a_missing_cell_of_orange_is_no_second_value(table):
    tree = treeviz.build(table("D#a,D#b,cD#y\nx,u,p\n~,u,q\nx,v,p\n~,v,q\n"))
    assert tree.root.gains.get("a", 0) == 0


def test_a_hash_in_a_name_is_not_always_a_flag(table):
    tree = treeviz.build(table("C#,C# years,C#Level,y\nu,a,k,p\nv,b,l,q\nu,b,k,p\n"))
    assert tree.schema.names == ["C#", "C# years", "C#Level"]


@pytest.mark.parametrize("copies", [1, 5000], ids=["short", "long"])
@pytest.mark.parametrize(("separator", "quote"), [(" ", '\\"'), ("\t", '\\"'), (",", '""')])
def test_r_escapes_quotes_and_leaves_only_a_missing_cell_bare(table, separator, quote, copies):
    rows = ['"say ~hi~, ok";1.5;"p"', '"NA";1e+05;"q"', 'NA;NA;"p"', '"a NA b";2;"q"'] * copies
    text = '"a";"n";"y"\n' + "".join(f'"{n}";{row}\n' for n, row in enumerate(rows, start=1))
    tree = treeviz.build(table(text.replace(";", separator).replace("~", quote)))
    assert values(tree)["a"] == ('say "hi", ok', "NA", "a NA b")
    assert len(tree.root.ids) == 4 * copies


def test_other_text_keeps_its_backslashes_and_its_na(table):
    tree = treeviz.build(table('"dir","area","y"\n"C:\\",NA,p\n"D:\\",EU,q\n"C:\\",EU,q\n'))
    assert values(tree) == {"dir": ("C:\\", "D:\\"), "area": ("NA", "EU")}


@pytest.mark.parametrize("folder", ["lake/sales", "lake/sales/year=2024", "lake"])
def test_delta_lake_is_refused(folder):
    Path("lake/sales/_delta_log").mkdir(parents=True)
    Path("lake/sales/year=2024").mkdir()
    pd.DataFrame({"a": ["u", "v"], "y": ["p", "q"]}).to_parquet("lake/sales/year=2024/0.parquet")
    with pytest.raises(TreevizError, match=r"Delta Lake.*write\.parquet"):
        treeviz.build(folder)


@pytest.mark.parametrize("version", [114, 117, 118])
def test_stata_is_refused(version):
    pd.DataFrame({"a": [1, 2], "y": [0, 1]}).to_stata("t.dta", version=version)
    with pytest.raises(TreevizError, match=r"is a Stata.*export delimited"):
        treeviz.build("t.dta")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"$FL2@(#) SPSS DATA FILE\0", "is an SPSS.*Export"),
        (bytes(12) + b"\xc2\xea\x81\x60\xb3\x14", "is a SAS.*proc export"),
        ("HEADER RECORD*******LIBRARY HEADER RECORD!!!!!!!", "is a SAS"),
        (arff("{5%,6%}", ["5%,p"]), "line 2.*or a %"),
        (arff("{x}", ["x,p,{many}"]), 'line 5: the weight "many"'),
        (arff("date dd/MM/yyyy", ["01/13/2024,p"]), '"01/13/2024".*"dd/MM/yyyy"'),
    ],
    ids=range(6),
)
def test_a_refusal_names_the_cause(table, content, message):
    with pytest.raises(TreevizError, match=message):
        treeviz.build(table(content))


def test_oranges_string_column_of_ids_names_the_samples(table):
    text = "id\tnote\tx\ty\ns\ts\td\td\n\t\t\tclass\nP7\ta\tu\tno\nP9\tb\tv\tyes\n"
    root = treeviz.build(table(text)).root
    assert list(root.ids) == ["P7", "P9"] and list(root.gains) == ["x"]


def test_javas_year_of_two_digits_is_at_most_twenty_years_ahead(table):
    tree = treeviz.build(table(arff('date "dd/MM/yy"', ["01/01/68,p", "03/01/68,q"])))
    assert tree.root.candidates[0].threshold_text == "1968-01-02"
