"""Independent tasks, such as folds, are shared between this process and one for each other core.

Threads would gain little here, as a tree's many small NumPy steps hold the GIL.
"""

import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

from treeviz.base import progress, threads

# Work on fewer cells than this would be over before a process had started.
_WORTHWHILE_CELLS = 1_500_000
# Each process holds a tree of its own, so a larger table gets fewer of them.
_ROWS_IN_ALL_PROCESSES = 1_500_000
_IDLE_SECONDS = 60
Task = TypeVar("Task")
Result = TypeVar("Result")


@contextmanager
def started(
    work: Callable[[Task], Result], tasks: Sequence[Task], rows: int, cells: int, step: str
) -> Iterator[Callable[[], list[Result]]]:
    """Other processes start on the tasks. The function that this yields joins in, and gives all.

    `rows` is the length of the table, and `cells` the size of all the work together.
    """
    results: dict[int, Result] = {}
    waiting = enumerate(tasks)

    def take_tasks(run: Callable[[Task], Result]) -> None:
        for at, task in waiting:
            progress.report(step, len(results), len(tasks))
            results[at] = run(task)

    def finish() -> list[Result]:
        take_tasks(work)
        for feeder in feeders:
            feeder.result()
        return [results[at] for at in range(len(tasks))]

    def work_elsewhere(task: Task) -> Result:
        return pool.submit(work, task).result()

    feeders = []
    count = min(
        _spare_cores() if cells > _WORTHWHILE_CELLS else 0, _ROWS_IN_ALL_PROCESSES // rows - 1
    )
    if count < 1:
        yield finish
        return

    from concurrent.futures import ThreadPoolExecutor

    from loky import get_reusable_executor

    pool = get_reusable_executor(count, timeout=_IDLE_SECONDS, initializer=_start_worker)
    with ThreadPoolExecutor(count) as threads_that_wait, threads.on_one_core():
        try:
            with _ctrl_c_ignored():
                # The first task starts the processes.
                pool.submit(int)
            for _ in range(count):
                feeders.append(threads_that_wait.submit(take_tasks, work_elsewhere))
            yield finish
        except BaseException:
            list(waiting)
            pool.shutdown(wait=False, kill_workers=True)
            raise


def _spare_cores() -> int:
    """None are spare where the caller shares them out already, as GridSearchCV(n_jobs=...) does."""
    from multiprocessing import parent_process

    from loky import cpu_count

    is_shared = (
        parent_process() is not None or threading.current_thread() is not threading.main_thread()
    )
    return 0 if is_shared else min(cpu_count(), threads.COUNT) - 1


@contextmanager
def _ctrl_c_ignored() -> Iterator[None]:
    """A process that starts now inherits this, so Ctrl+C cannot break into its imports."""
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)


def _start_worker() -> None:
    # Ctrl+C reaches every process of a terminal, and the first stops the others.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threads.has_spare_cores.set(False)
