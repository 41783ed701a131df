"""Frames on their sheets: a band with the caption across the top, and the tree centred below it."""

from collections.abc import Sequence
from dataclasses import replace
from math import floor

from treeviz.figure.pages import PAGES, Page
from treeviz.figure.scene.marks import Box, Group, PlacedCard, Point, Scene
from treeviz.figure.scene.stack import SMALL_SIZE, Stack, Style
from treeviz.figure.steps.captions import Caption
from treeviz.figure.themes import Theme

_STATEMENT_SIZE = 14
_INSET = 12
_PADDING = 4
_BELOW = 6
# With one line of each size.
_USUAL_HEIGHT = 48
_NARROWEST = 420
_WHOLE_SLIDE = 960, 540
_FOOT = 8


def room_for_the_tree(page: Page) -> Page:
    band = _USUAL_HEIGHT * page.smallest_text / SMALL_SIZE
    return page._replace(height=max(min(page.height, _sheet(page)[1] - band), 1))


def _sheet(page: Page) -> Point:
    """Slides are shown as they are, so their margins are there to use. Paper's are not."""
    return _WHOLE_SLIDE if page == PAGES["slide"] else (floor(page.width), floor(page.height))


def captioned(
    scenes: Sequence[Scene], captions: Sequence[Caption], theme: Theme, page: Page | None
) -> list[Scene]:
    """All of one size. On a page, they are as large as it allows, however small that is."""
    tree = scenes[0]
    if page is None:
        return _under_bands(scenes, _bands(captions, theme, max(tree.width, _NARROWEST)))
    width, height = _sheet(page)
    usable = height - _FOOT if (width, height) == _WHOLE_SLIDE else height
    usual_scale = usable / (tree.height + _USUAL_HEIGHT)
    scale = min(floor(page.width) / tree.width, usual_scale, page.largest_scale)
    band = _bands(captions, theme, width / scale)[0]
    scale = min(scale, usable / (band.height + _BELOW + tree.height))
    scenes = _under_bands(scenes, _bands(captions, theme, width / scale))
    full_height = height / scale if (width, height) == _WHOLE_SLIDE else scenes[0].height
    return [replace(scene, height=full_height, scale=scale) for scene in scenes]


def _bands(captions: Sequence[Caption], theme: Theme, width: float) -> list[Group]:
    """Each is as tall as the longest caption needs."""
    texts = [_text(caption, theme, width - 2 * _INSET) for caption in captions]
    height = max(text.height for text in texts) + 2 * _PADDING
    ground = Box(0, 0, width, height, theme.wash)
    return [Group(width, height, (ground, text.at(_INSET, _PADDING))) for text in texts]


def _text(caption: Caption, theme: Theme, width: float) -> Group:
    stack = Stack(width)
    stack.text(caption.statement, Style(theme.ink, _STATEMENT_SIZE, bold=True))
    stack.text(caption.detail, Style(theme.ink))
    return stack.group()


def _under_bands(scenes: Sequence[Scene], bands: Sequence[Group]) -> list[Scene]:
    width = bands[0].width
    right, down = (width - scenes[0].width) / 2, bands[0].height + _BELOW
    return [
        Scene(
            width,
            scene.height + down,
            scene.paper,
            (band, Group(0, 0, scene.marks, right, down)),
            tuple(_moved(card, right, down) for card in scene.cards),
        )
        for scene, band in zip(scenes, bands, strict=True)
    ]


def _moved(card: PlacedCard, right: float, down: float) -> PlacedCard:
    face, _, branch = card
    if branch:
        points = tuple((x + right, y + down) for x, y in branch.line.points)
        label = branch.label.at(branch.label.x + right, branch.label.y + down)
        branch = branch._replace(line=branch.line._replace(points=points), label=label)
    return card._replace(face=face.at(face.x + right, face.y + down), branch=branch)
