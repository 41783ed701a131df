"""Following a sample, and stepping through a diff."""

import re

import pandas as pd
import pytest

import treeviz
from tests.support.explorer import (
    PHONE,
    SELECTED,
    address,
    card,
    in_sight,
    listed_ids,
    numbers,
    search,
    smallest_text,
)
from tests.support.paths import RELABELLED, SAMPLES, WATERMELON


def assert_one_legible_way(page):
    path = page.locator(".highlighted .card")
    levels = path.evaluate_all("all => all.map(card => Number(card.ariaLevel))")
    assert sorted(levels) == list(range(1, len(levels) + 1))
    assert numbers(page, "[aria-expanded=true]") == numbers(page, ".highlighted .card")[:-1]
    assert page.locator(".card").count() <= 5 * len(levels)
    assert all(in_sight(card(page, number)) for number in numbers(page, ".highlighted .card")[-2:])
    assert smallest_text(page) > 8.9


def test_each_search_of_a_large_tree_shows_one_legible_way(visit, public):
    page = visit(public("adult"))
    for sample in ("100", "15000"):
        search(page, sample)
        assert_one_legible_way(page)
        assert sample in [each.split("×")[0] for each in listed_ids(page)]
    search(page, "2514")
    ends = page.locator(".ends .link")
    assert ends.count() == 208 and smallest_text(page) > 8.9
    ends.nth(100).click()
    assert in_sight(ends.nth(100)) and in_sight(page.locator(SELECTED))
    assert public("adult").stat().st_size < 3_000_000


def test_a_way_through_a_column_of_3000_values_can_be_followed(explore):
    rows = pd.DataFrame({"a": [f"v{at}" for at in range(3000)] * 2, "y": list("AB") * 3000})
    page = explore(rows, categorical="a")
    search(page, "2500")
    assert_one_legible_way(page)
    assert page.inner_text(".highlighted .branch") == "v2499" and in_sight(page.locator(".card"))
    assert page.inner_text(".rest") == "2999 more branches"


def test_a_sample_with_a_missing_value_leads_to_its_heaviest_leaf(visit, public):
    page = visit(public("titanic"))
    search(page, "302")
    ends = [text.split() for text in page.locator(".ends .link").all_inner_texts()]
    assert [end[:2] for end in ends] == [["96%", "1"], ["4%", "0"]]
    assert numbers(page, SELECTED) == [int(ends[0][2][1:])] and in_sight(page.locator(SELECTED))
    page.locator(".ends .link").last.click()
    assert numbers(page, SELECTED) == [int(ends[1][2][1:])]


def test_every_path_of_a_sample_is_marked_with_its_share_and_survives_a_reload(visit, public):
    page = visit(public("titanic"))
    search(page, "6")
    ends = [text.split() for text in page.locator(".ends .link").all_inner_texts()]
    shares = {int(end[-1][1:]): end[0] for end in ends}
    assert len(shares) == 4
    page.locator(".ends .link").last.click()
    for _ in range(2):
        assert numbers(page, ".highlighted .card:not([aria-expanded])") == sorted(shares)
        for number, share in shares.items():
            assert card(page, number).locator("..").locator(".share").inner_text() == share
        assert numbers(page, SELECTED) == [list(shares)[-1]]
        page.reload()


def test_a_part_of_an_id_offers_the_matches(explore):
    names = ["Moran, Mr. James", "Allen, Mr. William", "Moran, Miss. Bertha", "Rice, Mr. Eric"]
    page = explore(pd.DataFrame({"Name": names, "a": list("ppqq"), "y": list("AABB")}), id="Name")
    search(page, "moran")
    assert page.locator(".sample").all_inner_texts() == names[::2]
    page.locator(".sample").last.click()
    assert numbers(page, ".highlighted .card") == [1, 3] and in_sight(page.locator(".sample"))
    search(page, "james moran")
    assert page.locator(".sample").all_inner_texts() == names[:1]


@pytest.mark.parametrize("context", [{}, PHONE], ids=["desk", "phone"])
def test_the_row_that_was_sought_is_marked_and_in_view(visit, public, context):
    page = visit(public("titanic"), "#find=888", **context)
    row = page.locator(".marked").first
    assert in_sight(row) and "Graham, Miss. Margaret Edith" in row.inner_text()


def test_a_second_search_replaces_the_first_and_back_returns(explore):
    page = explore(WATERMELON)
    for key in ("/", "8", "Enter", "/", "9", "Enter"):
        page.keyboard.press(key)
    assert page.input_value("#query") == "9" and "9" in listed_ids(page)
    assert address(page).endswith("&find=9")
    page.go_back()
    assert page.input_value("#query") == "8" and listed_ids(page) == ["8"]
    page.reload()
    assert numbers(page, ".highlighted .card") == [1, 2, 4, 6, 7]
    page.go_back()
    assert len(numbers(page)) == 14 and page.is_hidden("#panel")


def test_messages_clear_and_escape_clears_the_way(explore):
    page = explore(WATERMELON, "#node=99")
    assert "no such node" in page.inner_text("#status")
    search(page, "99")
    assert "No sample" in page.inner_text("#status")
    card(page, 2).click()
    assert page.inner_text("#status") == ""
    search(page, "８")
    assert listed_ids(page) == ["8"]
    page.keyboard.press("Escape")
    assert page.locator(".highlighted, #path path").count() == 0 and page.is_hidden("#panel")
    assert "find" not in address(page) and in_sight(page.locator(SELECTED))


