import subprocess
from pathlib import Path

from tests.support.paths import program


def compile_tex(engine, source):
    """The compiled page's text without its spaces, and TeX's log."""
    Path("page.tex").write_text(source, "utf-8")
    command = [program(engine), "-halt-on-error", "-interaction=nonstopmode", "page.tex"]
    done = subprocess.run(command, capture_output=True)
    log = Path("page.log").read_text("utf-8", "replace")
    assert done.returncode == 0, log[-600:]
    text = subprocess.check_output([program("pdftotext"), "page.pdf", "-"]).decode()
    return "".join(text.split()), log
