import subprocess
from pathlib import Path

import pandas as pd
import pytest

import treeviz
from tests.support.awkward import AWKWARD, awkward_frame
from tests.support.paths import RELABELLED, SAMPLES, WATERMELON, program
from tests.support.svg import cards_of
from tests.support.tables import make
from treeviz.figure import exploration


@pytest.fixture
def explore(visit):
    def open_page(source, fragment="", context=None, **options):
        treeviz.render(source, "tree.html", **options)
        return visit("tree.html", fragment, **context or {})

    return open_page


def card(page, number):
    return page.locator(f'[data-link="#node={number}"]')


def numbers(page, selector=".card"):
    links = page.locator(selector).evaluate_all("cards => cards.map(card => card.dataset.link)")
    return sorted(int(link[6:]) for link in links if link.startswith("#node="))


def listed_ids(page):
    return "".join(page.locator(".id-block").all_text_contents()).split(", ")


def search(page, sample):
    page.fill("#query", sample)
    page.keyboard.press("Enter")


def test_it_opens_on_the_view_of_the_svg_and_unfolds_the_other_branches(explore):
    tree = treeviz.build(make(3, 600, 3, 0, 30, 2).frame)
    page, drawn = explore(tree, cards=20), cards_of(tree, cards=20)
    assert page.locator(".card").count() == len(drawn)
    assert numbers(page) == sorted(each.number for each in drawn if each.number)
    page.locator(".rest[aria-level='2']").click()
    assert len(numbers(page, "[aria-level='2']")) == 30


def test_a_click_unfolds_and_folds_and_the_card_stays_put(explore):
    page = explore(WATERMELON, depth=1)
    before = card(page, 2).bounding_box()
    for expected in ([1, 2, 3, 4, 10, 11, 14], [1, 2, 11, 14]):
        card(page, 2).click()
        assert numbers(page) == expected
        after = card(page, 2).bounding_box()
        assert after["y"] == pytest.approx(before["y"], abs=1)
        assert after["x"] + after["width"] / 2 == pytest.approx(
            before["x"] + before["width"] / 2, abs=1
        )


def test_pan_zoom_and_fit(explore):
    page = explore(WATERMELON)
    fitted = card(page, 1).bounding_box()
    page.mouse.move(20, 400)
    page.mouse.down()
    page.mouse.move(120, 400)
    page.mouse.up()
    assert card(page, 1).bounding_box()["x"] == pytest.approx(fitted["x"] + 100, abs=1)
    page.click("#in")
    assert card(page, 1).bounding_box()["width"] > fitted["width"]
    page.click("#fit")
    assert card(page, 1).bounding_box() == pytest.approx(fitted, abs=1)


def test_the_panel_shortens_nothing(explore):
    rows = make(1, 5000, 15, 0, 2, 9).frame.rename(columns={"c0": "long " * 30 + "name"})
    tree = treeviz.build(rows, max_depth=2)
    page, node = explore(tree, "#node=2", detail="minimal"), tree.node(2)
    assert listed_ids(page) == node.ids
    names = page.locator("#panel td.name").all_text_contents()
    assert names == [candidate.attribute for candidate in node.candidates]
    assert page.locator("#panel .chip").count() == 9
    assert page.inner_text(".rule") == str(node.path[0])


def test_a_search_lights_every_way_of_a_sample_with_a_missing_value(explore):
    tree = treeviz.build(SAMPLES / "watermelon_missing.csv")
    page = explore(tree, depth=0)
    search(page, "8")
    assert numbers(page, ".lit .card") == [node.number for node in tree.nodes if "8" in node.ids]
    assert listed_ids(page) == ["8×0.467"]
    search(page, "99")
    assert numbers(page, ".lit .card") == [] and "No sample" in page.inner_text("#status")


def test_the_keyboard_walks_the_tree_and_the_link_follows(explore):
    page = explore(WATERMELON, depth=0)
    card(page, 1).focus()
    for key, number in [("ArrowDown", 2), ("ArrowRight", 11), ("ArrowDown", 12), ("ArrowUp", 11)]:
        page.keyboard.press(key)
        assert page.url.endswith(f"#node={number}")
    page.keyboard.press("Enter")
    assert numbers(page) == [1, 2, 11, 14]
    page.keyboard.press("Escape")
    assert page.locator("#panel").is_hidden()


def test_a_diff_steps_from_change_to_change(explore):
    page = explore(treeviz.diff(WATERMELON, RELABELLED), depth=0)
    page.click("#next")
    assert "changed class: 7 (是 → 否)" in page.inner_text("#panel")
    page.keyboard.press("n")
    assert page.inner_text("#step") == "2 / 2" and "0.722 → 0.000" in page.inner_text("#panel")
    assert listed_ids(page) == ["7", "9", "13", "14", "17"]


