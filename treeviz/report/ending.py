"""The tree that a solution ends with. Its work is done by then, so its cards say little."""

from contextlib import suppress

from treeviz.base.errors import TreevizError
from treeviz.figure.fitting import fitted
from treeviz.figure.scene.marks import Scene
from treeviz.figure.tree_subject import TreeSubject
from treeviz.options.drawing import DrawOptions, ViewOptions
from treeviz.options.resolving import resolve
from treeviz.report.document import Block, Heading, Illustration
from treeviz.tree.tree import Tree

# In centimetres, as wide as the text. The first that holds the tree is taken.
_ON_PAPER = (("compact", "17x11"), ("minimal", "17x8"), ("compact", "17x22"), ("summary", "17x22"))


def ending(tree: Tree, view: ViewOptions, picture: str | None) -> list[Block]:
    subject = _subject(tree, view, "compact")
    figure = subject.figure_of(subject.select())
    return [Heading(subject.writer.say("the_tree")), Illustration(figure, picture)]


def on_screen(tree: Tree, view: ViewOptions) -> Scene:
    return fitted(_subject(tree, view, "compact")).scene


def on_paper(tree: Tree, view: ViewOptions) -> Scene:
    """Whole if it can be, and otherwise folded."""
    whole: ViewOptions = {**view, "depth": None, "cards": None}
    for detail, page in _ON_PAPER:
        subject = _subject(tree, view, detail, page)
        with suppress(TreevizError):
            figure, scene, _ = fitted(subject)
            if subject.has_set_extent or not figure.is_folded:
                return scene
    with suppress(TreevizError):
        return fitted(_subject(tree, whole, *_ON_PAPER[-1])).scene
    # Not even the root fits the page, as with very long names. LaTeX scales this one down.
    return on_screen(tree, {**whole, "depth": 1})


def _subject(tree: Tree, view: ViewOptions, detail: str, page: str | None = None) -> TreeSubject:
    drawing = {**view, "top": None, "detail": detail, "page": page}
    return TreeSubject(tree, resolve(DrawOptions, drawing))
