"""A solution ends with its tree. The work is done by then, so its cards say little."""

from treeviz.figure.fitting import best_fit, fitted, tree_layouts
from treeviz.figure.pages import page_named
from treeviz.figure.scene.marks import Scene
from treeviz.figure.tree_subject import TreeSubject
from treeviz.options.drawing import DrawOptions, ViewOptions
from treeviz.options.resolving import resolve
from treeviz.report.document import Block, Heading, Illustration
from treeviz.tree.tree import Tree

# In centimetres, as wide as the text. The first that holds the tree is taken.
_ON_PAPER = (("compact", "17x11"), ("minimal", "17x8"), ("compact", "17x22"), ("summary", "17x22"))


def ending(tree: Tree, view: ViewOptions, picture: str | None) -> list[Block]:
    subject = _subject(tree, view)
    figure = subject.figure_of(subject.select())
    return [Heading(subject.writer.say("the_tree")), Illustration(figure, picture)]


def on_screen(tree: Tree, view: ViewOptions) -> Scene:
    return fitted(_subject(tree, view)).scene


def on_paper(tree: Tree, view: ViewOptions) -> Scene:
    """Draw what was asked for if it fits, and otherwise fold the tree until it does."""
    unlimited: ViewOptions = {**view, "depth": None, "cards": None}
    choices = [(detail, page_named(size)) for detail, size in _ON_PAPER]
    layout, shown, succeeds = best_fit(tree_layouts(_subject(tree, view), choices))
    if not succeeds:
        layout, shown, succeeds = best_fit(tree_layouts(_subject(tree, unlimited), choices[-1:]))
    if succeeds:
        return layout.finished(shown).scene
    # Not even the root fits the page, as with very long names. LaTeX scales this one down.
    return on_screen(tree, {**unlimited, "depth": 1})


def _subject(tree: Tree, view: ViewOptions) -> TreeSubject:
    return TreeSubject(tree, resolve(DrawOptions, {**view, "top": None, "detail": "compact"}))
