"""A frame is a picture of one size, its caption, and the node that it is about."""

from collections.abc import Sequence
from dataclasses import replace
from math import floor
from typing import Any, NamedTuple

from treeviz.base.errors import TreevizError
from treeviz.base.notes import note
from treeviz.figure.charts.chart import Chart
from treeviz.figure.charts.layout import chart_marks
from treeviz.figure.figure import Figure
from treeviz.figure.fitting import FULLEST_FIRST, TreeLayout, best_fit, tree_layouts
from treeviz.figure.pages import PAGES, Page, page_named
from treeviz.figure.scene.marks import Box, Group, Mark, Point, Scene
from treeviz.figure.scene.text import Stack, Style
from treeviz.figure.selection import FIGURE_CARDS, NEVER, Shown, select
from treeviz.figure.steps.captions import Caption
from treeviz.figure.steps.history import History, as_grown, view_of
from treeviz.figure.steps.layout import PruningLayout
from treeviz.figure.steps.marks import SMALLEST_TEXT, one_line, scaled
from treeviz.figure.steps.panel import Panel
from treeviz.figure.steps.script import Script, Step
from treeviz.figure.steps.tree_map import TreeMap
from treeviz.figure.subject import Subject
from treeviz.figure.themes import Theme
from treeviz.figure.tree_subject import TreeSubject
from treeviz.options.drawing import LANGUAGES, DrawOptions
from treeviz.tree.tree import Node
from treeviz.wording.method import method_in_brief, provenance, weighting

# Every frame draws the cards again, so the work grows with the square of their number.
MOST_CARDS = 300
SLIDE_SIZE = 960, 540
_SMALLEST_SLIDE = 640, 360
_BAND = 76
_MARGIN = 14
_FOOTER = 18
_MAP_SHARE = 0.31
_CHART_HEIGHT = 150
_STATEMENT_SIZE, _DETAIL_SIZE = 24, 14
_DETAIL_LINE = 18
# Where no page is asked for, text this small is better than a fold.
_FINE_PRINT = 7


class Frame(NamedTuple):
    caption: Caption
    picture: Scene
    """The picture is all that is under the caption."""
    node: Node | None
    """The frame asks or answers at this node, or cuts it. One about the whole tree has none."""


class Frames(NamedTuple):
    frames: list[Frame]
    figure: Figure
    """This is the figure of the last frame."""
    theme: Theme


def frames_of(subject: Subject[Node]) -> Frames:
    options, grown_top = subject.options, as_grown(subject.tops[0])
    (width, height), scale = _slide_on(options["page"])
    area = Page(width - 2 * _MARGIN, height - _BAND - _MARGIN - _FOOTER, SMALLEST_TEXT, 2)
    layout, shown = _last_figure(subject, area)
    last, theme = layout.finished(shown), subject.theme
    # A highlighted path or a win rate belongs to the finished tree, and so to the last frame alone.
    plain: DrawOptions = {**options, "highlight": None, "case": None, "stability": False}
    grown = TreeSubject(grown_top.tree, {**plain, "charts": False, "node": grown_top.number})
    grown = grown.drawn_at(options["detail"] or "summary")
    history = History(grown_top, view_of(shown))
    script, setting = _script(history, grown, layout, area)

    footer = one_line(_footer_text(subject), Style(theme.muted, 10), area.width)

    def frame(step: Step, *marks: Mark) -> Frame:
        inside = Group(area.width, area.height, marks).at(_MARGIN, _MARGIN)
        below = footer.at(_MARGIN, _MARGIN + area.height + 2)
        picture = Scene(width, height - _BAND, theme.paper, (inside, below), scale=scale)
        return Frame(step.caption, picture, step.node)

    frames, map_width = [], _MAP_SHARE * area.width
    map_left, map_height = area.width - map_width, area.height - _CHART_HEIGHT * options["charts"]
    tree_map = TreeMap(script.grown_cards, theme, (map_width, map_height))
    for step in script.growing():
        assert step.node is not None
        panel = Panel(step.node, grown.writer, theme, (map_left - 1.5 * _MARGIN, area.height))
        marks = [panel.drawn(step.is_answered), tree_map.drawn(step).at(map_left, 0)]
        if options["charts"] and step.is_answered and step.node.split:
            chart = chart_marks(Chart(step.node, grown.writer), map_width / 1.2, theme)
            chart = scaled(chart, min(1.2, _CHART_HEIGHT / chart.height))
            marks.append(chart.at(map_left, area.height - chart.height))
        frames.append(frame(step, *marks))
        step.node.forget()
    if frames and grown_top.tree.table is None:
        note("a saved tree does not keep its rows; to see them on the slides, render its table")
    pruning = PruningLayout(script, setting)
    frames += [frame(step, _centred(pruning.drawn(step), area)) for step in script.pruning()]
    final_cards = dict(zip(history.final, last.figure.cards, strict=True))
    frames.append(frame(script.finished(final_cards), _centred(last.scene, area)))
    return Frames(frames, last.figure, theme)


