"""A table is a block, in a workbook and in a text file alike."""

import re

import pytest

import treeviz
from tests.support.paths import TENNIS
from tests.support.sheets import (
    NAMES,
    POTS,
    SEEDS,
    as_ods,
    as_text,
    as_xlsx,
    assert_is_seeds,
    beside,
)
from treeviz import TreevizError
from treeviz.read.formats import delimited

WORKING = [
    ["Working"],
    ["count", "yes", 4],
    ["", "no", 4],
    ["", "H", 1],
    ["", "gain", 0.75, "best"],
]
SUMS = [["Entropy", "all rows", 1], ["Gain", "Soil", 0.75], ["Gain", "Light", 0.049]]
KEY = [["Code", "Means", "Used"], ["c", "heavy", "often"], ["l", "rich", "seldom"]]
SPACED = beside([row[:2] for row in SEEDS], [row[2:] for row in SEEDS])


@pytest.fixture(params=[as_text, as_xlsx, as_ods])
def save(request, table):
    return lambda rows: table(request.param(rows), "seeds")


LAYOUTS = {
    "sums beside": (beside(SEEDS, WORKING), "A1:C9"),
    "sums on the left": (beside(WORKING, SEEDS), "F1:H9"),
    "two tables": (beside(SEEDS, SEEDS[:6]), "A1:C9"),
    "two tables of one height": (beside(SEEDS, SEEDS), "A1:C9"),
    "a key beside": (beside(SEEDS, KEY), "A1:C9"),
    "a key beside, and higher": (beside([[], [], *SEEDS], KEY), "A3:C11"),
    "a lone note": (beside(SEEDS, [[], [], ["check this"]], gap=3), "A1:C9"),
    "sums below": ([*SEEDS, [], *SUMS], "A1:C9"),
    "wide sums below": ([*SEEDS, [], ["H", 1, 2, 3, 4]], "A1:C9"),
    "all at once": (beside([[]], [["Trial"], [], *beside(SEEDS, WORKING), [], *SUMS]), "B3:D11"),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_what_is_round_the_table_is_left_out_and_noted(save, notes, layout):
    rows, cells = LAYOUTS[layout]
    assert_is_seeds(treeviz.build(save(rows)))
    assert f"read {cells} as the table" in notes.text
    assert_is_seeds(treeviz.build(save(rows), range=cells))


@pytest.mark.parametrize(
    "rows",
    [
        SPACED,
        beside([row[:1] for row in SEEDS], [row[1:] for row in SEEDS], gap=2),
        [*SEEDS[:5], [], *SEEDS[5:]],
        [NAMES, *sorted(POTS)[:3], [], *sorted(POTS)[3:6], [], [], *sorted(POTS)[6:]],
        [line for row in SEEDS for line in (row, [])],
    ],
)
def test_spacers_do_not_end_a_table(save, notes, rows):
    assert_is_seeds(treeviz.build(save(rows)))
    assert "left out" not in notes.text


@pytest.mark.parametrize(
    ("rows", "larger"),
    [
        ([*SEEDS, [], NAMES, *POTS[4:6]], (10, 2)),
        ([*SEEDS, [], *KEY], (11, 2)),
        ([*SEEDS, [], ["Soil = sand"], NAMES, *POTS[4:6]], (10, 2)),
        ([*SEEDS, [], ["Second week"], [], *POTS[:3]], (11, 2)),
        ([*SEEDS, [], ["Soil = sand"], *POTS[4:6]], (10, 2)),
        (beside(SEEDS, [["Pot", "Grew"], *[row[1:] for row in POTS[:7]]]), (7, 4)),
    ],
)
def test_an_unclear_edge_asks_and_both_answers_work(save, rows, larger):
    with pytest.raises(TreevizError) as asked:
        treeviz.build(save(rows))
    first, second = re.findall(r"--range (\S+)", str(asked.value))
    assert_is_seeds(treeviz.build(save(rows), range=first))
    root = treeviz.build(save(rows), range=second).root
    assert (len(root.ids), len(root.gains)) == larger


@pytest.mark.parametrize("label", ["Total", "合计", "Yhteensä", ""])
def test_a_row_of_totals_is_not_a_sample(save, label):
    rows = [[1, 23, 1000, 0], [2, 31, 1200, 0], [3, 45, 3000, 1], [4, 52, 4100, 1]]
    rows += [[5, 28, 900, 0], [6, 60, 2800, 1], [label, 239, 13000, 3]]
    root = treeviz.build(save([["id", "age", "income", "bought"], *rows])).root
    assert root.counts == {"0": 3, "1": 3}


def test_reading_across_an_empty_column_is_noted(save, notes):
    treeviz.build(save(SPACED))
    assert "read A1:D9 as one table" in notes.text


def test_a_total_adds_no_weight(table):
    rows = "M,1st,No,10 M,1st,Yes,5 F,1st,No,2 F,1st,Yes,20 M,2nd,No,30 F,2nd,Yes,9 Total,,Total,76"
    path = table("\n".join(["Sex,Class,Survived,Freq", *rows.split()]))
    assert treeviz.build(path, target="Survived").root.counts == {"No": 42, "Yes": 34}


@pytest.mark.parametrize(
    "last", [["total", "sun", "no"], ["peat", "", "no"], ["peat and some moss", "dusk", "yes"]]
)
def test_an_unusual_last_sample_stays(save, last):
    assert len(treeviz.build(save([*SEEDS, last])).root.ids) == 9


def test_a_row_to_predict_may_be_nearly_blank(table):
    tree = treeviz.build(table(as_text(SEEDS)))
    rows = table("Soil,Light\nclay,sun\nloam,sun\nclay,shade\nloam,shade\npeat,\n", "rows.csv")
    assert len(treeviz.predict(tree, rows)) == 5


@pytest.mark.parametrize("titles", ["Weather,,Air,,Result", "Weather,Weather,Air,Air,Result"])
def test_group_titles_are_not_the_header(save, titles):
    rows = [line.split(",")[1:] for line in TENNIS.read_text().split()]
    root = treeviz.build(save([titles.split(","), *rows])).root
    assert (len(root.ids), round(root.gains["Outlook"], 3)) == (14, 0.247)


def test_merged_group_titles_are_not_the_header(table):
    rows = [["Weather", "", "Air", "", "Result"], ["Outlook", "Wind", "T", "H", "Play"]]
    rows += map(list, ["xpxpy", "xqxqn", "zpzpy", "zqzqy"])
    book = as_xlsx(rows, lambda sheet: [sheet.merge_cells(cells) for cells in ("A1:B1", "C1:D1")])
    tree = treeviz.build(table(book))
    assert (list(tree.root.gains), tree.root.counts) == (rows[1][:4], {"y": 3, "n": 1})


def test_a_group_title_names_a_column_that_has_no_name(save):
    assert_is_seeds(treeviz.build(save([["Pot", "", "Sprouted"], ["Soil", "Light"], *POTS])))


def test_lines_as_wide_as_the_table_may_be_above_it(save):
    assert_is_seeds(treeviz.build(save([["Place", "shed", 2020], ["Pots", "clay", 8], [], *SEEDS])))


def test_a_row_of_units_is_not_a_sample(save, notes):
    rows = [
        ["height", "mass", "y"],
        ["cm", "(kg)", "-"],
        *([n, n * n, "uv"[n > 6]] for n in (3, 9, 5, 8)),
    ]
    assert treeviz.build(save(rows)).root.counts == {"u": 2, "v": 2}
    assert "line 2, which reads as units" in notes.text


@pytest.mark.parametrize("gap", [[], [[]]])
@pytest.mark.parametrize("below", [[["Total", "", 8]], [["* one week"], ["Source: my garden"]]])
def test_a_count_of_rows_and_footnotes_are_no_samples(save, notes, gap, below):
    assert_is_seeds(treeviz.build(save([*SEEDS, *gap, *below])))
    assert "left out" in notes.text


def test_sums_right_below_the_table_ask(save):
    with pytest.raises(TreevizError, match="If not, pass --range A1:C9"):
        treeviz.build(save([*SEEDS, *SUMS]))


def test_a_row_with_a_class_is_never_cut_off_by_an_empty_row(save):
    with pytest.raises(TreevizError, match="--range A1:C14 for the second"):
        treeviz.build(save([*SEEDS, [], *SUMS, POTS[0]]))


def test_a_title_of_one_word_does_not_make_a_table_one_column(table):
    assert treeviz.build(table("Seeds\n\nx y\na u\nb v\na u\n")).root.counts == {"u": 2, "v": 1}


@pytest.mark.parametrize("cells", ["B3:D11", "$b$3:$d$11", "B3:D", "B2:D999"])
def test_a_range_needs_no_empty_cells_round_it(save, cli, cells):
    rows = [["a", "b", "c", "d", "e"], ["x"], *(["x", *row, "x"] for row in SEEDS)]
    assert_is_seeds(treeviz.build(save(rows), range=cells))
    assert "0.750" in cli("render", save(rows), "--range", cells, "-o", "-", "--format", "dot").out


@pytest.mark.parametrize(
    ("cells", "message"),
    [("B3", "such as B3:F20"), ("C9:A1", "such as B3:F20"), ("H20:K30", "nothing in H20:K30")],
)
def test_a_wrong_range_is_refused(save, cells, message):
    with pytest.raises(TreevizError, match=message):
        treeviz.build(save(SEEDS), range=cells)


@pytest.mark.parametrize("layout", ["sums beside", "sums on the left", "sums below"])
def test_a_long_text_has_the_same_block(table, notes, monkeypatch, layout):
    monkeypatch.setattr(delimited, "LONG_TEXT", 0)
    rows, _ = LAYOUTS[layout]
    rows = [["Trial"], *rows[:9], *[rows[6], rows[7]] * 400, *rows[9:]]
    assert treeviz.build(table(as_text(rows))).root.counts == {"no": 404, "yes": 404}
    assert re.search(r"read [AF]2:[CH]810 as", notes.text)


@pytest.mark.parametrize(
    ("line", "message"),
    [("p,q,r,s", "line 402 has 4 cells"), ('"p,q,r', "line 402: a quote is never closed")],
)
def test_a_fault_in_the_middle_of_a_long_text_names_its_line(table, monkeypatch, line, message):
    monkeypatch.setattr(delimited, "LONG_TEXT", 0)
    with pytest.raises(TreevizError, match=message):
        treeviz.build(table(as_text([NAMES, *POTS * 50]) + f"{line}\n" + as_text(POTS * 50)))


@pytest.mark.parametrize("separator", ",\t")
@pytest.mark.parametrize("spacing", ["\n", "\n\n"])
@pytest.mark.parametrize("soil", ["clay", "wet, heavy\tclay", "wet\nclay"])
def test_a_long_text_is_read_to_its_end(table, notes, monkeypatch, separator, spacing, soil):
    monkeypatch.setattr(delimited, "LONG_TEXT", 0)
    rows = [NAMES, *POTS * 60, *[[soil, "sun", "no"]] * 301, POTS[2], [], [], *SUMS]
    text = as_text(rows, separator, lineterminator=spacing)
    assert treeviz.build(table(text)).root.counts == {"no": 541, "yes": 241}
    assert f"read A1:C{782 * len(spacing) + 1} as the table" in notes.text


def test_a_long_text_counts_the_lines_inside_its_cells(table, monkeypatch):
    monkeypatch.setattr(delimited, "LONG_TEXT", 0)
    text = as_text([NAMES, *[["wet\nclay", "sun", "no"], POTS[2]] * 500]) + "p,q,r,s\n"
    with pytest.raises(TreevizError, match="line 1502 has 4 cells"):
        treeviz.build(table(text))


def test_inch_marks_far_into_a_long_text_lose_no_row(table, monkeypatch):
    monkeypatch.setattr(delimited, "LONG_TEXT", 0)
    text = as_text([NAMES, *POTS * 100]) + '5" pot,sun,no\n' * 40 + as_text(POTS * 10)
    assert len(treeviz.build(table(text)).root.ids) == 920


def from_lines(text):
    return [line.split(",") for line in text.split("|")]


@pytest.mark.parametrize(
    "text",
    [
        "name,age,score,y|Ann,20,55,1|Bob,21,45,0|Cy,22,70,1|Di,23,30,0|Max,,80,1",
        "name,age,kids,y|Ann,20,1,1|Bob,21,1,0|Cy,22,1,1|Di,23,0,0|Max Power,30,3,1",
        "brand,price,litres,y|a,1.5,40,1|b,1.6,30,0|a,1.4,45,1|b,1.7,20,0|Total,1.55,,1",
        "a,b,y|1,2,u|2,1,u|1,1,v|4,4,w",
        "city,a,y|Rome,p,no|Paris,q,yes|Rome,p,no|Paris,q,yes|Rio de Janeiro,,maybe",
        "maths,art,y|1,2,pass|2,2,pass|3,4,fail|4,4,fail|1,1,pass|absent,absent,late",
        "a,b,y|x,p,no|x,q,no|z,p,yes|z,q,yes||v,r,maybe|v,s,maybe|w,r,maybe",
        "a,b,y|x,p,no||v,s,maybe|x,p,yes|z,q,no|x,q,yes|z,p,no|x,p,no",
        ",a,b,y|r1,u,v,w|r2,x,p,no|r3,x,q,no|r4,z,p,yes|r5,z,q,yes|r6,x,p,no|r7,z,p,yes",
        "age,test,y|unknown,-,-|1,+,+|2,-,-|3,+,+|2,-,+|1,+,-",
        "loss,cars,y|part,1,u|part,1,u|none,1,v|total,3,w|part,2,u|total,1,w",
    ],
)
def test_samples_that_resemble_an_edge_stay(save, text):
    rows = from_lines(text)
    tree = treeviz.build(save(rows))
    assert (tree.schema.target, len(tree.root.ids)) == ("y", sum(map(any, rows)) - 1)


@pytest.mark.parametrize("last", ["151,9300,2", "Mean,2325,0.5"])
def test_a_last_row_that_is_worked_out_from_the_others_is_not_a_sample(save, last):
    rows = from_lines(f"age,income,y|23,1000,0|31,1200,0|45,3000,1|52,4100,1|{last}")
    assert treeviz.build(save(rows)).root.counts == {"0": 2, "1": 2}


@pytest.mark.parametrize(
    "labels", [("N Total", "S Total", "Grand Total"), ("小计", "小计", "合计")]
)
def test_subtotals_are_not_samples(save, notes, labels):
    text = "area,age,y|N,20,1|N,30,0|N,40,1|{},90,2|S,25,0|S,35,1|S,45,0|{},105,1|{},195,3"
    names, *rows = from_lines(text.format(*labels))
    assert treeviz.build(save([names, *rows])).root.counts == {"0": 3, "1": 3}
    assert "left out row 4, 8, 9, for holding totals or a note (--range)" in notes.text
    assert len(treeviz.build(save([names, *rows]), range="A1:C10").root.ids) == 9


@pytest.mark.parametrize("dots", [["..."] * 3, ["", "……", ""]])
def test_a_row_of_dots_is_not_a_sample(save, notes, dots):
    assert_is_seeds(treeviz.build(save([*SEEDS[:5], dots, *SEEDS[5:]])))
    assert re.search("left out .*row 5", notes.text)


def test_a_long_text_may_end_far_from_its_last_line(table, notes, monkeypatch):
    monkeypatch.setattr(delimited, "LONG_TEXT", 0)
    rows = [NAMES, *POTS * 60, [], ["Day", "Rain", "Hours"], *[[day, 3, 8] for day in range(300)]]
    assert treeviz.build(table(as_text(rows))).root.counts == {"no": 240, "yes": 240}
    assert notes.text.count("as the table") == 1


def test_a_branch_copied_below_a_table_with_ids_asks(save):
    rows = [line.split(",") for line in TENNIS.read_text().split()]
    with pytest.raises(TreevizError, match="--range A1:F15 for the first"):
        treeviz.build(save([*rows, [], *(row for row in rows if "Sunny" in row)]))


@pytest.mark.parametrize("upper", [["土壤", "光照", "发芽"], ["A1", "A2", "C"]])
def test_a_second_row_of_names_asks_and_both_answers_work(save, upper):
    path = save([upper, *SEEDS])
    with pytest.raises(TreevizError, match="line 2 reads like a second row") as asked:
        treeviz.build(path)
    lower, both = re.findall(r"--range (\S+)", str(asked.value))
    assert_is_seeds(treeviz.build(path, range=lower))
    assert len(treeviz.build(path, range=both).root.ids) == 9


def test_a_last_sample_stays_between_an_empty_row_and_footnotes(save):
    rows = [*SEEDS[:-1], [], SEEDS[-1], ["Total", "", 8], ["Source: my garden"]]
    assert_is_seeds(treeviz.build(save(rows)))


def test_the_header_may_be_repeated_alone_at_the_end(save):
    assert_is_seeds(treeviz.build(save([*SEEDS, [], NAMES])))


def test_a_long_texts_decimals_settle_another_columns_notation(table, monkeypatch):
    monkeypatch.setattr(delimited, "LONG_TEXT", 0)
    rows = "".join(f"{'pq'[n % 2]};{n}.25;{n + 1},500;{'uv'[n % 2]}\n" for n in range(250))
    assert treeviz.build(table(f"a;x;big;y\n{rows}")).table.numbers[1, 0] == 1500


def test_a_row_like_the_samples_below_some_working_asks(table):
    rows = [*SEEDS, [], *SUMS, [*POTS[0][:-1], "perhaps"]]
    with pytest.raises(TreevizError, match="or go on past the empty cells"):
        treeviz.build(table(as_text(rows)))
