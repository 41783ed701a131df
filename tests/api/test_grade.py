"""`grade` and the feedback of `explain`, as a teacher and a student meet them."""

import json
from pathlib import Path

import pandas as pd
import pytest

import treeviz
from tests.support.paths import ROOT, SAMPLES, TENNIS, WATERMELON
from tests.support.solutions import lacking, solved

RIGHT, WRONG = SAMPLES / "answers" / "right.txt", SAMPLES / "answers" / "wrong.txt"
TEN_POINTS = SAMPLES / "ten_points.csv"


def answer(text, name="answer.txt", encoding="utf-8"):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(text, encoding, newline="\r\n")
    return name


@pytest.mark.parametrize(
    ("text", "options", "kind", "told"),
    [
        # The gains are Mitchell's, to three decimals.
        ("Wind = Weak", {}, "split", "on Wind (gain 0.048). Outlook has 0.247."),
        ("Wind = Weak", {"precision": 0}, "split", "(gain 0.0). Outlook has 0.2."),
        ("Wind = Weak", {"algorithm": "c4.5"}, "split", "(gain ratio 0.049). Outlook has 0.156."),
        ("Wind = Weak", {"lang": "zh"}, "split", "（信息增益 0.048），而 Outlook 为 0.247。"),
        (
            "Outlook in {Sunny}",
            {"algorithm": "cart"},
            "threshold",
            "Outlook = Sunny (Gini index 0.394). Outlook = Overcast has 0.357.",
        ),
        (
            "Outlook = Sunny\nOutlook = Rain\nOutlook = Overcast",
            {"algorithm": "cart"},
            "threshold",
            "on Outlook (Gini index 0.343). Outlook = Overcast has 0.357. Divide a category's",
        ),
        ("Outlook in {Sunny, Rain}", {}, "threshold", "gets a branch for each value"),
        ("Outlook = Rain", {"root": "Wind"}, "split", "The root must split on Wind."),
        ("Outlook = Rain", {"min_leaf": 6}, "split", "hold 5, 4, 5 samples, and two must have 6"),
        ("Outlook = Rain", {"min_gain": 0.5}, "late", "gain under 0.5 (gain 0.247)"),
        ("Yes", {}, "early", "(No: 5, Yes: 9). Split on Outlook (gain 0.247)."),
        ("Yes", {"max_depth": 0, "class_weight": "No=2"}, "answer", "weighted majority is No"),
        ("Outlook = Sunny:", {}, "missing", "Under Outlook = Sunny you give no answer"),
    ],
)
def test_a_mistake_comes_with_the_numbers_that_show_it(text, options, kind, told):
    first = treeviz.grade(TENNIS, answer(text), **options).mistakes[0]
    assert first.kind == kind and told in first.message


@pytest.mark.parametrize(
    ("mean", "is_right"),
    [("6", True), ("6.2", True), ("6.237", True), ("6.0", False), ("6.20", False), ("6.23", False)],
)
def test_a_mean_is_judged_to_the_digits_given(mean, is_right):
    # Li Hang's first split has the means 6.2367 and 8.9125.
    file = answer(f"x <= 6: {mean}\nx > 6: 8.91")
    marks = treeviz.grade(TEN_POINTS, file, target="y", max_depth=1)
    assert marks.is_right == is_right
    assert is_right or f"you answer {mean}. The mean is 6.23" in marks.mistakes[0].message


@pytest.mark.parametrize(("label", "kinds"), [("Yes", []), ("No", ["answer"])])
def test_a_branch_with_no_samples_answers_as_its_parent(label, kinds):
    marks = treeviz.grade(TENNIS, answer(f"Outlook = Rain\n Temperature = Hot: {label}"))
    assert [m.kind for m in marks.mistakes if m.path[-1].value == "Hot"] == kinds


def test_where_the_options_prune_a_stump_is_right_and_it_says_why(cli):
    stump = answer("Outlook = Overcast: Yes\nOutlook in {Sunny, Rain}: No")
    result = cli("grade", TENNIS, stump, "--algorithm", "cart", "-q")
    assert result.status == 0 and "not where the tree stops" in result.out
    result = cli("grade", TENNIS, stump, "--algorithm", "cart", "--prune", "none")
    assert result.status == 1 and "not where" not in result.out and "you stop" in result.out


def test_a_split_is_right_where_c45_raises_it():
    table = ROOT / "tests" / "tree" / "format_2" / "raised.csv"
    treeviz.save(treeviz.build(table, algorithm="c4.5"), "answer.txt")
    assert treeviz.grade(table, "answer.txt", algorithm="c4.5").is_right
    marks = treeviz.grade(table, "answer.txt", algorithm="c4.5", confidence=1e-6)
    assert "split" in [each.kind for each in marks.mistakes]


@pytest.mark.parametrize("pattern", ["作业[1]/*.txt", "作业[1]"])
def test_a_class_of_files_from_notepad_gets_a_line_each(cli, pattern):
    treeviz.save(treeviz.build(WATERMELON), "key.txt")
    key = Path("key.txt").read_text("utf-8")
    for name, encoding in {"张三": "gbk", "李四": "utf-16", "王五": "utf-8-sig"}.items():
        answer(key, f"作业[1]/{name}.txt", encoding)
    answer("文理 = 清晰", "作业[1]/丁一.txt")
    answer("色泽 ＝ 青绿：是", "作业[1]/赵六.txt", "gbk")
    result = cli("grade", WATERMELON, pattern, "--lang", "zh")
    _, *lines, total = result.out.splitlines()
    assert [line.split()[1] for line in lines] == ["无法读取", "正确", "正确", "正确", "4"]
    assert "line 1" in lines[0] and "纹理 为 0.381" in lines[-1]
    assert result.status == 1 and total == "正确：3 份，共 5 份"


