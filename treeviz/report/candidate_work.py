"""A candidate's score is worked out in rows of its node's table, or in full, step by step."""

from collections.abc import Iterator
from functools import cached_property
from math import fsum

import numpy as np

from treeviz.base.segments import Array, Floats, Ints, groups_of
from treeviz.learn.workings import Subset, Thresholds, TriedDivisions, branches_taken, table_of
from treeviz.report.arithmetic import ID_LENGTH, Arithmetic
from treeviz.report.document import Block, Heading, Paragraph, Tabular
from treeviz.report.formulas import MOST_TERMS, ONE, Equation, abridged, joined, number, total
from treeviz.report.work_table import (
    THRESHOLD_SIDES,
    Cells,
    branch_cells,
    contents_in_a_cell,
    value_set,
)
from treeviz.table.schema import UNSEEN
from treeviz.tree.candidates import Candidate
from treeviz.tree.impurity import ENTROPY
from treeviz.tree.model import Origin
from treeviz.tree.node import Node
from treeviz.tree.ties import TOLERANCE, ranked
from treeviz.wording.id_list import id_list
from treeviz.wording.wording import Wording

_MOST_LISTED = 20
_THRESHOLDS_ACROSS = 8


class CandidateWork(Arithmetic):
    def __init__(self, node: Node, candidate: Candidate, say: Wording) -> None:
        super().__init__(say, node)
        self._node, self.candidate, self._criterion = node, candidate, node.tree.criterion
        self._at = node.tree.schema.names.index(candidate.attribute)
        self._values = node.tree.schema.attributes[self._at].values
        self._all, taken = Subset.at(node), branches_taken(node, candidate)
        self.has_unseen = UNSEEN in taken
        """Some value has no branch. Such a value is scored as missing."""
        self._known, self._unknown = self._all.take(taken >= 0), self._all.take(taken < 0)
        taken = taken[taken >= 0]
        self._branches = {taken.item(part[0]): self._known.take(part) for part in groups_of(taken)}
        self._sizes = np.array([each.weight for each in self._branches.values()])
        self._weighted_impurity = fsum(b.weight * b.impurity for b in self._branches.values())
        self._is_kept = node.is_kept and node.splits_by(candidate)
        # A kept split is a candidate even where its samples take only one branch.
        self._separates = candidate.separates and len(self._branches) > 1

    @property
    def formulas(self) -> list[str]:
        """Name the kinds of step that it takes to work out the score, if there is one."""
        needs = {
            "scores": True,
            "kept": self._is_kept,
            "missing": self._unknown,
            "threshold": self.candidate.threshold is not None,
            "division": sum(map(len, self.candidate.division or ())) > 2,
            "penalty": self.candidate.penalty,
        }
        return [name for name in needs if needs[name] and self._separates]

    @cached_property
    def alternatives(self) -> "AlternativeList | None":
        """A candidate has none if it is kept, has a branch per value, or has one value.

        Nor has a model's split that gives missing values a branch: the others are scored without.
        """
        division, threshold = self.candidate.division, self.candidate.threshold
        is_binary = all(division) if division else threshold is not None
        takes_missing = len(self._cells(self._known)) < len(self._known)
        if is_binary and not (self._is_kept or takes_missing) and self._has_two_values():
            return AlternativeList(self._node, self.candidate, self._known, self.say)
        return None

    def rows(self, note: str) -> list[Cells]:
        """Give its rows of the node's table. The first has the scores."""
        say, candidate, named = self.say, self.candidate, self._named_branches()
        rows = [branch_cells(name, subset, self) for name, subset in named]
        cells = {"attribute": say.name(candidate.attribute), "note": note}
        if not self._separates:
            cells |= {"gain": self.text(0), self._criterion.name: self.text(candidate.score)}
            has_one_branch = len(rows) == 1 and (self._values or self._is_kept)
            return [rows[0] | cells if has_one_branch else cells]
        if others := len(self._branches) - len(named):
            rows.append({"value": say("rest", n=others)})
        if self._unknown:
            rows.append(branch_cells(say("known_row"), self._known, self))
            rows.append(branch_cells(say("missing_row"), self._unknown, self) | {"impurity": ""})
        cells["penalty"] = say.measure(candidate.penalty) if candidate.penalty else ""
        rows[0] |= cells | {column: equation.cell for column, equation in self._scores().items()}
        return rows

    def in_full(self, split_name: str) -> Iterator[Block]:
        say = self.say
        yield Heading(say.name(self.candidate.attribute), level=3)
        if self._is_kept:
            kept = "kept_split" if self._node.tree.is_on_other_rows else "written_split"
            phrase = kept if self._separates else "kept_one_branch"
            yield Paragraph.of(say(phrase, candidate=split_name))
        elif not self._separates:
            yield Paragraph.of(say("known_alike" if self._has_two_values() else "one_value"))
        if not self._separates:
            return
        if self._unknown:
            phrase = "lacking_or_new" if self.has_unseen else "lacking"
            ids, counts = self._ids(self._unknown.rows), self.contents(self._known)
            yield Paragraph.of(say(phrase, ids=ids, counts=counts))
            yield Paragraph.of(self.impurity(self._known).in_full)
        if self.alternatives:
            yield from self.alternatives.in_full()
        for name, part in self._named_branches():
            lead = say("holds", samples=name, ids=self._ids(part.rows), counts=self.contents(part))
            yield Paragraph((lead, say("colon"), self.impurity(part).in_full), "item")
        if len(self._branches) > MOST_TERMS:
            yield Paragraph((say("rest", n=len(self._branches) - MOST_TERMS),), "item")
        yield from (Paragraph.of(lead, each.in_full) for lead, each in self._equations())

    def shares_of_the_missing(self) -> Iterator[Block]:
        say, node = self.say, self._node
        lacking = np.setdiff1d(self._unknown.rows, node.stopped[0])
        if len(lacking) and node.tree.is_on_other_rows:
            shares = say("comma").join(say.measure(each.share) for each in node.children)
            yield Paragraph.of(say("shared_as_before", ids=self._ids(lacking)), shares)
        elif len(lacking) and self._branches:
            sizes = [self._without_class_weights(b.rows).sum() for b in self._branches.values()]
            first, *others = abridged(self.shares(np.array(sizes)))
            fractions = joined(first, *(joined(", ", each) for each in others))
            yield Paragraph.of(say("shared_out", ids=self._ids(lacking)), fractions)

    def _equations(self) -> Iterator[tuple[str, Equation]]:
        """Give the equations that follow the branches' own, each with the words that lead to it."""
        say, sides = self.say, self._branches.values()
        if say.is_regression:
            error = total(self.weight(side.weight) * self.measure(side.impurity) for side in sides)
            yield say.lead(say("error_column")), self.equation("", error, self._weighted_impurity)
        if self.alternatives and (penalty := self.candidate.penalty):
            allowed = self.alternatives.allowed
            bits = ONE / self.weight(self._node.n_samples) * number(str(allowed)).log2()
            yield say("penalty_is", n=allowed), self.equation("", bits, penalty)
        weighted = say("weighted_impurity", impurity=say.impurity_name(self._node.tree))
        for column, equation in self._scores().items():
            words = weighted if column == "weighted" else say(self._criterion.name)
            yield "" if equation.name else say.lead(words), equation

    def _scores(self) -> dict[str, Equation]:
        """Give the equations in the order of working, by the table column that each fills."""
        candidate, known, criterion = self.candidate, self._known, self._criterion
        sides = self._branches.values()
        mean = total(self.share(s.weight, known.weight) * self.measure(s.impurity) for s in sides)
        if criterion.formula == "index" and not self._unknown:
            return {criterion.name: self.equation("", mean, candidate.score)}
        scores = {"weighted": self.equation("", mean, self._weighted_impurity / known.weight)}
        decrease = self.measure(known.impurity) - scores["weighted"].result
        if self._unknown:
            decrease = self.share(known.weight, self._all.weight) * decrease
        if criterion.formula == "index":
            index = self.measure(self._node.impurity) - decrease
            return scores | {criterion.name: self.equation("", index, candidate.score)}
        if candidate.penalty:
            decrease -= self.measure(candidate.penalty)
            decrease = decrease if candidate.gain else decrease.or_zero()
        name = "" if self.say.is_regression else "Gain"
        scores["gain"] = self.equation(name, decrease, candidate.gain)
        if criterion.formula == "ratio":
            # The samples with no value count as one more branch.
            sizes = np.append(self._sizes, self._unknown.weight)
            scores["intrinsic"] = self.equation("IV", self.entropy(sizes), ENTROPY.of(sizes))
            quotient = scores["gain"].result / scores["intrinsic"].result
            scores[criterion.name] = self.equation("Gain ratio", quotient, candidate.score)
        return scores

    def _has_two_values(self) -> bool:
        return len(np.unique(self._cells(self._all))) > 1

    def _cells(self, subset: Subset) -> Array:
        """Give the attribute's values in some samples, but for those that are missing."""
        cells = table_of(self._node.tree).column(self._at)[subset.rows]
        return np.asarray(cells[cells >= 0 if self._values else ~np.isnan(cells)])

    def _without_class_weights(self, rows: Ints) -> Floats:
        """Give the weights by which these samples are counted, and shared among branches."""
        own, weights = self._node.entries
        return weights[own.searchsorted(rows)]

    def _ids(self, rows: Ints) -> str:
        samples = self._node.tree.samples
        return id_list(samples, rows, self._without_class_weights(rows), self.say, ID_LENGTH)

    def _named_branches(self) -> list[tuple[str, Subset]]:
        """Name the branches in order, or only the heaviest if they are very many."""
        say, node, candidate = self.say, self._node, self.candidate

        def name(branch: int) -> str:
            # An imported split may also say where missing values go.
            if node.origin == Origin.IMPORTED and node.splits_by(candidate):
                return say.branch(node.child(branch))
            if candidate.division:
                return value_set(candidate.division[branch], say)
            if self._values:
                return say.name(self._values[branch])
            return f"{THRESHOLD_SIDES[branch]} {candidate.threshold_text}"

        branches = list(self._branches.items())
        heaviest = ranked(self._sizes.tolist())[:MOST_TERMS]
        return [(name(branches[at][0]), branches[at][1]) for at in sorted(heaviest)]


