"""The role and kind that each column is given."""

import pandas as pd
import pytest

import treeviz
from tests.support.paths import SAMPLES, WATERMELON
from tests.support.tables import outline
from treeviz import TreevizError


@pytest.fixture
def build(table):
    """Build from columns of cells, adding an attribute and a target."""

    def from_columns(options=(), **columns):
        count = len(next(iter(columns.values())))
        filler = {"a": ("pqq" * count)[:count], "y": ("uv" * count)[:count]}
        columns |= {name: list(cells) for name, cells in filler.items() if name not in columns}
        return treeviz.build(table(pd.DataFrame(columns).to_csv(index=False)), **dict(options))

    return from_columns


def values_of(tree, name):
    return tree.schema.attributes[tree.schema.names.index(name)].values


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        *(
            (name, ["007", "42", "9"])
            for name in ("编号", "id", "RID", "PassengerId", "PASSENGERID", "")
        ),
        ("n", ["1", "2", "3"]),
        ("Day", ["D1", "D2", "D3"]),
        ("n", ["3", "1", "2", "7", "5", "6", "4"]),
    ],
)
def test_ids_are_found_and_kept_as_written(build, name, cells):
    tree = build(**{name: cells})
    assert (tree.root.ids, tree.schema.names) == (cells, ["a"])


@pytest.mark.parametrize(
    ("name", "cells"), [("密度", [0.6, 0.7, 0.3]), ("age", [23, 45, 31]), ("humid", [80, 7, 9])]
)
def test_a_first_column_of_measurements_is_an_attribute(build, name, cells):
    tree = build(**{name: cells})
    assert (tree.root.ids, values_of(tree, name)) == (["1", "2", "3"], None)


def test_ids_after_a_pandas_index_are_still_the_ids(table):
    tree = treeviz.build(table(pd.read_csv(WATERMELON).to_csv()))
    assert outline(tree) == outline(treeviz.build(WATERMELON))


def test_names_are_set_aside_and_never_shown(build, notes):
    names = ["Ann", "Bob", "Cai", "Dee", "Eve", "Flo"]
    tree = build(name=names)
    assert tree.schema.names == ["a"] and tree.root.ids[0] == "1"
    assert 'set aside "name"' in notes.text
    assert build({"id": "name"}, name=names).root.ids == names
    assert build({"categorical": ["name"]}, name=names).root.split == "name"


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("who", ["Ann", "Bob", "Cy", "Di", "Ed", "Fay", "Ann", "Gus"]),
        ("who", [one + other for one in ("Ash", "Elm", "Oak") for other in "bcdefghijk"] * 2),
        *(
            (header, ["Al", "Bo", "Cy", "Di", "Ed", "Fay"] * 3)
            for header in ("name", "Surname", "姓名")
        ),
    ],
)
def test_names_that_repeat_are_set_aside_too(build, header, cells):
    assert build(**{header: cells}).schema.names == ["a"]
    assert header in build({"categorical": header}, **{header: cells}).schema.names


def test_many_values_that_are_each_common_stay(build):
    assert "x" in build(x=[one + other for one in "pqr" for other in "bcdefghijk"] * 3).schema.names


def test_count_beside_measurements_is_asked_about(asks):
    prices = "price,count,y|1.25,0,n|2.50,0,n|3.75,1,n|1.10,7,y|2.20,9,y|3.30,8,y"
    asks(prices, "--count count", "--no-weight")


def test_count_is_the_weight_of_a_frequency_table():
    tree = treeviz.build(SAMPLES / "employees.csv")
    assert (tree.root.weight, tree.schema.names) == (165, ["department", "age", "salary"])


def test_the_target_is_the_last_column_that_is_not_the_weight(table):
    assert treeviz.build(table("a,y,Freq\np,u,3\nq,v,4\n")).root.counts == {"u": 3, "v": 4}


def test_count_in_any_other_table_is_asked_about(build):
    with pytest.raises(TreevizError, match=r"--count count.*--no-weight"):
        build(count=[5, 9, 5, 9, 7])
    assert build({"no_weight": True}, count=[5, 9, 5, 9, 7]).schema.names == ["count", "a"]
    assert build(weight=[50, 90, 55]).schema.names == ["weight", "a"]


def test_few_whole_numbers_are_categories_in_numeric_order(build):
    assert values_of(build(x=[10, 2, 2, 0]), "x") == ("0", "2", "10")
    assert values_of(build(x=[9, 20, 30, 40, 50, 60, 60]), "x") is None
    assert values_of(build({"numeric": ["x"]}, x=[10, 2, 2, 0]), "x") is None
    assert values_of(build(x=["2", "3", "4", "5more", "2"]), "x") == ("2", "3", "4", "5more")


def test_a_stray_word_among_numbers_is_an_error(build):
    with pytest.raises(TreevizError, match=r'row 11: "0\.7O" in column "x"'):
        build(x=[f"0.{n}1" for n in range(10)] + ["0.7O"])


