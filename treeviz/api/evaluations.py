"""`evaluate` and `stability` tell how far a tree can be trusted."""

from collections.abc import Sequence
from typing import Unpack

import orjson

from treeviz.analyse.evaluation import Evaluation, evaluate_tree
from treeviz.analyse.stability import win_shares
from treeviz.api.figures import note_unused_dpi
from treeviz.api.trees import Source, tree_of
from treeviz.base.errors import TreevizError
from treeviz.base.files import FilePath, protect_inputs, write_files
from treeviz.figure.curve import curve_scene
from treeviz.figure.themes import THEMES
from treeviz.options.commands import BuildOptions, EvaluateOptions
from treeviz.options.drawing import PictureOptions
from treeviz.options.option import Option
from treeviz.options.resolving import changed, resolve, with_keywords
from treeviz.output.files import as_paths, format_of
from treeviz.output.graph.dot import to_dot
from treeviz.output.graph.picture import Picture
from treeviz.output.report_formats import REPORT_FORMATS
from treeviz.report.evaluation import evaluation_report
from treeviz.tree.tree import Tree
from treeviz.wording.wording import Wording

_PICTURES = ("svg", "png", "pdf")
_FORMATS = (*REPORT_FORMATS, "json", *_PICTURES)
_DEPTH = Option("", name="depth", kind=int)


@with_keywords
def evaluate(
    data: Source,
    output: FilePath | Sequence[FilePath] | None = None,
    **options: Unpack[EvaluateOptions],
) -> Evaluation:
    """Cross-validate the tree that `build` would grow, or a Tree that it has grown.

    An `output` gets the report (.txt, .md, .tex, .json) or the error curve (.svg, .png, .pdf).
    """
    if hasattr(output, "shape"):
        raise TreevizError("evaluate takes one table, not X and y. Name its column with target=.")
    options, paths = resolve(EvaluateOptions, options), as_paths(output)
    formats = {path: format_of(path, options["format"], _FORMATS) for path in paths}
    if not set(formats.values()) & set(_PICTURES):
        _refuse_picture_options(options)
    note_unused_dpi(options, formats.values())
    protect_inputs([data, options["validation"], options["model"]], paths)
    tree = tree_of(data, options, also_takes=("folds", "seed"))
    _check_regrowable(tree)
    result = evaluate_tree(tree, options["folds"], options["seed"], tree.validation)
    write_files({path: written(result, name, options) for path, name in formats.items()})
    return result


def _refuse_picture_options(options: EvaluateOptions) -> None:
    for option in changed(PictureOptions, options):
        if option.name != "title":
            raise TreevizError(f"{option.flag} is for the error curve: add -o curve.svg or .png.")


def _check_regrowable(tree: Tree) -> None:
    if tree.table is None:
        raise TreevizError(
            "evaluate grows the tree again for each fold, so it needs the table, not a saved tree. "
            "To score a saved tree on other rows, use predict."
        )
    if tree.growth.imported_from:
        raise TreevizError(
            "evaluate cannot fit an imported model again. Use scikit-learn's cross_val_score."
        )


def written(result: Evaluation, output_format: str, options: EvaluateOptions) -> bytes:
    if output_format == "json":
        layout = orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE
        return orjson.dumps(result.as_dict(), option=layout)
    say = Wording.of(options, [result.tree])
    if output_format in REPORT_FORMATS:
        report = evaluation_report(result, say, options["title"])
        return REPORT_FORMATS[output_format](report).encode()
    scene = curve_scene(result, say, THEMES[options["theme"]], options["title"])
    title = options["title"] or result.tree.schema.target
    return Picture([to_dot(scene)], output_format, title, options["dpi"]).content()


def notebook_text(result: Evaluation) -> str:
    return written(result, "md", resolve(EvaluateOptions, {})).decode()


@with_keywords
def stability(
    tree: Source, depth: int | None = 0, **options: Unpack[BuildOptions]
) -> dict[int, dict[str, float]]:
    """Tell how often each candidate would win, by node number, for each split down to `depth`.

    That is its share of 100 bootstrap resamples of the node's samples. None is every depth.
    """
    options, depth = resolve(BuildOptions, options), _DEPTH.checked(depth)
    nodes, waiting = [], [tree_of(tree, options, also_takes=("seed",)).root]
    while waiting:
        if (node := waiting.pop()).split is not None:
            nodes.append(node)
            waiting += [] if node.depth == depth else reversed(node.children)
    shares = win_shares(nodes, options["seed"])
    return {node.number: each for node, each in zip(nodes, shares, strict=True)}
