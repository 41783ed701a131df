"""A Figure's cards, branches and heading, each in its place."""

from dataclasses import dataclass
from math import fsum, inf

from treeviz.figure.model import Figure
from treeviz.figure.scene.branches import branch_label, elbow, sweep
from treeviz.figure.scene.card import DENSE_TYPE, TypeSizes, card_face
from treeviz.figure.scene.heading import heading
from treeviz.figure.scene.layout import Slot, lay_out
from treeviz.figure.scene.marks import Branch, Group, Path, PlacedCard, Point, Scene, Stroke
from treeviz.figure.themes import Theme

MARGIN = 12
_STEM = 11
_WIDEST_RIBBON = 14
_ABOVE_CARD = 6
_BESIDE_HEADING = 16
_BELOW_HEADING = 10
_NARROWEST_HEADING = 150
_BRANCH_WIDTH = 80


@dataclass(frozen=True)
class Setting:
    theme: Theme
    is_sideways: bool = False
    sizes: TypeSizes = DENSE_TYPE
    margin: float = MARGIN
    most_width: float = inf
    """The heading wraps to keep the scene within it."""


class TreeArrangement:
    """Its size is known at once, and its marks are placed only if the scene is asked for."""

    def __init__(self, figure: Figure, setting: Setting) -> None:
        self.figure, self._setting, theme = figure, setting, setting.theme
        self._faces = [
            card_face(card, theme, figure.captions, setting.sizes) for card in figure.cards
        ]
        self._labels = [
            branch_label(card.branch, theme.behind(card), self._label_width(card.branch, face))
            for card, face in zip(figure.cards, self._faces, strict=True)
        ]
        self._slots = list(map(self._slot, self._faces, self._labels))
        self._positions = lay_out(self._slots, figure.parents, _STEM)
        corners = [
            self._xy(at.centre + slot.across / 2, at.top + slot.along)
            for at, slot in zip(self._positions, self._slots, strict=True)
        ]
        width, height = (max(corner[axis] for corner in corners) for axis in (0, 1))
        self._heading, self._drop = self._placed_heading(width)
        self.width = max(width, self._heading.width) + 2 * setting.margin
        self.height = max(height + self._drop, self._heading.height) + 2 * setting.margin

    def scene(self) -> Scene:
        theme, margin = self._setting.theme, self._setting.margin
        cards = tuple(map(self._placed_card, range(len(self._faces))))
        return Scene(
            self.width, self.height, theme.paper, (self._heading.at(margin, margin),), cards
        )

    def _label_width(self, text: str, face: Group) -> float:
        """A list of values wraps to about its card's width, and a long one takes more."""
        usual = _BRANCH_WIDTH if self._setting.is_sideways else max(face.width - 8, _BRANCH_WIDTH)
        longest_word = max(map(len, text.split()), default=0)
        return max(usual, min(max(1.4 * len(text), 6.5 * longest_word), 140))

    def _slot(self, face: Group, label: Group) -> Slot:
        if self._setting.is_sideways:
            return Slot(max(face.height, label.height), face.width, label.width + _ABOVE_CARD)
        return Slot(max(face.width, label.width), face.height, label.height + _ABOVE_CARD)

    def _xy(self, across: float, along: float) -> Point:
        return (along, across) if self._setting.is_sideways else (across, along)

    def _in_scene(self, across: float, along: float) -> Point:
        x, y = self._xy(across, along)
        return x + self._setting.margin, y + self._setting.margin + self._drop

    def _placed_heading(self, tree_width: float) -> tuple[Group, float]:
        """The heading takes the corner beside the root, and the tree drops only to clear it."""
        setting = self._setting
        corners = [
            self._xy(at.centre - slot.across / 2, at.top if parent is None else at.fork)
            for at, slot, parent in zip(
                self._positions, self._slots, self.figure.parents, strict=True
            )
        ]
        widest = min(max(tree_width, 280), 520, setting.most_width - 2 * setting.margin)
        beside = min((x for x, y in corners if y < _BELOW_HEADING), default=0) - _BESIDE_HEADING
        choices = []
        for width in (widest, beside) if _NARROWEST_HEADING <= beside < widest else (widest,):
            group = heading(self.figure, setting.theme, width)
            clear = group.height + _BELOW_HEADING if group.marks else 0
            under = [y for x, y in corners if x < group.width + _BESIDE_HEADING - 0.01]
            choices.append((group, max(clear - min(under, default=clear), 0)))
        return min(choices, key=lambda choice: choice[1])

    def _centred(self, group: Group, across: float, along: float) -> Group:
        x, y = self._in_scene(across, along)
        return group.at(x - group.width / 2, y - group.height / 2)

    def _placed_card(self, at: int) -> PlacedCard:
        card, parent = self.figure.cards[at], self.figure.parents[at]
        position, slot, look = self._positions[at], self._slots[at], self._setting.theme.look(card)
        face = self._centred(self._faces[at], position.centre, position.top + slot.along / 2)
        if parent is None:
            return PlacedCard(face, look, None)
        start = (
            self._positions[parent].centre,
            self._positions[parent].top + self._slots[parent].along,
        )
        if self.figure.shows_flow:
            points = sweep((start[0] + self._ribbon_offset(at), start[1]), position, _STEM)
            colour = self._setting.theme.ribbon(card)
            stroke = Stroke(colour, max(_WIDEST_RIBBON * card.flow, 1.2), card.has_dashed_edge)
            if card.has_dashed_edge:
                stroke = stroke._replace(width=1.2)
        else:
            points = elbow(start, position)
            stroke = Stroke(look.edge, card.edge_width, card.has_dashed_edge)
        line = Path(tuple(self._in_scene(*point) for point in points), stroke, is_curved=True)
        label_at = position.top - (slot.lead + _ABOVE_CARD) / 2
        label = self._centred(self._labels[at], position.centre, label_at)
        return PlacedCard(face, look, Branch(parent, line, label))

    def _ribbon_offset(self, at: int) -> float:
        """Siblings' ribbons leave their parent side by side."""
        cards, parents = self.figure.cards, self.figure.parents
        siblings = [each for each, parent in enumerate(parents) if parent == parents[at]]
        before = fsum(cards[each].flow for each in siblings if each < at)
        after = fsum(cards[each].flow for each in siblings if each > at)
        return _WIDEST_RIBBON * (before - after) / 2
