"""Choosing the rows and the columns of an outline that fit its room."""

from collections.abc import Sequence
from dataclasses import replace
from math import floor
from typing import Any

from treeviz.base.errors import TreevizError
from treeviz.figure.model import Figure
from treeviz.figure.outline.lines import LineWriter, by_importance
from treeviz.figure.outline.table import Content, OutlineTable
from treeviz.figure.pages import Page
from treeviz.figure.scene.marks import Scene
from treeviz.figure.scene.stack import SMALL_SIZE
from treeviz.figure.selection import Shown
from treeviz.figure.subject import Subject, folding_line
from treeviz.figure.themes import THEMES
from treeviz.figure.tree_figure import TreeSubject, describe
from treeviz.tree.node import Node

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
        self._room: tuple[float, float] = _SCREEN
        if page:
            least_scale = page.smallest_text / SMALL_SIZE
            self._room = floor(page.width) / least_scale, floor(page.height) / least_scale

    def fitted(self) -> tuple[Figure, Scene] | None:
        """None if it cannot fit the page."""
        subject, page = self._subject, self._page
        shown = subject.select(_LARGEST_WHOLE_TREE)
        is_whole = subject.size <= _LARGEST_WHOLE_TREE and self._fits(shown)
        if not (subject.has_set_extent or is_whole):
            shown = subject.select_fitting(self._fits)
        if page and not self._fits(shown):
            return None
        content = self._widest(shown)
        scene = self._table(content).scene()
        if page:
            scales = floor(page.width) / scene.width, floor(page.height) / scene.height
            scene = replace(scene, scale=min(*scales, page.largest_scale))
        return content.figure, scene

    def _fits(self, shown: Sequence[Shown[Node]]) -> bool:
        table = self._table(self._widest(shown))
        return table.width <= self._room[0] and table.height <= self._room[1]

    def _widest(self, shown: Sequence[Shown[Node]]) -> Content:
        """The most columns that fit. IDs give way to an attribute that wins, but to no other."""
        lines = list(map(self._writer.line, shown))
        shows_working, top = self._detail in ("full", "compact"), self._subject.options["top"]
        ranked = by_importance(shown, lines) if shows_working else []
        winners = len({name for line in lines for name, c in line.cells.items() if c.wins})
        figure = self._subject.figure_of(shown)

        def content(count: int, shows_ids: bool) -> Content:
            return self._content(figure, shown, ranked, count, shows_ids)

        if top is not None:
            return content(top, self._detail == "full")
        for shows_ids in (True, False) if self._detail == "full" else (False,):
            low, high = min(1, len(ranked)), min(len(ranked), _MOST_COLUMNS)
            while low < high:
                count = (low + high + 1) // 2
                is_narrow = self._table(content(count, shows_ids)).width <= self._room[0]
                low, high = (count, high) if is_narrow else (low, count - 1)
            is_narrow = self._table(content(low, shows_ids)).width <= self._room[0]
            if is_narrow and low >= min(winners, len(ranked)):
                break
        return content(low, shows_ids)

    def _content(
        self,
        figure: Figure,
        shown: Sequence[Shown[Node]],
        ranked: list[str],
        count: int,
        shows_ids: bool,
    ) -> Content:
        subject, say = self._subject, self._subject.writer.say
        tree, lines = subject.trees[0], list(map(self._writer.line, shown))
        # A column for the best of the others would take as much room as the only other.
        kept = set(ranked if count + 1 >= len(ranked) else ranked[:count])
        subtitles = [*describe(subject.tops[0], say), *folding_line(shown, subject.size, say)]
        if len(kept) < len(ranked):
            subtitles.append(say("outline_columns", shown=len(kept), total=len(tree.schema.names)))
        if any(cell.is_barred for line in lines for cell in line.cells.values()) and kept:
            subtitles.append(say("outline_barred"))
        if shows_ids and tree.spreads and any("×" in line.ids for line in lines):
            subtitles.append(say("fraction_key"))
        return Content(
            replace(figure, subtitles=tuple(subtitles)),
            lines,
            [name for name in tree.schema.names if name in kept],
            len(kept) < len(ranked),
            subject.writer.headings(tree)[-1],
            say("card_mean" if tree.schema.is_regression else "outline_answer"),
            self._detail in ("full", "compact"),
            shows_ids,
        )

    def _table(self, content: Content) -> OutlineTable:
        theme = THEMES[self._subject.options["theme"]]
        return OutlineTable(content, self._subject.writer.say, theme, self._margin)
