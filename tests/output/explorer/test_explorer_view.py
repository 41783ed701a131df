"""What is on the screen as a reader moves about."""

import re
import subprocess
from itertools import combinations

import pandas as pd
import pytest

import treeviz
from tests.support.explorer import (
    PHONE,
    SELECTED,
    address,
    card,
    drag,
    in_sight,
    next_frames,
    numbers,
    smallest_text,
    top_middle,
)
from tests.support.paths import WATERMELON, program
from tests.support.svg import cards_of


@pytest.mark.parametrize(("context", "least"), [({}, 9), (PHONE, 7.4)], ids=["desk", "phone"])
def test_it_opens_on_the_root_and_its_children_and_zooms_out_only_so_far(
    visit, public, context, least
):
    page = visit(public("nursery"), **context)
    top = page.locator("[aria-level='1'], [aria-level='2']")
    assert top.count() == 4 and in_sight(top)
    assert smallest_text(page) >= least - 0.01
    for _ in range(8):
        page.keyboard.press("-")
    assert 4.5 < smallest_text(page) < least
    assert page.evaluate("document.documentElement.scrollWidth") == page.viewport_size["width"]


def test_a_small_tree_opens_whole_and_a_set_depth_is_kept(explore):
    assert numbers(explore(WATERMELON)) == list(range(1, 15))
    drawn = sorted(each.number for each in cards_of(WATERMELON, depth=2))
    assert numbers(explore(WATERMELON, context=PHONE, depth=2)) == drawn


def test_a_highlighted_way_is_not_folded_to_fit(explore):
    assert {1, 2, 4, 6, 7} <= set(numbers(explore(WATERMELON, context=PHONE, highlight=8)))


def test_a_card_at_the_right_stays_in_sight_with_its_new_children(visit, public):
    page = visit(public("nursery"))
    number = numbers(page, "[aria-expanded=false]")[-1]
    assert card(page, number).bounding_box()["x"] > 1280 - 360
    before = set(numbers(page))
    card(page, number).click()
    added = set(numbers(page)) - before
    assert page.is_visible("#panel") and len(added) > 1
    assert all(in_sight(card(page, each)) for each in (number, *added))


def test_a_card_on_a_phone_stays_in_sight_with_its_new_children(explore):
    page = explore(WATERMELON, context=PHONE, depth=1, lang="zh", theme="dark")
    card(page, 2).tap()
    assert "路径" in page.inner_text("#panel")
    assert all(in_sight(card(page, each)) for each in (2, 3, 4, 10))
    handle = card(page, 2).locator(".handle")
    assert min(handle.bounding_box()["width"], handle.bounding_box()["height"]) >= 32
    handle.tap()
    assert numbers(page) == [1, 2, 11, 14]


def test_choosing_a_card_never_folds_it(explore):
    page = explore(WATERMELON)
    card(page, 2).click()
    page.click(".close")
    card(page, 2).click()
    assert "#2" in page.inner_text("#panel .title") and len(numbers(page)) == 14
    page.keyboard.press("ArrowUp")
    page.click(".close")
    page.keyboard.press("Enter")
    assert "#1" in page.inner_text("#panel .title") and len(numbers(page)) == 14
    page.keyboard.press("Space")
    assert numbers(page) == [1]


def test_a_card_stays_put_as_it_folds(explore):
    page = explore(WATERMELON, "#node=2")
    before = top_middle(card(page, 2))
    card(page, 2).locator(".handle").click()
    assert numbers(page) == [1, 2, 11, 12, 13, 14]
    assert top_middle(card(page, 2)) == pytest.approx(before, abs=1)


def test_more_branches_open_marked_and_in_place(explore):
    rows = pd.DataFrame({"a": list("abcdefghijkl") * 3, "y": list("AB") * 18})
    page = explore(rows, cards=5, detail="minimal")
    drag(page, -500)
    rest, before = page.locator(".rest"), numbers(page)
    assert rest.inner_text() == "9 more branches"
    position = top_middle(rest)
    rest.click()
    assert numbers(page, ".new") == sorted(set(range(1, 14)) - set(before))
    assert in_sight(page.locator(".new")) and rest.count() == 0
    assert top_middle(page.locator(".new").first)[1] == pytest.approx(position[1], abs=1)
    assert top_middle(page.locator(".new").first)[0] == pytest.approx(position[0], abs=1)


def test_the_selected_card_stays_in_sight_through_zoom_tab_and_resize(explore):
    page = explore(WATERMELON, "#node=14")
    selected = page.locator(SELECTED)
    for _ in range(3):
        page.keyboard.press("+")
        assert in_sight(selected)
    assert smallest_text(page) > 20
    drag(page, 900)
    assert not in_sight(selected)
    page.focus("#start")
    page.keyboard.press("Tab")
    assert in_sight(selected)
    page.set_viewport_size({"width": 800, "height": 600})
    next_frames(page)
    assert in_sight(selected)


def test_the_arrows_walk_the_tree_and_the_address_follows(explore):
    page = explore(WATERMELON, depth=0)
    card(page, 1).focus()
    for key, number in [("ArrowDown", 2), ("ArrowRight", 11), ("ArrowDown", 12), ("ArrowUp", 11)]:
        page.keyboard.press(key)
        assert address(page).endswith(f"#node={number}") and in_sight(card(page, number))
    page.keyboard.press("Home")
    assert numbers(page) == [1] and page.is_hidden("#panel")


