"""`diff` compares two trees or tables."""

from collections.abc import Collection, Mapping
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, Unpack

from treeviz.analyse.diff.diff import Diff
from treeviz.api.trees import (
    Source,
    grown,
    growth_for,
    open_source,
    read_source,
    refuse_table_options,
    table_of,
    tree_of,
)
from treeviz.base.errors import TreevizError
from treeviz.base.files import STANDARD_STREAM, is_path
from treeviz.base.text import visible
from treeviz.learn.algorithms import ALGORITHMS, check_combination
from treeviz.learn.learner import learn
from treeviz.options.commands import BuildOptions
from treeviz.options.learning import LearnOptions
from treeviz.options.reading import ReadOptions
from treeviz.options.resolving import only, resolve, with_keywords
from treeviz.table.sheet import Sheet
from treeviz.tree.text.syntax import is_tree_text
from treeviz.tree.tree import Tree


@with_keywords
def diff(old: Source, new: Source, **options: Unpack[BuildOptions]) -> Diff:
    """Compare two Trees, saved trees or tables. The keywords apply to each table.

    A table beside a tree is read and grown as that tree was, but for the keywords that are given.
    Beside a tree's text, it is grown once freely and once as the text says.
    """
    resolved = resolve(BuildOptions, options)
    if all(isinstance(side, str) and side == STANDARD_STREAM for side in (old, new)):
        raise TreevizError("only one side of a diff can be standard input.")
    # The learning options cannot be checked until a tree has added its own.
    reading = resolve(BuildOptions, only(ReadOptions, options))
    sides: list[Any] = [read_source(source) for source in (old, new)]
    if any(map(is_tree_text, sides)):
        before, after = _with_and_without(sides, resolved)
        return Diff(before, after, _names(old, new))
    before, after = (open_source(side, reading) for side in sides)
    if resolved["imitate"]:
        from treeviz.api.imitation import imitation

        check_combination(resolved)
        before, after = (
            side if isinstance(side, Tree) else imitation(side, resolved, source)
            for side, source in ((before, old), (after, new))
        )
    elif resolved["model"] is not None:
        from treeviz.api.models import open_model, tree_with_model

        model = open_model(resolved)
        before, after = (
            side if isinstance(side, Tree) else tree_with_model(side, model, resolved, (), source)
            for side, source in ((before, old), (after, new))
        )
    elif isinstance(before, Tree):
        if isinstance(after, Tree):
            refuse_table_options(resolved)
        else:
            after = _grown_like(before, after, options)
    elif isinstance(after, Tree):
        before = _grown_like(after, before, options)
    else:
        from treeviz.infer.alike import read_alike

        check_combination(resolved)
        before, after = (grown(table, resolved) for table in read_alike(before, after, resolved))
    return Diff(before, after, _names(old, new))


def _with_and_without(sides: list[Any], options: BuildOptions) -> list[Tree]:
    """Grow the table on one side as it is, and as the tree's text on the other side says."""
    is_text_first = is_tree_text(sides[0])
    source, text = reversed(sides) if is_text_first else sides
    sheet = open_source(source, options)
    if isinstance(sheet, Tree):
        raise TreevizError(f"{text.name} is a tree as text, so the other side must be its table.")
    table = table_of(sheet, options)
    plain = grown(table, options) if options["model"] is None else tree_of(source, options)
    trees = [plain, grown(table, {**options, "root": None}, text=text)]
    return trees[::-1] if is_text_first else trees


def _grown_like(tree: Tree, sheet: Sheet, given: Mapping[str, Any]) -> Tree:
    from treeviz.infer.alike import read_like_tree
    from treeviz.infer.new_rows import validation_table

    if tree.growth.imported_from and not only(LearnOptions, given):
        raise TreevizError(
            f"the tree was fitted by {tree.growth.imported_from}, so {sheet.name} cannot be grown "
            "in the same way. Fit a model on it too and compare the two, or choose an --algorithm."
        )
    table = read_like_tree(sheet, tree.schema, resolve(BuildOptions, given))
    options = resolve(BuildOptions, _options_like(tree, table.schema.names, given))
    was_validated = tree.growth.prune in ("pre", "post")
    if not (was_validated and options["prune"] in ("pre", "post")) or "validation" in given:
        check_combination(options)
        return grown(table, options)
    if tree.validation is None or tree.validation.sheet is None:
        raise TreevizError(
            "the tree was pruned against rows that a saved tree does not keep. Name them with "
            f"--validation FILE, or leave {sheet.name} unpruned with --prune none."
        )
    validation = validation_table(tree.validation.sheet, table.schema)
    return replace(learn(table, growth_for(table, options), validation), validation=validation)


def _names(old: Source, new: Source) -> tuple[str, str] | None:
    """The sides go by their files' names, with folders where only those tell them apart."""
    if not (is_path(old) and is_path(new)):
        return None
    was, now = Path(old), Path(new)
    parts = next((n for n in range(1, len(now.parts) + 1) if was.parts[-n:] != now.parts[-n:]), 1)
    return visible("/".join(was.parts[-parts:])), visible("/".join(now.parts[-parts:]))


def _options_like(
    tree: Tree, attributes: Collection[str], given: Mapping[str, Any]
) -> dict[str, Any]:
    """Fill in the given options from a tree's own, to grow a table of these attributes."""
    growth = tree.growth
    kept: dict[str, Any] = dict(only(LearnOptions, asdict(growth)))
    by_class = dict(zip(tree.schema.classes, growth.class_weight, strict=False))
    kept["class_weight"] = "balanced" if growth.is_balanced else by_class or None
    kept["criterion"] = None if growth.criterion == "variance" else growth.criterion
    kept["prune"] = growth.prune or "none"
    kept["prefer"] = [name for name in growth.prefer if name in attributes]
    kept["root"] = growth.root if growth.root in attributes else None
    if "algorithm" in given:
        kept |= dict.fromkeys(ALGORITHMS[growth.algorithm])
    chosen = resolve(LearnOptions, only(LearnOptions, kept | dict(given)))
    if (chosen["prune"] or ALGORITHMS[chosen["algorithm"]]["prune"]) != growth.prune:
        kept["alpha"] = kept["confidence"] = None
    if "folds" in given or "seed" in given:
        kept["alpha"] = None
    return kept | dict(given)
