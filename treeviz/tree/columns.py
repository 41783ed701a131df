"""Records kept as arrays: one array for each field, and one item in it for each record."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np

NONE = -1


@dataclass(frozen=True, eq=False)
class Columns:
    """Arrays of one length, cut and joined together."""

    def __len__(self) -> int:
        return len(getattr(self, fields(self)[0].name))

    def take(self, which: Any) -> Self:
        return type(self)(*(getattr(self, field.name)[which] for field in fields(self)))

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        return cls(*(_joined([getattr(part, f.name) for part in parts]) for f in fields(cls)))


def _joined(pieces: list[Any]) -> Any:
    return np.concatenate(pieces) if isinstance(pieces[0], np.ndarray) else pieces[0].join(pieces)
