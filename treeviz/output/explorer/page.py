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
from treeviz.figure.figure import Figure, Swatch
from treeviz.figure.subject import Subject, folding_line
from treeviz.figure.themes import FIRST_SHADE
from treeviz.output.explorer.contents import Contents, PageNode, TreeContents
from treeviz.output.explorer.drawings import Drawings, on_screen_and_paper
from treeviz.output.explorer.nodes import NodeWriter
from treeviz.output.explorer.packing import DIGITS, packed
from treeviz.output.explorer.samples import packed_samples
from treeviz.output.graph.fonts import FONT_STACK
from treeviz.wording.wording import catalogue

_SCRIPTS = ("unpack", "model", "elements", "cards", "layout", "camera", "overview", "panel", "main")
_SHORT_ROWS = 3
# A page opened from disk cannot import, so the modules are joined into one.
_MODULE_SYNTAX = re.compile(r"^import [^;]*;\n|^export ", re.MULTILINE)


def to_html(subject: Subject[Any]) -> str:
    options, contents = subject.options, _contents_of(subject)
    page_nodes, writer = contents.nodes(), NodeWriter(contents)
    samples, drawings = packed_samples(contents, page_nodes), writer.appearances.drawings
    opening = writer.appearances.drawn.select()
    writer.appearances.drawn.settle(opening)
    items = [each.item for each in opening if not each.rest]
    nodes = writer.packed(page_nodes, set(items))
    shown, cards = list(writer.appearances.cards), list(writer.appearances.cards.values())
    figure = subject.figure(shown, cards)
    folding = folding_line(shown, subject.size, subject.writer.say)
    subtitles = [line for line in figure.subtitles if line not in folding]
    data = {
        **_wording(contents, figure),
        "subtitles": subtitles + _limit_note(subject, page_nodes),
        "colours": list(
            map(on_screen_and_paper, drawings.theme.palette, drawings.paper_theme.palette)
        ),
        "sideShades": _side_shades(figure, drawings),
        "detail": subject.writer.style.detail,
        "hasRates": options["positive"] is not None,
        "shortRows": min(subject.writer.candidate_limit(_SHORT_ROWS), _SHORT_ROWS),
        "isSideways": options["direction"] == "right",
        "keepsOpening": subject.has_set_extent,
        "opening": [(contents.side(item), subject.node_of(item).number) for item in items],
        "digits": DIGITS,
        "samples": samples,
        "sharesIds": contents.shares_ids,
        **nodes,
        "drawings": packed(drawings.all),
    }
    return Template(_asset("static/page.html")).substitute(
        lang=options["lang"],
        title=escape(visible(subject.name_of(figure))),
        variables=_variables(drawings),
        styles=_asset("static/page.css"),
        # Without "<", nothing in the data can end its element.
        data=orjson.dumps(data).decode().replace("<", "\\u003c"),
        library=f"/*\n{_asset('vendor/d3-LICENSE.txt')}*/\n{_asset('vendor/d3.min.js')}",
        script="".join(_MODULE_SYNTAX.sub("", _asset(f"static/{name}.js")) for name in _SCRIPTS),
    )


def _contents_of(subject: Subject[Any]) -> Contents[Any]:
    if len(subject.trees) == 1:
        return TreeContents(subject)
    from treeviz.output.explorer.diff_contents import DiffContents

    return DiffContents(subject)


def _asset(name: str) -> str:
    return files(__package__).joinpath(name).read_text("utf-8")


def _variables(drawings: Drawings) -> str:
    printed = asdict(drawings.paper_theme)
    colours = "".join(
        f"--{name}:{on_screen_and_paper(value, printed[name])};"
        for name, value in asdict(drawings.theme).items()
        if isinstance(value, str)
    )
    return f"{colours}--font:{FONT_STACK};color-scheme:{drawings.scheme}"


def _side_shades(figure: Figure, drawings: Drawings) -> list[str]:
    """List the shades of a boosted tree's scale: at its low end, at 0 and at its high end."""
    themes = drawings.theme, drawings.paper_theme
    stops = zip(figure.sides[:1] * 2 + figure.sides[1:], (1, 0, 1), strict=False)
    return [
        on_screen_and_paper(*(theme.shade(end.colour, depth) for theme in themes))
        for end, depth in stops
    ]


def _limit_note(subject: Subject[Any], page_nodes: list[PageNode]) -> list[str]:
    left_out = sum(each.item.size - 1 for each in page_nodes if each.is_last)
    if not left_out:
        return []
    note = subject.writer.say("page_limit", shown=subject.size - left_out, total=subject.size)
    warn(note)
    return [note]


def _legend(contents: Contents[Any], figure: Figure) -> list[Swatch]:
    """The legend leaves out the classes that only other branches have."""
    writer, tops = contents.subject.writer, list(filter(None, contents.top_nodes()))
    if contents.starts_at_root or any(swatch.colour >= FIRST_SHADE for swatch in figure.legend):
        return list(figure.legend)
    names = {name for top in tops for name, weight in top.counts.items() if weight}
    colours = {writer.target.colours[name] for name in names | {top.label for top in tops}}
    return [swatch for swatch in figure.legend if swatch.colour in colours]


def _wording(contents: Contents[Any], figure: Figure) -> dict[str, Any]:
    say = contents.subject.writer.say
    words = {key[3:]: say(key) for key in catalogue(say.lang) if key.startswith("ui_")}
    return {
        "title": visible(figure.title),
        "legend": [swatch._asdict() for swatch in _legend(contents, figure)],
        "rampStart": FIRST_SHADE,
        "sides": [swatch._asdict() for swatch in figure.sides],
        "key": figure.key,
        "captions": figure.captions,
        "words": words
        | {
            "root": say("root"),
            "and": say("and"),
            "report": say("ui_report" if contents.starts_at_root else "ui_flips"),
            "was": say("was_number", number="{n}"),
            "rest": say("rest", n="{n}"),
            "last": say("rest", n=1),
        },
        "precision": max(say.precision, 1),
        "above": [
            list(map(say.condition, node.path[:-1])) if node else []
            for node in contents.top_nodes()
        ],
        "report": list(map(tuple, contents.report())),
    }
