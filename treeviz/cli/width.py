"""How wide a line of output may be."""

import shutil
import sys
from math import inf

from treeviz.base.streams import is_terminal


def line_width() -> float:
    """Lines are not wrapped for a file or a pipe, where a search expects them whole."""
    return shutil.get_terminal_size().columns if is_terminal(sys.stdout) else inf
