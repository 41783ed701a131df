"""A card lists a node's candidates, with their scores and win rates."""

from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY, dataclass
from math import isnan

from treeviz.base.digits import whole_percent
from treeviz.figure.card.styles import CardStyle
from treeviz.figure.card.targets import TargetDisplay
from treeviz.figure.figure import Card, Row
from treeviz.tree.candidates import Candidate
from treeviz.tree.condition import ONLY_MISSING_ABOVE, Condition
from treeviz.tree.node import Node
from treeviz.tree.scores import Obstacle
from treeviz.tree.tree import Tree
from treeviz.wording.method import kept_phrase
from treeviz.wording.wording import Wording

_DIVISION_LENGTH = 36
WinRates = dict[int, dict[str, float]]
"""A node's number gives each attribute's win rate there."""


@dataclass(frozen=True)
class CandidateWriter:
    """A CandidateWriter words a node's candidates as the rows of its card."""

    say: Wording
    target: TargetDisplay
    style: CardStyle
    _: KW_ONLY
    top: int | None = None
    """`--top` lists this many candidates at every node, whatever the style."""
    win_rates: WinRates | None = None
    """With `--stability`, this holds the rates that are known so far."""

    @property
    def lists_leaf_candidates(self) -> bool:
        return self.top is not None or not self.style.is_drawn

    def headings(self, tree: Tree) -> tuple[str, ...]:
        return tuple(map(self.say, _columns(tree)))

    def candidate_limit(self, count: int) -> int:
        """Return the most that a card lists of so many candidates."""
        if self.top is not None:
            return self.top
        style = self.style
        return count if count <= style.all_candidates_up_to else style.best_candidates

    def listed_candidates(self, node: Node) -> tuple[list[Candidate], str]:
        """Return the candidates that a card lists, and a line about the others."""
        candidates, split, rival = node.candidates, node.split, node.rival
        if rival and rival.is_displaced:
            candidates = [rival, *candidates]
        limit = max(self.candidate_limit(len(candidates)), 2 if rival else 0)
        # A split that was given may be a weak candidate, and it must still show beside the best.
        needed = split, rival and rival.attribute
        kept = sorted(candidates, key=lambda candidate: candidate.attribute not in needed)
        hidden = kept[limit:]
        if not hidden:
            return candidates, ""
        names = {candidate.attribute for candidate in kept[:limit]}
        listed = [candidate for candidate in candidates if candidate.attribute in names]
        if not self.style.shows_losers and self.top is None:
            return listed if split else [], ""
        if tied := sum(candidate.tied for candidate in hidden):
            return listed, self.say("more_tied", n=len(hidden), tied=tied)
        if _columns(node.tree) == ("gini",):
            best = self.say.measure(min(candidate.score for candidate in hidden))
            return listed, self.say("more_gini", n=len(hidden), gini=best)
        best = self.say.score(node, max(candidate.gain for candidate in hidden))
        return listed, self.say("more_rows", n=len(hidden), gain=best)

    def with_best_unused(self, card: Card, leaf: Node) -> Card:
        """Name the attribute of a leaf's best candidate and its score, if it has any."""
        say, best = self.say, next((each for each in leaf.candidates if each.eligible), None)
        if best is None or (leaf.tree.is_boosted and not best.gain):
            return card
        name, score = say.name(best.attribute), self.scores(leaf, best)[-1]
        return card._replace(
            unused=say("best_unused", candidate=name, score=score),
            meaning=say("meaning_unused", score=self.headings(leaf.tree)[-1]),
        )

    def rows(self, node: Node, candidates: Sequence[Candidate]) -> tuple[Row, ...]:
        rival, full_bar = node.rival, node.tree.bar_gains.item(node.index) or 1

        def row(each: Candidate) -> Row:
            bar = round(min(max(node.decrease_by(each) / full_bar, 0), 1), 4)
            wins = node.splits_by(each)
            is_rival = rival is not None and rival.attribute == each.attribute and not wins
            return Row(
                self.candidate_name(each),
                self.scores(node, each),
                bar if self.style.shows_losers else None,
                self.say("best") if is_rival else self._mark(node, each),
                wins,
                each.tied or is_rival,
            )

        return tuple(map(row, candidates))

    def with_candidates(self, card: Card, node: Node) -> Card:
        listed, more_rows = self.listed_candidates(node)
        headings = self.headings(node.tree) if listed else ()
        return card._replace(headings=headings, rows=self.rows(node, listed), more_rows=more_rows)

    def with_win_rates(self, card: Card, node: Node) -> Card:
        """Add a column of win rates, and a row for the winner if the card lists none."""
        if self.win_rates is None or node.split is None or node.is_empty:
            return card
        listed, rows = self.listed_candidates(node)[0], card.rows
        if not rows:
            listed = [each for each in (node.rival, *filter(node.splits_by, listed)) if each]
            rows = tuple(Row(row.name, (), wins=row.wins) for row in self.rows(node, listed))
        # A rate is that of an attribute's best splits, so it does not go beside a worse one.
        is_displaced = node.rival and node.rival.is_displaced
        rates = (self.win_rate(node, each) for each in listed)
        rows = tuple(
            row._replace(values=(*row.values, "" if row.wins and is_displaced else rate))
            for row, rate in zip(rows, rates, strict=True)
        )
        # The heading is wider than any rate, so a card is as large before the rates are known.
        return card._replace(headings=(*card.headings, self.say("win_rate")), rows=rows)

    def win_rate(self, node: Node, candidate: Candidate) -> str:
        """Write a candidate's win rate, or a dash until it is worked out."""
        rates = (self.win_rates or {}).get(node.number)
        return "–" if rates is None else whole_percent(rates[candidate.attribute])

    def scores(self, node: Node, candidate: Candidate) -> tuple[str, ...]:
        """Return a candidate's score under each of the headings."""
        return tuple(
            self.say.score(node, candidate.gain if column == "gain" else candidate.score)
            for column in _columns(node.tree)
        )

    def _mark(self, node: Node, candidate: Candidate) -> str:
        if node.is_forced and candidate.attribute == node.split:
            return self.say("forced")
        if node.is_outscored and node.splits_by(candidate):
            return self.say(kept_phrase(node))
        if candidate.tied:
            return self.say("tie")
        return self.say(f"obstacle_{candidate.obstacle}") if candidate.obstacle else ""

    def dispute(self, node: Node) -> str:
        """Say what a node's samples would choose, if that is not its kept split or answer."""
        if rival := node.rival:
            return self.say("outscored_by", candidate=self.candidate_name(rival))
        if (majority := node.outvoted_by) is not None:
            phrase = "outweighed_by" if node.tree.growth.class_weight else "outvoted_by"
            return self.say(phrase, label=self.say.label(majority))
        return self.say("would_be_leaf") if node.is_outscored else ""

    def mark_meanings(self, rows: Iterable[Row], tree: Tree) -> list[str]:
        """Return a line for each mark on these rows that does not explain itself."""
        say, used = self.say, {row.mark for row in rows}
        min_leaf = say.weight(tree.growth.min_leaf)
        return [
            mark + say("colon") + say(f"meaning_{obstacle}", min_leaf=min_leaf)
            for obstacle in (Obstacle.LOW_GAIN, Obstacle.PENALTY, Obstacle.MIN_LEAF)
            if (mark := say(f"obstacle_{obstacle}")) in used
        ]

    def candidate_name(self, candidate: Candidate) -> str:
        if candidate.division:
            length = _DIVISION_LENGTH if self.style.shortens else None
            return self.say.division(candidate.attribute, candidate.division, length)
        name = self.say.name(candidate.attribute)
        if candidate.threshold is None or isnan(candidate.threshold):
            return name
        if candidate.threshold == ONLY_MISSING_ABOVE:
            return self.say("is_missing", attribute=name)
        test = Condition(candidate.attribute, "<=", candidate.threshold, candidate.threshold_text)
        return self.say.condition(test)


def _columns(tree: Tree) -> tuple[str, ...]:
    """Name the scores that a card lists. CART has no use for the information gain."""
    if tree.is_boosted:
        return ("gain",)
    is_cart_gini = (tree.growth.algorithm, tree.growth.criterion) == ("cart", "gini")
    return ("gini",) if is_cart_gini else tree.criterion.columns
