"""What a table's numbers mean: decimal marks, units and dates."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import treeviz
from tests.support.paths import ROOT
from treeviz import TreevizError
from treeviz.table.scale import Scale

GERMAN = (
    "Ort;Einkommen;Kauf|a;800,10;nein|a;950,00;nein|a;1.200,50;nein"
    "|a;2.500,00;ja|a;3.100,00;ja|a;12.500,25;ja"
)
NO_DECIMALS = (
    "Ort;Einkommen;Kauf|a;700;nein|a;950;nein|a;1.200;nein|a;2.500;ja|a;3.100;ja|a;12.500;ja"
)
PERCENTS = "c,r,y|a,10%,n|a,20%,n|a,35%,n|a,60%,y|a,75%,y|a,90%,y"
SHARES = pd.DataFrame({"c": "a", "r": [0.1, 0.2, 0.35, 0.6, 0.75, 0.9], "y": list("nnnyyy")})
TAX = (
    "Tid,Refund,MaritalStatus,TaxableIncome,Cheat|1,Yes,Single,125K,No|2,No,Married,100K,No"
    "|3,No,Single,70K,No|4,Yes,Married,120K,No|5,No,Divorced,95K,Yes|6,No,Married,60K,No"
    "|7,Yes,Divorced,220K,No|8,No,Single,85K,Yes|9,No,Married,75K,No|10,No,Single,90K,Yes"
)
SOWN = "Sown,Sprouted" + 2 * "".join(
    f"|2025-04-{day},{'yes' if day > 14 else 'no'}" for day in range(11, 19)
)


def cut(tree):
    """The root's threshold, as it is printed."""
    return next(c.threshold_text for c in tree.root.candidates if c.attribute == tree.root.split)


@pytest.fixture
def percent_workbook():
    with pd.ExcelWriter("percent.xlsx", engine="openpyxl") as writer:
        SHARES.to_excel(writer, index=False)
        for cell in writer.book.active["B"][1:]:
            cell.number_format = "0%"
    return "percent.xlsx"


def test_round_thousands_follow_the_one_cell_with_a_decimal_comma(grow, notes):
    tree = grow("Preis;Kauf|950,50;nein|1.500;nein|1.800;nein|2.500;ja|3.000;ja|12.000;ja")
    assert (tree.root.threshold, len(tree.nodes)) == (2150, 3)
    assert "decimal comma (--decimal)" in notes.text


def test_one_column_proves_the_notation_of_another(grow, notes):
    tree = grow(
        "rate;income;y|0.5;950;n|0.7;800;n|0.9;1,200;n|0.6;2,500;y|0.8;3,100;y|0.5;12,500;y"
    )
    assert (tree.root.split, tree.root.threshold) == ("income", 1850)
    assert '"1,200" in column "income" as 1200 (--decimal comma)' in notes.text


@pytest.mark.parametrize(
    "text",
    [
        NO_DECIMALS,
        NO_DECIMALS.replace(";", "\t"),
        NO_DECIMALS.replace(".", ","),
        "a;b;c;y|0.5;0,5;1.500;u|1.5;1,5;2.500;v",
    ],
)
def test_without_proof_it_asks(asks, text):
    asks(text, "--decimal point", "--decimal comma")


def test_the_flag_settles_it(grow):
    assert grow(NO_DECIMALS, decimal="comma").root.threshold == 1850
    assert grow(NO_DECIMALS.replace(".", ","), decimal="point").root.threshold == 1850


@pytest.mark.parametrize("text", ["x,y|1.125,u|2.375,v", "x;y|1,125;u|2,375;v"])
def test_three_decimals_with_their_usual_separator_are_decimals(grow, text):
    assert grow(text).root.threshold == 1.75


def test_two_decimal_marks_in_one_column_are_refused(grow):
    with pytest.raises(TreevizError, match=r'row 2: "2.5" .* with a decimal comma'):
        grow("x;y|1,5;u|2.5;v|3,5;v")


def test_rows_use_the_saved_notation_unless_they_prove_another(grow, predict):
    treeviz.save(grow(GERMAN), "tree.json")
    assert predict("tree.json", "Ort;Einkommen|a;3.500|a;12.500") == ["ja", "ja"]
    assert predict("tree.json", "Ort,Einkommen|a,3.500|a,12.5") == ["nein", "nein"]
    typed = pd.DataFrame({"Ort": "a", "Einkommen": [3.125]})
    assert treeviz.predict("tree.json", typed)["prediction"].tolist() == ["nein"]


