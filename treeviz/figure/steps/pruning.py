"""The frames of pruning show the grown tree, and then each cut, in a layout where no card moves."""

from collections.abc import Iterable, Iterator

from treeviz.figure.figure import Card, Figure
from treeviz.figure.scene.groups import gap
from treeviz.figure.scene.marks import Box, Group, Point, Scene
from treeviz.figure.scene.tree import DrawnCard, TreeArrangement
from treeviz.figure.steps.frame import Frame
from treeviz.figure.steps.history import History, NodePosition, View, is_below, parents_of
from treeviz.figure.subject import Subject
from treeviz.figure.themes import blend
from treeviz.tree.model import Reason
from treeviz.tree.node import Node
from treeviz.wording.method import alpha_text
from treeviz.wording.wording import Wording

Cards = dict[NodePosition, Card]
_HALO = 4
_VEIL_OPACITY = "99"


class PruningLayout(TreeArrangement):
    """Each position in the layout is large enough for every card that ever stands there."""

    def __init__(
        self, history: History, grown: View, subject: Subject[Node], is_sideways: bool, area: Point
    ) -> None:
        """The `subject` is the grown tree, whose cards fill every frame but the last."""

        def written(view: View) -> Cards:
            # Pruning changes the nodes' numbers.
            return {at: subject.card_for(each)._replace(number="") for at, each in view.items()}

        self._history, self._say, self._grown = history, subject.writer.say, written(grown)
        self._cuts = [(cut, written(cut.after)) for cut in history.cuts(grown)]
        versions = [self._grown, *(cards for _, cards in self._cuts)]
        positions = sorted({at for cards in versions for at in cards})
        self._indices = {position: index for index, position in enumerate(positions)}
        self._versions = [[cards[at] for cards in versions if at in cards] for at in positions]
        captions, style = subject.writer.captions(subject.trees), subject.writer.style
        figure = Figure("", (), (), captions, style, [], parents_of(positions))
        super().__init__(figure, subject.theme, is_sideways, area)

    def drawn_cards(self) -> list[DrawnCard]:
        drawn = []
        for cards in self._versions:
            space = _holding(map(self.body, cards))
            drawn.append((cards[0], space, _holding(self.label(card, space) for card in cards)))
        return drawn

    def frames(self) -> Iterator[Frame]:
        say, cards, top = self._say, self._grown, self._history.grown_top
        if self._history.top.size < top.size or self._cuts:
            method = say(f"step_{top.tree.growth.prune}")
            yield Frame(say("step_grown", n=top.size), [method], self._picture(cards))
        for (at, old, view), result in self._cuts:
            below = {each: card for each, card in cards.items() if is_below(each, at)}
            before, cards = cards, {each: cards[each] for each in cards.keys() - below} | result
            new = view[at].item
            names = {"old": say.name(old.split or ""), "new": say.name(new.split or "")}
            if new.split is None:
                fading = {each: card._replace(emphasis="former") for each, card in below.items()}
                statement = say("step_cut", attribute=names["old"], answer=say.answer(new))
                # A split is judged once those below it have been, whether or not a frame shows it.
                is_judged_late = new.reason in (Reason.POST_PRUNED, Reason.ERROR_PRUNED)
                has_inner_cuts = is_judged_late and any(child.split for child in old.children)
                details = why_pruned(new, say), say("step_pruned_below") if has_inner_cuts else ""
                yield Frame(statement, details, self._picture(cards | fading, at), new)
                continue
            assert new.verdict is not None
            now, then = say.errors(new.verdict.as_replaced, new.verdict.as_split)
            detail = say("step_errors_now", errors=now)
            yield Frame(say("step_to_raise", **names), [detail], self._picture(before, at), old)
            detail = say("step_errors_raised", before=now, after=then)
            yield Frame(say("step_raised", **names), [detail], self._picture(cards, at), new)

    def _picture(self, cards: Cards, focus: NodePosition | None = None) -> Group:
        """Draw the cards where they stand, with a halo around the focus and a veil over the cut."""
        drawn, parents, theme = {}, {position[:-1] for position in cards if position}, self.theme
        for position, card in sorted(cards.items()):
            card = card._replace(emphasis="strong") if position == focus else card
            _, space, _ = self.parts[index := self._indices[position]]
            # Branches leave from the far side of the space, so a card with any fills it.
            body = self.body(card, space[:2] if position in parents else (0, 0))
            drawn[index] = card, body, self.label(card, space)
        placed, halos, veils = self.placed(drawn), list[Box](), list[Box]()
        for (card, _, _), (body, _, branch) in zip(drawn.values(), placed, strict=True):
            if card.emphasis == "strong":
                halos.append(_around(body, _HALO, blend(theme.ink, theme.paper, 0.2)))
            elif card.emphasis == "former" and branch:
                veil = theme.paper + _VEIL_OPACITY
                veils += _around(body, _HALO, veil), _around(branch.label, 0, veil)
        scene = Scene(self.width, self.height, theme.paper, tuple(halos), placed)
        return Group(self.width, self.height, (*scene.painted(), *veils))


def validation_change(node: Node, say: Wording, is_cut: bool = False) -> str:
    assert node.verdict is not None
    as_leaf, as_split = say.qualities(node.tree, [node.verdict.as_leaf, node.verdict.as_split])
    before, after = (as_split, as_leaf) if is_cut else (as_leaf, as_split)
    return say("step_accuracy", before=before, after=after)


def why_pruned(leaf: Node, say: Wording) -> str:
    if leaf.reason == Reason.PRE_PRUNED:
        return say("step_no_better", change=validation_change(leaf, say))
    if leaf.reason == Reason.POST_PRUNED:
        return validation_change(leaf, say, is_cut=True)
    assert leaf.verdict is not None
    if leaf.reason == Reason.COST_PRUNED:
        alpha = alpha_text(leaf.tree, leaf.verdict.alpha, say)
        return say("step_weakest", n=leaf.verdict.leaves - 1, alpha=alpha)
    as_leaf, as_split = say.errors(leaf.verdict.as_leaf, leaf.verdict.as_split)
    phrase = "step_collapsed" if leaf.reason == Reason.COLLAPSED else "step_estimates"
    return say(phrase, as_leaf=as_leaf, as_split=as_split)


def _holding(groups: Iterable[Group]) -> Group:
    widths, heights = zip(*(group[:2] for group in groups), strict=True)
    return gap(max(widths), max(heights))


def _around(group: Group, reach: float, fill: str) -> Box:
    size = group.width + 2 * reach, group.height + 2 * reach
    return Box(group.x - reach, group.y - reach, *size, fill, 2 * reach)
