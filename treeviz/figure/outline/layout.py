"""An OutlineLayout chooses the rows and the columns of an outline that fit its page."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from treeviz.base.errors import TreevizError
from treeviz.figure.figure import Figure
from treeviz.figure.outline.rows import RowWriter, by_importance
from treeviz.figure.outline.table import OutlineContent, OutlineTable
from treeviz.figure.pages import Page
from treeviz.figure.scene.marks import Scene
from treeviz.figure.scene.text import SMALL_SIZE
from treeviz.figure.selection import Shown, select
from treeviz.figure.subject import Subject, folding_line
from treeviz.figure.tree_subject import TreeSubject
from treeviz.options.drawing import MAX_CARDS
from treeviz.tree.tree import Node
from treeviz.wording.method import one_leaf

# Wider rows than this are hard to follow with the eye.
_SCREEN = 1100, 1100
_MOST_COLUMNS = 30
_LARGEST_UNFOLDED = 70


class OutlineLayout:
    def __init__(self, subject: Subject[Any], page: Page | None, margin: float) -> None:
        options = subject.options
        if not isinstance(subject, TreeSubject):
            raise TreevizError("--layout outline is for one tree, not a diff.")
        if options["direction"] is not None:
            raise TreevizError("--direction is for --layout tree: an outline always runs down.")
        self._style = subject.writer.style
        self.subject: Subject[Node] = subject.drawn_at("compact")
        self._description = subject.drawn_at("compact").description()
        self._page, self._margin, self._writer = page, margin, RowWriter(self.subject)
        self._max_size = page.max_size(SMALL_SIZE) if page else _SCREEN

    def unfolded(self) -> list[Shown[Node]] | None:
        subject = self.subject
        if subject.size > _LARGEST_UNFOLDED and not subject.has_set_extent:
            return None
        shown = subject.select(_LARGEST_UNFOLDED)
        is_unlimited = subject.has_set_extent and self._page is None
        return shown if is_unlimited or self._fits(shown) else None

    def folded(self) -> list[Shown[Node]]:
        # A row costs so little that even a slight split is worth showing.
        policy = self.subject.policy(is_short=False)
        policy = replace(policy, sharing_key=self.subject.sharing_key, fits=self._fits)
        return select(self.subject.tops, MAX_CARDS, None, policy)

    def worth(self, shown: Sequence[Shown[Node]]) -> float:
        return len(shown) if self._fits(shown) else 0

    def finished(self, shown: Sequence[Shown[Node]]) -> tuple[Figure, Scene]:
        self._writer.settle(shown)
        content = self._widest(shown)
        scene = self._table(content).scene()
        return content.figure, self._page.scaled(scene) if self._page else scene

    def _fits(self, shown: Sequence[Shown[Node]]) -> bool:
        table = self._table(self._widest(shown))
        return table.width <= self._max_size[0] and table.height <= self._max_size[1]

    def _widest(self, shown: Sequence[Shown[Node]]) -> OutlineContent:
        """Keep the most columns that fit. IDs, then white space, yield to attributes that win."""
        rows = list(map(self._writer.row, shown))
        shows_working, top = self._style.shows_working, self.subject.options["top"]
        ranked = by_importance(shown, rows) if shows_working else []
        winners = len({name for row in rows for name, cell in row.cells.items() if cell.wins})
        tree, writer = self.subject.trees[0], self.subject.writer
        bare = OutlineContent(
            self.subject.figure_of(shown),
            rows,
            [],
            False,
            writer.headings(tree)[-1],
            writer.say("answer" if tree.is_kept.any() else "outline_answer"),
            shows_working,
            shows_ids=self._style.detail == "full",
            is_tight=False,
        )

        def is_too_wide(content: OutlineContent, count: int) -> bool:
            return self._table(self._with_columns(content, ranked, count)).width > self._max_size[0]

        counts = range(1, min(len(ranked), _MOST_COLUMNS) + 1)
        needed = min(winners, len(counts)) if top is None else top
        without_ids = replace(bare, shows_ids=False)
        for content in (bare, without_ids, replace(without_ids, is_tight=True)):
            if not is_too_wide(content, needed):
                break
        count = top or max(bisect_left(counts, True, key=partial(is_too_wide, content)), 1)
        return self._with_keys(self._with_columns(content, ranked, count), shown)

    def _with_columns(
        self, content: OutlineContent, ranked: list[str], count: int
    ) -> OutlineContent:
        # A column for the best of the others would be as wide as the only other.
        kept = set(ranked if count + 1 >= len(ranked) else ranked[:count])
        attributes = [name for name in self.subject.trees[0].schema.names if name in kept]
        return replace(content, attributes=attributes, has_others=len(kept) < len(ranked))

    def _with_keys(self, content: OutlineContent, shown: Sequence[Shown[Node]]) -> OutlineContent:
        """Add a line to the heading for all that does not explain itself."""
        subject, say = self.subject, self.subject.writer.say
        tree, rows = subject.trees[0], content.rows
        cells = [cell for row in rows for cell in row.cells.values() if content.attributes]
        applies = {
            "outline_columns": content.has_others,
            "outline_barred": any(cell.is_barred for cell in cells),
            "outline_tied": any(cell.is_tied and not cell.wins for cell in cells),
            "outline_wins": any(cell.win_rate for cell in cells),
            "fraction_key": content.shows_ids
            and tree.spreads
            and any("×" in each.card.ids for each in rows),
        }
        counts = {"shown": len(content.attributes), "total": len(tree.schema.names)}
        subtitles = (
            *self._description,
            *one_leaf(tree, say),
            *folding_line(shown, subject.size, say),
            *(say(phrase, **counts) for phrase, is_needed in applies.items() if is_needed),
        )
        return replace(content, figure=replace(content.figure, subtitles=subtitles))

    def _table(self, content: OutlineContent) -> OutlineTable:
        return OutlineTable(content, self.subject.writer.say, self.subject.theme, self._margin)
