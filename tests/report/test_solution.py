import re
from pathlib import Path

import pandas as pd
import pytest
from markdown_it import MarkdownIt
from sklearn.tree import DecisionTreeClassifier

import treeviz
from tests.support.awkward import AWKWARD, awkward_frame
from tests.support.paths import SAMPLES, TENNIS, TRAIN, VALIDATION, WATERMELON
from tests.support.solutions import lacking, solved
from tests.support.tables import make
from tests.support.tex import compile_tex

NUMERIC, MISSING = SAMPLES / "watermelon_numeric.csv", SAMPLES / "watermelon_missing.csv"


def test_the_root_is_worked_as_in_the_book():
    text = solved(WATERMELON, node=1)
    for step in (  # Zhou, section 4.2.1
        "Ent(D) = -8/17 log2 8/17 - 9/17 log2 9/17 = 0.998",
        "乌黑: 2, 3, 7–9, 15 (是: 4, 否: 2): Ent = -4/6 log2 4/6 - 2/6 log2 2/6 = 0.918",
        "6/17 × 1.000 + 6/17 × 0.918 + 5/17 × 0.722 = 0.889",
        "Split on 纹理.",
    ):
        assert step in text
    assert "Node 2" not in text


@pytest.mark.parametrize(
    ("source", "options", "steps"),
    [  # Zhou, sections 4.2 to 4.4
        (WATERMELON, {}, ["根蒂, 脐部, 触感 tie; the leftmost", "no samples: parent's majority"]),
        (
            WATERMELON,
            {"criterion": "gain-ratio", "node": 1},
            ["IV = -12/17 log2 12/17 - 5/17 log2 5/17 = 0.874"],
        ),
        (WATERMELON, {"lang": "zh"}, ["信息增益", "17 个样本", "按 纹理 划分"]),
        (
            NUMERIC,
            {"node": 1},
            ["Of the 16 midpoints", "是: 8, 否: 5 0.262 best", "否: 4 0.349 best"],
        ),
        (MISSING, {"node": 1}, ["Missing in 1, 5, 13", "Gain = 14/17 × (0.985 - 0.679) = 0.252"]),
        (MISSING, {}, ["(8, 10) go down every branch, in the shares 7/15, 5/15, 3/15"]),
        (NUMERIC, {}, ["thresholds of 含糖率 0.0495 0.074 0.095 0.101 0.126", "0.262 0.349"]),
        (SAMPLES / "employees.csv", {}, ["-52/165 log2 52/165 - 113/165 log2 113/165 = 0.899"]),
        (
            TRAIN,
            {"prefer": "脐部", "prune": "pre", "validation": VALIDATION},
            ["rises from 42.9% to 71.4%", "a split takes accuracy 71.4% → 57.1%"],
        ),
    ],
)
def test_each_kind_of_step_is_covered(source, options, steps):
    assert lacking(solved(source, **options), steps) == []


def test_a_large_tree_is_covered_as_far_as_its_figure_and_says_so():
    text = treeviz.explain(make(1, 2000, 4, 1, 30, 20).frame)
    shown = int(re.search(r"Showing (\d+) of \d+ nodes", text)[1])
    assert shown <= 60 and len(re.findall(r"→ node \d", text)) == shown - 1


def test_a_saved_tree_is_refused(cli):
    treeviz.save(treeviz.build(WATERMELON), "t.json")
    assert "needs the table" in cli("explain", "t.json").err


@pytest.mark.parametrize("text", [*AWKWARD, "1. a", "- b", "$x$", "a | b", "~~c~~"])
def test_users_text_stays_text_in_markdown(text):
    source = treeviz.explain(awkward_frame(text), id="n", format="md", node=1)
    tokens = MarkdownIt("gfm-like", {"linkify": False}).parse(source)
    lines = [
        "".join(c.content for c in t.children if c.type == "text") for t in tokens if t.children
    ]
    assert lines.count(f"column{text}") == 3
    assert any(line.startswith(f"{text}: {text} ({text}: 1)") for line in lines)


