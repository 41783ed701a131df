"""How wrong an answer is, which differs between predicting a class and predicting a number."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from treeviz.base.segments import Floats, Ints, starts_of
from treeviz.table.table import Samples
from treeviz.tree.entries import Entries
from treeviz.tree.model import Model
from treeviz.tree.predict import class_shares


class Target(Protocol):
    def own_losses(self, model: Model, entries: Entries) -> Floats:
        """For each entry, if its node answered alone: 1 for a wrong class, or the squared error."""

    def answers(self, model: Model, parts: Entries, rows: Ints) -> Floats:
        """What each run of parts adds to the answer for its row, in a form that adds up."""

    def losses(self, answers: Floats, rows: Ints) -> Floats:
        """The squared error of each row's number, or of its class shares (the Brier score)."""

    def quality(self, mean_loss: Floats) -> Floats:
        """The mean loss as people read it: the accuracy, or the RMSE."""

    def typical_loss(self, model: Model) -> float:
        """The size that a tie between losses is judged against."""


def target_of(samples: Samples) -> Target:
    return Classes(samples.classes) if samples.targets is None else Numbers(samples.targets)


@dataclass(frozen=True, eq=False)
class Classes:
    classes: Ints

    def own_losses(self, model: Model, entries: Entries) -> Floats:
        return (self.classes[entries.row] != model.stored.label[entries.node]).astype(float)

    def answers(self, model: Model, parts: Entries, rows: Ints) -> Floats:
        return class_shares(model, parts, weighted=True)

    def losses(self, answers: Floats, rows: Ints) -> Floats:
        errors = answers.copy()
        errors[np.arange(len(rows)), self.classes[rows]] -= 1
        return np.square(errors).sum(axis=1)

    def quality(self, mean_loss: Floats) -> Floats:
        return 1 - mean_loss

    def typical_loss(self, model: Model) -> float:
        return 1


@dataclass(frozen=True, eq=False)
class Numbers:
    values: Floats

    def own_losses(self, model: Model, entries: Entries) -> Floats:
        return np.square(self.values[entries.row] - model.stored.value[entries.node])

    def answers(self, model: Model, parts: Entries, rows: Ints) -> Floats:
        errors = parts.weight * (model.stored.value[parts.node] - self.values[rows])
        return np.add.reduceat(errors, starts_of(parts.row))[:, None]

    def losses(self, answers: Floats, rows: Ints) -> Floats:
        return np.square(answers[:, 0])

    def quality(self, mean_loss: Floats) -> Floats:
        return np.sqrt(np.maximum(mean_loss, 0))

    def typical_loss(self, model: Model) -> float:
        return model.training.variance.item(0)
