"""A report has a writer for each extension, which turns its blocks into text."""

from collections.abc import Callable, Iterable

from treeviz.output.latex import to_latex
from treeviz.output.markdown import to_markdown
from treeviz.output.plain import document_text
from treeviz.report.document import Block

REPORT_FORMATS: dict[str, Callable[[Iterable[Block]], str]] = {
    "txt": document_text,
    "md": to_markdown,
    "tex": to_latex,
}
