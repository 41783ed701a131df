"""The worked solution."""

from typing import Unpack

from treeviz.api.keywords import with_keywords
from treeviz.api.trees import Source, tree_of
from treeviz.base import progress
from treeviz.base.errors import TreevizError
from treeviz.base.files import STANDARD_STREAM, FilePath, protect_inputs, write_files
from treeviz.options.commands import ExplainOptions
from treeviz.options.resolving import resolve
from treeviz.output.formats import format_of
from treeviz.output.latex import to_latex
from treeviz.output.markdown import to_markdown
from treeviz.output.plain import document_text
from treeviz.report.solution import solution

_WRITERS = {"txt": document_text, "md": to_markdown, "tex": to_latex}


@with_keywords
def explain(data: Source, output: FilePath | None = None, **options: Unpack[ExplainOptions]) -> str:
    """The worked solution as text, Markdown or LaTeX, also written to `output` if that is given."""
    options = resolve(ExplainOptions, options)
    write = _WRITERS[format_of(output or STANDARD_STREAM, options["format"], _WRITERS)]
    protect_inputs([data, options["validation"]], [output or STANDARD_STREAM])
    tree = tree_of(data, options)
    if tree.table is None:
        raise TreevizError(
            "explain needs the table, whose cells a saved tree does not keep. "
            "Give it the table, or see the saved tree's steps with build --trace."
        )
    progress.report("Explaining")
    text = write(solution(tree, tree.table, options))
    if output is not None:
        write_files({output: text.encode()})
    return text
