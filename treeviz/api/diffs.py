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
    note_unused_folds,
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
from treeviz.options.declarations import BuildOptions, LearnOptions, ReadOptions
from treeviz.options.option import only, resolve, with_keywords
from treeviz.table.sheet import Sheet
from treeviz.tree.text.syntax import is_tree_text
from treeviz.tree.tree import Tree


@with_keywords
def diff(old: Source, new: Source, **options: Unpack[BuildOptions]) -> Diff:
    """Compare two Trees, saved trees or tables. The keywords apply to each table.

    A table beside a tree is read and grown as that tree was, but for the keywords that are given.
    Beside a tree's text, it is grown once freely and once as the text says.
    """
    if all(isinstance(side, str) and side == STANDARD_STREAM for side in (old, new)):
        raise TreevizError("only one side of a diff can be standard input.")
    before, after = _trees([old, new], options)
    note_unused_folds(resolve(BuildOptions, options), before, after)
    return Diff(before, after, _names(old, new))


def _trees(sources: list[Source], given: BuildOptions) -> list[Tree]:
    options = resolve(BuildOptions, given)
    files: list[Any] = list(map(read_source, sources))
    if is_tree_text(files[0]):
        return _without_and_with(files[1], files[0], options)[::-1]
    if is_tree_text(files[1]):
        return _without_and_with(files[0], files[1], options)
    # The learning options cannot be checked until a tree has added its own.
    reading = resolve(BuildOptions, only(ReadOptions, given))
    sides: list[Any] = [open_source(file, reading) for file in files]
    trees = [side for side in sides if isinstance(side, Tree)]
    if len(trees) == 2:
        refuse_table_options(options)
    if options["model"] is not None or options["imitate"]:
        from treeviz.api.models import open_model, tree_with_model

        check_combination(options)
        model = open_model(options)
        return [
            side if side in trees else tree_with_model(side, model, options, source)
            for side, source in zip(sides, sources, strict=True)
        ]
    if trees:
        return [side if side in trees else _grown_like(trees[0], side, given) for side in sides]
    from treeviz.infer.alike import read_alike

    check_combination(options)
    return [grown(table, options) for table in read_alike(sides[0], sides[1], options)]


def _without_and_with(source: Any, text: Any, options: BuildOptions) -> list[Tree]:
    """Grow a table as it is, and as a tree's text says."""
    sheet = open_source(source, options)
    if isinstance(sheet, Tree):
        raise TreevizError(f"{text.name} is a tree as text, so the other side must be its table.")
    table = table_of(sheet, options)
    plain = grown(table, options) if options["model"] is None else tree_of(source, options)
    return [plain, grown(table, {**options, "root": None}, text=text)]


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
