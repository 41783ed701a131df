"""The frames of a tree: a stage that fits its room, under a band for the captions."""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from typing import NamedTuple, cast

from treeviz.base.errors import TreevizError
from treeviz.figure.figure import Figure
from treeviz.figure.fitting import TreeLayout, on_page, on_screen
from treeviz.figure.pages import SCREEN, Page, page_named
from treeviz.figure.scene.marks import Scene
from treeviz.figure.selection import FIGURE_CARDS, NEVER, Shown, select
from treeviz.figure.steps.history import History, view_of
from treeviz.figure.steps.layout import Stage, captioned, room_for_the_tree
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
    """That of the last frame."""


def frames_of(subject: Subject[Node]) -> Frames:
    options, history = subject.options, History(subject.tops[0])
    # A marked way or a win rate belongs to the finished tree, and so to the last frame alone.
    plain: DrawOptions = {**options, "highlight": None, "case": None, "stability": False}
    grown = TreeSubject(history.grown_top.tree, {**plain, "node": history.grown_top.number})
    if options["page"] is None:
        return _Production(history, grown, *on_screen(subject)).frames(None)
    page = page_named(options["page"])
    room = room_for_the_tree(page)
    for share in _SHARES:
        part = room._replace(width=room.width * share, height=room.height * share)
        plan, shown = on_page(_as_the_grown_tree_needs(subject, grown, part), part)
        frames = _Production(history, grown, plan, shown).frames(page)
        if frames.scenes[0].scale * plan.setting.sizes.small >= page.smallest_text - 1e-9:
            return frames
    raise TreevizError(
        f"the steps do not fit --page {options['page']} with text of at least "
        f"{page.smallest_text:g} pt. Choose a larger page."
    )


def _as_the_grown_tree_needs(
    subject: Subject[Node], grown: Subject[Node], room: Page
) -> Subject[Node]:
    """Smaller cards are better than folded ones, if they show all that pruning is to cut."""
    if grown.size == subject.size or grown.size > FIGURE_CARDS or subject.has_set_extent:
        return subject
    plan, shown = on_page(grown, room)
    if any(place.is_folded or place.rest for place in shown):
        return subject
    needed = copy(subject)
    direction = "right" if plan.setting.is_sideways else "down"
    choices = {"detail": plan.subject.writer.style.detail, "direction": direction}
    needed.options = cast(DrawOptions, {**subject.options, **choices})
    return needed


class _Production:
    """The frames that lead to one last figure."""

    def __init__(
        self,
        history: History,
        grown: Subject[Node],
        plan: TreeLayout,
        shown: Sequence[Shown[Node]],
    ) -> None:
        if len(shown) > MOST_CARDS:
            raise TreevizError(
                f"this figure has {len(shown):,} cards, and the limit of --steps is {MOST_CARDS}. "
                "Lower --cards or --depth, or start at a --node."
            )
        self._history, self._subject = history, grown.drawn_at(plan.subject.writer.style.detail)
        self._figure, self._setting = plan.finished(shown).figure, plan.setting
        self._room = plan.setting.max_size or (SCREEN.width, SCREEN.height)
        self._final = view_of(shown)
        self._final_cards = dict(zip(self._final, self._figure.cards, strict=True))
        self._kept, self._cuts = history.before_pruning(self._final)

    def frames(self, page: Page | None) -> Frames:
        script = self._script(self._cut_subtrees(), has_plots=True)
        steps = list(script.steps(self._final_cards))
        stage, heading = self._stage(script), script.heading
        scenes = [
            stage.frame(step.cards, step.focus, self._figure if step is steps[-1] else heading)
            for step in steps
        ]
        captions = [step.caption for step in steps]
        return Frames(captioned(scenes, captions, self._setting.theme, page), self._figure)

    def _script(self, cut_subtrees: Sequence[Shown[Node]], has_plots: bool = False) -> Script:
        grown = dict(self._kept)
        for position, place in view_of(cut_subtrees).items():
            # In its own subtree a cut node is the top, but here it has its branch.
            grown[position] = replace(place, parent=grown.get(position, place).parent)
        return Script(self._history, self._subject, grown, self._cuts, self._final, has_plots)

    def _stage(self, script: Script) -> Stage:
        cast = [*script.cast(), self._final_cards]
        return Stage(cast, [script.heading, self._figure], self._setting)

    def _fits(self, cut_subtrees: Sequence[Shown[Node]]) -> bool:
        stage = self._stage(self._script(cut_subtrees))
        return stage.width <= self._room[0] and stage.height <= self._room[1]

    def _cut_subtrees(self) -> list[Shown[Node]]:
        """As much of what pruning removes as there is room for, the most telling splits first."""
        subject, tops = self._subject, [cut.before for cut in self._cuts]
        if not tops:
            return []
        depth, cards = subject.options["depth"], subject.options["cards"]
        policy = subject.policy(is_short=False)

        def split_priority(node: Node) -> float:
            is_too_deep = depth is not None and node.depth - subject.tops[0].depth >= depth
            return NEVER if is_too_deep else policy.split_priority(node)

        most = min(cards or (FIGURE_CARDS if depth is None else MOST_CARDS), MOST_CARDS)
        most += len(tops) - len(self._kept)
        limited = replace(policy, split_priority=split_priority)
        whole = select(tops, most, None, limited)
        if (subject.has_set_extent and self._setting.max_size is None) or self._fits(whole):
            return whole
        limited = replace(limited, sharing_key=subject.sharing_key, fits=self._fits)
        return select(tops, most, None, limited)
