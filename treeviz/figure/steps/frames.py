"""The frames of a tree are fitted to their page, under a band for the captions."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from treeviz.base.errors import TreevizError
from treeviz.figure.figure import Figure
from treeviz.figure.fitting import TreeLayout, best_fit, on_page, on_screen
from treeviz.figure.pages import SCREEN, Page, page_named
from treeviz.figure.scene.marks import Scene
from treeviz.figure.selection import FIGURE_CARDS, NEVER, Shown, select
from treeviz.figure.steps.history import History, as_grown, view_of
from treeviz.figure.steps.layout import FrameLayout, page_below_band
from treeviz.figure.steps.script import Script
from treeviz.figure.subject import Subject
from treeviz.figure.tree_subject import TreeSubject
from treeviz.options.drawing import DrawOptions
from treeviz.tree.tree import Node

# Every frame draws them again, so the work grows with their square.
MOST_CARDS = 300
# Shares of a page to fit the last frame to, until long captions and cut subtrees fit beside it.
_SHARES = (1, 0.95, 0.9, 0.8, 0.7, 0.6, 0.5)


class Frames(NamedTuple):
    scenes: list[Scene]
    figure: Figure
    """This is the figure of the last frame."""


def frames_of(subject: Subject[Node]) -> Frames:
    options, grown_top = subject.options, as_grown(subject.tops[0])
    # A highlighted path or a win rate belongs to the finished tree, and so to the last frame alone.
    plain: DrawOptions = {**options, "highlight": None, "case": None, "stability": False}
    grown = TreeSubject(grown_top.tree, {**plain, "node": grown_top.number})
    if options["page"] is None:
        return _FrameMaker(grown, *on_screen(subject)).frames(None)
    page = page_named(options["page"])
    below_band = page_below_band(page)
    for share in _SHARES:
        part = below_band._replace(width=below_band.width * share, height=below_band.height * share)
        layout, shown = _last_figure(subject, grown, part)
        frames = _FrameMaker(grown, layout, shown).frames(page)
        if frames.scenes[0].scale * layout.setting.sizes.small >= page.smallest_text - 1e-9:
            return frames
    raise TreevizError(
        f"the steps do not fit --page {options['page']} with text of at least "
        f"{page.smallest_text:g} pt. Choose a larger page."
    )


def _last_figure(
    subject: Subject[Node], grown: Subject[Node], page: Page
) -> tuple[TreeLayout, list[Shown[Node]]]:
    """Smaller cards are better than folded ones, if they show all that pruning is to cut."""
    if grown.size != subject.size and grown.size <= FIGURE_CARDS and not subject.has_set_extent:
        layout, shown = on_page(grown, page)
        if not any(each.is_folded or each.rest for each in shown):
            styled = subject.drawn_at(layout.subject.writer.style.detail)
            direction = "right" if layout.setting.is_sideways else "down"
            fit = best_fit([TreeLayout(styled, direction, page, may_skip=False)])
            if fit.succeeds:
                return fit.layout, fit.shown
    return on_page(subject, page)


class _FrameMaker:
    """A frame maker makes the frames that lead to one last figure."""

    def __init__(
        self, grown: Subject[Node], layout: TreeLayout, shown: Sequence[Shown[Node]]
    ) -> None:
        if len(shown) > MOST_CARDS:
            raise TreevizError(
                f"this figure has {len(shown):,} cards, and the limit of --steps is {MOST_CARDS}. "
                "Lower --cards or --depth, or start at a --node."
            )
        self._subject = grown.drawn_at(layout.subject.writer.style.detail)
        self._figure, self._setting = layout.finished(shown).figure, layout.setting
        self._max_size = layout.setting.max_size or (SCREEN.width, SCREEN.height)
        self._history = History(grown.tops[0], view_of(shown))
        self._final_cards = dict(zip(self._history.final, self._figure.cards, strict=True))

    def frames(self, page: Page | None) -> Frames:
        script = Script(self._history, self._subject, self._cut_subtrees(), has_plots=True)
        steps = list(script.steps(self._final_cards))
        figures = [*[script.heading] * (len(steps) - 1), self._figure]
        return Frames(self._layout(script).scenes(steps, figures, page), self._figure)

    def _layout(self, script: Script) -> FrameLayout:
        cards = [*script.every_card(), self._final_cards]
        return FrameLayout(cards, [script.heading, self._figure], self._setting)

    def _fits(self, cut_subtrees: Sequence[Shown[Node]]) -> bool:
        layout = self._layout(Script(self._history, self._subject, cut_subtrees, has_plots=False))
        return layout.width <= self._max_size[0] and layout.height <= self._max_size[1]

    def _cut_subtrees(self) -> list[Shown[Node]]:
        """Show as much of what pruning removes as fits, the most useful splits first."""
        subject, tops = self._subject, [cut.before for cut in self._history.cuts]
        if not tops:
            return []
        depth, cards = subject.options["depth"], subject.options["cards"]
        policy = subject.policy(is_short=False)

        def split_priority(node: Node) -> float:
            is_too_deep = depth is not None and node.depth - subject.tops[0].depth >= depth
            return NEVER if is_too_deep else policy.split_priority(node)

        most = min(cards or (FIGURE_CARDS if depth is None else MOST_CARDS), MOST_CARDS)
        most += len(tops) - len(self._history.kept)
        limited = replace(policy, split_priority=split_priority)
        unfolded = select(tops, most, None, limited)
        if (subject.has_set_extent and self._setting.max_size is None) or self._fits(unfolded):
            return unfolded
        limited = replace(limited, sharing_key=subject.sharing_key, fits=self._fits)
        return select(tops, most, None, limited)