@pytest.mark.parametrize(
    "cells",
    [["1,200", "950.5"], ["$1,200.00", "$950.50"], ["1200 kg", "950.5kg"], ["1.200,0", "950,5"]],
)
def test_numbers_as_spreadsheets_show_them(build, cells):
    assert build(x=cells).root.threshold == 1075.25


def test_markers_are_missing_only_among_numbers_and_then_everywhere(build):
    words = ["NA", "m", "None", "?"]
    assert values_of(build(sex=words), "sex") == ("NA", "m", "None")
    assert values_of(build(sex=words, x=["1.5", "NA", "2", "3"]), "sex") == ("m", "None")
    assert values_of(build({"missing": "-"}, sex=["-", "m", "f"]), "sex") == ("m", "f")


def test_a_dash_among_numbers_leaves_the_minus_class_alone(build):
    assert build(x=["1.5", "-", "2"], a=list("ppq"), y=list("+-+")).root.counts == {"+": 2, "-": 1}


def test_rows_without_a_target_are_left_out_and_named(build, notes):
    assert build(a=list("pqpq"), y=["u", "", "v", "?"]).root.ids == ["1", "3"]
    assert 'left out 2 row(s) with no "y": row 2, 4' in notes.text


def test_spaces_accents_and_whole_decimals_are_one_value(build):
    assert values_of(build(x=[" café ", "cafe\u0301", "1", "1.0"]), "x") == ("café", "1")


def test_letter_case_of_words_is_folded_with_a_note(build, notes):
    assert values_of(build(x=["YES", "Yes", "yes", "Yes", "No", "no", "Ｎｏ", "No."]), "x") == (
        "Yes",
        "No",
    )
    assert "--keep-case" in notes.text


@pytest.mark.parametrize("codes", [["AA", "Aa", "aa"], ["Y", "y"], ["AaBb", "aabb"]])
def test_codes_that_differ_in_case_are_asked_about(build, codes):
    with pytest.raises(TreevizError, match=r"--keep-case.*--fold-case"):
        build(x=codes)
    assert values_of(build({"keep_case": True}, x=codes), "x") == tuple(codes)
    assert len(values_of(build({"fold_case": True}, x=codes), "x")) == 1


@pytest.mark.parametrize(
    ("options", "columns", "message"),
    [
        ({"weight": "w"}, {"w": [1, -2]}, "negative in row 2"),
        ({"count": "n"}, {"n": [1, "?"]}, "missing in row 2"),
        ({"target": "纹里"}, {"纹理": list("pq")}, 'Did you mean "纹理"'),
        ({"prefer": "b"}, {"a": list("pq")}, "no attribute"),
        ({"target": "a", "ignore": "a"}, {"a": list("pq")}, "both --target and --ignore"),
        ({}, {"a": list("pq" * 8), "y": [n / 7 for n in range(16)]}, 'measurements.*could be "a"'),
        ({}, {"a": list("pq" * 4), "y": list("stuvwxyz")}, 'names.*could be "a"'),
        ({}, {"a": list("pq" * 2002), "y": [f"k{n}" for n in range(1001)] * 4}, "limit is 1,000"),
    ],
)
def test_refusals_name_their_cause(build, options, columns, message):
    with pytest.raises(TreevizError, match=message):
        build(options, **columns)


def test_a_dataframe_gives_the_tree_of_its_csv(table):
    frame = pd.DataFrame(
        {
            "category": pd.Categorical(list("qpqprr")),
            "flag": [True, False, True, True, False, False],
            "nullable": pd.array([1, None, 3, 1, 3, 1], dtype="Int64"),
            "maybe": pd.array([True, None, False, True, False, False], dtype="boolean"),
            "date": pd.to_datetime(["2020-01-01", "2020-01-02", None] * 2),
            "arrow": pd.array(["s", "t", None, "s", "s", "t"], dtype="string[pyarrow]"),
            "arrow numbers": pd.array([0.5, None, 1.5, 2.5, 0.5, 9], dtype="float64[pyarrow]"),
            "mixed": [1, "1", True, 2.0, "2", None],
            7: pd.array([0.1, 0.2, 0.3, 0.4, 0.7, 0.9], dtype="float32"),
            "y": [0, 1, 1, 0, 1, 0],
        },
        index=pd.Index(list("abcdef"), name="id"),
    )
    direct, through_csv = treeviz.build(frame), treeviz.build(table(frame.to_csv()))
    assert direct.schema == through_csv.schema
    assert direct.root.candidates == through_csv.root.candidates
    assert outline(direct) == outline(through_csv)


def test_an_ordered_categorical_keeps_its_order():
    sizes = pd.Categorical(["high", "low", "mid"], ["low", "mid", "high"], ordered=True)
    assert values_of(treeviz.build(pd.DataFrame({"x": sizes, "y": list("uvu")})), "x") == (
        "low",
        "mid",
        "high",
    )


