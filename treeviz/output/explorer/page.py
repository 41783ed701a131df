"""Packing a tree or a diff, the script and the styles into one page."""

import re
from dataclasses import asdict
from html import escape
from importlib.resources import files
from string import Template
from typing import Any

import orjson

from treeviz.base.errors import TreevizError
from treeviz.base.notes import warn
from treeviz.base.text import visible
from treeviz.figure.figure import Figure, Swatch
from treeviz.figure.subject import Subject, folding_line
from treeviz.figure.themes import FIRST_SHADE
from treeviz.output.explorer.contents import Contents, Held, TreeContents
from treeviz.output.explorer.faces import Faces, on_screen_and_paper
from treeviz.output.explorer.nodes import NodeWriter
from treeviz.output.explorer.packing import DIGITS, packed
from treeviz.output.explorer.samples import packed_predictions, packed_samples
from treeviz.output.graph.fonts import FONT_STACK
from treeviz.report.document import Heading, Paragraph
from treeviz.wording.wording import catalogue

_SCRIPTS = ("unpack", "model", "elements", "cards", "layout", "camera", "overview", "panel", "main")
_SHORT_ROWS = 3
# A page opened from disk cannot import, so the modules are joined into one.
_MODULE_SYNTAX = re.compile(r"^import [^;]*;\n|^export ", re.MULTILINE)


def to_html(subject: Subject[Any]) -> str:
    options, contents = subject.options, _contents_of(subject)
    held, writer = contents.held(), NodeWriter(contents)
    samples, faces = _samples(contents, held), writer.looks.faces
    opening = writer.looks.drawn.select()
    writer.looks.drawn.settle(opening)
    shown = [place.item for place in opening if not place.rest]
    nodes = writer.packed(held, set(shown))
    places, cards = list(writer.looks.cards), list(writer.looks.cards.values())
    figure = subject.figure(places, cards)
    folding = folding_line(places, subject.size, subject.writer.say)
    subtitles = [line for line in figure.subtitles if line not in folding]
    data = {
        **_wording(contents, figure),
        "subtitles": subtitles + _limit_note(subject, held),
        "colours": list(map(on_screen_and_paper, faces.theme.palette, faces.paper_theme.palette)),
        "detail": subject.writer.style.detail,
        "shortRows": min(subject.writer.candidate_limit(_SHORT_ROWS), _SHORT_ROWS),
        "isSideways": options["direction"] == "right",
        "keepsOpening": subject.has_set_extent,
        "opening": [(contents.side(item), subject.node_of(item).number) for item in shown],
        "digits": DIGITS,
        "samples": samples,
        **nodes,
        "faces": packed(faces.all),
    }
    return Template(_asset("static/page.html")).substitute(
        lang=options["lang"],
        title=escape(visible(subject.name_of(figure))),
        variables=_variables(faces),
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


def _variables(faces: Faces) -> str:
    printed = asdict(faces.paper_theme)
    colours = "".join(
        f"--{name}:{on_screen_and_paper(value, printed[name])};"
        for name, value in asdict(faces.theme).items()
        if isinstance(value, str)
    )
    scheme = "light" if faces.theme is faces.paper_theme else "dark"
    return f"{colours}--font:{FONT_STACK};color-scheme:{scheme}"


def _samples(contents: Contents[Any], held: list[Held]) -> list[dict[str, Any]]:
    subject, samples = contents.subject, []
    for side, (tree, rows) in enumerate(zip(subject.trees, contents.rows(), strict=True)):
        ends = [
            (each.node if each.side == side else contents.former(each.item))
            if each.is_last
            else None
            for each in held
        ]
        found = packed_samples(
            tree, rows, ends, subject.options["rows"], subject.options["precision"]
        )
        # A prediction draws on every branch, which the page of a --node must not give away.
        is_blended = tree.spreads and subject.node_of(subject.tops[0]).depth == 0
        predictions = packed_predictions(tree, subject.writer.say) if is_blended else None
        samples.append(found | {"predictions": predictions})
    if subject.options["rows"] and not any(each["cells"] for each in samples):
        raise TreevizError("--rows needs the table, whose cells a saved tree does not keep.")
    return samples


def _limit_note(subject: Subject[Any], held: list[Held]) -> list[str]:
    left_out = sum(each.item.size - 1 for each in held if each.is_last)
    if not left_out:
        return []
    note = subject.writer.say("page_limit", shown=subject.size - left_out, total=subject.size)
    warn(note)
    return [note]


def _legend(contents: Contents[Any], figure: Figure) -> list[Swatch]:
    """Without the classes that only other branches have."""
    writer, tops = contents.subject.writer, list(filter(None, contents.top_nodes()))
    if not writer.target.colours or tops[0].depth == 0:
        return list(figure.legend)
    names = {name for top in tops for name, weight in top.counts.items() if weight}
    colours = {writer.target.colours[name] for name in names | {top.label for top in tops}}
    return [swatch for swatch in figure.legend if swatch.colour in colours]


def _wording(contents: Contents[Any], figure: Figure) -> dict[str, Any]:
    subject = contents.subject
    say, top = subject.writer.say, subject.node_of(subject.tops[-1])
    words = {key[3:]: say(key) for key in catalogue(say.lang) if key.startswith("ui_")}
    return {
        "title": visible(figure.title),
        "legend": [swatch._asdict() for swatch in _legend(contents, figure)],
        "rampStart": FIRST_SHADE,
        "key": figure.key,
        "captions": figure.captions,
        "words": words
        | {
            "root": say("root"),
            "and": say("and"),
            "report": say("ui_flips" if top.depth else "ui_report"),
            "was": say("was_number", number="{n}"),
            "rest": say("rest", n="{n}"),
            "last": say("rest", n=1),
        },
        "precision": max(say.precision, 1),
        "above": [
            list(map(say.condition, node.path[:-1])) if node else []
            for node in contents.top_nodes()
        ],
        "report": [
            ("h2", block.text)
            if isinstance(block, Heading)
            else ("p", "".join(map(str, block.parts)))
            for block in contents.report()
            if isinstance(block, Heading | Paragraph)
        ],
    }
