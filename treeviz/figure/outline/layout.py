"""Choosing the rows and the columns of an outline that fit its room."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from treeviz.base.errors import TreevizError
from treeviz.figure.figure import Figure
from treeviz.figure.outline.columns import Content
from treeviz.figure.outline.rows import LineWriter, by_importance
from treeviz.figure.outline.table import OutlineTable
from treeviz.figure.pages import Page
from treeviz.figure.scene.marks import Scene
from treeviz.figure.scene.text import SMALL_SIZE
from treeviz.figure.selection import Shown, select
from treeviz.figure.subject import Subject, folding_line
from treeviz.figure.themes import THEMES
from treeviz.figure.tree_subject import TreeSubject, describe
from treeviz.options.drawing import MAX_CARDS
from treeviz.tree.tree import Node

# Wider rows than this are hard to follow with the eye.
_SCREEN = 1100, 1100
_MOST_COLUMNS = 30
_LARGEST_WHOLE_TREE = 70


class Outline:
    def __init__(self, subject: Subject[Any], page: Page | None, margin: float) -> None:
        options = subject.options
        if not isinstance(subject, TreeSubject):
            raise TreevizError("--layout outline is for one tree, not a diff.")
        if options["direction"] is not None:
            raise TreevizError("--direction is for --layout tree: an outline always runs down.")
        self._detail = options["detail"] or "full"
        self._subject, self._page, self._margin = subject.drawn_at("compact"), page, margin
        self._writer = LineWriter(self._subject)
        self._room = page.room_for(SMALL_SIZE) if page else _SCREEN

    def fitted(self) -> tuple[Figure, Scene] | None:
        """None if it cannot fit the page."""
        subject, page = self._subject, self._page
        shown = subject.select(_LARGEST_WHOLE_TREE)
        is_whole = subject.size <= _LARGEST_WHOLE_TREE and self._fits(shown)
        if not (subject.has_set_extent or is_whole):
            # A row costs so little that even a slight split is worth its room.
            policy = subject.policy(is_short=False)
            policy = replace(policy, sharing_key=subject.sharing_key, fits=self._fits)
            shown = select(subject.tops, MAX_CARDS, None, policy)
        if page and not self._fits(shown):
            return None
        content = self._widest(shown)
        content = replace(content, lines=self._writer.with_win_rates(shown, content.lines))
        scene = self._table(content).scene()
        if page:
            scene = replace(scene, scale=page.scale_of(scene.width, scene.height))
        return content.figure, scene

    def _fits(self, shown: Sequence[Shown[Node]]) -> bool:
        table = self._table(self._widest(shown))
        return table.width <= self._room[0] and table.height <= self._room[1]

    def _widest(self, shown: Sequence[Shown[Node]]) -> Content:
        """The most columns that fit. IDs, and then white space, give way to attributes that win."""
        lines = list(map(self._writer.line, shown))
        shows_working, top = self._detail in ("full", "compact"), self._subject.options["top"]
        ranked = by_importance(shown, lines) if shows_working else []
        winners = len({name for line in lines for name, cell in line.cells.items() if cell.wins})
        tree, writer = self._subject.trees[0], self._subject.writer
        bare = Content(
            self._subject.figure_of(shown),
            lines,
            [],
            False,
            writer.headings(tree)[-1],
            writer.say("outline_answer"),
            shows_working,
            shows_ids=self._detail == "full",
            is_tight=False,
        )

        def is_too_wide(content: Content, count: int) -> bool:
            return self._table(self._with_columns(content, ranked, count)).width > self._room[0]

        counts = range(1, min(len(ranked), _MOST_COLUMNS) + 1)
        needed = min(winners, len(counts)) if top is None else top
        without_ids = replace(bare, shows_ids=False)
        for content in (bare, without_ids, replace(without_ids, is_tight=True)):
            if not is_too_wide(content, needed):
                break
        count = top or max(bisect_left(counts, True, key=partial(is_too_wide, content)), 1)
        return self._with_keys(self._with_columns(content, ranked, count), shown)

    def _with_columns(self, content: Content, ranked: list[str], count: int) -> Content:
        # A column for the best of the others would take as much room as the only other.
        kept = set(ranked if count + 1 >= len(ranked) else ranked[:count])
        attributes = [name for name in self._subject.trees[0].schema.names if name in kept]
        return replace(content, attributes=attributes, has_others=len(kept) < len(ranked))

    def _with_keys(self, content: Content, shown: Sequence[Shown[Node]]) -> Content:
        """With a line in the heading for all that does not explain itself."""
        subject, say = self._subject, self._subject.writer.say
        tree, lines = subject.trees[0], content.lines
        cells = [cell for line in lines for cell in line.cells.values() if content.attributes]
        applies = {
            "outline_columns": content.has_others,
            "outline_barred": any(cell.is_barred for cell in cells),
            "outline_tied": any(cell.is_tied and not cell.wins for cell in cells),
            "outline_wins": any(cell.win_rate for cell in cells),
            "fraction_key": content.shows_ids
            and tree.spreads
            and any("×" in each.ids for each in lines),
        }
        counts = {"shown": len(content.attributes), "total": len(tree.schema.names)}
        subtitles = (
            *describe(subject.tops[0], say),
            *folding_line(shown, subject.size, say),
            *(say(phrase, **counts) for phrase, is_needed in applies.items() if is_needed),
        )
        return replace(content, figure=replace(content.figure, subtitles=subtitles))

    def _table(self, content: Content) -> OutlineTable:
        theme = THEMES[self._subject.options["theme"]]
        return OutlineTable(content, self._subject.writer.say, theme, self._margin)
