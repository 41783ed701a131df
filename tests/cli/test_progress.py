import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_long_work_shows_progress_and_ctrl_c_stops_it_cleanly():
    Path("kept.svg").write_text("old")
    screen, terminal = os.openpty()
    # Waiting for standard input is work that lasts as long as the test likes.
    process = subprocess.Popen(
        [sys.executable, "-m", "treeviz", "render", "-", "-o", "kept.svg"],
        stdin=subprocess.PIPE,
        stderr=terminal,
        env=os.environ | {"TERM": "xterm"},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    shown = b""
    while b"Reading" not in shown and b"Traceback" not in shown:
        shown += os.read(screen, 4096)
    process.send_signal(signal.SIGINT)
    assert process.wait(timeout=30) == 130
    os.write(terminal, b"the end")
    while b"the end" not in shown:
        shown += os.read(screen, 4096)
    assert b"Traceback" not in shown and Path("kept.svg").read_text() == "old"