def test_rows_in_doubt_ask_where_the_tree_has_no_notation(grow, predict):
    tree, rows = grow(NO_DECIMALS.replace(".", "")), "Ort;Einkommen|a;3.500"
    with pytest.raises(TreevizError, match="--decimal comma"):
        predict(tree, rows)
    assert predict(tree, rows, decimal="comma") == ["ja"]
    assert predict(tree, rows, decimal="point") == ["nein"]


def test_numbered_categories_match_in_any_notation(grow, predict):
    tree = grow("x;y|500;u|500;u|500;u|2.000;v|2.000;v", decimal="comma")
    assert predict(tree, "x,z|2000,1") == ["v"]


@pytest.mark.parametrize("late", ["3.000", "NA"])
@pytest.mark.parametrize("early", ["0,5", "5"])
def test_a_large_table_is_read_from_all_its_cells(grow, early, late):
    lines = [f"{early};{n % 900};{'x' * 40};u" for n in range(30_000)]
    tree = grow("|".join(["a;b;pad;y", *lines, f"7,5;{late};x;v"]))
    np.testing.assert_equal(tree.table.column(1)[-2:], [299, 3000 if late != "NA" else np.nan])


@given(
    cents=st.lists(st.integers(-(10**9), 10**9).map(lambda n: 100 * n), min_size=1, max_size=8),
    marks=st.sampled_from([".,", ",.", ", ", ".'"]),
    form=st.sampled_from(["{}", "{} €", "${}", "{}kg"]),
)
def test_any_notation_gives_the_numbers_that_were_written(grow, cents, marks, form):
    numbers = [each / 100 for each in [*cents, 25, 300_000]]
    cells = [f"{n:,.2f}".removesuffix(".00").translate(str.maketrans(".,", marks)) for n in numbers]
    tree = grow("|".join(["x;y", *(f"{form.format(cell)};u" for cell in cells)]))
    assert tree.table.column(0).tolist() == numbers


def test_a_percentage_is_one_number_in_every_kind_of_file(grow, table, percent_workbook):
    text = table(PERCENTS.replace("|", "\n"), "percents.csv")
    for source in (text, percent_workbook, SHARES):
        tree = treeviz.build(source)
        assert tree.root.threshold == pytest.approx(0.475)
        assert cut(tree) == ("0.475" if source is SHARES else "47.5%")
        for rows in (text, percent_workbook, SHARES):
            assert treeviz.predict(tree, rows)["prediction"].tolist() == list("nnnyyy")


def test_a_format_1_tree_reads_percentages_as_it_did(predict, percent_workbook):
    tree = ROOT / "tests/tree/format_1/percent.json"  # Its threshold is 21.
    assert predict(tree, "rate,z|20%,1|22%,1") == ["no", "yes"]
    book = pytest.importorskip("openpyxl").load_workbook(percent_workbook)
    book.active["B1"] = "rate"
    book.save(percent_workbook)
    assert set(treeviz.predict(tree, percent_workbook)["prediction"]) == {"no"}


def test_a_percent_sign_on_one_side_only(grow, predict, notes):
    assert predict(grow(PERCENTS), "c,r|a,20|a,60") == ["n", "y"]
    assert 'read "20" in column "r" as 20%' in notes.text
    assert predict(grow(PERCENTS.replace("%", "")), "c,r|a,20%|a,60%") == ["n", "y"]


def test_numbers_that_share_a_unit_are_numeric(grow, predict):
    tree = grow(TAX, attributes="TaxableIncome")
    assert (cut(tree), round(tree.root.gains["TaxableIncome"], 3)) == ("97.5K", 0.281)
    assert "TaxableIncome" in grow(TAX).schema.names
    assert predict(tree, "TaxableIncome,z|90k,1|110 K,1") == ["Yes", "No"]
    with pytest.raises(TreevizError, match=r'"2M" .* is not a number written with "K"'):
        predict(tree, "TaxableIncome,z|2M,1")


def test_a_row_may_leave_off_a_unit_but_not_a_multiplier(grow, predict):
    with pytest.raises(TreevizError, match=r'"80000" .* is not a number written with "K"'):
        predict(grow(TAX, attributes="TaxableIncome"), "TaxableIncome,z|80000,1")
    in_kilograms = grow(TAX.replace("K", " kg"), attributes="TaxableIncome")
    assert predict(in_kilograms, "TaxableIncome,z|90,1|110,1") == ["Yes", "No"]


