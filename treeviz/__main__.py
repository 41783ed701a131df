"""The `treeviz` process. Most of a small job is starting and stopping, so both are cut short."""

import atexit
import gc
import os
import sys
from contextlib import ExitStack, suppress


def main() -> None:
    # No product of matrices here is large, and starting its threads is a third of NumPy's import.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.disable()
    # What is registered first runs last, when worker processes have been stopped and tidied up.
    last_of_all = ExitStack()
    atexit.register(last_of_all.close)
    from treeviz.cli.console import set_encodings
    from treeviz.cli.run import run

    set_encodings()
    status = run(sys.argv[1:])
    for stream in filter(None, (sys.stdout, sys.stderr)):
        with suppress(OSError):
            stream.flush()
    # Every file is closed by now, and tearing pandas down takes longer than drawing the figure.
    last_of_all.callback(os._exit, status)


if __name__ == "__main__":
    main()
