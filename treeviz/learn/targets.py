"""What differs between predicting a class and predicting a number."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from treeviz.base.segments import Flags, Floats, Ints, starts_of
from treeviz.learn.frontier import Frontier
from treeviz.table.table import Samples
from treeviz.tree.columns import Columns
from treeviz.tree.impurity import ENTROPY
from treeviz.tree.parts import Entries, Nodes
from treeviz.tree.predict import class_shares, likeliest
from treeviz.tree.skeleton import Skeleton


@dataclass(frozen=True, eq=False)
class Summary(Columns):
    """Of each node's targets. The fields are those of Nodes."""

    entropy: Floats
    label: Ints
    label_tied: Flags
    mean: Floats
    variance: Floats
    mixed: Flags
    is_balanced: Flags
    """Whether all its classes weigh the same."""


class Target(Protocol):
    def summary(self, frontier: Frontier) -> Summary: ...

    def deviations(self, frontier: Frontier, summary: Summary) -> Floats | None:
        """For numbers: how many standard deviations each entry lies from its node's mean."""

    def units(self, summary: Summary | Nodes) -> Floats:
        """What a score of those deviations is multiplied by at each node."""

    def own_losses(self, nodes: Nodes, entries: Entries) -> Floats:
        """For each entry, if its node answered alone: 1 for a wrong class, or the squared error."""

    def answers(self, tree: Skeleton, parts: Entries, rows: Ints) -> Floats:
        """What each run of parts adds to the answer for its row, in a form that adds up."""

    def losses(self, answers: Floats, rows: Ints) -> Floats: ...

    def quality(self, mean_loss: Floats) -> Floats:
        """As people read it: the accuracy, or the RMSE."""


def varies(samples: Samples, rows: Ints, is_known: Flags, lengths: Ints) -> Flags:
    """Whether the rows that have a value differ in their targets, in each segment."""
    targets = samples.classes if samples.targets is None else samples.targets
    values, starts = np.where(is_known, targets[rows], np.nan), np.cumsum(lengths) - lengths
    return np.fmin.reduceat(values, starts) < np.fmax.reduceat(values, starts)


def target_of(samples: Samples) -> Target:
    return Classes(samples.classes) if samples.targets is None else Numbers(samples.targets)


@dataclass(frozen=True, eq=False)
class Classes:
    classes: Ints

    def summary(self, frontier: Frontier) -> Summary:
        labels, leading = frontier.majorities()
        entropy, unused = frontier.impurities(ENTROPY), np.zeros(len(frontier))
        counts = frontier.class_counts
        return Summary(entropy, labels, leading > 1, unused, unused, counts > 1, leading == counts)

    def deviations(self, frontier: Frontier, summary: Summary) -> None:
        return None

    def units(self, summary: Summary | Nodes) -> Floats:
        return np.ones(len(summary))

    def own_losses(self, nodes: Nodes, entries: Entries) -> Floats:
        return (self.classes[entries.row] != nodes.label[entries.node]).astype(float)

    def answers(self, tree: Skeleton, parts: Entries, rows: Ints) -> Floats:
        return class_shares(tree, parts)

    def losses(self, answers: Floats, rows: Ints) -> Floats:
        return (likeliest(answers) != self.classes[rows]).astype(float)

    def quality(self, mean_loss: Floats) -> Floats:
        return 1 - mean_loss


@dataclass(frozen=True, eq=False)
class Numbers:
    values: Floats

    def summary(self, frontier: Frontier) -> Summary:
        values = self.values[frontier.rows]
        # Measuring from one of the node's own values keeps a large offset out of every sum.
        firsts = values[frontier.starts]
        values -= np.repeat(firsts, frontier.lengths)
        means = frontier.per_group(values * frontier.weights) / frontier.node_weights
        values -= np.repeat(means, frontier.lengths)
        variances = frontier.per_group(values * values * frontier.weights) / frontier.node_weights
        zeros = np.zeros(len(frontier), dtype=np.int64)
        never = zeros.astype(bool)
        return Summary(
            zeros.astype(float), zeros, never, firsts + means, variances, variances > 0, never
        )

    def deviations(self, frontier: Frontier, summary: Summary) -> Floats:
        spreads = np.sqrt(summary.variance)[frontier.nodes]
        return (self.values[frontier.rows] - summary.mean[frontier.nodes]) / spreads

    def units(self, summary: Summary | Nodes) -> Floats:
        return summary.variance

    def own_losses(self, nodes: Nodes, entries: Entries) -> Floats:
        return np.square(self.values[entries.row] - nodes.mean[entries.node])

    def answers(self, tree: Skeleton, parts: Entries, rows: Ints) -> Floats:
        errors = parts.weight * (tree.stored.mean[parts.node] - self.values[rows])
        return np.add.reduceat(errors, starts_of(parts.row))[:, None]

    def losses(self, answers: Floats, rows: Ints) -> Floats:
        return np.square(answers[:, 0])

    def quality(self, mean_loss: Floats) -> Floats:
        return np.sqrt(np.maximum(mean_loss, 0))
