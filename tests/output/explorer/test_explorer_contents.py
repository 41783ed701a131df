"""What a page holds."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import treeviz
from tests.support.awkward import AWKWARD, awkward_frame
from tests.support.explorer import card, listed_ids, numbers
from tests.support.paths import SAMPLES, WATERMELON
from tests.support.tables import make
from treeviz.output.explorer import contents, nodes

# For each number: the text of its card, and the path in its panel.
_READ_ALL = """count => Array.from({length: count}, (_, at) => {
    history.replaceState(null, "", `#node=${at + 1}`);
    dispatchEvent(new PopStateEvent("popstate"));
    const card = document.querySelector(".card[aria-selected]");
    return {
        card: [...card.querySelectorAll("text")].map(text => text.textContent),
        path: [...document.querySelectorAll(".rule .link")].map(link => link.textContent),
    };
})"""


def test_cards_say_what_those_of_the_svg_say(explore):
    options = {"detail": "summary", "class_names": "是=good,否=bad", "depth": 9}
    page, svg = explore(WATERMELON, **options), treeviz.draw(WATERMELON, **options).decode()
    texts = page.locator(".card text").all_text_contents()
    assert "good" in texts and len(texts) > 28
    assert all(svg.count(f">{text}<") >= texts.count(text) for text in texts)


def test_a_short_card_says_why_its_split_was_made(explore, monkeypatch):
    monkeypatch.setattr(nodes, "ALL_FULL_UP_TO", 0)
    monkeypatch.setattr(nodes, "FULL_IN_A_LARGER_TREE", 0)
    page = explore(WATERMELON, "#find=8", depth=0)
    # Zhou, Machine Learning, section 4.2.1: three attributes tie at 0.458.
    assert " ".join(card(page, 2).inner_text().split()) == (
        "根蒂? #2 是: 7 否: 2 entropy 0.764 n = 9 candidate gain "
        "根蒂 tie 0.458 脐部 tie 0.458 触感 tie 0.458"
    )
    assert " ".join(card(page, 11).inner_text().split()) == "否 #11 是: 1 否: 4 +2 nodes"


@pytest.mark.parametrize(("colour", "marked"), [("", [5, 6]), (",色泽=浅白", [9])])
def test_an_empty_branch_is_marked_only_if_the_case_takes_it(explore, colour, marked):
    page = explore(WATERMELON, case=f"纹理=清晰,根蒂=稍蜷{colour}", depth=3)
    assert numbers(page, ".strong .card") == [1, 2, 4, *marked] and 9 in numbers(page)


def test_empty_branches_have_their_names_and_numbers(explore):
    tree = make(2, 25, 3, 0, 6, 2).build()
    seen = explore(tree).evaluate(_READ_ALL, len(tree.nodes))
    assert sum(node.is_empty for node in tree.nodes) > 5
    for node, each in zip(tree.nodes, seen, strict=True):
        assert each["path"] == list(map(str, node.path))
        assert each["card"][0] in (node.label, f"{node.split}?")
        assert each["card"][1] == f"#{node.number}"


def test_empty_branches_take_no_room():
    random = np.random.default_rng(0)
    rows = pd.DataFrame({name: random.integers(0, 600, 3000) for name in "ab"})
    tree = treeviz.build(rows.assign(y=random.choice(["A", "B"], 3000)), categorical=["a", "b"])
    assert len(tree.nodes) > 250_000
    page = treeviz.draw(tree, "html")
    assert len(page) < 1_000_000 and b"This page holds" not in page


def test_charts_go_in_the_panel(explore):
    source = SAMPLES / "watermelon_numeric_only.csv"
    assert explore(source, "#node=1").locator(".chart").count() == 0
    page = explore(source, "#node=1", charts=True, theme="dark")
    # Zhou, Machine Learning, figure 4.10: the root's threshold.
    assert "0.126" in page.locator(".chart text").all_text_contents()
    assert page.locator(".chart path").count() > 0


def test_a_boosted_tree_has_the_scale_of_its_figure(explore):
    from sklearn.ensemble import GradientBoostingRegressor

    X, y = pd.DataFrame({"x": [1, 2, 3, 4]}), [0, 0, 20, 20]
    model = GradientBoostingRegressor(n_estimators=1, learning_rate=0.5).fit(X, y)
    page = explore(treeviz.from_sklearn(model, X, y, tree=0))
    # Each leaf adds half of its distance from the mean, 10.
    assert list(map(float, page.locator(".ticks span").all_inner_texts())) == [-5, 0, 5]


def test_a_bar_in_the_panel_is_the_share_of_entropy_removed(explore):
    track = explore(WATERMELON, "#node=1").locator("#panel .gain").first
    share = track.locator("i").bounding_box()["width"] / track.bounding_box()["width"]
    # Zhou, Machine Learning, section 4.2.1.
    assert share == pytest.approx(0.381 / 0.998, abs=0.01)


def test_more_rows_lists_every_row_in_the_end(explore):
    page = explore(
        pd.DataFrame({"a": list("pq") * 150, "y": list("AB") * 150}), "#node=1", rows=True
    )
    more = page.get_by_text("More rows")
    more.click()
    ids = page.locator(".rows td:first-child").all_text_contents()
    assert ids == list(map(str, range(1, 301))) and more.is_hidden()


def test_a_missing_cell_is_blank(explore):
    rows = pd.DataFrame({"a": ["p", None, "q", "q"], "y": list("AABB")})
    page = explore(rows, "#node=1", rows=True)
    assert page.locator(".rows tr").nth(2).inner_text().split("\t") == ["2", "", "A"]


def test_the_panel_shortens_nothing(explore):
    rows = make(1, 5000, 15, 0, 2, 9).frame.rename(columns={"c0": "long " * 30 + "name"})
    tree = treeviz.build(rows, max_depth=2)
    page, node = explore(tree, "#node=2", detail="minimal"), tree.node(2)
    assert listed_ids(page) == node.ids
    names = page.locator("#panel td.name").all_text_contents()
    assert names == [candidate.attribute for candidate in node.candidates]
    assert page.locator("#panel .chip").count() == 9
    assert f"entropy {node.entropy:.3f}" in page.inner_text("#panel")
    assert page.inner_text(".rule") == str(node.path[0])


def test_cells_go_in_only_with_rows(explore):
    names = [f"Person {letter}" for letter in "ABCDEFGH"]
    rows = pd.DataFrame({"a": list("pq") * 4, "Name": names, "pay": "secret", "y": list("AB") * 4})
    assert b"Person" not in treeviz.draw(rows, "html", ignore="pay")
    page = explore(rows, "#node=2", rows=True, ignore="pay")
    assert page.locator(".rows tr").nth(2).inner_text().split("\t") == ["3", "p", "Person C", "A"]
    assert "secret" not in Path("tree.html").read_text("utf-8")


def test_the_page_of_a_branch_lists_its_own_rows_and_names_its_own_empty_branch(explore):
    page = explore(WATERMELON, "#node=9", node=2, rows=True)
    assert page.locator(".rule .link").last.inner_text() == "色泽=浅白"
    card(page, 4).click()
    assert page.locator(".rows td:first-child").all_inner_texts() == ["6", "8", "15"]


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
    page = explore(
        rows, "#node=1", id="n", categorical=["a", "y"], rows=True, title="</title><b>", depth=1
    )
    assert page.locator(".branch").all_text_contents() == texts
    assert page.title() == "</title><b>" and page.locator("img").count() == 0


def test_past_its_limit_the_page_holds_the_top_and_says_so(explore, monkeypatch):
    monkeypatch.setattr(contents, "MAX_NODES", 7)
    page = explore(WATERMELON, "#node=1")
    assert "holds the top 7 of 14 nodes" in page.inner_text("header")
    assert len(listed_ids(page)) == 17
