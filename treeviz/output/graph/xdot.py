"""Marks as xdot, the drawing operations that Graphviz paints in a graph's `_background`."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from treeviz.figure.scene.marks import Box, Path, Point, Stroke, Text
from treeviz.output.graph.fonts import BOLD_FONT, FONT

# Graphviz rounds every glyph's advance to a whole pixel. Drawing at three times the size, then
# scaling down, evens the letter spacing.
SCALE = 3
_ALIGNMENTS = {"left": -1, "center": 0, "right": 1}
# Graphviz lifts a line of text by this share of its size.
_LIFT = 0.05
# A cubic curve is nearest to a quarter circle with its controls this far from the corner.
_ROUNDING = 0.448
_WORD_JOINER = "\u2060"


@dataclass(frozen=True)
class Canvas:
    """Graphviz's coordinates, in which y runs up."""

    height: float

    def point(self, point: Point, separator: str = " ") -> str:
        return f"{point[0] * SCALE:z.1f}{separator}{(self.height - point[1]) * SCALE:z.1f}"

    def operations(self, marks: Iterable[Box | Text | Path]) -> Iterator[str]:
        """Each is ready to stand between DOT's quotes. A setting is written only as it changes."""
        current: dict[str, str] = {}
        for mark in marks:
            settings, drawing = self._text(mark) if isinstance(mark, Text) else self._shape(mark)
            yield from (value for name, value in settings.items() if current.get(name) != value)
            current |= settings
            yield drawing

    def _text(self, mark: Text) -> tuple[dict[str, str], str]:
        font = f"F {mark.size * SCALE:g} {_counted(BOLD_FONT if mark.bold else FONT)}"
        place = self.point((mark.x, mark.y + _LIFT * mark.size))
        drawing = f"T {place} {_ALIGNMENTS[mark.align]} 0 {_escaped(mark.text)}"
        return {"font": font, "pen": f"c {_counted(mark.colour)}"}, drawing

    def _shape(self, mark: Box | Path) -> tuple[dict[str, str], str]:
        path = _outline(mark) if isinstance(mark, Box) else mark
        stroke = path.stroke or Stroke("transparent", 1)
        settings = {"pen": f"c {_counted(stroke.colour)}"}
        if path.stroke:
            settings["width"] = "S " + _counted(f"setlinewidth({stroke.width * SCALE:.1f})")
        settings["dashes"] = "S " + _counted("dashed" if stroke.is_dashed else "solid")
        if path.fill:
            settings["fill"] = f"C {_counted(path.fill)}"
            operation = "b" if path.is_curved else "P"
        else:
            operation = "B" if path.is_curved else "L"
        return settings, f"{operation} {len(path.points)} {' '.join(map(self.point, path.points))}"


def _counted(text: str) -> str:
    return f"{len(text.encode())} -{text}"


def _escaped(text: str) -> str:
    # DOT has no way to write a backslash straight before a quote.
    text = text.replace('\\"', f'\\{_WORD_JOINER}"')
    # Newer releases leave backslashes out of a text's length, and so read on into these spaces.
    return _counted(text).replace('"', '\\"') + " " * text.count("\\")


def _outline(box: Box) -> Path:
    left, top, right, bottom = box.x, box.y, box.x + box.width, box.y + box.height
    if not box.radius:
        corners = (left, top), (right, top), (right, bottom), (left, bottom), (left, top)
        return Path(corners[:4] if box.fill else corners, box.stroke, box.fill)
    radius = min(box.radius, box.width / 2, box.height / 2)
    points: list[Point] = [(left + radius, top)]
    # Each corner, with the direction of the side that comes to it.
    for x, y, dx, dy in (
        (right, top, 1, 0),
        (right, bottom, 0, 1),
        (left, bottom, -1, 0),
        (left, top, 0, -1),
    ):
        before, after = (x - dx * radius, y - dy * radius), (x - dy * radius, y + dx * radius)
        near = radius * _ROUNDING
        points += [points[-1], before, before]
        points += [(x - dx * near, y - dy * near), (x - dy * near, y + dx * near), after]
    return Path(tuple(points), box.stroke, box.fill, is_curved=True)
