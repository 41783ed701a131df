"""Long work reports how far it has come, and the command line shows the latest report."""

latest: tuple[str, float, float | None] = ("Working", 0, None)


def report(step: str, done: float = 0, total: float | None = None) -> None:
    global latest
    latest = step, done, total
