"""Trees and figures from textbooks, and from Weka."""

import re

import pandas as pd
import pytest
from pytest import approx

import treeviz
from tests.support.paths import SAMPLES, TENNIS, TRAIN, VALIDATION, WATERMELON

PUBLISHED = [
    ("watermelon", []),
    ("watermelon_train", ["脐部"]),
    ("watermelon_train", []),
    *(
        (name, [])
        for name in ("watermelon_numeric", "watermelon_missing", "watermelon_numeric_only")
    ),
    *((name, []) for name in ("play_tennis", "buys_computer", "loan", "restaurant", "employees")),
]


@pytest.mark.parametrize("place", range(len(PUBLISHED)), ids=[name for name, _ in PUBLISHED])
def test_published_tree(shared, place):
    text = (shared / "textbook" / "published.md").read_text("utf-8")
    blocks = re.findall(r"```\n(.*?)```", text, re.DOTALL)
    assert len(blocks) == len(PUBLISHED)
    name, prefer = PUBLISHED[place]
    lines = [part.strip() for line in blocks[place].splitlines() for part in line.split(";")]
    tree = treeviz.build(SAMPLES / f"{name}.csv", prefer=prefer)
    assert len(tree.nodes) == len(lines)
    waiting = [(None, tree.root)]
    for line in lines:
        branch, members, rest = re.fullmatch(r"(.*?) ?\{(.*)\} (.*)", line).groups()
        parent = waiting[-1][0]
        node = next(n for p, n in reversed(waiting) if p == parent and written_branch(n) == branch)
        waiting.remove((parent, node))
        waiting += [(node, child) for child in node.children]
        check_members(node, members)
        if rest.startswith("→"):
            assert (node.split, node.label) == (None, rest[2:])
        else:
            check_split(node, rest)


def written_branch(node):
    if not node.path:
        return ""
    return {"=": "", "<=": "≤", ">": ">"}[node.path[-1].op] + node.path[-1].value_text


def check_members(node, members):
    found = re.findall(r"([^,×]+)(?:×(\d+)/(\d+))?", members)
    assert node.ids == [sample for sample, _, _ in found]
    if not node.tree.schema.count_column:
        assert node.weights == approx(
            [int(top or 1) / int(bottom or 1) for _, top, bottom in found]
        )


def check_split(node, text):
    entropy, scores, split = text.split(" | ")
    assert node.entropy == approx(float(entropy[2:]), abs=6e-5)
    assert node.split == split.removeprefix("split ")
    found = re.findall(r"([^ @]+)(?:@([\d.]+))? ([\d.]+)(=?)", scores)
    assert node.gains == approx({name: float(gain) for name, _, gain, _ in found}, abs=6e-5)
    assert {c.attribute: (c.threshold_text, c.tied) for c in node.candidates} == {
        name: (threshold, bool(tie)) for name, threshold, _, tie in found
    }


def test_texture_wins_at_the_root():
    root = treeviz.build(WATERMELON).nodes[0]
    assert root.split == "纹理"
    assert root.entropy == approx(0.998, abs=1e-3)  # Zhou, section 4.2.1
    book = {
        "色泽": 0.109,
        "根蒂": 0.143,
        "敲声": 0.141,
        "纹理": 0.381,
        "脐部": 0.289,
        "触感": 0.006,
    }
    assert root.gains == approx(book, abs=1e-3)


def test_intrinsic_values_and_the_id_as_a_candidate():
    names = ["编号", "色泽", "触感"]
    root = treeviz.build(WATERMELON, criterion="gain-ratio", attributes=names).root
    intrinsic = {c.attribute: c.gain / c.score for c in root.candidates}
    assert intrinsic == approx(
        {"编号": 4.088, "色泽": 1.580, "触感": 0.874}, abs=1e-3
    )  # Zhou, 4.2.2
    assert root.gains["编号"] == approx(0.998, abs=1e-3)


def right_on(tree):
    predicted = treeviz.predict(tree, VALIDATION)
    return set(predicted["编号"][predicted["prediction"] == predicted["好瓜"]].astype(int))


def pruned(prune, prefer=("脐部",)):
    return treeviz.build(TRAIN, prefer=prefer, prune=prune, validation=VALIDATION)


def test_unpruned_tree_gets_three_of_seven():
    assert right_on(treeviz.build(TRAIN, prefer=["脐部"])) == {4, 11, 12}


def test_pre_pruning_gives_figure_4_6():
    tree = pruned("pre")
    assert [node.split or node.label for node in tree.nodes] == ["脐部", "是", "是", "否"]
    assert right_on(tree) == {4, 5, 8, 11, 12}
    sevenths = [(3 / 7, 5 / 7), (5 / 7, 4 / 7), (5 / 7, 5 / 7)]
    assert [node.verdict[:2] for node in tree.nodes[:3]] == [approx(pair) for pair in sevenths]


def test_post_pruning_gives_figure_4_7():
    tree = pruned("post")
    cut = {tuple(node.ids): node.verdict[:2] for node in tree.nodes if node.reason == "post-pruned"}
    assert cut == {
        ("7", "15"): approx((4 / 7, 3 / 7)),
        ("1", "2", "3", "14"): approx((5 / 7, 4 / 7)),
    }
    assert [node.split for node in tree.nodes if node.split] == ["脐部", "根蒂", "色泽"]
    assert len(right_on(tree)) == 5


def test_accuracies_under_the_leftmost_rule():
    trees = treeviz.build(TRAIN), pruned("pre", ()), pruned("post", ())
    assert [len(right_on(tree)) for tree in trees] == [2, 4, 4]


def test_balanced_pruning_leaves_8_and_15_together():
    tree = treeviz.build(WATERMELON, prune="balanced")
    assert [node.ids for node in tree.nodes if node.reason == "balanced"] == [["8", "15"]]


def as_weka_prints(tree):
    return [
        "|  " * (node.depth - 1)
        + f"{node.path[-1].attribute} = {node.path[-1].value}"
        + ("" if node.split else f": {'null' if node.is_empty else node.label}")
        for node in tree.nodes[1:]
    ]


@pytest.mark.parametrize("name", ["car", "lenses", "play_tennis"])
def test_same_tree_as_weka(shared, name):
    tree = treeviz.build(TENNIS if name == "play_tennis" else shared / "uci" / f"{name}.csv")
    assert as_weka_prints(tree) == (shared / "weka_id3" / f"{name}.txt").read_text().splitlines()


def test_every_split_of_wekas_tic_tac_toe_tree_is_ours_or_ties_with_it(shared):
    games = pd.read_csv(shared / "uci" / "tic-tac-toe.csv")
    path, splits = [], {}
    for line in (shared / "weka_id3" / "tic-tac-toe.txt").read_text().splitlines():
        attribute, value = re.search(r"([\w-]+) = (\w)", line).groups()
        path = path[: line.count("|")]
        splits[tuple(path)] = attribute
        path.append((attribute, value))
    ties = 0
    for conditions, attribute in splits.items():
        rows = games
        for name, value in conditions:
            rows = rows[rows[name] == value]
        root = treeviz.build(rows, max_depth=1).root
        ties += root.split != attribute
        assert root.split == attribute or attribute in [
            c.attribute for c in root.candidates if c.tied
        ]
    assert ties == 2  # As the notes on Weka's trees say.


def test_titanic_splits_on_sex(shared):
    root = treeviz.build(shared / "uci" / "titanic.csv", target="Survived").root
    assert root.split == "Sex"
    assert not root.gains.keys() & {"Name", "Ticket", "Cabin", "PassengerId"}
