"""Fitting chooses the detail, the direction and the folds with which a figure fits its page."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from math import fsum
from typing import Any, Generic, NamedTuple, Protocol, TypeVar

from treeviz.base.errors import TreevizError
from treeviz.figure.card.styles import CRAMPED
from treeviz.figure.figure import Figure
from treeviz.figure.pages import SCREEN, Page, page_named
from treeviz.figure.scene.card import DENSE_TYPE, PLAIN_TYPE, card_body
from treeviz.figure.scene.marks import Scene
from treeviz.figure.scene.tree import MARGIN, Setting, TreeArrangement
from treeviz.figure.selection import Shown, needed_path
from treeviz.figure.subject import Subject

FULLEST_FIRST = ("full", "compact", "summary")
# A page has margins of its own.
_MARGIN_ON_A_PAGE = 4
# A larger tree is not worth arranging unfolded, only to learn that it does not fit.
_LARGEST_UNFOLDED = 200
# Nor is a tree of over twice this many nodes, if even this many do not fit.
_SAMPLE_CARDS = 20
# Readers expect a tree to grow down, so it turns only to show this many times as much.
_GAIN_WORTH_TURNING = 1.08
# Even a split that removes no impurity is better shown than not.
_ANY_SPLIT = 1e-6


class Layout(Protocol):
    """A Layout is one way to draw a subject within a size: as a tree, or as an outline."""

    subject: Subject[Any]

    def unfolded(self) -> list[Shown[Any]] | None:
        """Select all that the flags ask for, or else the entire tree, if that fits."""

    def folded(self) -> list[Shown[Any]]:
        """Select as much as fits."""

    def worth(self, shown: Sequence[Shown[Any]]) -> float:
        """Score a folded selection. One that is too large, or shows nothing, scores 0."""


AnyLayout = TypeVar("AnyLayout", bound=Layout)


class Fit(NamedTuple, Generic[AnyLayout]):
    layout: AnyLayout
    shown: list[Shown[Any]]
    succeeds: bool


def best_fit(layouts: Sequence[AnyLayout]) -> Fit[AnyLayout]:
    """Take the first layout that needs no folds, or else fold those with the last card style."""
    for layout in layouts:
        if shown := layout.unfolded():
            return Fit(layout, shown, True)
    last = layouts[-1]
    if last.subject.has_set_extent:
        return Fit(last, [], False)
    folds = [(layout, layout.folded()) for layout in layouts if layout.subject is last.subject]
    scored = [(layout.worth(shown), layout, shown) for layout, shown in folds]
    worth, layout, shown = max(scored, key=lambda fold: fold[0])
    return Fit(layout, shown, worth > 0)


class FittedFigure(NamedTuple):
    figure: Figure
    scene: Scene
    is_sideways: bool


class TreeLayout:
    """A TreeLayout draws cards in one style and one direction, on a page or on the screen."""

    def __init__(
        self, subject: Subject[Any], direction: str, page: Page | None, may_skip: bool = False
    ) -> None:
        """`may_skip` lets one card stand for the middle of a highlighted path that is too long."""
        self.subject, self._page, self._may_skip = subject, page, may_skip
        sizes = DENSE_TYPE if subject.writer.style.shows_working else PLAIN_TYPE
        self.setting = Setting(subject.theme, direction == "right", sizes)
        self._max_size = SCREEN.width, SCREEN.height
        if page:
            self._max_size = page.max_size(sizes.small)
            self.setting = replace(self.setting, margin=_MARGIN_ON_A_PAGE, max_size=self._max_size)

    def fits(self, shown: Sequence[Shown[Any]]) -> bool:
        arrangement, (width, height) = self._arranged(shown), self._max_size
        return arrangement.width <= width and arrangement.height <= height

    def grow_to_hold(self, shown: Sequence[Shown[Any]]) -> None:
        arrangement, (width, height) = self._arranged(shown), self._max_size
        self._max_size = max(width, arrangement.width), max(height, arrangement.height)

    def unfolded(self) -> list[Shown[Any]] | None:
        subject = self.subject
        if subject.has_set_extent and self._page is None:
            return subject.select()
        if not subject.has_set_extent and self._is_far_too_large():
            return None
        choices = (subject.select(_LARGEST_UNFOLDED, shares) for shares in (False, True))
        return next(filter(self.fits, choices), None)

    def folded(self) -> list[Shown[Any]]:
        skipped = self._splits_to_skip() if self._may_skip else 0
        return self.subject.select_fitting(self.fits, skipped)

    def worth(self, shown: Sequence[Shown[Any]]) -> float:
        """Add up the visible splits' priorities, each times the share of its samples on show."""
        if not self.fits(shown):
            return 0
        priority, worth = self.subject.policy(is_short=False).split_priority, 0.0
        for each in shown:
            if each.parent is not None and not each.rest:
                parent = shown[each.parent].item
                weight = fsum(item.weight for item in each.items)
                worth += (priority(parent) + _ANY_SPLIT) * weight / (parent.weight or 1)
        return worth / _GAIN_WORTH_TURNING if self.setting.is_sideways else worth

    def finished(self, shown: Sequence[Shown[Any]]) -> FittedFigure:
        subject, page = self.subject, self._page
        subject.settle(shown)
        figure = subject.figure_of(shown)
        scene = TreeArrangement(figure, self.setting).scene()
        # A card's chart would otherwise keep its table in memory.
        card_body.cache_clear()
        if page:
            scene = page.scaled(scene)
        elif subject.options["charts"]:
            # A chart's labels are as small in a summary as on any other card.
            scene = replace(scene, scale=DENSE_TYPE.small / self.setting.sizes.small)
        return FittedFigure(figure, scene, self.setting.is_sideways)

    def _is_far_too_large(self) -> bool:
        size = self.subject.size
        if size > _LARGEST_UNFOLDED:
            return True
        return size > 2 * _SAMPLE_CARDS and not self.fits(self.subject.select(_SAMPLE_CARDS, True))

    def _splits_to_skip(self) -> int:
        """Find the fewest splits to skip so that a highlighted path fits. Its two ends stay."""
        subject = self.subject
        choices = [0, *range(2, len(needed_path(subject.tops[0], subject.is_needed)) - 1)]

        def is_enough(count: int) -> bool:
            return self.fits(subject.select_fitting(None, count))

        return choices[bisect_left(choices, True, hi=len(choices) - 1, key=is_enough)]

    def _arranged(self, shown: Sequence[Shown[Any]]) -> TreeArrangement:
        return TreeArrangement(self.subject.figure_of(shown), self.setting)