class AlternativeList(Arithmetic):
    """An AlternativeList has the thresholds or divisions that were tried, with their scores."""

    def __init__(self, node: Node, candidate: Candidate, known: Subset, say: Wording) -> None:
        """The `known` samples are those that have a value for the attribute."""
        super().__init__(say, node)
        self._candidate, self._known = candidate, known
        tree = node.tree
        self._is_threshold = not candidate.division
        search = Thresholds if self._is_threshold else TriedDivisions
        self._tried = tried = search(node, candidate)
        self.allowed = int(tried.is_allowed.sum())
        removed = tried.decreases * tree.class_weighted.weight.item(node.index)
        # These are the branches' weighted impurities: for numbers, the squared error.
        left = np.maximum(known.weight * known.impurity - removed, 0)
        self._heading, self._scores = say("gain"), tried.decreases
        if say.is_regression:
            self._heading, self._scores = say("error_column"), left
        elif tree.criterion.formula == "index":
            self._heading = say(tree.criterion.name)
            self._scores = node.impurity - tried.decreases
        tolerance = TOLERANCE * left.max(initial=0) or 1
        self._is_best = left <= left[tried.is_allowed].min(initial=np.inf) + tolerance
        # In steps of the tolerance, so that those that tie keep their order.
        keys = np.round(left / tolerance), ~tried.is_allowed, np.arange(len(left)) != tried.taken
        self._listed: list[int] = sorted(np.lexsort(keys)[:_MOST_LISTED].tolist())

    def in_full(self) -> Iterator[Block]:
        say, taken, value = self.say, self._tried.taken, self._candidate.threshold_text
        if len(self._listed) < 2:
            return
        yield Paragraph.of(say("sentences").join(self._introduction()))
        names = (say("threshold"), *THRESHOLD_SIDES)
        if not self._is_threshold:
            names = say("division"), say("first_set"), say("second_set")
        chosen = [row for row, at in enumerate(self._listed) if at == taken]
        rows = list(map(self._row, self._listed))
        yield Tabular((*names, self._heading, ""), rows, number_columns=[3], strong_rows=chosen)
        is_lowered = self._is_threshold and self._tried.tree.criterion.is_c45
        if is_lowered and taken is not None and self._name(taken) != value:
            yield Paragraph.of(say("lowered", midpoint=self._name(taken), value=value))

    def in_short(self) -> Iterator[Block]:
        """List only those allowed. Thresholds run across the page, and divisions down it."""
        say, allowed = self.say, [at for at in self._listed if self._tried.is_allowed[at]]
        if len(allowed) < 2:
            return
        phrase = "thresholds_of" if self._is_threshold else "divisions_of"
        headings = say(phrase, attribute=say.name(self._candidate.attribute)), self._heading
        rows = [(self._name(at), self.text(self._scores.item(at))) for at in allowed]
        if others := self.allowed - len(allowed):
            rows.append((say("more", n=others), ""))
        if not self._is_threshold:
            yield Tabular(headings, rows, number_columns=[1])
            return
        for start in range(0, len(rows), _THRESHOLDS_ACROSS):
            names, scores = zip(headings, *rows[start : start + _THRESHOLDS_ACROSS], strict=True)
            yield Tabular(names, [scores], number_columns=range(1, len(names)))

    def _introduction(self) -> Iterator[str]:
        say, tried, count = self.say, self._tried, len(self._scores)
        if isinstance(tried, TriedDivisions) and not tried.are_all:
            is_many = len(tried.tree.schema.classes) > 2
            order = "ordered_by_majority" if is_many else "ordered_by_share"
            yield say("own_order" if tried.attribute.is_ordered else order)
        yield say("midpoints" if self._is_threshold else "divisions", n=count)
        if self.allowed < count:
            yield say("least_side", n=say.weight(tried.least_side))
        if len(self._listed) < count:
            yield say("best_listed", n=len(self._listed))

    def _name(self, at: int) -> str:
        tried = self._tried
        if isinstance(tried, TriedDivisions):
            return " / ".join(value_set(values, self.say) for values in tried.sets(at))
        return tried.attribute.scale.threshold_text(
            tried.thresholds.item(at), tried.margins.item(at)
        )

    def _row(self, at: int) -> tuple[str, ...]:
        say, taken = self.say, self._tried.taken
        first = self._tried.goes_first(at, self._known.rows)
        sides = (contents_in_a_cell(self._known.take(side), self) for side in (first, ~first))
        # A raised node, or an imported model's, keeps a threshold that was chosen on other rows.
        best_is_taken = taken is not None and self._is_best[taken]
        mark = say("tie") if best_is_taken and self._is_best[at] else ""
        if not self._tried.is_allowed[at]:
            mark = say("obstacle_min-leaf")
        elif at == taken:
            mark = say("best" if best_is_taken else "chosen")
        return self._name(at), *sides, self.text(self._scores.item(at)), mark