def test_a_sought_way_looks_unlike_a_highlighted_one(explore):
    page = explore(WATERMELON, "#find=11", highlight=8)
    stroke = "paths => paths.map(path => getComputedStyle(path).stroke)"
    sought, others = (
        set(page.locator(f"#{id} path").evaluate_all(stroke)) for id in ("path", "edges")
    )
    assert len(sought) == 1 and len(others) == 2 and not sought & others
    assert "sample 8" in page.inner_text("header") and "sample 11" in page.inner_text("header")


def test_parts_of_samples_add_up(explore):
    page = explore(SAMPLES / "watermelon_missing.csv", "#node=2")
    # Zhou, Machine Learning, section 4.4.2: samples 8 and 10 come here with a weight of 7/15.
    assert listed_ids(page) == ["1", "2", "3", "4", "5", "6", "8×0.467", "10×0.467", "15"]


def test_a_diff_steps_through_every_change_with_before_and_after_in_sight(visit, public):
    page = visit(public("titanic_diff"))
    counts = re.search(r"differ \((.*?)\)", page.inner_text("header"))[1]
    total, titles, pairs = sum(map(int, re.findall(r"\d+", counts))), [], 0
    for step in range(1, total + 1):
        page.keyboard.press("n")
        assert page.inner_text("#step") == f"{step} / {total}"
        assert in_sight(page.locator(SELECTED))
        titles.append(page.inner_text("#panel .title b"))
        if "after:" in page.text_content(SELECTED):
            before = page.locator(f".former:has(+ * > {SELECTED}) .card")
            assert "before" in before.text_content() and in_sight(before)
            pairs += 1
        else:
            assert "→" in page.text_content(SELECTED)
    assert (total, pairs) == (19, 4) and "Age? → Fare?" in titles


def test_a_diff_lists_and_finds_the_samples_that_left(explore):
    rows = pd.DataFrame({"id": range(1, 201), "a": list("pq") * 100, "y": list("AB") * 100})
    page = explore(treeviz.diff(rows, rows[rows.id % 3 > 0]), "#node=1")
    assert f"left: {', '.join(map(str, range(3, 201, 3)))}" in page.inner_text("#panel")
    search(page, "6")
    assert numbers(page, ".highlighted .card") == [1, 3] and in_sight(card(page, 3))
    assert "old tree's sample 6 ends" in page.inner_text("#panel")
    assert "sample 6 would end in the new tree" in page.inner_text("#panel")


def test_a_row_number_is_sought_in_each_table_apart(explore):
    rows = pd.DataFrame({"a": list("pq") * 5, "y": list("AB") * 5})
    page = explore(treeviz.diff(rows, rows[1:].reset_index(drop=True)), "#find=1")
    new, old = page.locator("section:has(.ends)").all_inner_texts()
    assert " ".join(new.split()) == "Where the new tree's sample 1 ends 100% B #2 a=q"
    assert " ".join(old.split()) == "Where the old tree's sample 1 ends 100% A was #2 a=p"


def test_a_diff_of_a_gini_tree_calls_its_entropy_entropy(explore):
    trees = (treeviz.build(WATERMELON, algorithm=name) for name in ("id3", "cart"))
    text = explore(treeviz.diff(*trees)).text_content("#cards")
    assert "entropy0.998" in text and "Gini0" not in text


def test_a_flip_is_listed_under_its_rule(explore, cli):
    page = explore(treeviz.diff(WATERMELON, RELABELLED))
    page.click("#report")
    count, heading, rule, flip = page.locator(".report > *").all_text_contents()
    assert (count, heading, flip) == ("1 prediction flips", "Where the trees disagree", "7")
    assert rule in cli("diff", WATERMELON, RELABELLED).out


def test_every_flip_leads_to_its_two_paths_and_the_list_keeps_its_place(visit, public, shared):
    rows = pd.read_csv(shared / "uci" / "titanic.csv")
    flips = {flip.id: flip for flip in treeviz.diff(rows[:600], rows, target="Survived").flips}
    page = visit(public("titanic_diff"))
    page.click("#report")
    ids = page.locator(".sample").all_inner_texts()
    assert sorted(ids) == sorted(flips)
    # Only the new table has this passenger, whose age is known.
    late = next(each for each in ids[::-1] if int(each) > 600 and rows.Age[int(each) - 1] > 0)
    link = page.locator(".sample").nth(ids.index(late))
    link.click()
    assert in_sight(link) and numbers(page, ".highlighted .card")
    assert page.locator(".other .card").count() > 0
    answers = page.locator(".outcome .chip").all_inner_texts()
    assert answers == [flips[late].new, flips[late].old]
    page.locator(SELECTED).click()
    page.click("#report")
    assert in_sight(link)


def test_without_ids_a_flip_is_one_row_in_both_trees(explore):
    old = pd.DataFrame({"a": list("pqrr"), "y": list("ABAA")})
    page = explore(treeviz.diff(old, pd.DataFrame({"a": list("rrpq"), "y": list("BBAB")})))
    page.click("#report")
    page.locator(".sample").first.click()
    for _ in range(2):
        assert page.locator(".taken").all_inner_texts() == ["a=r", "a=r"]
        assert page.locator(".ends .chip").all_inner_texts() == ["B", "A"]
        page.reload()


def test_the_heading_of_a_branch_counts_the_changes_that_it_steps_through(explore):
    diff = treeviz.diff(WATERMELON, RELABELLED)
    assert "differ (1 pruned)" in explore(diff, node=11).inner_text("header")
    assert "differ" not in explore(diff, node=2).inner_text("header")