def fitted(subject: Subject[Any]) -> FittedFigure:
    """Draw a subject as its options ask."""
    name = subject.options["page"]
    page = None if name is None else page_named(name)
    if subject.options["layout"] == "outline":
        from treeviz.figure.outline.layout import OutlineLayout

        fit = best_fit([OutlineLayout(subject, page, _MARGIN_ON_A_PAGE if page else MARGIN)])
        if page and not fit.succeeds:
            raise _refusal(subject, page)
        return FittedFigure(*fit.layout.finished(fit.shown), is_sideways=False)
    layout, shown = _on_page(subject, page) if page else _on_screen(subject)
    return layout.finished(shown)


def _on_screen(subject: Subject[Any]) -> tuple[TreeLayout, list[Shown[Any]]]:
    detail, direction = subject.options["detail"] or "full", subject.options["direction"] or "down"
    layout, shown, succeeds = best_fit([TreeLayout(subject.drawn_at(detail), direction, None)])
    if not succeeds and subject.is_needed(subject.tops[0]):
        # A highlighted path shows to its leaf: on smaller cards, and past the limit if it must.
        layout = TreeLayout(subject.drawn_at(detail, CRAMPED), direction, None, may_skip=True)
        shown = layout.folded()
        if not layout.fits(shown):
            layout.grow_to_hold(shown)
            shown = layout.folded()
    return layout, shown


def _on_page(subject: Subject[Any], page: Page) -> tuple[TreeLayout, list[Shown[Any]]]:
    asked = subject.options["detail"]
    choices = [(subject.drawn_at(detail), page) for detail in ([asked] if asked else FULLEST_FIRST)]
    layout, shown, succeeds = best_fit(tree_layouts(choices, partial(TreeLayout, may_skip=True)))
    if not succeeds:
        raise _refusal(subject, page)
    return layout, shown


def tree_layouts(
    choices: Sequence[tuple[Subject[Any], Page]],
    layout: Callable[[Subject[Any], str, Page], TreeLayout] = TreeLayout,
) -> list[TreeLayout]:
    """List a layout for each drawn subject on its page, in each direction that is allowed."""
    asked = choices[0][0].options["direction"]
    directions = [asked] if asked else ["down", "right"]
    return [layout(drawn, direction, page) for drawn, page in choices for direction in directions]


def _refusal(subject: Subject[Any], page: Page) -> TreevizError:
    options: dict[str, object] = dict(subject.options)
    flags = ("depth", "cards", "detail", "top", "direction", "highlight")
    given = [f"--{flag} {options[flag]}" for flag in flags if options[flag] is not None]
    given += [f"--{flag}" for flag in ("charts", "stability") if options[flag]]
    given += [] if options["case"] is None else ["--case"]
    advice = f", or change {' or '.join(given)}" if given else ""
    return TreevizError(
        f"the figure does not fit --page {options['page']} with text of at least "
        f"{page.smallest_text:g} pt. Choose a larger page{advice}."
    )
