"""Marks as xdot, the drawing operations that Graphviz paints in a graph's `_background`."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache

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
            if isinstance(mark, Text):
                settings, drawing = (
                    _text_settings(mark.size, mark.colour, mark.bold),
                    self._text(mark),
                )
            else:
                path = _outline(mark) if isinstance(mark, Box) else mark
                settings, drawing = _shape_settings(path.stroke, path.fill), self._shape(path)
            for name, value in settings.items():
                if current.get(name) != value:
                    current[name] = value
                    yield value
            yield drawing

    def _text(self, mark: Text) -> str:
        place = self.point((mark.x, mark.y + _LIFT * mark.size))
        return f"T {place} {_ALIGNMENTS[mark.align]} 0 {_escaped(mark.text)}"

    def _shape(self, path: Path) -> str:
        filled, open_ended = ("b", "B") if path.is_curved else ("P", "L")
        points = " ".join(map(self.point, path.points))
        return f"{filled if path.fill else open_ended} {len(path.points)} {points}"


@lru_cache(maxsize=256)
def _text_settings(size: float, colour: str, bold: bool) -> dict[str, str]:
    font = _counted(BOLD_FONT if bold else FONT)
    return {"font": f"F {size * SCALE:g} {font}", "pen": f"c {_counted(colour)}"}


@lru_cache(maxsize=256)
def _shape_settings(stroke: Stroke | None, fill: str | None) -> dict[str, str]:
    settings = {
        "pen": f"c {_counted(stroke.colour if stroke else 'transparent')}",
        "dashes": f"S {_counted('dashed' if stroke and stroke.is_dashed else 'solid')}",
    }
    if stroke:
        settings["width"] = "S " + _counted(f"setlinewidth({stroke.width * SCALE:.1f})")
    if fill:
        settings["fill"] = f"C {_counted(fill)}"
    return settings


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
