"""No sample is lost, and no total is taken for one without a question."""

import re
from itertools import product

import numpy as np
import pandas as pd
import pytest

import treeviz
from treeviz import TreevizError
from treeviz.read.formats.delimited import LONG_TEXT

RISKS = (
    "cover,claims,churn|Basic,1,yes|Basic,2,no|Plus,1,no|Plus,0,yes|All risks,4,no|All risks,,yes"
    "|All risks,,no|Basic,3,no|All risks,,no"
)
PETS = "name,age,kg,adopted|Rex,3,10,yes|Bo,5,12,no|Lu,2,8,yes|Zed,7,20,no|Al,4,9,no"
PLANS = "plan,seats,price|Basic,1,5.5|Plus,2,7.5|Pro,3,9.5|Basic,1,5.5|Plus,2,7.5|Pro,3,9.5"
WORDS = ["Total", "max", "Note: x", "sum", "#", "# 1", "*new", "合计", "All", "Average", "count"]


def frame_of(text):
    names, *rows = (line.split(",") for line in text.split("|"))
    return pd.DataFrame(rows, columns=names)


def size(tree):
    return tree.root.weight


@pytest.mark.parametrize(
    "text",
    [
        RISKS,
        "brand,pumps,busy|Shell,2,yes|BP,4,no|Esso,2,no|Total,8,yes|Shell,6,yes|BP,3,no|Esso,5,yes",
        "brand,pumps,busy|Shell,2,1|BP,4,0|Esso,2,0|Total,8,1",
        "color,size,y|red,1,a|blue,2,b|red,3,a|blue,4,b|red,5,a|#00ff00,,c",
        "a,b,y|p,1,good|q,2,good|p,3,poor|q,4,poor|p,5,average|q,6,average",
        "plan,seats,y|Pro,1,u|Pro,2,u|Plus,3,v|Plus,4,v|Max,5,w|Max,,w",
        f"{PETS}|Max,6,,YES",
        "a,b,y|p,1,u|q,2,v|p,3,Total|q,4,v|q,5,u",
    ],
)
def test_ordinary_tables_lose_no_row(grow, text):
    assert size(grow(text)) == size(treeviz.build(frame_of(text))) == text.count("|")


@pytest.mark.parametrize("word", WORDS)
def test_a_row_with_a_class_is_a_sample_whatever_it_says(grow, word):
    for row, column, other in product([0, 3, 5], [0, 1], ["p", ""]):
        rows = list(map(list, ["pp1u", "pq2v", "qp3u", "qq4v", "pp5u", "qq6v"]))
        rows[row][:3] = [other, other, "6"]
        rows[row][column] = word
        assert size(grow("|".join(map(",".join, [["a", "b", "n", "y"], *rows])))) == 6


@pytest.mark.parametrize("word", WORDS)
def test_a_word_among_the_samples_of_a_regression_is_a_value(grow, word):
    text = PLANS.replace("Pro", word)
    assert size(grow(text, target="price")) == 6


@pytest.mark.parametrize("word", WORDS)
def test_every_row_to_predict_comes_back_in_order(grow, table, word):
    rows = f"name,age,kg\n{word},3,10\nBo,5,12\nLu,2,8\n{word},10,30\nZed,7,20\n\n{word},6,\n"
    predicted = treeviz.predict(grow(PETS), table(rows, "rows.csv"))
    assert predicted["name"].tolist() == [word, "Bo", "Lu", word, "Zed", word]
    assert predicted["prediction"].notna().all()


def test_a_blank_to_predict_is_a_cell_that_is_not_ticked(grow, predict):
    tree = grow("tea,a,y|x,p,u|,p,v|x,q,u|,q,v|x,p,u")
    assert predict(tree, "tea,a|,p|x,p|?,p") == ["v", "u", "u"]


def test_a_row_to_predict_needs_no_count(grow, predict):
    tree = grow("a,y,Freq|p,u,3|q,v,4|p,v,1")
    assert predict(tree, "a,y,Freq|p,u,2|q,,") == ["u", "v"]
    assert predict(tree, "a,Freq|p,|q,") == ["u", "v"]


@pytest.mark.parametrize("suffix", ["", "parquet"])
def test_a_frame_or_parquet_file_holds_nothing_but_samples(table, suffix):
    frame = frame_of(f"{PLANS}|Total,12,45")
    source = table(frame.to_parquet()) if suffix else frame
    assert size(treeviz.build(source, target="price")) == 7


