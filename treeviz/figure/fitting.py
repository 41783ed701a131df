"""Fitting chooses the detail, the direction and the folds with which a figure fits its page."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from math import fsum
from typing import Any, NamedTuple

from treeviz.base.errors import TreevizError
from treeviz.figure.card.styles import CRAMPED
from treeviz.figure.figure import Figure
from treeviz.figure.pages import SCREEN, Page, page_named
from treeviz.figure.scene.card import card_body
from treeviz.figure.scene.marks import Scene
from treeviz.figure.scene.text import SMALL_SIZE
from treeviz.figure.scene.tree import TreeArrangement
from treeviz.figure.selection import Shown, select
from treeviz.figure.subject import Subject
from treeviz.options.declarations import MAX_CARDS

FULLEST_FIRST = ("full", "compact", "summary")
# A larger tree is not worth arranging unfolded, only to learn that it does not fit.
_LARGEST_UNFOLDED = 200
# Nor is a tree of over twice this many nodes, if even this many do not fit.
_SAMPLE_CARDS = 20
# Readers expect a tree to grow down, so it turns only to show this many times as much.
_GAIN_WORTH_TURNING = 1.08
# Even a split that removes no impurity is better shown than not.
_ANY_SPLIT = 1e-6


class FittedFigure(NamedTuple):
    figure: Figure
    scene: Scene
    is_sideways: bool = False


class TreeLayout:
    """A TreeLayout draws cards in one style and one direction, on a page or on the screen."""

    def __init__(
        self, subject: Subject[Any], direction: str, page: Page | None, may_skip: bool = False
    ) -> None:
        """`may_skip` lets one card stand for the middle of a highlighted path that is too long."""
        self.subject, self.is_sideways, self._may_skip = subject, direction == "right", may_skip
        self._page, self.max_size = page, page and page.max_size(subject.writer.style.small_size)

    def fits(self, shown: Sequence[Shown[Any]]) -> bool:
        width, height = self.max_size or SCREEN
        arrangement = self._arranged(self.subject.figure_of(shown))
        return arrangement.width <= width and arrangement.height <= height

    def unfolded(self) -> list[Shown[Any]] | None:
        """Select all that the flags ask for, or else the entire tree, if that fits."""
        subject = self.subject
        if subject.has_set_extent and self._page is None:
            return subject.select()
        if not subject.has_set_extent and subject.size > 2 * _SAMPLE_CARDS:
            is_huge = subject.size > _LARGEST_UNFOLDED
            if is_huge or not self.fits(subject.select(_SAMPLE_CARDS, joins_leaves=True)):
                return None
        choices = (subject.select(_LARGEST_UNFOLDED, joins) for joins in (False, True))
        return next(filter(self.fits, choices), None)

    def folded(self) -> list[Shown[Any]]:
        """Select the needed path, with the fewest splits skipped, and all else that fits."""
        subject = self.subject
        policy = subject.policy(lacks_space=True)
        policy = replace(policy, sharing_key=subject.sharing_key, path=subject.needed)

        def path_fits(skipped: int) -> bool:
            return self.fits(select(subject.tops, 0, None, replace(policy, skipped_splits=skipped)))

        # The path's two ends stay, and a card for one split would save nothing.
        skips = [0, *range(2, len(subject.needed) - 2)] if self._may_skip else [0]
        skipped = skips[bisect_left(skips, True, hi=len(skips) - 1, key=path_fits)]
        policy = replace(policy, fits=self.fits, skipped_splits=skipped)
        return select(subject.tops, MAX_CARDS, None, policy)

    def worth(self, shown: Sequence[Shown[Any]]) -> float:
        """Add up the visible splits' priorities, each times the share of its samples on show."""
        if not self.fits(shown):
            return 0
        priority, worth = self.subject.policy(lacks_space=False).split_priority, 0.0
        for each in shown:
            if each.parent is not None and not each.rest:
                parent = shown[each.parent].item
                weight = fsum(item.weight for item in each.items)
                worth += (priority(parent) + _ANY_SPLIT) * weight / (parent.weight or 1)
        return worth / _GAIN_WORTH_TURNING if self.is_sideways else worth

    def finished(self, shown: Sequence[Shown[Any]]) -> FittedFigure:
        self.subject.find_win_rates(shown)
        figure = self.subject.figure_of(shown)
        scene = self._arranged(figure).scene()
        # A card's chart would otherwise keep its table in memory.
        card_body.cache_clear()
        if self._page:
            scene = self._page.scaled(scene)
        elif self.subject.options["charts"]:
            # A chart's labels are as small in a summary as on any other card.
            scene = replace(scene, scale=SMALL_SIZE / figure.style.small_size)
        return FittedFigure(figure, scene, self.is_sideways)

    def _arranged(self, figure: Figure) -> TreeArrangement:
        return TreeArrangement(figure, self.subject.theme, self.is_sideways, self.max_size)


def tree_layouts(
    choices: Sequence[tuple[Subject[Any], Page]],
    layout: Callable[[Subject[Any], str, Page], TreeLayout] = TreeLayout,
) -> list[TreeLayout]:
    """List a layout for each drawn subject on its page, in each direction that is allowed."""
    asked = choices[0][0].options["direction"]
    directions = [asked] if asked else ["down", "right"]
    return [layout(drawn, direction, page) for drawn, page in choices for direction in directions]


def best_fit(layouts: Sequence[TreeLayout]) -> tuple[TreeLayout, list[Shown[Any]], bool]:
    """Take the first layout that needs no folds, or else fold those with the last card style.

    The result is the layout, its cards, and whether they fit.
    """
    for layout in layouts:
        if shown := layout.unfolded():
            return layout, shown, True
    last = layouts[-1]
    if last.subject.has_set_extent:
        return last, [], False
    folds = [(layout, layout.folded()) for layout in layouts if layout.subject is last.subject]
    scored = [(layout.worth(shown), layout, shown) for layout, shown in folds]
    worth, layout, shown = max(scored, key=lambda fold: fold[0])
    return layout, shown, worth > 0


def fitted(subject: Subject[Any]) -> FittedFigure:
    """Draw a subject as its options ask."""
    options = subject.options
    page = None if options["page"] is None else page_named(options["page"])
    if options["layout"] == "outline":
        from treeviz.figure.outline import fitted_outline

        figure, scene, fits = fitted_outline(subject, page)
        if page and not fits:
            raise _refusal(subject, page)
        return FittedFigure(figure, page.scaled(scene) if page else scene)
    if page is None:
        detail, direction = options["detail"] or "full", options["direction"] or "down"
        layout, shown, fits = best_fit([TreeLayout(subject.drawn_at(detail), direction, None)])
        if subject.needed and not fits:
            # A highlighted path shows to its leaf: on smaller cards, and past the limit if it must.
            layout = TreeLayout(subject.drawn_at(detail, CRAMPED), direction, None, may_skip=True)
            shown = layout.folded()
        return layout.finished(shown)
    details = [options["detail"]] if options["detail"] else FULLEST_FIRST
    choices = [(subject.drawn_at(detail), page) for detail in details]
    layout, shown, fits = best_fit(tree_layouts(choices, partial(TreeLayout, may_skip=True)))
    if not fits:
        raise _refusal(subject, page)
    return layout.finished(shown)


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