def test_json_serves_an_autograder(cli):
    result = cli("grade", TENNIS, RIGHT, WRONG, "none/*.txt", "--json")
    right, wrong, absent = json.loads(result.out)["answers"]
    assert result.status == 1 and right["is_right"] and not wrong["is_right"]
    assert wrong["mistakes"][0]["kind"] == "split"
    assert wrong["mistakes"][0]["path"][0]["value"] == "Sunny"
    assert not absent["is_right"] and "no file" in absent["error"]
    assert cli("grade", TENNIS, RIGHT, "--json").status == 0


def test_one_unreadable_answer_raises_and_a_tree_is_no_table():
    with pytest.raises(treeviz.TreevizError, match="line 1"):
        treeviz.grade(TENNIS, answer("Outlook = Suny"))
    with pytest.raises(treeviz.TreevizError, match="needs the table"):
        treeviz.grade(treeviz.build(TENNIS), RIGHT)


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_feedback_tells_each_mistake_first_and_again_at_its_node(lang):
    text = solved(TENNIS, model=WRONG, lang=lang)
    opening, work = text.split("D1", 1)
    messages = [each.message for each in treeviz.grade(TENNIS, WRONG, lang=lang).mistakes]
    assert len(messages) == 4 and lacking(opening, messages) == lacking(work, messages) == []


@pytest.mark.parametrize("algorithm", ["id3", "c4.5", "cart"])
@pytest.mark.parametrize("name", ["watermelon_missing", "watermelon_numeric", "employees"])
def test_the_learners_own_tree_is_right(name, algorithm):
    table = SAMPLES / f"{name}.csv"
    for prune in (None, "none"):
        treeviz.save(treeviz.build(table, algorithm=algorithm, prune=prune), "key.txt")
        assert treeviz.grade(table, "key.txt", algorithm=algorithm, prune=prune).mistakes == ()


def test_feedback_on_a_right_answer_says_so():
    text = solved(TENNIS, model=RIGHT)
    assert "The written tree is right." in text and "Mistake" not in text


@pytest.mark.parametrize(
    ("root", "threshold", "kind"),
    [("x <= 3.5", 3, None), ("x <= 3.5", 6.5, "threshold"), ("x", 6, None), ("x", 3, "threshold")],
)
def test_a_forced_root_is_a_rule_of_the_exercise_its_marks_and_its_feedback(root, threshold, kind):
    file, options = answer(f"x <= {threshold}"), {"target": "y", "root": root}
    marks = treeviz.grade(TEN_POINTS, file, **options)
    assert next((each.kind for each in marks.mistakes if not each.path), None) == kind
    assert ("The root must split" in solved(TEN_POINTS, model=file, **options)) == bool(kind)
    assert f"must split on {root.replace('<=', '≤')}." in solved(TEN_POINTS, blank=True, **options)


def test_a_higher_gini_index_is_told_as_the_worse_one():
    (first, *_) = treeviz.grade(TENNIS, answer("Outlook in {Sunny}"), algorithm="cart").mistakes
    assert first.message.endswith("has 0.357. Split on the lowest Gini index.")


def test_a_tied_threshold_is_wrong_if_it_leaves_a_branch_too_small(tmp_path):
    # With four classes, every threshold leaves a Gini index of 0.5.
    table, answer = tmp_path / "rows.csv", tmp_path / "answer.txt"
    table.write_text("x,y\n1.5,a\n2.5,b\n3.5,c\n4.5,d\n")
    answer.write_text("x <= 2: a\nx > 2: b\n")
    options = {"criterion": "gini", "max_depth": 1}
    assert treeviz.grade(table, answer, **options).is_right
    marks = treeviz.grade(table, answer, min_leaf=2, **options)
    assert [mistake.kind for mistake in marks.mistakes] == ["threshold"]


@pytest.mark.parametrize("options", [{}, {"min_gain": 0.3}, {"criterion": "gain-ratio"}], ids=str)
def test_a_division_that_beats_the_approximate_search_is_right(options):
    # Every value has the same share of the majority, so that order hides the best division.
    values = list("abcdefghijklmn")
    rows = [(value, y) for at, value in enumerate(values) for y in "MMM" + "AB"[at % 2] * 2]
    table = pd.DataFrame(rows, columns=["v", "y"])
    options = options | {"splits": "binary", "max_depth": 1}
    evens, odds = (", ".join(values[start::2]) for start in (0, 1))
    file = answer(f"v in {{{evens}}}: M\nv in {{{odds}}}: M")
    assert treeviz.build(table, model=file, **options).root.gains["v"] == pytest.approx(0.4)
    assert treeviz.build(table, **options).root.gains["v"] < 0.1
    assert treeviz.grade(table, file, **options).is_right

    table["v"] = pd.Categorical(table.v, values, ordered=True)
    assert not treeviz.grade(table, file, **options).is_right
