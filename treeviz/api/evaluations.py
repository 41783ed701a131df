"""`evaluate` and `stability` tell how far a tree can be trusted."""

from collections.abc import Iterator
from typing import Unpack

import numpy as np

from treeviz.analyse.evaluation import Evaluation, cross_validate, evaluate_on
from treeviz.analyse.stability import win_shares
from treeviz.api.figures import note_unused_dpi
from treeviz.api.models import open_model, tree_with_model
from treeviz.api.trees import Source, open_source, tree_of
from treeviz.base.errors import TreevizError
from treeviz.base.files import File
from treeviz.base.notes import held, warn_of_loss
from treeviz.figure.curve import curve_scene
from treeviz.figure.themes import THEMES
from treeviz.infer.new_rows import rows_to_score
from treeviz.options.declarations import BuildOptions, EvaluateOptions, PictureOptions
from treeviz.options.option import Option, changed, resolve, with_keywords
from treeviz.output.files import Paths, output_paths
from treeviz.output.graph.dot import to_dot
from treeviz.output.graph.picture import Picture
from treeviz.output.report_formats import formats_of, notebook_markdown, write_report
from treeviz.output.results_json import evaluation_json
from treeviz.report.document import Block, Medium
from treeviz.report.evaluation import evaluation_report
from treeviz.tree.node import Node
from treeviz.tree.predict import predict_rows
from treeviz.tree.tree import Tree
from treeviz.wording.wording import Wording

_DEPTH = Option("", name="depth", kind=int)


@with_keywords
def evaluate(data: Source, output: Paths = None, **options: Unpack[EvaluateOptions]) -> Evaluation:
    """Cross-validate the tree that `build` would grow, or a Tree that it has grown.

    With `model`, score that tree on these rows instead, and compare them with its training rows.
    A `model` that is a tree's text is cross-validated, with what it gives kept in every fold.
    An `output` gets the report (.pdf, .docx, .md, .tex, .txt, .json) or a curve (.svg, .png).
    With `curve`, a .pdf is that curve alone.
    """
    if hasattr(output, "shape"):
        raise TreevizError("evaluate takes one table, not X and y. Name its column with target=.")
    options = resolve(EvaluateOptions, options)
    paths = output_paths(output, options, data)
    pictures = ("svg", "png", "pdf") if options["curve"] else ("svg", "png")
    formats = formats_of(paths, options["format"], ("json", *pictures))
    if options["curve"] and not set(formats.values()) & set(pictures):
        raise TreevizError("--curve is for a picture: add -o curve.svg, .png or .pdf.")
    for option in changed(PictureOptions, options):
        if option.name != "title" and set(formats.values()) <= {"txt", "json"}:
            raise TreevizError(f"{option.flag} is for a picture: add -o report.pdf or curve.png.")
    note_unused_dpi(options, formats.values())
    if options["model"] is None or options["imitate"]:
        result = _cross_validated(tree_of(data, options, also_used=("folds", "seed")), options)
    else:
        result = _with_model(data, options)

    def report(medium: Medium) -> Iterator[Block]:
        return evaluation_report(result, options, "all" if medium == "text" else "document")

    others = {
        path: evaluation_json(result).encode() if name == "json" else _curve(result, name, options)
        for path, name in formats.items()
        if name in ("json", *pictures)
    }
    write_report(report, formats, others)
    return result


def _cross_validated(tree: Tree, options: EvaluateOptions) -> Evaluation:
    tree.refuse_if_boosted("evaluate", "it predicts nothing alone")
    if tree.table is None:
        raise TreevizError(
            "evaluate grows the tree again for each fold, so it needs the table, not a saved tree. "
            "To score a saved tree on other rows, use evaluate ROWS --model TREE."
        )
    if tree.growth.imported_from or tree.is_on_other_rows:
        raise TreevizError(
            "evaluate cannot fit this model again. Score it on other rows with "
            "evaluate(rows, model=tree), or use scikit-learn's cross_val_score."
        )
    return cross_validate(tree, options["folds"], options["seed"], options["positive"])


def _with_model(data: Source, options: EvaluateOptions) -> Evaluation:
    model, sheet = open_model(options), open_source(data, options)
    if isinstance(sheet, Tree):
        raise TreevizError("with --model, evaluate takes a table of rows, and this is a tree.")
    if isinstance(model, File):
        return _cross_validated(tree_with_model(sheet, model, options, data), options)
    rows = None
    if not isinstance(model, Tree):
        from treeviz.importers.pipelines import steps_of

        if not hasattr(steps_of(model)[-1], "tree_"):
            raise TreevizError(
                "evaluate scores one decision tree, and this model is another kind. "
                "For any model, --imitate grows one tree to score."
            )
        with held() as notes:
            model = tree_with_model(sheet, model, options, data)
            if all(map(sheet.match, model.schema.names)):
                # The rows are read again below, where those with no target are not left out.
                notes[:] = [each for each in notes if not hasattr(each, "is_loss")]
            else:
                # What a step such as PCA makes is not in the sheet, but the tree has it.
                rows = model.table
    rows = rows or rows_to_score(sheet, model.schema, options)
    result = evaluate_on(model, rows, predict_rows(model, rows), options["positive"])
    if result.is_on_training_rows:
        warn_of_loss("these are the rows that the tree grew on, so every score flatters it")
    return result


def _curve(result: Evaluation, output_format: str, options: EvaluateOptions) -> bytes:
    say = Wording.of(options, [result.tree])
    usual = "errors" if result.folds else "gains" if result.is_regression else "roc"
    scene = curve_scene(
        result, options["curve"] or usual, say, THEMES[options["theme"]], options["title"]
    )
    title = options["title"] or result.tree.schema.target
    return Picture([to_dot(scene)], output_format, title, options["dpi"]).content()


def notebook_text(result: Evaluation) -> str:
    return notebook_markdown(evaluation_report(result, resolve(EvaluateOptions, {}), "screen"))


@with_keywords
def stability(
    source: Source, depth: int | None = 0, **options: Unpack[BuildOptions]
) -> dict[int, dict[str, float]]:
    """Tell how often each candidate would win, by node number, for each split down to `depth`.

    That is its share of 100 bootstrap resamples of the node's samples. None is every depth.
    """
    options, depth = resolve(BuildOptions, options), _DEPTH.checked(depth)
    tree = tree_of(source, options, also_used=("seed",))
    splits = np.flatnonzero(tree.is_inner & (depth is None or tree.depths <= depth))
    nodes = sorted((Node(tree, at) for at in splits.tolist()), key=lambda node: node.number)
    shares = win_shares(nodes, options["seed"])
    return {node.number: each for node, each in zip(nodes, shares, strict=True)}
