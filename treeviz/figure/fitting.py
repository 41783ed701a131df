"""Choosing the detail, the direction and the folds that make a figure fit its room."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import fsum
from typing import Any, NamedTuple

from treeviz.base.errors import TreevizError
from treeviz.figure.card.styles import CRAMPED
from treeviz.figure.charts.writer import with_plots
from treeviz.figure.figure import Figure
from treeviz.figure.pages import SCREEN, Page, page_named
from treeviz.figure.scene.card import DENSE_TYPE, PLAIN_TYPE
from treeviz.figure.scene.marks import Scene
from treeviz.figure.scene.tree import MARGIN, Setting, TreeArrangement
from treeviz.figure.selection import Shown, needed_way
from treeviz.figure.subject import Subject
from treeviz.figure.themes import THEMES

_FULLEST_FIRST = ("full", "compact", "summary")
# A page has margins of its own.
_MARGIN_ON_A_PAGE = 4
# A larger tree is not worth arranging whole, only to learn that it does not fit.
_LARGEST_WHOLE_TREE = 200
# Nor is a tree of over twice this many nodes, if even this many do not fit.
_TRIAL_CARDS = 20
# Readers expect a tree to grow down, so it turns only to show this many times as much.
_GAIN_WORTH_TURNING = 1.08
# Even a split that removes no impurity is better shown than not.
_ANY_SPLIT = 1e-6


class Fitted(NamedTuple):
    figure: Figure
    scene: Scene
    is_sideways: bool


class Plan:
    """One detail and one direction, in a room."""

    def __init__(self, subject: Subject[Any], direction: str, page: Page | None) -> None:
        self.subject, self._page = subject, page
        is_dense = subject.writer.style.shows_working
        theme, sizes = THEMES[subject.options["theme"]], DENSE_TYPE if is_dense else PLAIN_TYPE
        self.setting = Setting(theme, direction == "right", sizes)
        self._room = SCREEN.width, SCREEN.height
        if page:
            self._room = page.room_for(sizes.small)
            self.setting = replace(self.setting, margin=_MARGIN_ON_A_PAGE, room=self._room)

    def fits(self, shown: Sequence[Shown[Any]]) -> bool:
        arrangement = self._arranged(shown)
        return arrangement.width <= self._room[0] and arrangement.height <= self._room[1]

    def make_room_for(self, shown: Sequence[Shown[Any]]) -> None:
        arrangement = self._arranged(shown)
        self._room = max(self._room[0], arrangement.width), max(self._room[1], arrangement.height)

    def asked_for(self) -> list[Shown[Any]] | None:
        """All that the flags ask for, or else the whole tree, if that fits."""
        if not self.subject.has_set_extent and self._is_far_too_large():
            return None
        choices = (self.subject.select(_LARGEST_WHOLE_TREE, shares) for shares in (False, True))
        return next(filter(self.fits, choices), None)

    def _is_far_too_large(self) -> bool:
        subject = self.subject
        if subject.size > _LARGEST_WHOLE_TREE:
            return True
        return subject.size > 2 * _TRIAL_CARDS and not self.fits(subject.select(_TRIAL_CARDS, True))

    def folded(self, may_skip: bool = False) -> list[Shown[Any]]:
        return self.subject.select_fitting(self.fits, self._splits_to_skip() if may_skip else 0)

    def _splits_to_skip(self) -> int:
        """The fewest from the middle of a lit way that let it fit. Its first and last stay."""
        subject = self.subject
        choices = [0, *range(2, len(needed_way(subject.tops[0], subject.is_needed)) - 1)]

        def is_enough(count: int) -> bool:
            return self.fits(subject.select_fitting(None, count))

        return choices[bisect_left(choices, True, hi=len(choices) - 1, key=is_enough)]

    def worth(self, shown: Sequence[Shown[Any]]) -> float:
        """How much the open splits tell, each by the share of its samples in branches that show."""
        priority, worth = self.subject.policy(is_short=False).split_priority, 0.0
        for place in shown:
            if place.parent is not None and not place.rest:
                parent = shown[place.parent].item
                weight = fsum(item.weight for item in place.alike or [place.item])
                worth += (priority(parent) + _ANY_SPLIT) * weight / (parent.weight or 1)
        return worth / _GAIN_WORTH_TURNING if self.setting.is_sideways else worth

    def finished(self, shown: Sequence[Shown[Any]]) -> Fitted:
        self.subject.settle(shown)
        subject, page = self.subject, self._page
        nodes = [subject.node_of(place.item) for place in shown]
        figure = with_plots(subject.figure_of(shown), nodes, subject.writer)
        arrangement = TreeArrangement(figure, self.setting)
        scene = arrangement.scene()
        if page:
            scene = replace(scene, scale=page.scale_of(scene.width, scene.height))
        elif subject.options["charts"]:
            # A chart's labels are as small in a summary as on any other card.
            scene = replace(scene, scale=DENSE_TYPE.small / self.setting.sizes.small)
        return Fitted(arrangement.figure, scene, self.setting.is_sideways)

    def _arranged(self, shown: Sequence[Shown[Any]]) -> TreeArrangement:
        return TreeArrangement(self.subject.figure_of(shown), self.setting)


def fitted(subject: Subject[Any]) -> Fitted:
    name = subject.options["page"]
    page = None if name is None else page_named(name)
    if subject.options["layout"] == "outline":
        return _as_outline(subject, page)
    if page is None:
        plan, shown = on_screen(subject, may_skip=True)
    else:
        plan, shown = on_page(subject, page, may_skip=True)
    return plan.finished(shown)


def on_screen(subject: Subject[Any], may_skip: bool = False) -> tuple[Plan, list[Shown[Any]]]:
    """`may_skip` lets one card stand for the middle of a lit way that is too long."""
    options = subject.options
    detail, direction = options["detail"] or "full", options["direction"] or "down"
    plan = Plan(subject.drawn_at(detail), direction, None)
    if subject.has_set_extent:
        return plan, subject.select()
    shown = plan.asked_for() or plan.folded()
    if subject.is_needed(subject.tops[0]) and not plan.fits(shown):
        # A lit way shows to its leaf: with fewer candidates if it must, and past the limit at last.
        plan = Plan(subject.drawn_at(detail, CRAMPED), direction, None)
        shown = plan.folded(may_skip)
        if not plan.fits(shown):
            plan.make_room_for(shown)
            shown = plan.folded(may_skip)
    return plan, shown


def _as_outline(subject: Subject[Any], page: Page | None) -> Fitted:
    from treeviz.figure.outline.layout import Outline

    outline = Outline(subject, page, _MARGIN_ON_A_PAGE if page else MARGIN).fitted()
    if outline is None:
        assert page is not None
        raise _refusal(subject, page)
    return Fitted(*outline, is_sideways=False)


def on_page(
    subject: Subject[Any], page: Page, may_skip: bool = False
) -> tuple[Plan, list[Shown[Any]]]:
    options = subject.options
    details = [options["detail"]] if options["detail"] else _FULLEST_FIRST
    for detail in details:
        plans = list(_plans(subject.drawn_at(detail), page))
        for plan in plans:
            if shown := plan.asked_for():
                return plan, shown
    folds = [] if subject.has_set_extent else [(plan, plan.folded(may_skip)) for plan in plans]
    folds = [(plan, shown) for plan, shown in folds if plan.fits(shown) and plan.worth(shown) > 0]
    if not folds:
        raise _refusal(subject, page)
    return max(folds, key=lambda fold: fold[0].worth(fold[1]))


def _plans(subject: Subject[Any], page: Page) -> Iterator[Plan]:
    asked = subject.options["direction"]
    return (
        Plan(subject, direction, page) for direction in ([asked] if asked else ["down", "right"])
    )


def _refusal(subject: Subject[Any], page: Page) -> TreevizError:
    options: dict[str, object] = dict(subject.options)
    flags = ("depth", "cards", "detail", "top", "direction", "highlight")
    given = [f"--{flag} {options[flag]}" for flag in flags if options[flag] is not None]
    given += [f"--{flag}" for flag in ("charts", "stability") if options[flag]]
    given += [] if options["case"] is None else ["--case"]
    advice = (
        f"Choose a larger page, or change {' or '.join(given)}."
        if given
        else "Choose a larger page."
    )
    return TreevizError(
        f"the figure does not fit --page {options['page']} with text of at least "
        f"{page.smallest_text:g} pt. {advice}"
    )
