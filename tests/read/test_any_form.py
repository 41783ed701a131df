"""One random table, saved in any of the ways that people save tables, gives one tree."""

import csv
import gzip
from random import Random

import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

import treeviz
from tests.support.sheets import as_ods, as_text, as_xlsx, beside
from tests.support.tables import outline

NAMES = ["编号", "颜色", "Wind speed", "价格", "结果"]
WORKING = [["Working"], ["count", "yes", 4], ["", "H", 0.5], ["", "", "", "best"]]
NOTATIONS = {
    "plain": lambda number: f"{number:.2f}",
    "thousands": lambda number: f"{number:,.2f}",
    "comma": lambda number: f"{number:.2f}".replace(".", ","),
    "german": lambda number: f"{number:,.2f}".translate(str.maketrans(".,", ",.")),
}


def random_rows(seed):
    random = Random(seed)
    return [
        [
            f"S{number}",
            random.choice(["青绿", "乌黑", "浅白"]),
            random.choice(["very weak", "strong"]),
            random.randrange(100, 20_000) / 4,
            random.choice(["好瓜", "坏瓜"]),
        ]
        for number in range(1, random.randint(9, 30))
    ]


@st.composite
def layouts(draw, rows):
    def sometimes():
        return draw(st.booleans())

    grid = [NAMES, *rows]
    if sometimes():
        grid = [*grid, ["合计", "", "", sum(row[3] for row in rows), ""]]
    if sometimes():
        at = draw(st.integers(1, 4))
        grid = [[*row[:at], "", *row[at:]] for row in grid]
    if sometimes():
        grid = beside(grid, draw(st.sampled_from([WORKING, [NAMES, *rows[:5]]])))
    if sometimes():
        at = draw(st.integers(2, len(rows)))
        grid = [*grid[:at], [], *grid[at:]]
    grid += draw(st.sampled_from([[], [["来源：课本"]], [[], ["Gain", "颜色", 0.25], ["H", 1]]]))
    grid = draw(st.sampled_from([[], [["表 4.1"]], [["Melons"], ["Saved", 2016], []]])) + grid
    return beside([[]], grid) if sometimes() else grid


def written(rows, notation):
    return [[notation(cell) if type(cell) is float else cell for cell in row] for row in rows]


@st.composite
def text_files(draw, rows):
    text = as_text(
        written(draw(layouts(rows)), NOTATIONS[draw(st.sampled_from(list(NOTATIONS)))]),
        draw(st.sampled_from(",;\t|")),
        lineterminator=draw(st.sampled_from(["\n", "\r\n", "\r"])),
        quoting=draw(st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])),
    )
    content = text.encode(draw(st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "gbk"])))
    return gzip.compress(content) if draw(st.booleans()) else content


@st.composite
def other_formats(draw, rows):
    cells = written(rows, str)
    declarations = [f"@attribute '{name}' string\n" for name in NAMES]
    texts = [
        "".join(f"| {' | '.join(row)} |\n" for row in [NAMES, ["---"] * 5, *cells]),
        "".join(
            ["@relation r\n", *declarations, "@data\n", *(f"{row}"[1:-1] + "\n" for row in rows)]
        ),
        as_text([NAMES, list("sddcd"), ["", "", "", "", "class"], *cells], "\t"),
        as_text([NAMES, *cells], quotechar="'", quoting=csv.QUOTE_ALL),
        as_text([NAMES, *cells], " "),
    ]
    return draw(st.sampled_from([*texts, None])) or pd.DataFrame(rows, columns=NAMES).to_parquet()


@settings(max_examples=max(150, settings().max_examples))
@given(st.integers(0, 10**6), st.data())
def test_every_form_of_a_table_gives_one_tree(table, seed, data):
    rows = random_rows(seed)
    content = data.draw(
        text_files(rows)
        | layouts(rows).map(as_xlsx)
        | layouts(rows).map(as_ods)
        | other_formats(rows)
    )
    expected = treeviz.build(pd.DataFrame(rows, columns=NAMES))
    assert outline(treeviz.build(table(content))) == outline(expected)
