"""A tree or a diff is packed into one page, with the script and the styles."""

import re
from dataclasses import asdict
from html import escape
from importlib.resources import files
from string import Template
from typing import Any

import orjson

from treeviz.base.notes import warn
from treeviz.base.text import visible
from treeviz.figure.figure import Figure
from treeviz.figure.subject import Subject, folding_line
from treeviz.figure.themes import FIRST_SHADE, Theme
from treeviz.output.explorer import pack
from treeviz.output.explorer.contents import Contents
from treeviz.output.explorer.drawings import css_colour
from treeviz.output.explorer.nodes import NodeWriter
from treeviz.output.explorer.samples import packed_samples
from treeviz.output.graph.fonts import FONT_STACK
from treeviz.wording.wording import catalogue

_SCRIPTS = ("unpack", "model", "elements", "cards", "layout", "camera", "overview", "panel", "main")
_SHORT_ROWS = 3
# A page opened from disk cannot import, so the modules are joined into one.
_MODULE_SYNTAX = re.compile(r"^import [^;]*;\n|^export ", re.MULTILINE)


def to_html(subject: Subject[Any]) -> str:
    options, contents, say = subject.options, _contents_of(subject), subject.writer.say
    samples, writer = packed_samples(contents), NodeWriter(contents)
    opening = writer.drawn.select()
    writer.drawn.find_win_rates(opening)
    items = [each.item for each in opening if not each.rest]
    nodes, theme = writer.packed(set(items)), writer.drawings.theme
    figure = subject.figure(list(writer.cards), list(writer.cards.values()))
    folding = folding_line(list(writer.cards), subject.size, say)
    subtitles = [line for line in figure.subtitles if line not in folding]
    if left_out := sum(each.item.size - 1 for each in contents.nodes if each.is_last):
        subtitles.append(say("page_limit", shown=subject.size - left_out, total=subject.size))
        warn(subtitles[-1])
    data = {
        "title": visible(figure.title),
        "subtitles": subtitles,
        **_legend(contents, figure, theme),
        "captions": figure.captions,
        "words": _words(contents),
        "above": [list(map(say.condition, top.path[:-1])) if top else [] for top in contents.tops],
        "report": list(map(tuple, contents.report())),
        "precision": max(say.precision, 1),
        "detail": subject.writer.style.detail,
        "hasRates": options["positive"] is not None,
        "shortRows": min(subject.writer.candidate_limit(_SHORT_ROWS), _SHORT_ROWS),
        "isSideways": options["direction"] == "right",
        "keepsOpening": subject.has_set_extent,
        "opening": [(each.side, each.node.number) for each in map(contents.page_node, items)],
        "digits": pack.DIGITS,
        "samples": samples,
        "sharesIds": contents.shares_ids,
        **nodes,
        "drawings": pack.column(writer.drawings.all),
    }
    colours = {name: each for name, each in asdict(theme).items() if isinstance(each, str)}
    variables = "".join(f"--{name}:{css_colour(colour)};" for name, colour in colours.items())
    scheme = {"dark": "dark", "auto": "light dark"}.get(options["theme"], "light")
    return Template(_asset("static/page.html")).substitute(
        lang=options["lang"],
        title=escape(visible(subject.name_of(figure))),
        variables=f"{variables}--font:{FONT_STACK};color-scheme:{scheme}",
        styles=_asset("static/page.css"),
        # Without "<", nothing in the data can end its element.
        data=orjson.dumps(data).decode().replace("<", "\\u003c"),
        library=f"/*\n{_asset('vendor/d3-LICENSE.txt')}*/\n{_asset('vendor/d3.min.js')}",
        script="".join(_MODULE_SYNTAX.sub("", _asset(f"static/{name}.js")) for name in _SCRIPTS),
    )


def _contents_of(subject: Subject[Any]) -> Contents:
    if len(subject.trees) == 1:
        return Contents(subject)
    from treeviz.output.explorer.diff_contents import DiffContents

    return DiffContents(subject)


def _asset(name: str) -> str:
    return files(__package__).joinpath(name).read_text("utf-8")


def _legend(contents: Contents, figure: Figure, theme: Theme) -> dict[str, object]:
    """Give the colours and their meanings, without the classes that only other branches have."""
    legend, colours = figure.legend, contents.subject.writer.target.colours
    if not contents.starts_at_root and all(swatch.colour < FIRST_SHADE for swatch in legend):
        tops = filter(None, contents.tops)
        # A label that is a number has no colour of its own.
        here = {colours.get(name) for top in tops for name in (top.label, *top.counts)}
        legend = tuple(swatch for swatch in legend if swatch.colour in here)
    # A boosted tree's scale has a shade at its low end, at 0 and at its high end.
    stops = zip(figure.sides[:1] * 2 + figure.sides[1:], (1, 0, 1), strict=False)
    return {
        "colours": list(map(css_colour, theme.palette)),
        "rampStart": FIRST_SHADE,
        "legend": [swatch._asdict() for swatch in legend],
        "sides": [swatch._asdict() for swatch in figure.sides],
        "sideShades": [css_colour(theme.shade(end.colour, depth)) for end, depth in stops],
        "key": figure.key,
    }


def _words(contents: Contents) -> dict[str, str]:
    say = contents.subject.writer.say
    phrases = {
        key.removeprefix("ui_").replace("side_", f"{side}_"): say(key, side=say(side))
        for key in catalogue(say.lang)
        for side in ("new", "old")
        if key.startswith("ui_")
    }
    return phrases | {
        "root": say("root"),
        "and": say("and"),
        "report": say("ui_report" if contents.starts_at_root else "ui_flips"),
        "was": say("was_number", number="{n}"),
        "rest": say("rest", n="{n}"),
        "last": say("rest", n=1),
    }
