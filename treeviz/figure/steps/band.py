"""The band across the top of each frame, which holds its caption."""

from collections.abc import Sequence
from dataclasses import replace

from treeviz.figure.scene.marks import Box, Group, PlacedCard, Scene
from treeviz.figure.scene.stack import Stack, Style
from treeviz.figure.scene.tree import Setting
from treeviz.figure.steps.captions import Caption
from treeviz.figure.themes import Theme

USUAL_HEIGHT = 48
"""With one line of each size."""
_STATEMENT_SIZE = 14
_PADDING = 4
_BELOW = 6


def with_captions(
    scenes: Sequence[Scene], captions: Sequence[Caption], width: float, setting: Setting
) -> list[Scene]:
    """Every band is as tall as the longest caption needs, and the tree is centred below it."""
    theme, inset = setting.theme, max(setting.margin, 2 * _PADDING)
    texts = [_text(caption, theme, width - 2 * inset) for caption in captions]
    height = max(text.height for text in texts) + 2 * _PADDING
    ground, down = Box(0, 0, width, height, theme.wash), height + _BELOW
    captioned = []
    for scene, text in zip(scenes, texts, strict=True):
        right = (width - scene.width) / 2
        marks = ground, text.at(inset, _PADDING), Group(0, 0, scene.marks, right, down)
        cards = tuple(_moved(card, right, down) for card in scene.cards)
        captioned.append(
            replace(scene, width=width, height=scene.height + down, marks=marks, cards=cards)
        )
    return captioned


def _text(caption: Caption, theme: Theme, width: float) -> Group:
    stack = Stack(width)
    stack.text(caption.statement, Style(theme.ink, _STATEMENT_SIZE, bold=True))
    stack.text(caption.detail, Style(theme.ink))
    return stack.group()


def _moved(card: PlacedCard, right: float, down: float) -> PlacedCard:
    face, _, branch = card
    if branch:
        line = branch.line._replace(
            points=tuple((x + right, y + down) for x, y in branch.line.points)
        )
        label = branch.label.at(branch.label.x + right, branch.label.y + down)
        branch = branch._replace(line=line, label=label)
    return card._replace(face=face.at(face.x + right, face.y + down), branch=branch)
