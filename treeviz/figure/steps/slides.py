"""The slides are the frames of growth and of pruning, and the finished tree, each on its page."""

from collections.abc import Sequence
from dataclasses import replace
from math import floor
from typing import Any

from treeviz.base.errors import TreevizError
from treeviz.base.notes import note
from treeviz.figure.fitting import FULLEST_FIRST, TreeLayout, best_fit, tree_layouts
from treeviz.figure.pages import PAGES, Page, page_named
from treeviz.figure.scene.groups import column
from treeviz.figure.scene.marks import Box, Group, Point, Scene
from treeviz.figure.scene.text import Style
from treeviz.figure.selection import FIGURE_CARDS, NEVER, Shown, select
from treeviz.figure.steps.frame import SMALLEST_TEXT, Frame, one_line, scaled
from treeviz.figure.steps.growth import growth_frames
from treeviz.figure.steps.history import History, View
from treeviz.figure.steps.pruning import PruningLayout
from treeviz.figure.subject import Subject
from treeviz.figure.tree_subject import TreeSubject
from treeviz.options.declarations import LANGUAGES, DrawOptions
from treeviz.tree.node import Node
from treeviz.wording.method import method_in_brief, provenance, weighting
from treeviz.wording.wording import Wording

SLIDE_SIZE = 960, 540
MARGIN = 14
STATEMENT_SIZE, DETAIL_SIZE = 24, 14
_SMALLEST_SLIDE = 640, 360
_BAND, _FOOTER = 76, 18
# Every frame draws the cards again, so the work grows with the square of their number.
_MOST_CARDS = 300
# Where no page is asked for, text this small is better than a fold.
_FINE_PRINT = 7


class Slides:
    def __init__(self, subject: Subject[Node]) -> None:
        self.subject, options, say = subject, subject.options, subject.writer.say
        (self._width, self._height), self._scale = _slide_on(options["page"])
        size = self._width - 2 * MARGIN, self._height - _BAND - MARGIN - _FOOTER
        self._area = area = Page(*size, SMALLEST_TEXT, largest_scale=2)
        layout, shown = _last_figure(subject, area)
        figure, last, is_sideways = layout.finished(shown)
        self.figure = figure
        """This is the figure of the last frame."""
        history = History(shown)
        # A highlighted path or a win rate belongs to the finished tree, and so to its frame alone.
        plain: DrawOptions = {**options, "highlight": None, "case": None, "stability": False}
        top = history.grown_top
        grown = TreeSubject(top.tree, {**plain, "charts": False, "node": top.number})
        grown = grown.drawn_at(options["detail"] or "summary")
        view = _grown_view(history, grown, is_sideways, area)
        self.frames = list(growth_frames(view, grown, size, options["charts"]))
        if self.frames and top.tree.table is None:
            note("a saved tree does not keep its rows; to see them on the slides, render its table")
        self.frames += PruningLayout(history, view, grown, is_sideways, size).frames()
        picture = Group(last.width, last.height, tuple(last.painted()))
        self.frames.append(Frame(*_conclusion(history, say), picture))

    def detail(self, frame: Frame) -> str:
        say = self.subject.writer.say
        return "".join(text + say("full_stop") for text in frame.details if text).rstrip()

    def under_caption(self, frame: Frame) -> Scene:
        """Centre a frame's picture over a footer, which names the tree for a slide shown alone."""
        area, theme, say = self._area, self.subject.theme, self.subject.writer.say
        picture = scaled(frame.picture, area.scale_of(*frame.picture[:2]))
        left, top = (area.width - picture.width) / 2, (area.height - picture.height) / 2
        tree, title = self.subject.trees[0], self.subject.options["title"]
        name = say.name(tree.schema.target) if title is None else title
        facts = name, *weighting(tree, say), *method_in_brief(tree, say), *provenance(tree, say)
        text = say("comma").join(filter(None, facts))
        footer = one_line(text, Style(theme.muted), (area.width, _FOOTER), "left")
        marks = picture.at(MARGIN + left, MARGIN + top), footer.at(MARGIN, MARGIN + area.height)
        return Scene(self._width, self._height - _BAND, theme.paper, marks, scale=self._scale)

    def with_caption(self, frame: Frame) -> Scene:
        """Put a frame under a band with its caption."""
        scene, theme, width = self.under_caption(frame), self.subject.theme, self._area.width
        detail, style = self.detail(frame), Style(theme.ink, DETAIL_SIZE)
        first = "".join(style.wrap(detail, width)[:1])
        large = Style(theme.ink, STATEMENT_SIZE, bold=True)
        lines = [one_line(frame.statement, large, (width, 32), "left")]
        for line in filter(None, [first, detail.removeprefix(first).strip()]):
            lines.append(one_line(line, style, (width, 18), "left"))
        band, caption = Box(0, 0, self._width, _BAND, theme.wash), column(lines)
        below = Group(scene.width, scene.height, scene.marks).at(0, _BAND)
        marks = band, caption.at(MARGIN, (_BAND - caption.height) / 2), below
        return replace(scene, height=self._height, marks=marks)


