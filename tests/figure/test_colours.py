"""Classes keep their colours, take those that are asked for, and stay legible in both schemes."""

import random
import re
from io import BytesIO
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import treeviz
from tests.support.paths import RELABELLED, TENNIS, WATERMELON
from treeviz.figure.figure import Card
from treeviz.figure.themes import FIRST_SHADE, SHADES, THEMES

BLUE, ORANGE, GREEN = "#0072b2", "#e69f00", "#009e73"


def table_of(classes):
    return pd.DataFrame({"x": [f"v{name}" for name in classes] * 3, "y": list(classes) * 3})


def leaf_colours(source, **options):
    text = treeviz.draw(source, "mmd", cards=50, **options).decode()
    titles = dict(re.findall(r'(n\d+)\("<b>(.*?)</b>', text))
    looks = re.findall(r"stroke:(#\w+).*\n  class (\S+)", text)
    return {titles[n]: colour for colour, names in looks for n in names.split(",") if n != "n1"}


@pytest.mark.parametrize("pair", ["Pass Fail", "yes No", "是 否", "good bad", "1 0"])
def test_the_order_of_rows_does_not_swap_two_colours(pair):
    first, second = pair.split()
    for classes in ([first, second], [second, first]):
        assert leaf_colours(table_of(classes)) == {first: BLUE, second: ORANGE}


def test_nor_does_it_choose_which_of_many_equal_classes_are_grey():
    assert leaf_colours(table_of("abcdefghijkl")) == leaf_colours(table_of("lkjihgfedcba"))


def test_a_declared_order_decides_and_is_saved():
    rows = table_of(["high", "mid", "low"])
    rows["y"] = pd.Categorical(rows["y"], ["low", "mid", "high"], ordered=True)
    treeviz.save(treeviz.build(rows), "tree.json")
    for source in (rows, "tree.json"):
        assert leaf_colours(source) == {"low": BLUE, "mid": ORANGE, "high": GREEN}


def test_colours_are_given_by_own_or_shown_name_and_no_other_class_looks_alike():
    rows = table_of(["yes", "no"])
    assert leaf_colours(rows, colors="YES=green, no=#C00") == {"yes": "#008000", "no": "#cc0000"}
    shown = leaf_colours(rows, colors={"off": "blue"}, class_names="no=off")
    assert shown == {"off": "#0000ff", "yes": ORANGE}
    assert leaf_colours(table_of("abcdefghijkl"), colors="a=red")["a"] == "#ff0000"


@pytest.mark.parametrize(
    ("form", "options"),
    [
        *((form, {}) for form in ("svg", "dot", "html")),
        ("svg", {"layout": "outline"}),
        ("svg", {"positive": "No"}),
        ("svg", {"theme": "auto", "charts": True}),
    ],
    ids=str,
)
def test_every_output_takes_them(form, options):
    assert b"#cc0000" in treeviz.draw(TENNIS, form, colors="No=#c00", **options)


def test_a_diff_takes_them():
    assert b"#cc0000" in treeviz.draw(treeviz.diff(WATERMELON, RELABELLED), colors="否=#c00")


@pytest.mark.parametrize(
    ("colors", "message"),
    [
        ("Yes=grene", "not a colour"),
        ('Yes=#c00"', "not a colour"),
        ("Maybe=red", "no class"),
        ("Yes=red,yes=blue", "two colours"),
        ("red,green", "takes pairs"),
        (["red"], "takes a dict"),
    ],
)
def test_a_mistake_is_named(colors, message):
    with pytest.raises(treeviz.TreevizError, match=message):
        treeviz.draw(TENNIS, colors=colors)


def contrast(*colours):
    shares = np.array([list(bytes.fromhex(colour[1:])) for colour in colours]) / 255
    linear = np.where(shares <= 0.04045, shares / 12.92, ((shares + 0.055) / 1.055) ** 2.4)
    light = linear @ [0.2126, 0.7152, 0.0722] + 0.05
    return light.max() / light.min()


@pytest.mark.parametrize("name", ["default", "print", "dark"])
def test_text_is_legible_on_any_colour(name):
    assert contrast("#777777", "#ffffff") == pytest.approx(4.48, abs=0.01)
    pick, top = random.Random(0), FIRST_SHADE + SHADES - 1
    extremes = ["#000000", "#ffffff", "#ffff00", "#0000ff"]
    for colour in extremes + [f"#{pick.randrange(2**24):06x}" for _ in range(100)]:
        plain, rated = (THEMES[name].for_classes({"a": at}, "a", {"a": colour}) for at in (0, top))
        assert contrast(plain.colour(0), plain.card) > 1.3
        assert contrast(plain.ink, plain.chip(0)) >= 4.5
        for theme, card in [
            (plain, Card("leaf", "", colour=0)),
            (plain, Card("folded", "", colour=0)),
            (plain, Card("leaf", "", colour=0, strength=1)),
            (rated, Card("leaf", "", colour=top, has_rate=True, strength=1)),
            (
                rated,
                Card("split", "", colour=pick.randint(FIRST_SHADE, top), has_rate=True, strength=1),
            ),
        ]:
            for each in (card, card._replace(emphasis="faded")):
                fill, text = theme.colours_of(each).fill, theme.on_card(each)
                assert min(contrast(text.ink, fill), contrast(text.muted, fill)) >= 4.5, colour


@pytest.mark.parametrize(("scheme", "theme"), [("light", "default"), ("dark", "dark")])
@pytest.mark.parametrize("options", [{"charts": True, "detail": "summary"}, {"layout": "outline"}])
def test_auto_looks_like_the_theme_of_the_browsers_scheme(visit, scheme, theme, options):
    def seen(name):
        path = treeviz.render(TENNIS, f"{name}.svg", theme=name, colors="No=navy", **options)[0]
        shot = visit(path, color_scheme=scheme).screenshot()
        return np.asarray(Image.open(BytesIO(shot)), dtype=int)

    assert np.abs(seen("auto") - seen(theme)).max() <= 4


def test_auto_serves_steps_curves_and_formats_with_one_scheme(cli):
    auto = "--theme", "auto"
    assert (
        cli("render", WATERMELON, "--algorithm", "c4.5", "--steps", "-o", "s.svg", *auto).status
        == 0
    )
    assert cli("evaluate", TENNIS, "-o", "curve.svg", *auto).status == 0
    for name in ("s-01.svg", "curve.svg"):
        assert "prefers-color-scheme:dark" in Path(name).read_text("utf-8")
    assert treeviz.draw(TENNIS, "mmd", theme="auto") == treeviz.draw(TENNIS, "mmd")
    assert Image.open(BytesIO(treeviz.draw(TENNIS, "png", theme="auto"))).getpixel((0, 0))[0] == 255
