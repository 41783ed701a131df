"""A tree is saved as JSON, in the format of docs/saved-format.md."""

from codecs import BOM_UTF8
from collections.abc import Mapping
from dataclasses import asdict, fields, is_dataclass, replace
from typing import Any, NamedTuple, TypeVar

import msgspec
import numpy as np
import orjson

from treeviz.base.errors import TreevizError
from treeviz.base.files import File
from treeviz.base.segments import Array
from treeviz.table.schema import Schema
from treeviz.table.table import Samples
from treeviz.tree.entries import Entries, Frontier
from treeviz.tree.growth import Growth
from treeviz.tree.migration import from_format_1, from_format_2
from treeviz.tree.model import Model, Nodes, Origin, Reason
from treeviz.tree.pruning import CostPath, Verdicts
from treeviz.tree.records import NONE, Coded
from treeviz.tree.scores import Obstacle, Scores
from treeviz.tree.soundness import Damage, check_model, check_samples, check_tree, require
from treeviz.tree.splits import Divisions, Splits
from treeviz.tree.statistics import ClassWeights, Statistics
from treeviz.tree.tree import Tree

FORMAT = "treeviz-tree"
VERSION = 3
_MIGRATIONS = {1: from_format_1, 2: from_format_2}
Record = TypeVar("Record")


class _ArrayKind(NamedTuple):
    """This says what an array may hold. One that holds nothing but its blank is left out."""

    dtype: type
    blank: float
    least: float
    most: float = np.inf


_ARRAYS = {
    _ArrayKind(
        np.int64, 0, 0
    ): "branch origin label ids classes row node sizes members lengths leaves",
    _ArrayKind(np.int64, NONE, NONE): "parent split reason source missing_branch replaced",
    _ArrayKind(np.int64, NONE, NONE, 1): "unseen_branch",
    _ArrayKind(np.int64, NONE, NONE, len(Obstacle) - 1): "obstacle",
    _ArrayKind(bool, False, False): "chosen",
    _ArrayKind(float, 0, 0): "share weight variance penalty alpha impurity",
    _ArrayKind(float, 0, 1e-100, 2e100): "weights counts",
    _ArrayKind(float, 0, -2e100, 2e100): "value targets mean",
    _ArrayKind(float, np.nan, -np.inf): "threshold margin gain score given_gain given_score "
    "as_leaf as_split as_raised as_replaced error standard_error",
}
_KINDS = {name: kind for kind, names in _ARRAYS.items() for name in names.split()}
# A section's first array gives its length, so it is written even if it is blank.
_FIRSTS = {"parent", "ids", "row", "node", "as_leaf", "alpha"}
_NAMED: dict[str, type[Coded]] = {"reason": Reason, "origin": Origin}


def to_json(tree: Tree) -> bytes:
    sections = {
        "format": FORMAT,
        "version": VERSION,
        "schema": asdict(tree.schema),
        "options": asdict(tree.growth),
        "nodes": _arrays(tree.stored, but="source"),
        "splits": _arrays(tree.splits, but="attribute"),
        "training": _arrays(tree.training, but="weight") if tree.is_on_other_rows else None,
        "samples": _arrays(tree.samples),
        "entries": _arrays(tree.entries),
        "scores": _arrays(tree.best_scores),
        "pruning": None if tree.verdicts is None else _arrays(tree.verdicts),
        "path": None if tree.cost_path is None else _arrays(tree.cost_path),
    }
    return b"".join(_lines(sections, b"")) + b"\n"


def _arrays(record: Any, but: str = "") -> dict[str, Any]:
    arrays: dict[str, Any] = {}
    for name in (field.name for field in fields(record) if field.name != but):
        values = getattr(record, name)
        if is_dataclass(values):
            arrays |= _arrays(values)
        elif values is None or (name not in _FIRSTS and _is_blank(name, values).all()):
            continue
        elif name in _NAMED:
            arrays[name] = np.array([*map(str, _NAMED[name]), None], dtype=object)[values].tolist()
        else:
            is_text = values.dtype.kind not in "biuf"
            arrays[name] = values.tolist() if is_text else np.ascontiguousarray(values)
    return arrays


def _is_blank(name: str, values: Array) -> Array:
    blank = _KINDS[name].blank
    return np.isnan(values) if np.isnan(blank) else values == blank


def _lines(value: object, indent: bytes) -> list[bytes]:
    """Each key and each array has one line, so that the file reads and diffs well."""
    if not isinstance(value, dict):
        return [orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY)]
    pieces = [b"{"]
    for at, (key, item) in enumerate(value.items()):
        pieces += [b",\n" if at else b"\n", indent, b'  "%b": ' % key.encode()]
        pieces += _lines(item, indent + b"  ")
    return [*pieces, b"\n", indent, b"}"]


def from_json(file: File) -> Tree:
    try:
        saved = orjson.loads(file.content.removeprefix(BOM_UTF8))
    except orjson.JSONDecodeError as error:
        raise TreevizError(
            f"{file.name} is not a saved tree, or is damaged: bad JSON at line {error.lineno}."
        ) from None
    if not isinstance(saved, dict) or saved.get("format") != FORMAT:
        raise TreevizError(f"{file.name} is JSON, but not a tree saved by treeviz.")
    version = saved.get("version")
    if isinstance(version, int) and version > VERSION:
        raise TreevizError(
            f"{file.name} was saved by a newer treeviz, in format {version}; "
            f"this one reads up to {VERSION}. Upgrade treeviz."
        )
    try:
        require(version in (*_MIGRATIONS, VERSION), "its version is unknown")
        for older in range(saved["version"], VERSION):
            saved = _MIGRATIONS[older](saved)
        with np.errstate(all="ignore"):
            return _tree(saved)
    except Damage as damage:
        fault = str(damage)
    except KeyError as key:
        fault = f"it lacks {key}"
    except (TypeError, ValueError, OverflowError, IndexError, AttributeError):
        fault = "a value has the wrong type"
    raise TreevizError(f"{file.name} is damaged: {fault}. Build it again from its table.")


