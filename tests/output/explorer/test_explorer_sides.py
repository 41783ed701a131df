"""Each side of a diff's page shows only its own tree's path, numbers and prediction."""

import pandas as pd
import pytest

import treeviz
from tests.support.explorer import SELECTED, address, card, listed_ids, numbers, search
from tests.support.paths import RELABELLED, ROOT, SAMPLES, WATERMELON


def sections(page):
    return [" ".join(each.split()) for each in page.locator("section:has(.ends)").all_inner_texts()]


@pytest.fixture
def moved():
    """The threshold moves past sample 3, whose prediction rises while its new leaf's falls."""
    old = pd.DataFrame({"id": list("123456"), "x": range(1, 7), "y": [1, 1, 1, 9, 9, 9]})
    new = old.assign(y=[1, 1, 7, 8, 8, 9])
    return treeviz.diff(old, new, numeric="x,y", max_depth=1)


def test_a_sample_has_each_trees_own_leaf_and_threshold(explore, moved):
    assert sections(explore(moved, "#find=3")) == [
        "Where the new tree's sample 3 ends 100% 8.00 #3 x > 2.5",
        "Where the old tree's sample 3 ends 100% 1.00 was #2 x ≤ 3.5",
    ]


def test_the_old_path_is_drawn_with_the_old_thresholds(explore, moved):
    page = explore(moved, "#find=3")
    assert page.locator(".branch").all_inner_texts() == ["≤ 3.5 → ≤ 2.5", "> 2.5"]
    page.locator(".ends .link").last.click()
    for _ in range(2):
        assert page.locator(".branch").all_inner_texts() == ["≤ 3.5", "> 3.5 → > 2.5"]
        assert page.inner_text(".rule") == "x ≤ 3.5" and listed_ids(page) == ["1", "2", "3"]
        assert "old tree" in page.inner_text("#sought") and address(page).endswith("was=2&find=3")
        page.reload()
    page.keyboard.press("Escape")
    assert page.locator(".branch").all_inner_texts() == ["≤ 2.5", "> 2.5"]


def test_a_pruned_leaf_gives_its_class_and_not_its_change(explore):
    new, old = sections(explore(treeviz.diff(WATERMELON, RELABELLED), "#find=7"))
    assert new.endswith("100% 否 #11 纹理=稍糊")
    assert old.endswith("100% 是 was #13 纹理=稍糊 and 触感=软粘")


def test_an_old_number_finds_a_node_that_both_trees_have(explore):
    page = explore(treeviz.diff(WATERMELON, RELABELLED), "#was=14")
    assert numbers(page, SELECTED) == [12]
    card(page, 12).click()
    assert page.inner_text(".rule") == "纹理=模糊"


@pytest.mark.parametrize("target", ["churn", "spend"])
def test_every_path_and_leaf_is_that_of_the_tree_alone(explore, target):
    rows = pd.read_csv(ROOT / "tests/tree/format_2/customers.csv")
    diff = treeviz.diff(rows[:80], rows[8:], target=target, algorithm="cart", alpha=0, max_depth=4)
    ids, alone = rows.id[8:80:18], []
    for tree in diff.new, diff.old:
        page, facts = explore(tree), []
        for sample in ids:
            search(page, sample)
            leaf = " ".join(page.inner_text(".ends").split())
            facts.append((leaf, page.locator(".rule .link").all_inner_texts()))
        alone.append(facts)
    page = explore(diff)
    for sample, *sides in zip(ids, *alone, strict=True):
        search(page, sample)
        for side, (leaf, path) in enumerate(sides):
            link = page.locator(".ends .link").nth(side)
            # Other tests use the pointer, for which Playwright waits several frames each time.
            link.dispatch_event("click")
            assert " ".join(link.inner_text().replace("was", "").split()) == leaf
            assert page.locator(".rule .link").all_inner_texts() == path
            assert page.locator(".taken").nth(side).inner_text() == " and ".join(path)


def test_a_sample_in_several_leaves_is_given_their_blend(explore):
    rows = SAMPLES / "watermelon_missing.csv"
    page = explore(rows, "#find=8")
    expected = treeviz.predict(rows, rows).prediction[7]
    assert page.inner_text(".blend") == f"Together they predict {expected}."


def test_a_wider_font_stays_inside_its_card(explore, moved):
    page = explore(moved)
    page.add_style_tag(content="text { font-family: monospace; letter-spacing: 2px }")
    overhangs = page.locator(".card text").evaluate_all(
        """texts => texts.map(text => text.getBoundingClientRect().right
            - text.closest(".card").getBoundingClientRect().right)"""
    )
    assert max(overhangs) <= 0
