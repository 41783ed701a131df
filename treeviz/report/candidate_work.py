"""A candidate's score is worked out in rows of its node's table, or in full, step by step."""

from collections.abc import Iterator
from math import fsum

import numpy as np

from treeviz.base.segments import groups_of
from treeviz.learn.workings.candidate import Subset, branches_taken, table_of
from treeviz.report.alternatives import AlternativeList
from treeviz.report.arithmetic import Arithmetic
from treeviz.report.document import Block, Heading, Paragraph
from treeviz.report.formulas import MOST_TERMS, ONE, Equation, number, total
from treeviz.report.trace import contents, ids_at
from treeviz.report.work_table import THRESHOLD_SIDES, Cells, branch_cells, value_set
from treeviz.table.schema import UNSEEN
from treeviz.tree.candidates import Candidate
from treeviz.tree.impurity import ENTROPY
from treeviz.tree.model import Origin
from treeviz.tree.ties import ranked
from treeviz.tree.tree import Node


class CandidateWork:
    def __init__(self, node: Node, candidate: Candidate, arithmetic: Arithmetic) -> None:
        self._node, self.candidate, self._arithmetic = node, candidate, arithmetic
        self._say, self._at = arithmetic.say, node.tree.schema.names.index(candidate.attribute)
        self._values = node.tree.schema.attributes[self._at].values
        self._samples, taken = Subset.at(node), branches_taken(node, candidate)
        self.has_unseen = UNSEEN in taken
        """Some value has no branch. Such a value is scored as missing."""
        self._known, self.unknown = self._samples.take(taken >= 0), self._samples.take(taken < 0)
        taken = taken[taken >= 0]
        self.branches = {taken.item(part[0]): self._known.take(part) for part in groups_of(taken)}
        self._is_kept = node.is_kept and node.splits_by(candidate)
        # A kept split is a candidate even where its samples take only one branch.
        self.separates = candidate.separates and len(self.branches) > 1

    @property
    def formulas(self) -> list[str]:
        """Name the kinds of step that it takes to work out the score, if there is one."""
        needs = {
            "scores": True,
            "kept": self._is_kept,
            "missing": self.unknown,
            "threshold": self.candidate.threshold is not None,
            "division": sum(map(len, self.candidate.division or ())) > 2,
            "penalty": self.candidate.penalty,
        }
        return [name for name in needs if needs[name] and self.separates]

    def alternatives(self) -> AlternativeList | None:
        """A candidate has none if it is kept, has a branch per value, or has one value."""
        has_others = self.candidate.threshold is not None or all(self.candidate.division or [()])
        if self._is_kept or not (has_others and self.separates):
            return None
        return AlternativeList(self._node, self.candidate, self._known, self._say)

    def rows(self, note: str) -> list[Cells]:
        """Give its rows of the node's table. The first has the scores."""
        say, arithmetic, candidate = self._say, self._arithmetic, self.candidate
        rows, named = [], self._named_branches()
        if self.separates or (len(named) == 1 and (self._values or self._is_kept)):
            rows = [branch_cells(name, subset, arithmetic) for name, subset in named]
            if others := len(self.branches) - len(named):
                rows.append({"value": say("rest", n=others)})
        scores = {
            "gain": say.measure(0),
            self._node.tree.criterion.name: say.measure(candidate.score),
        }
        if self.separates:
            scores = {column: equation.cell for column, equation in self._scores().items()}
            scores["penalty"] = say.measure(candidate.penalty) if candidate.penalty else ""
        if self.separates and self.unknown:
            rows.append(branch_cells(say("known_row"), self._known, arithmetic))
            rows.append(
                branch_cells(say("missing_row"), self.unknown, arithmetic) | {"impurity": ""}
            )
        first, *later = rows or [{}]
        return [first | scores | {"attribute": say.name(candidate.attribute), "note": note}, *later]

    def in_full(self, split_name: str) -> Iterator[Block]:
        say, tree = self._say, self._node.tree
        yield Heading(say.name(self.candidate.attribute), level=3)
        if self._is_kept:
            kept = "kept_split" if tree.is_on_other_rows else "written_split"
            yield Paragraph.of(
                say(kept if self.separates else "kept_one_branch", candidate=split_name)
            )
        elif not self.separates:
            values = table_of(tree).column(self._at)[self._known.rows]
            yield Paragraph.of(say("known_alike" if (values != values[:1]).any() else "one_value"))
        if self.separates:
            yield from self._steps()

    def _steps(self) -> Iterator[Block]:
        say, arithmetic, node = self._say, self._arithmetic, self._node
        if self.unknown:
            ids, counts = ids_at(node, self.unknown.rows, say), contents(self._known, say)
            yield Paragraph.of(
                say("lacking_or_new" if self.has_unseen else "lacking", ids=ids, counts=counts)
            )
            yield Paragraph.of(arithmetic.impurity(self._known).in_full)
        if alternatives := self.alternatives():
            yield from alternatives.in_full()
        for name, subset in self._named_branches():
            ids, counts = ids_at(node, subset.rows, say), contents(subset, say)
            lead = say("holds", samples=name, ids=ids, counts=counts)
            yield Paragraph((lead, say("colon"), arithmetic.impurity(subset).in_full), "item")
        if len(self.branches) > MOST_TERMS:
            yield Paragraph((say("rest", n=len(self.branches) - MOST_TERMS),), "item")
        if say.is_regression:
            sides = self.branches.values()
            terms = (
                arithmetic.weight(side.weight) * arithmetic.measure(side.impurity) for side in sides
            )
            error = arithmetic.equation("", total(terms), self._weighted_impurity)
            yield Paragraph.of(say("squared_error_is"), error.in_full)
        if alternatives and self.candidate.penalty:
            bits = (
                ONE / arithmetic.weight(node.n_samples) * number(str(alternatives.allowed)).log2()
            )
            penalty = arithmetic.equation("", bits, self.candidate.penalty)
            yield Paragraph.of(say("penalty_is", n=alternatives.allowed), penalty.in_full)
        leads = {"weighted": f"weighted_{node.tree.criterion.impurity}", "gain": "decrease_is"}
        for column, equation in self._scores().items():
            lead = "" if equation.name else say(leads.get(column, f"{column}_index"))
            yield Paragraph.of(lead, equation.in_full)

    @property
    def _weighted_impurity(self) -> float:
        return fsum(each.weight * each.impurity for each in self.branches.values())

    def _scores(self) -> dict[str, Equation]:
        """Give the equations in the order of working, by the table column that each fills."""
        candidate, known, criterion = self.candidate, self._known, self._node.tree.criterion
        equation, measure, share = (
            self._arithmetic.equation,
            self._arithmetic.measure,
            self._arithmetic.share,
        )
        branches = self.branches.values()
        mean = total(share(each.weight, known.weight) * measure(each.impurity) for each in branches)
        scores = {"weighted": equation("", mean, self._weighted_impurity / known.weight)}
        decrease = measure(known.impurity) - scores["weighted"].result
        if self.unknown:
            decrease = share(known.weight, self._samples.weight) * decrease
        if criterion.formula == "index":
            index = measure(self._node.impurity) - decrease if self.unknown else mean
            return (scores if self.unknown else {}) | {
                criterion.name: equation("", index, candidate.score)
            }
        if candidate.penalty:
            decrease -= measure(candidate.penalty)
            decrease = decrease if candidate.gain else decrease.or_zero()
        scores["gain"] = equation(
            "" if self._say.is_regression else "Gain", decrease, candidate.gain
        )
        if criterion.formula == "ratio":
            # The samples with no value count as one more branch.
            sizes = np.array([each.weight for each in (*branches, self.unknown)])
            scores["intrinsic"] = equation("IV", self._arithmetic.entropy(sizes), ENTROPY.of(sizes))
            quotient = scores["gain"].result / scores["intrinsic"].result
            scores[criterion.name] = equation("Gain ratio", quotient, candidate.score)
        return scores

    def _named_branches(self) -> list[tuple[str, Subset]]:
        """Name the branches in order, or only the heaviest if they are very many."""
        say, node, candidate = self._say, self._node, self.candidate

        def name(branch: int) -> str:
            # An imported split may also say where missing values go.
            if node.origin == Origin.IMPORTED and node.splits_by(candidate):
                return say.branch(node.child(branch))
            if candidate.division:
                return value_set(candidate.division[branch], say)
            if self._values:
                return say.name(self._values[branch])
            return f"{THRESHOLD_SIDES[branch]} {candidate.threshold_text}"

        branches = list(self.branches.items())
        heaviest = ranked([subset.weight for _, subset in branches])[:MOST_TERMS]
        return [(name(branches[at][0]), branches[at][1]) for at in sorted(heaviest)]
