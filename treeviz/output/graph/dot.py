"""A Scene as DOT: a plain graph of its cards and branches, and one line that paints it exactly.

That line holds every mark, and hides the graph's own layer. Without it, `dot` lays out the graph.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import graphviz

from treeviz.figure.scene.marks import Group, Scene, Text, texts_in
from treeviz.figure.scene.stack import BODY_SIZE
from treeviz.output.graph.fonts import FONT
from treeviz.output.graph.xdot import SCALE, Canvas

_COMMENT = "Drawn by treeviz. To have Graphviz place the cards itself, delete the last long line."
# A quoted string of over 16,384 bytes is a syntax error, and a platform's font names may be longer.
_LONGEST_STRING = 4000


@dataclass(frozen=True)
class Drawing:
    dot: str
    width: float
    height: float
    """In points."""
    texts: tuple[str, ...]
    """Every string that is drawn, once each."""


def to_dot(scene: Scene, with_graph: bool = False) -> Drawing:
    """A picture needs only the painting. Graphviz would measure the hidden graph all the same."""
    canvas, marks = Canvas(scene.height), list(scene.painted())
    graph = _plain_graph(scene if with_graph else replace(scene, cards=()), canvas)
    width, height = scene.width * scene.scale, scene.height * scene.scale
    centre = canvas.point((scene.width / 2, scene.height / 2), ",")
    # Graphviz reads continued lines far faster than "+", but a person wants one line to delete.
    joint = '" + "' if with_graph else "\\\n"
    graph.body.append(
        '\tlayout=nop2 layers="picture:cards" layerselect=picture notranslate=true pad=0 '
        f'viewport="{width:.2f},{height:.2f},{scene.scale / SCALE:.6f},{centre}" '
        f'_background="{joint.join(_pieces(canvas.operations(marks)))}"\n'
    )
    texts = dict.fromkeys(mark.text for mark in marks if isinstance(mark, Text))
    return Drawing(graph.source, width, height, tuple(texts))


def _plain_graph(scene: Scene, canvas: Canvas) -> graphviz.Digraph:
    graph = graphviz.Digraph("tree", comment=_COMMENT)
    graph.attr(bgcolor=scene.paper, margin="0", ordering="out")
    shared = {"fontname": FONT, "fontsize": str(BODY_SIZE), "layer": "cards"}
    graph.attr("node", shape="box", **shared)
    graph.attr("edge", arrowhead="none", **shared)
    ink = scene.cards[0].look.ink if scene.cards else None
    # Graphviz draws nothing of a graph without nodes, so this one is there even when blank.
    heading = _label(Group(0, 0, scene.marks)) if scene.cards else ""
    graph.node("heading", heading, shape="plain", fontcolor=ink, pos="0,0")
    for number, (face, look, branch) in enumerate(scene.cards, start=1):
        graph.node(
            f"n{number}",
            _label(face),
            pos=canvas.point(face.centre, ","),
            style="rounded,filled,dashed" if look.is_dashed else "rounded,filled",
            color=look.border,
            fillcolor=look.fill,
            fontcolor=look.ink,
        )
        if branch:
            graph.edge(
                f"n{branch.parent + 1}",
                f"n{number}",
                _label(branch.label),
                pos=" ".join(canvas.point(point, ",") for point in branch.line.points),
                lp=canvas.point(branch.label.centre, ","),
                color=look.edge,
                fontcolor=look.ink,
            )
    return graph


def _label(group: Group) -> str:
    """The group's text, line by line."""
    label, baseline = "", None
    for text in texts_in([group]):
        if baseline is not None:
            label += "  " if abs(text.y - baseline) < text.size / 2 else "\\l"
        label += text.text.replace("\\", "\\\\").replace("&", "&amp;")
        baseline = text.y
        # The whole text of a huge card would pass DOT's limit.
        if len(label.encode()) > _LONGEST_STRING:
            label += "…"
            break
    return label + "\\l" if label else ""


def _pieces(operations: Iterable[str]) -> Iterator[str]:
    pieces: list[str] = []
    length = 0
    for operation in operations:
        size = len(operation.encode()) + 1
        if length + size > _LONGEST_STRING:
            yield " ".join(pieces) + " "
            pieces, length = [], 0
        pieces.append(operation)
        length += size
    yield " ".join(pieces) + " "
