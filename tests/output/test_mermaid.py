"""Drawn by Mermaid itself, in a browser."""

import pytest

import treeviz
from tests.support.awkward import AWKWARD, awkward_frame
from tests.support.explorer import watched
from tests.support.paths import RELABELLED, ROOT, WATERMELON

DRAW = """async (source) => {
    document.body.innerHTML = (await mermaid.render("figure", source)).svg;
    return [".node", ".edgeLabels > *"].map(
        kind => [...document.querySelectorAll(kind)].map(
            each => each.textContent.trim()));
}"""
MARKDOWN = [
    "1. a",
    "- b",
    "# c",
    "$$x$$",
    "fa:fa-user",
    "%%{init}%%",
    "style:#a;",
    "www.a.org",
    "---",
]


@pytest.fixture(scope="module", params=["mermaid", "mermaid-11"])
def page(browser, request):
    script = ROOT / ".ci" / "node_modules" / request.param / "dist" / "mermaid.min.js"
    if not script.exists():
        pytest.skip("needs Mermaid: run `npm install` in .ci")
    with browser.new_page() as page:
        page.set_content("<!doctype html>")
        page.add_script_tag(path=script)
        yield page


@pytest.fixture
def drawn(page):
    with watched(page, "about:blank"):
        yield lambda source, **options: page.evaluate(
            DRAW, treeviz.draw(source, "mmd", **options).decode()
        )


def test_the_watermelon_tree(drawn):
    (heading, root, *others), branches = drawn(WATERMELON)
    assert heading.startswith("好瓜") and len(others) == len(branches) == 13
    assert all(fact in root for fact in ("纹理? #1", "entropy 0.998", "IDs 1–17", "触感 0.006"))


def test_a_diff(drawn):
    cards, _ = drawn(treeviz.diff(WATERMELON, RELABELLED), direction="right", theme="dark")
    assert sum(card.startswith(("before", "after: pruned")) for card in cards) == 2


def test_users_text_stays_text(drawn):
    for text in (*AWKWARD, *MARKDOWN):
        cards, branches = drawn(awkward_frame(text), id="n", title=text, detail="minimal")
        assert (cards[0], cards[2], branches[0]) == (text, text, text)


def test_a_flowchart_runs_in_the_direction_asked_for():
    assert b"flowchart LR" in treeviz.draw(WATERMELON, "mmd", direction="right")
