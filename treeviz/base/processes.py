"""Independent tasks, such as folds, are shared between this process and one for each other core.

Threads would gain little here, as a tree's many small NumPy steps hold the GIL.
"""

import signal
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from operator import call
from typing import Any, TypeVar

from treeviz.base import progress, threads
from treeviz.base.errors import TreevizError

# Work on fewer cells than this would be over before a process had started.
_WORTHWHILE_CELLS = 1_500_000
# Each process holds a tree of its own, so a larger table gets fewer of them.
_ROWS_IN_ALL_PROCESSES = 1_500_000
_IDLE_SECONDS = 60
# No product of matrices here is large, and starting its threads is a third of NumPy's import.
_ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1"}
Result = TypeVar("Result")


def shared(tasks: Sequence[Callable[[], Result]], rows: int, cells: int) -> list[Result]:
    """Run the tasks, and give their results in order. The first always runs in this process.

    `rows` is the length of the table, and `cells` the size of all the work together.
    """
    results: dict[int, Result] = {}
    waiting = enumerate(tasks)
    own_tasks = chain([next(waiting)], waiting)

    def work_through(numbered: Iterable[tuple[int, Any]], run: Callable[[Any], Result]) -> None:
        try:
            for at, task in numbered:
                progress.report("Cross-validating", len(results), len(tasks))
                results[at] = run(task)
        finally:
            # After a failure, no process begins another task.
            list(waiting)

    count = _spare_cores() if cells > _WORTHWHILE_CELLS else 0
    count = min(count, len(tasks) - 1, _ROWS_IN_ALL_PROCESSES // rows - 1)
    if count < 1:
        work_through(own_tasks, call)
        return list(results.values())

    from concurrent.futures import ThreadPoolExecutor

    from loky import get_reusable_executor
    from loky.process_executor import TerminatedWorkerError

    pool = get_reusable_executor(
        count, timeout=_IDLE_SECONDS, initializer=_start_worker, env=_ONE_THREAD
    )
    with ThreadPoolExecutor(count) as feeding, threads.on_one_core():
        try:
            with _ctrl_c_ignored():
                # The first task starts the processes.
                pool.submit(int)
            feeders = [
                feeding.submit(work_through, waiting, lambda task: pool.submit(task).result())
                for _ in range(count)
            ]
            work_through(own_tasks, call)
            for feeder in feeders:
                feeder.result()
        except TerminatedWorkerError:
            raise TreevizError(
                "a process that was cross-validating was killed, most likely for lack of memory. "
                "Use fewer rows, or a smaller tree with --max-depth."
            ) from None
        except BaseException:
            pool.shutdown(wait=False, kill_workers=True)
            raise
    return [results[at] for at in range(len(tasks))]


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
