"""With --positive, every kind of figure gives that class's rate, and is shaded by it."""

import re

import pandas as pd
import pytest

import treeviz
from tests.support.paths import SAMPLES, TENNIS
from tests.support.svg import Sheet
from treeviz.figure.card.targets import rate_ticks
from treeviz.figure.tree_subject import TreeSubject
from treeviz.options.declarations import DrawOptions
from treeviz.options.option import resolve

BAD_OF_200 = {"a": 2, "b": 48, "c": 2, "d": 0}
LOANS = pd.DataFrame(
    [(x, "bad" if at < bad else "good") for x, bad in BAD_OF_200.items() for at in range(200)],
    columns=["grade", "status"],
)
RATES = ["6.5%", "1.0%", "24.0%", "1.0%", "0.0%"]


def rates_in(text):
    return re.findall(r"\d+\.\d%", text)


@pytest.mark.parametrize(
    "options",
    [
        *({"detail": detail} for detail in ("full", "compact", "summary", "minimal")),
        {"layout": "outline"},
        {"page": "16x10"},
        {"charts": True, "theme": "dark", "detail": "summary"},
        {"class_weight": "balanced", "lang": "zh"},
    ],
    ids=str,
)
def test_each_node_gives_its_true_rate_under_a_scale(options):
    texts = list(Sheet(LOANS, positive="bad", **options).root.itertext())
    assert sorted(rates_in(" ".join(texts))) == sorted(RATES)
    assert {"0%", "10%", "50%"} <= set(texts)


@pytest.mark.parametrize("detail", ["full", "compact", "summary", "minimal"])
def test_a_leaf_is_titled_by_its_rate_and_still_gives_its_answer(detail):
    leaf = Sheet(LOANS, positive="bad", detail=detail).cards[2]
    assert leaf.texts[0] == "24.0% bad" and "answer: good" in leaf.texts


def test_the_terminal_has_a_column_of_rates(cli, table):
    out = cli("build", table(LOANS.to_csv(index=False)), "--positive", "BAD").out
    assert "rate of bad" in out and rates_in(out) == RATES


@pytest.mark.parametrize("theme", ["default", "print", "dark"])
def test_one_percent_and_24_differ_in_lightness(theme):
    text = treeviz.draw(LOANS, "mmd", positive="bad", theme=theme).decode()
    looks = re.findall(r"fill:#(\w+),.*\n  class (\S+)", text)
    greys = {
        name: sum(bytes.fromhex(fill)) / 3 for fill, names in looks for name in names.split(",")
    }
    assert greys["n2"] == greys["n4"] and abs(greys["n2"] - greys["n3"]) > 30


@pytest.mark.parametrize("overall", [1e-6, 0.001, 0.02, 0.05, 0.2, 0.3, 0.9])
@pytest.mark.parametrize("times", [1, 3, 1e9])
def test_the_scale_has_a_few_rising_ticks_that_reach_the_highest_rate(overall, times):
    highest = min(overall * times, 1)
    ticks = rate_ticks(overall, highest)
    assert ticks[0] == 0 and highest <= ticks[-1] <= 1
    assert 3 <= len(ticks) <= 7 and list(ticks) == sorted(set(ticks))


def test_the_explorer_has_the_scale_and_the_rates(visit):
    treeviz.render(LOANS, "tree.html", positive="bad")
    page = visit("tree.html")
    assert page.locator(".ticks span").all_inner_texts() == ["0%", "2%", "5%", "10%", "20%", "50%"]
    assert sorted(rates_in(" ".join(page.locator(".card").all_text_contents()))) == sorted(RATES)


def test_a_very_rare_class_is_not_rounded_to_nothing():
    rows = pd.DataFrame({"x": "a", "y": ["good"] * 9999 + ["bad"]})
    assert "0.010% bad" in Sheet(rows, positive="bad").root.itertext()


def test_a_positive_class_needs_one_tree_that_has_it():
    for source, message in [
        (TENNIS, "no class of"),
        (treeviz.build(SAMPLES / "ten_points.csv", target="y"), "is a number"),
        (treeviz.diff(LOANS, LOANS), "not a diff"),
    ]:
        with pytest.raises(treeviz.TreevizError, match=message):
            treeviz.draw(source, positive="bad")


@pytest.mark.parametrize("theme", ["default", "print", "dark"])
def test_the_other_class_shows_on_the_card_of_any_rate(theme):
    subject = TreeSubject(treeviz.build(LOANS), resolve(DrawOptions, {"positive": "bad"}))
    colours = subject.theme_named(theme)
    for card in subject.figure_of(subject.select()).cards:
        pair = colours.colours_of(card).fill, colours.on_card(card).other_class
        ground, bar = (sum(bytes.fromhex(colour[1:])) / 3 for colour in pair)
        assert abs(ground - bar) > 25


def test_other_rows_with_lower_rates_keep_the_scale_of_the_model():
    model = treeviz.build(LOANS)
    later = treeviz.build(LOANS[LOANS.grade != "b"], model=model)
    scales = (
        TreeSubject(tree, resolve(DrawOptions, {"positive": "bad"})) for tree in (model, later)
    )
    first, second = (each.figure_of(each.select()).legend for each in scales)
    assert first == second