def test_a_tree_that_grows_to_the_right_is_walked_to_the_right(explore):
    page = explore(WATERMELON, "#node=1", direction="right", detail="summary")
    root, first, second = (card(page, number).bounding_box() for number in (1, 2, 11))
    assert root["x"] + root["width"] < first["x"] and first["y"] + first["height"] < second["y"]
    page.keyboard.press("ArrowRight")
    page.keyboard.press("ArrowDown")
    assert numbers(page, SELECTED) == [11] and in_sight(card(page, 11))


def test_pan_and_fit(explore):
    page = explore(WATERMELON)
    page.click("#fit")
    fitted = card(page, 1).bounding_box()
    assert in_sight(page.locator(".card"))
    drag(page, 100)
    assert card(page, 1).bounding_box()["x"] == pytest.approx(fitted["x"] + 100, abs=1)
    page.click("#in")
    page.click("#fit")
    assert card(page, 1).bounding_box() == pytest.approx(fitted, abs=1)


def test_the_overview_is_of_the_whole_tree_and_shows_and_moves_the_view(explore):
    page = explore(WATERMELON, depth=0)
    overview, view = (page.locator(name).bounding_box() for name in ("#small-tree", "#view"))
    assert view["width"] < overview["width"] / 8 and view["y"] < overview["y"]
    # Of the 9 leaves, the fourth is #8, on the lowest level.
    frame = page.locator("#overview").bounding_box()
    x, y = frame["x"] + frame["width"] * 3.5 / 9, frame["y"] + frame["height"] - 1
    page.mouse.click(x, y)
    view = page.locator("#view").bounding_box()
    assert numbers(page, SELECTED) == [8] and in_sight(card(page, 8))
    assert view["x"] < x < view["x"] + view["width"] and view["y"] < y < view["y"] + view["height"]


def test_a_jump_leaves_no_blank_above_a_tree_that_runs_off_below(explore):
    page = explore(WATERMELON, "#node=1", context={"viewport": {"width": 1280, "height": 600}})
    assert top_middle(card(page, 1))[1] - page.locator("#viewport").bounding_box()["y"] < 20


def test_a_card_glides_from_under_the_pointer_and_a_double_click_opens_no_other(visit, public):
    page = visit(public("nursery"), reduced_motion="no-preference")
    number = numbers(page, "[aria-expanded=false]")[-1]
    before, opened = top_middle(card(page, number)), numbers(page, "[aria-expanded=true]")
    page.evaluate("addEventListener('click', () => document.getAnimations()[0]?.pause())")
    page.mouse.click(before[0], before[1] + 9)
    assert top_middle(card(page, number)) == pytest.approx(before, abs=1)
    page.evaluate("document.getAnimations()[0].finish()")
    assert in_sight(card(page, number))
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    assert numbers(page, "[aria-expanded=true]") == sorted([*opened, number])
    assert numbers(page, SELECTED) == [number]


def test_a_phone_has_a_whole_heading_large_buttons_and_a_close_that_stays(visit, public):
    page = visit(public("titanic"), "#node=2", **PHONE)
    assert page.locator("#heading").evaluate("each => each.scrollHeight <= each.clientHeight")
    for button in page.locator("button:visible").all():
        assert min(button.bounding_box()["width"], button.bounding_box()["height"]) >= 44
    page.locator(".scrolls").evaluate("each => { each.scrollIntoView(); each.scrollTop = 900 }")
    assert in_sight(page.locator(".close")) and in_sight(page.locator(".rows th").first)


@pytest.mark.parametrize(("name", "fragment"), [("nursery", "#node=305"), ("adult", "#find=100")])
def test_all_that_is_open_prints_on_one_page_without_overlap(visit, public, name, fragment):
    page = visit(public(name), fragment)
    page.keyboard.press("Enter")
    page.pdf(path="t.pdf", prefer_css_page_size=True)
    text = subprocess.check_output([program("pdftotext"), "-raw", "t.pdf", "-"], text=True)
    assert text.count("\f") == 1 and "Fit" not in text
    assert set(numbers(page)) <= set(map(int, re.findall(r"#(\d+)", text)))
    page.emulate_media(media="print")
    boxes = [each.bounding_box() for each in page.locator(".card").all()]
    page.emulate_media(media="null")
    for one, other in combinations(boxes, 2):
        assert any(
            one[at] + one[size] <= other[at] or other[at] + other[size] <= one[at]
            for at, size in (("x", "width"), ("y", "height"))
        )


def test_a_wide_tree_turns_the_paper(explore):
    explore(WATERMELON, depth=1, detail="summary").pdf(path="t.pdf", prefer_css_page_size=True)
    facts = subprocess.check_output([program("pdfinfo"), "t.pdf"], text=True)
    assert re.search(r"Pages: +1\n", facts) and "792 x 612" in facts


def test_the_dark_theme_prints_as_the_default_one(visit):
    pictures = []
    for theme in ("dark", "default"):
        treeviz.render(WATERMELON, f"{theme}.html", theme=theme)
        visit(f"{theme}.html").pdf(path="t.pdf", prefer_css_page_size=True)
        pictures.append(subprocess.check_output([program("pdftoppm"), "-r", "30", "t.pdf"]))
    assert pictures[0] == pictures[1] and min(pictures[0][100:]) < 128