@pytest.mark.parametrize("odd", ["1.2M", "900"])
def test_another_unit_among_them_asks(asks, odd):
    asks(TAX.replace("220K", odd), f"--missing {odd}", "--ignore TaxableIncome")


def test_dates_are_ordered(grow, predict):
    tree = grow(SOWN)
    assert (cut(tree), tree.root.gains["Sown"], len(tree.nodes)) == ("2025-04-14", 1, 3)
    rows = "Sown,z|2025-04-14 23:00,1|2025/4/15,1|1999-01-01,1"
    assert predict(tree, rows) == ["no", "yes", "no"]
    assert len(grow(SOWN, categorical="Sown").nodes) == 9
    with pytest.raises(TreevizError, match="is not a date"):
        predict(tree, "Sown,z|20250414,1")


@pytest.mark.parametrize(
    "form",
    ["{d}/{m}/2025", "{m}/{d}/2025", "{d}.{m}.2025", "2025年{m}月{d}日", "{m}/{d}/2025 12:00 AM"],
)
def test_dates_as_spreadsheets_save_them_are_ordered(cli, table, predict, form):
    days = [form.format(m=m, d=d) for m, d in [(2, 5), (3, 10), (3, 20), (5, 2), (3, 4), (4, 3)]]
    cli("build", table("Sown,y\n{},no\n{},no\n{},yes\n{},yes".format(*days)), "-o", "tree.json")
    tree = treeviz.load("tree.json")
    assert cut(tree) == "2025-03-15"
    assert predict(tree, "Sown,z|{},1|{},1".format(*days[4:])) == ["no", "yes"]


@pytest.mark.parametrize("form", ["{d} {m} 2025", "{d}-{m}-2025", "{m} {d}, 2025"])
def test_dates_may_name_their_month(grow, form):
    days = [form.format(m=m, d=d) for m, d in [("Feb", 5), ("Mar", 10), ("March", 20), ("Apr", 2)]]
    assert cut(grow("Sown;y|{};no|{};no|{};yes|{};yes".format(*days))) == "2025-03-15"


def test_dates_that_may_begin_with_the_day_or_the_month_ask(asks):
    text = "Sown,a,y|01/02/2025,p,u|03/01/2025,q,v|01/02/2025,p,v"
    asks(text, "--categorical Sown")
    daily = "".join(f"|{day}/1/25,{'pq'[day % 2]},{'uv'[day > 4]}" for day in range(1, 9))
    assert "--categorical" not in asks(f"Sown,a,y{daily}|unknown,p,u", "--ignore Sown")


def test_times_of_day_and_date_cells():
    times = pd.to_datetime(["2025-04-14 09:00", "2025-04-14 10:30"])
    frame = pd.DataFrame({"at": times, "y": ["u", "v"]})
    frame.to_excel("times.xlsx", index=False)
    assert cut(treeviz.build(frame)) == cut(treeviz.build("times.xlsx")) == "2025-04-14 09:45"


@pytest.mark.parametrize(
    ("scale", "value", "text"),
    [
        (Scale(unit="%"), 0.07, "7%"),
        (Scale(prefix="$"), -5.5, "-$5.5"),
        (Scale(unit=" kg"), 70.0, "70 kg"),
        (Scale(dates="days"), 31.5, "1970-02-01"),
        (Scale(dates="times"), 1.75, "1970-01-02 18:00"),
        (Scale(dates="clock"), 9.5 * 3600, "09:30"),
        (Scale(dates="duration"), 26 * 3600 + 10, "26:00:10"),
        (Scale(dates="duration"), -61.25, "-0:01:01.25"),
    ],
)
def test_any_value_can_be_worded(scale, value, text):
    assert scale.text(value) == text


def test_a_bare_number_against_small_percentages_asks(table):
    rates = "".join(f"0.{n}%,{'low' if n < 5 else 'high'}\n" for n in range(1, 9))
    treeviz.save(treeviz.build(table("rate,y\n" + rates)), "tree.json")
    bare = pd.DataFrame({"rate": [0.2], "z": "p"})
    for rows in (bare, table(bare.to_csv(index=False), "rows.csv")):
        with pytest.raises(TreevizError, match=r'"0\.2" .* not a number written with "%"'):
            treeviz.predict("tree.json", rows)
    assert treeviz.predict("tree.json", bare.assign(rate="0.2%"))["prediction"][0] == "low"


def test_bare_numbers_against_percentages_are_all_shares_or_all_points(grow, predict):
    with pytest.raises(TreevizError, match=r'"35" .* not a number written with "%"'):
        predict(grow(PERCENTS), "c,r|a,1|a,35")