def captioned(frame: Frame, theme: Theme) -> Scene:
    """Put a frame's picture under a band with its caption."""
    picture, (statement, detail) = frame.picture, frame.caption
    text, style = Stack(picture.width - 2 * _MARGIN), Style(theme.ink, _DETAIL_SIZE)
    text.line([one_line(statement, Style(theme.ink, _STATEMENT_SIZE, True), text.width)], 32)
    first = "".join(style.wrap(detail, text.width)[:1])
    for line in filter(None, [first, detail.removeprefix(first).strip()]):
        text.line([one_line(line, style, text.width)], _DETAIL_LINE)
    band = Box(0, 0, picture.width, _BAND, theme.wash)
    below = Group(picture.width, picture.height, picture.marks).at(0, _BAND)
    marks = band, text.group().at(_MARGIN, (_BAND - text.height) / 2), below
    return replace(picture, height=picture.height + _BAND, marks=marks)


def _footer_text(subject: Subject[Node]) -> str:
    """Name the tree and its weights for a slide's footer, since a slide may be shown alone."""
    tree, say, title = subject.trees[0], subject.writer.say, subject.options["title"]
    name = say.name(tree.schema.target) if title is None else title
    facts = name, *weighting(tree, say), *method_in_brief(tree, say), *provenance(tree, say)
    return say("comma").join(filter(None, facts))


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


def _centred(scene: Scene, area: Page) -> Group:
    group = Group(scene.width, scene.height, tuple(scene.painted()))
    group = scaled(group, area.scale_of(scene.width, scene.height))
    return group.at((area.width - group.width) / 2, (area.height - group.height) / 2)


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
        sizes += [(details[-1], area._replace(smallest_text=_FINE_PRINT)), sizes[-1]]
    choices = [(subject.drawn_at(detail), page) for detail, page in sizes]
    layouts = tree_layouts(choices, _SlideLayout)
    layout, shown, succeeds = best_fit(layouts)
    if not succeeds and options["page"] is not None:
        raise TreevizError(
            f"the finished tree does not fit --page {options['page']}. Choose a larger page, show "
            "less, or leave out --page to have the tree shrink."
        )
    if not succeeds:
        layout = next(each for each in layouts if each.subject is layout.subject)
        shown = shown or layout.subject.select()
    if len(shown) > MOST_CARDS:
        raise TreevizError(
            f"this figure has {len(shown):,} cards, and the limit of --steps is {MOST_CARDS}. "
            "Lower --cards or --depth, or start at a --node."
        )
    return layout, shown


def _script(
    history: History, grown: Subject[Node], setting: TreeLayout, area: Page
) -> tuple[Script, TreeLayout]:
    """Show as much of what pruning removes as fits, the most useful splits first."""
    options, tops = grown.options, [cut.before for cut in history.cuts]
    if not tops:
        return Script(history, grown, []), setting
    direction = "right" if setting.is_sideways else "down"
    setting, languages = TreeLayout(grown, direction, area), _in_each_language(grown)
    depth, cards, policy = options["depth"], options["cards"], grown.policy(is_short=False)

    def fits(cut_subtrees: Sequence[Shown[Node]], smallest_text: float = SMALLEST_TEXT) -> bool:
        layouts = (
            PruningLayout(Script(history, each, cut_subtrees), setting) for each in languages
        )
        scales = (area.scale_of(layout.width, layout.height) for layout in layouts)
        return all(scale * grown.writer.style.small_size >= smallest_text for scale in scales)

    def split_priority(node: Node) -> float:
        is_too_deep = depth is not None and node.depth - grown.tops[0].depth >= depth
        return NEVER if is_too_deep else policy.split_priority(node)

    most = min(cards or (FIGURE_CARDS if depth is None else MOST_CARDS), MOST_CARDS)
    most += len(tops) - len(history.kept)
    limited = replace(policy, split_priority=split_priority)
    shown = select(tops, most, None, limited)
    may_shrink = options["page"] is None and (grown.has_set_extent or fits(shown, _FINE_PRINT))
    if not (may_shrink or fits(shown)):
        shown = select(tops, most, None, replace(limited, sharing_key=grown.sharing_key, fits=fits))
    return Script(history, grown, shown), setting