def test_a_chinese_frequency_table_is_weighted(grow):
    tree = grow("计数,年龄,购买|64,青,不买|128,中,买|60,老,买|63,老,不买")
    assert tree.root.counts == {"不买": 127, "买": 188}


@pytest.mark.parametrize("serial", ["第{}天", "$x_{}$"])
def test_serial_numbers_may_stand_inside_a_word(grow, serial):
    ids = [serial.format(number) for number in (1, 2, 3)]
    assert list(grow("Example,a,y|{},p,u|{},q,v|{},p,v".format(*ids)).root.ids) == ids


def test_a_word_among_five_measurements_asks(asks):
    text = "age,a,y|20,p,u|30,q,v|unknown,p,u|40,q,v|50,p,v|33,q,u"
    asks(text, "--missing unknown", "--ignore age")


@pytest.mark.parametrize(
    ("last", "flags"), [("Gus", "--categorical, --id"), ("Bo", "--categorical")]
)
def test_names_are_offered_as_ids_only_if_they_differ(grow, notes, last, flags):
    grow(f"name,a,y|Al,p,u|Bo,q,v|Cy,p,u|Di,q,v|Ed,p,u|Fay,q,v|{last},p,v")
    assert f"names of the rows ({flags})" in notes.text


def test_a_long_tail_of_rare_values_leaves_a_category_an_attribute(build):
    rare = [one + other for one in "pqr" for other in "bcdefghijk"]
    species = ["oak"] * 20 + ["elm"] * 20 + rare
    tree = build({"target": "y"}, species=species, y=["u"] * 20 + ["v"] * 50)
    assert tree.root.split == "species"
    assert tree.root.gains["species"] == pytest.approx(tree.root.entropy)
    assert build(ticket=["oak"] * 10 + ["elm"] * 10 + rare).schema.names == ["a"]


def test_few_values_headed_name_are_an_attribute_unless_each_row_has_its_own(build):
    assert build(name=["oak", "elm"] * 10).root.split == "name"
    assert build(name=["Ann", "Bob", "Cy", "Di"]).schema.names == ["a"]


SLIPS = [*range(1, 12), 11, *range(13, 21)]


@pytest.mark.parametrize(
    ("options", "name", "cells", "fault"),
    [
        ({}, "id", SLIPS, 'repeats "11"'),
        ({}, "n", SLIPS, 'repeats "11"'),
        ({}, "patient_id", [7, 7, 8, 8, 9, 9], 'repeats "7", "8", "9"'),
        ({}, "id", ["A7", "", "A9"], "is blank in row 2"),
        ({"id": "code"}, "code", list("ppqq"), 'repeats "p", "q"'),
    ],
)
def test_ids_that_repeat_are_no_error_and_no_attribute(build, notes, options, name, cells, fault):
    tree = build(options, **{name: cells})
    assert (tree.schema.names, tree.schema.id_column) == (["a"], None)
    assert tree.root.ids == [str(row + 1) for row in range(len(cells))]
    assert f"{fault}, so rows are numbered" in notes.text


def test_ids_that_repeat_are_an_attribute_only_on_request(build):
    assert build({"no_id": True}, id=SLIPS).schema.names == ["a"]
    assert build(a=list("pq" * 10), id=SLIPS, order_id=SLIPS).schema.names == ["a"]
    assert build({"categorical": "shop_id"}, shop_id=[7, 8] * 3).root.split == "shop_id"
    assert build(a=list("ppqqpp"), shop_id=[7, 8] * 3).root.split == "shop_id"


@pytest.mark.parametrize("tick", ["x", "✓", 1, 2.5, True])
def test_a_blank_is_the_second_value_of_a_ticked_column(build, notes, tick):
    tree = build(a=list("ppqq"), tea=[tick, None] * 2)
    assert (tree.root.split, tree.root.gains["tea"]) == ("tea", 1)
    assert values_of(tree, "tea") == (str(tick), "(blank)")
    assert tree.schema.attributes[1].blank == "(blank)" and "missing" not in notes.text


def test_a_question_mark_is_missing_in_a_ticked_column_too(build, notes):
    assert values_of(build(tea=["x", "", "?", ""]), "tea") == ("x", "(blank)")
    assert " 1 missing cell" in notes.text
    assert values_of(build(tea=["x", "?"]), "tea") == ("x",)
    assert values_of(build(tea=["x", "", "o"]), "tea") == ("x", "o")


def test_class_weights_lower_the_effective_count(grow):
    samples = grow("a,y|p,u|p,u|q,u|q,v").samples
    # Kish's count is the squared sum of the weights over the sum of their squares.
    assert samples.effective_count(samples.weights, (1, 3)) == pytest.approx(6**2 / 12)
