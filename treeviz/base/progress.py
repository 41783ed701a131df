"""Long work reports how far it has come. The command line listens; by default nobody does."""

from collections.abc import Callable
from contextvars import ContextVar

Listener = Callable[[str, float, float | None], None]
listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


def report(step: str, done: float = 0, total: float | None = None) -> None:
    if listen := listener.get():
        listen(step, done, total)