def test_the_panel_of_a_diff_lists_every_sample_that_left(explore):
    rows = pd.DataFrame({"id": range(1, 201), "a": list("pq") * 100, "y": list("AB") * 100})
    page = explore(treeviz.diff(rows, rows[rows.id % 3 > 0]), "#node=1")
    assert f"left: {', '.join(map(str, range(3, 201, 3)))}" in page.inner_text("#panel")


def test_it_fits_a_phone(explore):
    phone = {"viewport": {"width": 375, "height": 700}, "is_mobile": True, "has_touch": True}
    page = explore(WATERMELON, context=phone, lang="zh", theme="dark")
    card(page, 8).tap()
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    assert "路径" in page.inner_text("#panel")
    assert card(page, 8).bounding_box()["y"] < page.locator("#panel").bounding_box()["y"]


def test_it_prints_the_unfolded_tree_on_one_page(explore):
    explore(SAMPLES / "restaurant.csv", "#node=3").pdf(path="t.pdf", prefer_css_page_size=True)
    text = subprocess.check_output([program("pdftotext"), "t.pdf", "-"], text=True)
    assert text.count("\f") == 1 and "Fit" not in text
    assert {"Patrons?", "Fri/Sat?", "None"} <= set(text.split())


def test_cells_go_in_only_with_rows(explore):
    names = [f"Person {letter}" for letter in "ABCDEFGH"]
    rows = pd.DataFrame({"a": list("pq") * 4, "Name": names, "pay": "secret", "y": list("AB") * 4})
    assert b"Person" not in treeviz.draw(rows, "html", ignore="pay")
    page = explore(rows, "#node=2", rows=True, ignore="pay")
    assert page.locator(".rows tr").nth(2).inner_text().split("\t") == ["3", "p", "Person C", "A"]
    assert "secret" not in Path("tree.html").read_text("utf-8")


@pytest.mark.parametrize("is_diff", [False, True])
def test_the_page_of_a_branch_holds_nothing_of_other_rows(explore, is_diff):
    rows = pd.DataFrame({"a": list("pq") * 6, "y": list("AB") * 6})
    rows["id"] = [f"key-{side}-{at * 7}" for at, side in enumerate(rows.a)]
    rows["Name"] = [f"Person {side} {at}" for at, side in enumerate(rows.a)]
    rows["y"] = rows.pop("y")
    source = treeviz.diff(rows[2:], rows[:-2]) if is_diff else rows
    page = explore(source, "#node=3", node=3, rows=True)
    text = Path("tree.html").read_text("utf-8")
    assert "Person p" not in text and "key-p" not in text
    cells = page.locator(".rows tr").nth(2).inner_text().split("\t")
    assert cells == ["key-q-21", "q", "Person q 3", "B"]


def test_rows_need_a_table_and_a_page():
    treeviz.save(treeviz.build(WATERMELON), "t.json")
    with pytest.raises(treeviz.TreevizError, match="needs the table"):
        treeviz.draw("t.json", "html", rows=True)
    with pytest.raises(treeviz.TreevizError, match="is for an"):
        treeviz.draw(WATERMELON, "svg", rows=True)
    assert treeviz.draw("t.json", "html") == treeviz.draw(WATERMELON, "html")


def test_users_text_stays_text(explore):
    texts = [*AWKWARD, "<img src=x onerror=alert(1)>", "<!--<script>", "${title}", "__proto__"]
    rows = pd.concat(
        [awkward_frame(text).iloc[:1].set_axis(["n", "a", "y"], axis=1) for text in texts]
    )
    page = explore(rows, "#node=1", id="n", categorical=["a", "y"], rows=True, title="</title><b>")
    assert page.locator(".branch").all_text_contents() == texts
    assert page.title() == "</title><b>" and page.locator("img").count() == 0


def test_past_its_limit_the_page_holds_the_top_and_says_so(explore, monkeypatch):
    monkeypatch.setattr(exploration, "MAX_NODES", 7)
    page = explore(WATERMELON, "#node=1")
    assert "holds the top 7 of 14 nodes" in page.inner_text("header")
    assert len(listed_ids(page)) == 17


def test_nursery_is_a_small_page_that_draws_only_what_is_unfolded(explore, shared):
    page = explore(shared / "uci" / "nursery.csv", "#node=305")
    assert Path("tree.html").stat().st_size < 2_000_000
    assert page.locator(".card").count() < 100 and card(page, 305).is_visible()
