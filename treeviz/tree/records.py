"""Records are kept as arrays: one array for each field, and one item in it for each record."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import Any, Self

import numpy as np

NONE = -1


@dataclass(frozen=True, eq=False)
class Records:
    """These arrays have one length, and are cut and joined together."""

    def __len__(self) -> int:
        return len(getattr(self, next(iter(self.__dataclass_fields__))))

    def take(self, which: Any) -> Self:
        if isinstance(which, np.ndarray) and which.dtype == bool:
            # NumPy follows indices several times faster than flags.
            which = np.flatnonzero(which)
        return type(self)(*(getattr(self, name)[which] for name in self.__dataclass_fields__))

    __getitem__ = take

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        names = cls.__dataclass_fields__
        return cls(*(_joined([getattr(part, name) for part in parts]) for name in names))


def _joined(pieces: list[Any]) -> Any:
    return np.concatenate(pieces) if isinstance(pieces[0], np.ndarray) else pieces[0].join(pieces)


class Coded(StrEnum):
    """This is a choice of names, which arrays hold as 0, 1, 2 and so on."""

    @cached_property
    def code(self) -> int:
        return list(type(self)).index(self)

    @classmethod
    def of(cls, code: int) -> Self | None:
        return None if code == NONE else cls[cls._member_names_[code]]
