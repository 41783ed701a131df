"""A tree is shown alone by `build`, at the end of a solution, and atop the other reports."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from treeviz.figure.card.styles import NUMBERED, STYLES, CardStyle
from treeviz.figure.figure import Figure
from treeviz.figure.fitting import best_fit, fitted, tree_layouts
from treeviz.figure.pages import page_named
from treeviz.figure.scene.marks import Scene
from treeviz.figure.tree_subject import TreeSubject
from treeviz.learn.workings import is_pruned_leaf
from treeviz.options.declarations import DrawOptions, ViewOptions
from treeviz.options.option import only, resolve
from treeviz.report.document import Block, Heading, Illustration, Medium
from treeviz.tree.tree import Tree

TERMINAL_NODES = 2000
# A detail and a size in centimetres, as wide as the text. The first that holds the tree is taken.
_Choices = Sequence[tuple[str, str]]
_SOLUTION = (("compact", "17x11"), ("minimal", "17x8"), ("compact", "17x22"), ("summary", "17x22"))
_OVERVIEW = (("summary", "17x9"), ("summary", "17x13"))


class _Illustrated(TreeSubject):
    gives_advice = False


def terminal_figure(subject: TreeSubject) -> Figure:
    """Make the figure that `build` prints, where only `--top` lists a pruned leaf's candidates."""
    shown = subject.select(TERMINAL_NODES)
    figure = subject.figure_of(shown)
    if subject.options["top"] is not None:
        return figure
    cards = [
        card._replace(rows=()) if is_pruned_leaf(each.item) else card
        for each, card in zip(shown, figure.cards, strict=True)
    ]
    return replace(figure, cards=cards)


def ending(tree: Tree, view: ViewOptions, medium: Medium) -> list[Block]:
    """Give a solution's last section. The work is done by then, so the tree's cards say little."""
    options = resolve(DrawOptions, {**view, "top": None, "detail": "compact"})
    subject, scene = _Illustrated(tree, options), None
    if medium != "text":
        scene = _on_paper(tree, options, _SOLUTION) if medium == "paper" else fitted(subject).scene
    return [Heading(subject.writer.say("the_tree")), _illustration(subject, scene)]


def overview(tree: Tree, given: Mapping[str, object], is_numbered: bool = True) -> Illustration:
    """Draw a small tree for a lay reader, with leaf numbers if a table refers to them."""
    options = resolve(DrawOptions, {**only(DrawOptions, given), "title": "", "detail": "summary"})
    scene = _on_paper(tree, options, _OVERVIEW, NUMBERED if is_numbered else STYLES)
    return _illustration(_Illustrated(tree, options), scene)


def _illustration(subject: TreeSubject, scene: Scene | None) -> Illustration:
    say, top = subject.writer.say, subject.tops[0]
    description = say("tree_description", target=say.name(top.tree.schema.target))
    if top.split is not None:
        description += say("first_split_description", attribute=say.name(top.split))
    return Illustration(subject.figure_of(subject.select()), scene=scene, description=description)


def _on_paper(
    tree: Tree, options: DrawOptions, sizes: _Choices, styles: Mapping[str, CardStyle] = STYLES
) -> Scene:
    """Draw what was asked for if it fits, and otherwise fold the tree until it does."""
    unlimited: DrawOptions = {**options, "depth": None, "cards": None}
    for given, tried in (options, sizes), (unlimited, sizes[-1:]):
        subject = _Illustrated(tree, given)
        choices = [(subject.drawn_at(detail, styles), page_named(size)) for detail, size in tried]
        layout, shown, succeeds = best_fit(tree_layouts(choices))
        if succeeds:
            return layout.finished(shown).scene
    # Not even the root fits the page, as with very long names, so its text must shrink.
    return choices[-1][1].scaled(fitted(_Illustrated(tree, {**unlimited, "depth": 1})).scene)