@pytest.mark.parametrize(("engine", "name"), [("xelatex", "色泽"), ("pdflatex", "colour")])
def test_latex_compiles_and_users_text_stays_text(cli, engine, name):
    texts = [text for text in AWKWARD if text.isascii()]
    columns = {f"{name}{text}": [text, "b", None] for text in texts}
    pd.DataFrame(columns | {"x": [0.5, 1.5, 2.5], "y": ["_%&#$\\", "B", "B"]}).to_csv(
        "t.csv", index=False
    )
    language = "zh" if engine == "xelatex" else "en"
    cli("explain", "t.csv", "-o", "s.tex", "--top", "30", "--criterion", "gini", "--lang", language)
    page, log = compile_tex(engine, Path("s.tex").read_text("utf-8"))
    assert "Missing character" not in log and "Overfull" not in log
    assert [text for text in texts if name + text.replace(" ", "") not in page] == []


def test_an_imported_tree_is_explained_but_cannot_be_set_as_an_exercise():
    pytest.importorskip("sklearn")
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import OneHotEncoder
    from sklearn.tree import DecisionTreeRegressor

    frame = pd.DataFrame({"size": list("aabbcc"), "y": [1.0, 3.0, 9.0, 11.0, 2.0, 4.0]})
    model = make_pipeline(OneHotEncoder(), DecisionTreeRegressor(max_depth=1))
    tree = treeviz.from_sklearn(model.fit(frame[["size"]], frame.y), frame[["size"]], frame.y)
    assert "{a, c} / {b} n = 4, mean 2.500 n = 2, mean 10.000 7.000 best" in solved(tree)
    with pytest.raises(treeviz.TreevizError, match="grown by another program"):
        treeviz.explain(tree, blank=True)


def test_a_node_alone_still_says_that_its_splits_are_from_other_rows():
    tree = treeviz.build(TENNIS)
    text = treeviz.explain(pd.read_csv(TENNIS).head(12), model=tree, node=2)
    assert "Splits and answers from" in text and "Where " not in text


def test_a_solution_and_its_exercise_say_how_weights_enter_the_arithmetic():
    rows = pd.read_csv(TENNIS).assign(w=2)
    for blank in False, True:
        options = {"target": "PlayTennis", "algorithm": "c4.5", "blank": blank}
        plain = treeviz.explain(TENNIS, **options)
        weighted = treeviz.explain(rows, weight="w", class_weight="balanced", **options)
        for words in "multiplied by its class's weight", "weights divided by 2,":
            assert words in weighted and words not in plain


def test_one_class_is_no_reason_for_a_kept_answer_of_another(table):
    tree = treeviz.build(table("a,y\np,A\nq,B"))
    text = treeviz.explain(table("a,y\np,B\nq,B", "other.csv"), model=tree)
    assert "Leaf A (the model stops here, majority is B)" in text


def test_estimated_errors_are_of_samples_however_much_they_all_weigh():
    def sums(weight):
        rows = pd.read_csv(TENNIS).assign(w=weight)
        text = treeviz.explain(rows, target="PlayTennis", weight="w", algorithm="c4.5")
        return re.findall(r"As a (?:leaf|subtree): .*", text)

    assert sums(3) == sums(1) != []


def test_an_exercise_says_how_to_treat_missing_values_only_if_there_are_any():
    rule = "? is a missing value"
    assert rule in solved(MISSING, blank=True) and rule not in solved(WATERMELON, blank=True)


def test_the_form_below_a_threshold_still_has_its_attribute(table):
    rows = table("size,y\n1.5,A\n2.5,B\n3.5,A\n4.5,A\n5.5,A")
    assert re.search(r"size +≤ +_____", treeviz.explain(rows, blank=True, node=2))


def test_a_models_split_that_takes_missing_values_is_not_listed_among_those_that_do_not():
    rows, classes = pd.DataFrame({"x": [1, 2, 3, 4, None]}), [*"AABBA"]
    tree = treeviz.from_sklearn(DecisionTreeClassifier().fit(rows, classes), rows, classes)
    text = treeviz.explain(tree)
    assert "≤ 2.5 or missing: 1, 2, 5 (A: 3)" in text and "midpoints" not in text
