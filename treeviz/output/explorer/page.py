"""Packing an exploration, the script and the styles into one page."""

import re
from collections.abc import Hashable, Sequence
from dataclasses import asdict
from html import escape
from importlib.resources import files
from string import Template
from typing import Any

import numpy as np
import orjson

from treeviz.base.errors import TreevizError
from treeviz.base.notes import warn
from treeviz.base.text import visible
from treeviz.figure.exploration import Exploration, Spot, cells_of, held_rows
from treeviz.figure.model import Card, Figure, Row, Swatch
from treeviz.figure.selection import Shown
from treeviz.figure.subject import Subject
from treeviz.figure.themes import COLOURED_CLASSES, THEMES, Look, Theme
from treeviz.output.graph.fonts import FONT_STACK
from treeviz.wording.phrases import PHRASES

_SCRIPTS = ("model", "cards", "view", "panel", "main")
# A page opened from disk cannot import, so the modules are joined into one.
_MODULE_SYNTAX = re.compile(r"^import [^;]*;\n|^export ", re.MULTILINE)


def to_html(subject: Subject[Any], opening: Sequence[Shown[Any]], figure: Figure) -> str:
    options = subject.options
    theme = THEMES[options["theme"]]
    data = _data(subject, opening, figure, theme)
    json = orjson.dumps(data, default=_as_json, option=orjson.OPT_SERIALIZE_NUMPY).decode()
    colours = {name: value for name, value in asdict(theme).items() if isinstance(value, str)}
    return Template(_asset("static/page.html")).substitute(
        lang=options["lang"],
        title=escape(visible(subject.name_of(figure))),
        variables="".join(f"--{name}:{value};" for name, value in colours.items())
        + f"--font:{FONT_STACK};",
        styles=_asset("static/page.css"),
        # Without "<", nothing in the data can end its element.
        data=json.replace("<", "\\u003c"),
        library=f"/*\n{_asset('vendor/d3-LICENSE.txt')}*/\n{_asset('vendor/d3.min.js')}",
        script="".join(_MODULE_SYNTAX.sub("", _asset(f"static/{name}.js")) for name in _SCRIPTS),
    )


def _asset(name: str) -> str:
    return files(__package__).joinpath(name).read_text("utf-8")


def _as_json(value: object) -> object:
    assert isinstance(value, tuple)
    return list(value)


class _Pool(dict[Hashable, int]):
    """Values that repeat from card to card are written once, and referred to by place."""

    def __missing__(self, value: Hashable) -> int:
        self[value] = place = len(self)
        return place

    def card(self, card: Card, theme: Theme) -> list[object]:
        packed: list[object] = [
            [self[part] for part in value] if type(value) is tuple else self[value]
            for value in card
        ]
        return [*packed, self[theme.look(card)], round(card.edge_width, 1)]


def _data(
    subject: Subject[Any], opening: Sequence[Shown[Any]], figure: Figure, theme: Theme
) -> dict[str, Any]:
    options, say = subject.options, subject.writer.say
    held = [held_rows(subject, tree) for tree in subject.trees]
    samples = [
        {
            "ids": tree.samples.ids[rows].tolist(),
            "cells": cells_of(tree, rows) if options["rows"] else None,
        }
        for tree, rows in zip(subject.trees, held, strict=True)
    ]

    def places(spot: Spot, rows: Any) -> Any:
        return np.searchsorted(held[spot.card.emphasis == "former"], rows).tolist()

    if options["rows"] and not any(each["cells"] for each in samples):
        raise TreevizError("--rows needs the table, whose cells a saved tree does not keep.")
    exploration, pool = Exploration(subject, opening, figure), _Pool()
    if exploration.limit_note:
        warn(exploration.limit_note)
    spots = [
        [
            spot.parent,
            pool.card(spot.card, theme),
            pool[spot.hides],
            None if spot.panel is None or spot.panel is spot.card else pool.card(spot.panel, theme),
            spot.number,
            pool[spot.condition],
            None if spot.rows is None else places(spot, spot.rows),
            {mark: places(spot, rows) for mark, rows in spot.marks.items()} if spot.marks else None,
            int(spot.is_step),
        ]
        for spot in exploration.spots()
    ]
    shown, rests = exploration.opening()
    return {
        "title": visible(figure.title),
        "subtitles": [
            *figure.subtitles[: -1 if figure.is_folded else None],
            exploration.limit_note,
        ],
        "legend": figure.legend,
        "key": figure.key,
        "captions": figure.captions,
        "words": {key[3:]: say(key) for key in PHRASES if key.startswith("ui_")}
        | {"and": say("and").strip(), "root": say("root")},
        "colours": [theme.colour(place) for place in range(COLOURED_CLASSES + 1)],
        "isSideways": options["direction"] == "right",
        "above": exploration.above,
        "samples": samples,
        "sharesIds": subject.shares_ids,
        "shown": shown,
        "rests": [[at, pool.card(card, theme)] for at, card in rests.items()],
        "fields": {
            "card": Card._fields,
            "row": Row._fields,
            "swatch": Swatch._fields,
            "look": Look._fields,
        },
        "spots": spots,
        "pool": list(pool),
    }