def _conclusion(history: History, say: Wording) -> tuple[str, list[str]]:
    top, grown_top = history.top, history.grown_top
    if top.size < grown_top.size:
        statement = say("step_pruned", n=top.size, grown=grown_top.size)
        return statement, [say("step_unseen_cuts")] if history.has_unseen_cuts else []
    is_uncut = top.tree is not grown_top.tree
    return say("step_finished", n=top.size), [say("step_uncut")] if is_uncut else []


def _slide_on(name: str | None) -> tuple[Point, float]:
    """Give the size in which a slide is laid out, and the scale at which it is printed."""
    page = PAGES["slide"] if name is None else page_named(name)
    if page == PAGES["slide"]:
        return SLIDE_SIZE, 1
    width, height = map(min, page.max_size(SMALLEST_TEXT), SLIDE_SIZE)
    if width < _SMALLEST_SLIDE[0] or height < _SMALLEST_SLIDE[1]:
        raise TreevizError(
            f"the steps do not fit --page {name} with text of at least "
            f"{page.smallest_text:g} pt. Choose a larger page."
        )
    return (floor(width), floor(height)), page.scale_of(floor(width), floor(height))


def _in_each_language(subject: Subject[Node]) -> list[Subject[Node]]:
    copies = [subject.drawn_at(subject.writer.style.detail) for _ in LANGUAGES]
    for copy, lang in zip(copies, LANGUAGES, strict=True):
        copy.writer = replace(copy.writer, say=replace(copy.writer.say, lang=lang))
    return copies


class _SlideLayout(TreeLayout):
    """Cards fit only if they do in every language, so that all get the same slides."""

    def __init__(self, subject: Subject[Node], direction: str, page: Page) -> None:
        super().__init__(subject, direction, page)
        self._each = [TreeLayout(each, direction, page) for each in _in_each_language(subject)]

    def fits(self, shown: Sequence[Shown[Any]]) -> bool:
        return all(layout.fits(shown) for layout in self._each)


def _last_figure(subject: Subject[Node], area: Page) -> tuple[TreeLayout, list[Shown[Node]]]:
    options = subject.options
    details = [options["detail"]] if options["detail"] else FULLEST_FIRST
    sizes = [(detail, area) for detail in details]
    if options["page"] is None:
        # Fine print is tried only for the whole tree. If it must fold after all, the text is large.
        sizes += [(details[-1], area._replace(smallest_text=_FINE_PRINT)), sizes[-1]]
    choices = [(subject.drawn_at(detail), page) for detail, page in sizes]
    layouts = tree_layouts(choices, _SlideLayout)
    layout, shown, fits = best_fit(layouts)
    if not fits and options["page"] is not None:
        raise TreevizError(
            f"the finished tree does not fit --page {options['page']}. Choose a larger page, show "
            "less, or leave out --page to have the tree shrink."
        )
    if not fits:
        layout = next(each for each in layouts if each.subject is layout.subject)
        shown = shown or layout.subject.select()
    if len(shown) > _MOST_CARDS:
        raise TreevizError(
            f"this figure has {len(shown):,} cards, and the limit of --steps is {_MOST_CARDS}. "
            "Lower --cards or --depth, or start at a --node."
        )
    return layout, shown


def _grown_view(history: History, grown: Subject[Node], is_sideways: bool, area: Page) -> View:
    """Show as much of what pruning removes as fits, the most useful splits first."""
    if not (tops := list(history.cut_nodes.values())):
        return history.grown([])
    options, policy = grown.options, grown.policy(lacks_space=False)
    depth, languages = options["depth"], _in_each_language(grown)

    def fits(cut_subtrees: Sequence[Shown[Node]], smallest_text: float = SMALLEST_TEXT) -> bool:
        view, least = history.grown(cut_subtrees), smallest_text / grown.writer.style.small_size
        layouts = (PruningLayout(history, view, each, is_sideways, area[:2]) for each in languages)
        return all(area.scale_of(each.width, each.height) >= least for each in layouts)

    def split_priority(node: Node) -> float:
        is_too_deep = depth is not None and node.depth - grown.tops[0].depth >= depth
        return NEVER if is_too_deep else policy.split_priority(node)

    limited = replace(policy, split_priority=split_priority)
    most = min(options["cards"] or (FIGURE_CARDS if depth is None else _MOST_CARDS), _MOST_CARDS)
    most += len(tops) - len(history.kept)
    shown, may_shrink = select(tops, most, None, limited), options["page"] is None
    smallest_text = _FINE_PRINT if may_shrink else SMALLEST_TEXT
    if (may_shrink and grown.has_set_extent) or fits(shown, smallest_text):
        return history.grown(shown)
    limited = replace(limited, sharing_key=grown.sharing_key, fits=fits)
    return history.grown(select(tops, most, None, limited))
