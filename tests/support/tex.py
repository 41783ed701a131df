import re
import subprocess
from pathlib import Path

import pytest

from tests.support.paths import program

# A picture that is not found is the document's fault, so only TeX's own kinds of file are here.
_LACKING = re.compile(
    r"File `[^']+\.(?:sty|cls|def|cfg|fd|ldf)' not found"
    r'|The font "[^"]+" cannot be'
    r"|Font \S+=.* not loadable"
    r"|Font \S+ at \d+ not found"
    r"|I can't find the format file"
)


def compile_tex(engine, source):
    """The compiled page's text without its spaces, and TeX's log.

    The test is skipped if this machine lacks the engine, or a package or font of the document.
    """
    Path("page.tex").write_text(source, "utf-8")
    command = [program(engine), "-halt-on-error", "-interaction=nonstopmode", "page.tex"]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace")
    if done.returncode and (lacking := _LACKING.search(done.stdout)):
        pytest.skip(f"needs more of TeX: {lacking[0]}")
    assert done.returncode == 0, done.stdout[-600:]
    text = subprocess.check_output([program("pdftotext"), "page.pdf", "-"]).decode()
    return "".join(text.split()), Path("page.log").read_text("utf-8", "replace")


def require_font(name):
    """Skip the test without a font that its document would quietly do without."""
    preamble = rf"\documentclass{{article}}\usepackage{{fontspec}}\setmainfont{{{name}}}"
    compile_tex("xelatex", preamble + r"\begin{document}a\end{document}")
