"""A Page is the size that a figure may take: on a screen, or within a page's margins."""

import re
from dataclasses import replace
from math import floor
from typing import NamedTuple

from treeviz.base.errors import TreevizError, quoted
from treeviz.figure.scene.marks import Scene

_INCH = 72
_CENTIMETRE = _INCH / 2.54
_A4 = 21 * _CENTIMETRE, 29.7 * _CENTIMETRE
_NUMBER = r"\s*(\d+(?:\.\d+)?)\s*(?:cm)?\s*"
_LONGEST_SIDE_CM = 200


class Page(NamedTuple):
    width: float
    height: float
    """Both are in points, inside the margins."""
    smallest_text: float = 7
    largest_scale: float = 1
    """A figure that is smaller than the page grows up to this multiple of its natural size."""

    def max_size(self, smallest_size: float) -> tuple[float, float]:
        """Return the largest figure that can shrink onto the page and keep its text legible."""
        least_scale = self.smallest_text / smallest_size
        return floor(self.width) / least_scale, floor(self.height) / least_scale

    def scale_of(self, width: float, height: float) -> float:
        """Return the scale at which a figure of this size is printed."""
        return min(floor(self.width) / width, floor(self.height) / height, self.largest_scale)

    def scaled(self, scene: Scene) -> Scene:
        return replace(scene, scale=self.scale_of(scene.width, scene.height))


def _inside(width: float, height: float, margin: float = _INCH) -> Page:
    return Page(width - 2 * margin, height - 2 * margin)


SCREEN = 1400, 1400
PAGES = {
    "a4": _inside(*_A4),
    "a4-landscape": _inside(_A4[1], _A4[0]),
    "letter": _inside(8.5 * _INCH, 11 * _INCH),
    "slide": _inside(960, 540, _INCH / 2)._replace(smallest_text=12, largest_scale=2),
}


def page_named(name: str) -> Page:
    if page := PAGES.get(name.strip().lower()):
        return page
    size = re.fullmatch(f"{_NUMBER}[x×*]{_NUMBER}", name.lower())
    if size is None:
        raise TreevizError(
            f"--page takes {', '.join(PAGES)} or centimetres such as 16x10, not {quoted(name)}."
        )
    width, height = map(float, size.groups())
    if min(width, height) < 1 or max(width, height) > _LONGEST_SIDE_CM:
        raise TreevizError(f"--page is in centimetres, from 1 to {_LONGEST_SIDE_CM} a side.")
    return Page(width * _CENTIMETRE, height * _CENTIMETRE)