def _tree(saved: Mapping[str, Any]) -> Tree:
    schema = msgspec.convert(saved["schema"], Schema)
    growth = msgspec.convert(saved["options"], Growth)
    nodes = _record(saved["nodes"], Nodes)
    attribute = nodes.split[nodes.split != NONE]
    divisions = _divisions(saved["splits"], len(attribute))
    splits = _record(saved["splits"], Splits, attribute=attribute, divisions=divisions)
    model = Model(schema, growth, nodes, splits, Statistics.blank(len(nodes)))
    check_model(model)

    known: dict[str, Any] = {} if schema.is_regression else {"targets": None}
    if "counts" not in saved["samples"]:
        known["counts"] = None
    if schema.id_column is not None:
        known["ids"] = np.array(msgspec.convert(saved["samples"]["ids"], list[str]), dtype=object)
    samples = _record(saved["samples"], Samples, **known)
    entries = _record(saved["entries"], Entries)
    check_samples(model, samples, entries)

    observed = _pooled_statistics(model, samples, entries)
    training = observed if saved["training"] is None else _statistics(saved["training"], len(nodes))
    verdicts = None if saved["pruning"] is None else _record(saved["pruning"], Verdicts)
    path = None if saved["path"] is None else _record(saved["path"], CostPath)
    rows = samples, entries, observed, _scores(saved["scores"], model)
    tree = Tree(schema, growth, nodes, splits, training, *rows, verdicts, path)
    check_tree(tree)
    return tree


def _array(section: Mapping[str, Any], name: str, *shape: int) -> Array:
    kind = _KINDS[name]
    if 0 in shape or name not in section:
        array: Array = np.full(shape, kind.blank, dtype=kind.dtype)
    elif name in _NAMED:
        codes = {None: NONE} | {str(each): each.code for each in _NAMED[name]}
        require(codes.keys() >= set(section[name]), f"a node has an unknown {name}")
        array = np.array([codes[each] for each in section[name]])
    else:
        array = np.array(section[name], dtype=float if kind.dtype is float else None)
    require(array.shape == shape, f'"{name}" has the wrong length')
    require(array.dtype == kind.dtype, f'"{name}" has a value of the wrong type')
    if not np.isnan(kind.blank):
        require((kind.least <= array) & (array <= kind.most), f'"{name}" is out of range')
    return array


def _record(section: Mapping[str, Any], kind: type[Record], **known: Any) -> Record:
    """Read the fields that are not known. All have the length of the first."""
    names = [field.name for field in fields(kind)]  # type: ignore[arg-type]
    count = len(known[names[0]] if names[0] in known else section[names[0]])
    return kind(*(known[name] if name in known else _array(section, name, count) for name in names))


def _divisions(section: Mapping[str, Any], *shape: int) -> Divisions:
    sizes = _array(section, "sizes", *shape)
    require("members" in section or sizes <= 1, '"members" has the wrong length')
    return Divisions(sizes, _array(section, "members", sizes.sum()))


def _scores(section: Mapping[str, Any], model: Model) -> Scores:
    blank = model.growth.blank_scores(model.schema, len(section["node"]))
    names = [field.name for field in fields(Scores) if field.name != "divisions"]
    arrays = {name: _array(section, name, *getattr(blank, name).shape) for name in names}
    return Scores(**arrays, divisions=_divisions(section, *blank.divisions.sizes.shape))


def _statistics(section: Mapping[str, Any], count: int) -> Statistics:
    lengths, total = _array(section, "lengths", count), len(section["weight"])
    require(lengths.sum() == total, '"weight" has the wrong length')
    classes = ClassWeights(lengths, *(_array(section, name, total) for name in ("label", "weight")))
    return _record(section, Statistics, weight=classes.total(classes.weight), classes=classes)


def _pooled_statistics(model: Model, samples: Samples, entries: Entries) -> Statistics:
    """Work out each node's statistics from its samples, pooling from the bottom of the tree."""
    # Means near 0 keep all their digits for the variances.
    offset = 0 if samples.targets is None else samples.targets[0]
    if samples.targets is not None:
        samples = replace(samples, targets=samples.targets - offset)
    own = Frontier.of(samples, entries, len(model.stored)).statistics(samples)
    levels, parents = [own[model.levels[-1]]], model.stored.parent
    for level, below in zip(model.levels[-2::-1], model.levels[:0:-1], strict=True):
        count = level.stop - level.start
        groups = np.append(np.arange(count), parents[below] - level.start)
        levels.append(Statistics.join([own[level], levels[-1]]).pooled(groups, count))
    statistics = Statistics.join(levels[::-1])
    mean = statistics.mean + offset
    # An answer that is the mean was worked out in another order, and its last digits stand.
    is_answer = np.abs(mean - model.stored.value) <= 1e-12 * (np.abs(mean) + abs(offset))
    return replace(statistics, mean=np.where(is_answer, model.stored.value, mean))
