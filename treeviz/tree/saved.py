"""A tree is saved as JSON, in the format of docs/saved-format.md."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields, is_dataclass, replace
from typing import Any, TypeVar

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
from treeviz.tree.records import NONE, Coded, Records
from treeviz.tree.scores import Scores
from treeviz.tree.soundness import Damage, check_model, check_samples, check_tree, require
from treeviz.tree.splits import Divisions, Splits
from treeviz.tree.statistics import ClassWeights, Statistics
from treeviz.tree.tree import Tree

FORMAT = "treeviz-tree"
VERSION = 3
_MIGRATIONS = {1: from_format_1, 2: from_format_2}
_BYTE_ORDER_MARK = b"\xef\xbb\xbf"
_NAMED: dict[str, type[Coded]] = {"reason": Reason, "origin": Origin}
_INTEGERS = {
    *("parent", "branch", "label", "split", "reason", "origin", "source", "row", "node", "ids"),
    *("classes", "obstacle", "missing_branch", "unseen_branch", "sizes", "members", "lengths"),
    *("leaves", "replaced"),
}
# An array that holds nothing but its blank is left out.
_BLANKS = {
    **dict.fromkeys(("origin", "label", "value", "classes", "sizes", "penalty", "leaves"), 0),
    **dict.fromkeys(("source", "missing_branch", "unseen_branch", "replaced"), NONE),
    **dict.fromkeys(("threshold", "margin", "given_gain", "given_score"), np.nan),
    **dict.fromkeys(("as_raised", "as_replaced"), np.nan),
}
Record = TypeVar("Record", bound=Records)


def is_saved_tree(file: File) -> bool:
    opening = b"".join(file.content[:200].removeprefix(_BYTE_ORDER_MARK).split())
    return file.name.lower().endswith((".json", ".json.gz")) or opening.startswith(b'{"')


def to_json(tree: Tree) -> bytes:
    samples, training = tree.samples, tree.training
    ids = samples.ids if tree.schema.id_column is None else samples.ids.tolist()
    moments = {"mean": training.mean, "variance": training.variance}
    sections = {
        "format": FORMAT,
        "version": VERSION,
        "schema": asdict(tree.schema),
        "options": asdict(tree.growth),
        "nodes": _arrays(tree.stored, but="source"),
        "splits": _arrays(tree.splits, but="attribute"),
        "training": None if training is tree.observed else _arrays(training.classes) | moments,
        "samples": {"ids": ids} | _arrays(samples, but="ids"),
        "entries": _arrays(tree.entries),
        "scores": _arrays(tree.best_scores),
        "pruning": None if tree.verdicts is None else _arrays(tree.verdicts),
        "path": None if tree.cost_path is None else _arrays(tree.cost_path),
    }
    return b"".join(_lines(sections, b"")) + b"\n"


def _arrays(record: Any, but: str = "") -> dict[str, Any]:
    arrays: dict[str, Any] = {}
    for name in (field.name for field in fields(record) if field.name != but):
        value = getattr(record, name)
        if is_dataclass(value):
            arrays |= _arrays(value)
        elif value is None or not value.size or _is_blank(name, value):
            continue
        elif name in _NAMED:
            arrays[name] = np.array([*map(str, _NAMED[name]), None], dtype=object)[value].tolist()
        else:
            arrays[name] = np.ascontiguousarray(value)
    return arrays


def _is_blank(name: str, values: Array) -> bool:
    if name not in _BLANKS:
        return False
    return bool((np.isnan(values) if np.isnan(_BLANKS[name]) else values == _BLANKS[name]).all())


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
        saved = orjson.loads(file.content.removeprefix(_BYTE_ORDER_MARK))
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
    import msgspec

    schema = msgspec.convert(saved["schema"], Schema)
    growth = msgspec.convert(saved["options"], Growth)
    nodes = _Section(saved["nodes"]).record(Nodes)
    splits = _Section(saved["splits"]).splits(nodes.split[nodes.split != NONE])
    model = Model(schema, growth, nodes, splits, Statistics.blank(len(nodes)))
    check_model(model)

    samples = _Section(saved["samples"]).samples(schema)
    entries = _Section(saved["entries"]).record(Entries)
    check_samples(model, samples, entries)
    observed = _statistics(model, samples, entries)

    training, verdicts, path = (saved[name] for name in ("training", "pruning", "path"))
    tree = Tree(
        *(schema, growth, nodes, splits),
        observed if training is None else _Section(training).statistics(len(nodes)),
        *(samples, entries, observed),
        _Section(saved["scores"]).scores(model),
        None if verdicts is None else _Section(verdicts).record(Verdicts),
        None if path is None else _Section(path).record(CostPath),
    )
    check_tree(tree)
    return tree


def _statistics(model: Model, samples: Samples, entries: Entries) -> Statistics:
    """Work out each node's statistics from its samples, pooling from the bottom of the tree."""
    # Means near 0 keep all their digits for the variances.
    offset = 0 if samples.targets is None else samples.targets[0]
    centred = (
        samples if samples.targets is None else replace(samples, targets=samples.targets - offset)
    )
    own = Frontier.of(centred, entries, len(model.stored)).statistics(centred)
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