def test_a_blank_row_of_a_parquet_file_is_predicted(grow, table):
    rows = table(pd.DataFrame({"a": ["p", None, "q"]}).to_parquet(), "rows.parquet")
    assert len(treeviz.predict(grow("a,y|p,u|q,v|p,u"), rows)) == 3


@pytest.mark.parametrize(
    ("text", "target", "count"),
    [
        (f"{PETS}|Max,6,,returned", None, 6),
        (f"{PLANS}|Max,3,12.5", "price", 7),
        (f"{PLANS}|Max,3,9.5", "price", 7),
        (f"{PLANS}|Total,12,44", "price", 7),
        (f"{PETS}|Gain,1,2,0.75", None, 6),
    ],
)
def test_what_looks_like_a_total_without_proof_asks_and_both_answers_work(
    grow, text, target, count
):
    with pytest.raises(TreevizError, match=f"row {count}, .* could be a sample") as asked:
        grow(text, target=target)
    answers = re.findall(r"--range (\w+:\w+)", str(asked.value))
    assert [size(grow(text, target=target, range=cells)) for cells in answers] == [count, count - 1]


def test_a_range_that_holds_a_total_is_not_offered(grow):
    with pytest.raises(TreevizError, match="remove the rows of totals") as asked:
        grow(f"{PLANS}|Mean,2,7.5|SD,0.9,1.8", target="price")
    assert re.findall(r"--range (\w+:\w+)", str(asked.value)) == ["A1:C7"]


@pytest.mark.parametrize(
    "last",
    ["Total,12,45", "合计,,45", ",12,45", "Yhteensä,12,45", "Mean,2,7.5", "Count,6,6", ",,7.5"],
)
def test_a_total_is_left_out_on_proof(grow, notes, last):
    assert size(grow(f"{PLANS}|{last}", target="price")) == 6
    assert "left out row 7, for holding totals" in notes.text


def test_the_margins_of_a_frequency_table_are_no_samples(grow):
    text = "a,y,Freq|M,No,10|M,Yes,5|M,Total,15|F,No,2|F,Yes,20|F,Total,22|Total,Total,37"
    assert grow(text).root.counts == {"No": 12, "Yes": 25}


def test_classes_may_be_words_for_statistics(grow):
    assert grow("a,y|p,max|q,min|p,max|Total,3").root.counts == {"max": 2, "min": 1}


def test_a_mean_may_be_rounded(grow):
    assert size(grow("a,y|p,1.5|q,2.5|p,3|Average,2.33", target="y")) == 3


def test_a_footnote_under_the_target_is_left_out(grow):
    assert size(grow("y,a|u,p|v,q|u,p|Source: my garden,", target="y")) == 3


def test_the_centre_of_a_balanced_design_is_a_sample(grow):
    assert size(grow("a,y|-1,-2|1,2|-1,-1|1,1|0,0", target="y", numeric="y")) == 5


def test_a_long_files_bare_sums_are_left_out(table):
    draw = np.random.default_rng(0)
    frame = pd.DataFrame({"shop": "north", "price": draw.integers(100, 9999, 50_000) / 10})
    text = frame.to_csv(index=False) + f",{frame['price'].sum():.1f}\n"
    assert len(text) > LONG_TEXT
    assert size(treeviz.build(table(text), target="price", max_depth=1)) == 50_000


@pytest.mark.parametrize("other", ["see below,,", 'p,"1,5",', "p,NA,", "p,unknown,?"])
def test_a_row_with_no_target_has_no_say_in_what_a_column_is(grow, other):
    text = 'a,n,y|p,"1,200",u|NA,950,v|p,"2,400",u|q,800,v'
    assert grow(f"{text}|{other}").schema == grow(text).schema


@pytest.mark.parametrize("last", ["Total,12,45", "Pro,3,", "...,...,...", "plan,seats,price"])
def test_quiet_does_not_hide_a_row_that_is_left_out(cli, table, last):
    path = table(f"{PLANS}|{last}|".replace("|", "\n"))
    assert "left out" in cli("build", path, "--target", "price", "-o", "tree.json", "--quiet").err


def test_quiet_does_not_hide_a_row_of_no_weight(cli, table):
    path = table("a,w,y\np,1,u\nq,0,v\nq,2,v\n")
    assert "of weight 0" in cli("build", path, "--weight", "w", "-o", "tree.json", "--quiet").err


def test_a_last_row_with_the_others_word_is_a_sample_though_it_holds_their_mean(grow):
    tree = grow("x,c,y|7,p,2.5|2,q,4|3,p,6|4,q,8|5,p,4.5|,q,5", target="y")
    assert len(tree.samples) == 6
