"""How wrong an answer is differs between predicting a class and predicting a number."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from treeviz.base.segments import Floats, Ints
from treeviz.table.table import Samples
from treeviz.tree.entries import Entries
from treeviz.tree.model import Model
from treeviz.tree.predict import class_shares


class ClassTarget(NamedTuple):
    classes: Ints

    def own_losses(self, model: Model, entries: Entries) -> Floats:
        """Give 1 for each entry whose node answers with a wrong class."""
        return (self.classes[entries.row] != model.stored.label[entries.node]).astype(float)

    def errors(self, model: Model, entries: Entries) -> Floats:
        """Give classes x entries: how far each node's shares are from its row's own class.

        Summed over the parts of a row and then squared, they add up to its Brier score.
        """
        each = np.arange(len(entries))
        errors = class_shares(model, replace(entries, row=each), weighted=True).T.copy()
        errors[self.classes[entries.row], each] -= entries.weight
        return errors

    def quality(self, mean_loss: Floats) -> Floats:
        """People read the mean loss as an accuracy."""
        return 1 - mean_loss

    def typical_loss(self, model: Model) -> float:
        """A tie between losses is judged against this size."""
        return 1


class NumericTarget(NamedTuple):
    values: Floats

    def own_losses(self, model: Model, entries: Entries) -> Floats:
        return np.square(self.values[entries.row] - model.stored.value[entries.node])

    def errors(self, model: Model, entries: Entries) -> Floats:
        return entries.weight * (model.stored.value[None, entries.node] - self.values[entries.row])

    def quality(self, mean_loss: Floats) -> Floats:
        """People read the mean loss as an RMSE."""
        return np.sqrt(np.maximum(mean_loss, 0))

    def typical_loss(self, model: Model) -> float:
        return model.training.variance.item(0)


def target_of(samples: Samples) -> ClassTarget | NumericTarget:
    if samples.targets is None:
        return ClassTarget(samples.classes)
    return NumericTarget(samples.targets)