@dataclass(frozen=True)
class _Section:
    saved: Mapping[str, Any]

    def array(self, name: str, *shape: int) -> Array:
        kind = bool if name == "chosen" else np.int64 if name in _INTEGERS else float
        if 0 in shape or (name in _BLANKS and name not in self.saved):
            return np.full(shape, _BLANKS.get(name, 0), dtype=kind)
        values = self.saved[name]
        if name in _NAMED:
            codes = {None: NONE} | {str(each): each.code for each in _NAMED[name]}
            require(codes.keys() >= set(values), f"a node has an unknown {name}")
            values = [codes[each] for each in values]
        array = np.array(values, dtype=float if kind is float else None)
        require(array.shape == shape, f'"{name}" has the wrong length')
        require(array.dtype == kind, f'"{name}" has a value of the wrong type')
        return array

    def record(self, kind: type[Record]) -> Record:
        count = len(self.saved[fields(kind)[0].name])
        return kind(*(self.array(field.name, count) for field in fields(kind)))

    def divisions(self, *shape: int) -> Divisions:
        sizes = self.array("sizes", *shape)
        require(sizes >= 0, "a division has a negative size")
        return Divisions(sizes, self.array("members", int(sizes.sum())))

    def splits(self, attributes: Array) -> Splits:
        count = len(attributes)
        return Splits(
            attributes,
            self.array("threshold", count),
            self.array("margin", count),
            self.divisions(count),
            self.array("missing_branch", count),
            self.array("unseen_branch", count),
        )

    def statistics(self, count: int) -> Statistics:
        lengths = self.array("lengths", count)
        total = int(lengths.sum())
        classes = ClassWeights(lengths, self.array("label", total), self.array("weight", total))
        mean, variance = self.array("mean", count), self.array("variance", count)
        return Statistics(classes.per_node(classes.weight), mean, variance, classes)

    def samples(self, schema: Schema) -> Samples:
        import msgspec

        count = len(self.saved["ids"])
        if schema.id_column is None:
            ids = self.array("ids", count)
        else:
            ids = np.array(msgspec.convert(self.saved["ids"], list[str]), dtype=object)
        return Samples(
            ids,
            self.array("classes", count),
            self.array("weights", count),
            self.array("targets", count) if schema.is_regression else None,
            self.array("counts", count) if "counts" in self.saved else None,
        )

    def scores(self, model: Model) -> Scores:
        count = len(self.saved.get("node", ()))
        blank = model.growth.blank_scores(model.schema, count)
        names = [field.name for field in fields(Scores) if field.name != "divisions"]
        arrays: Any = {name: self.array(name, *getattr(blank, name).shape) for name in names}
        return replace(blank, **arrays, divisions=self.divisions(*blank.divisions.sizes.shape))
