"""The saved JSON format, described in docs/saved-format.md."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields, replace
from typing import Any

import numpy as np
import orjson

from treeviz.base.errors import TreevizError
from treeviz.base.files import File
from treeviz.base.segments import Array
from treeviz.table.schema import Schema
from treeviz.table.table import Samples
from treeviz.tree.columns import NONE, Columns
from treeviz.tree.divisions import Divisions
from treeviz.tree.growth import Growth
from treeviz.tree.migration import from_format_1, from_format_2
from treeviz.tree.parts import REASONS, CostPath, Entries, Nodes, Scores, Verdicts
from treeviz.tree.soundness import Damage, check_sound, require
from treeviz.tree.splits import Splits
from treeviz.tree.tree import Tree

FORMAT = "treeviz-tree"
VERSION = 3
_BYTE_ORDER_MARK = b"\xef\xbb\xbf"
_REASON_NAMES = np.array([*map(str, REASONS), None], dtype=object)
_INTEGERS = {
    *("parent", "branch", "label", "split", "reason", "row", "node", "classes", "obstacle"),
    *("missing_branch", "unseen_branch", "sizes", "members", "leaves", "replaced"),
}
_FLAGS = {"label_tied", "mixed", "chosen"}


def is_saved_tree(file: File) -> bool:
    opening = b"".join(file.content[:200].removeprefix(_BYTE_ORDER_MARK).split())
    return file.name.lower().endswith((".json", ".json.gz")) or opening.startswith(b'{"')


def _unused(schema: Schema, growth: Growth) -> set[str]:
    """The arrays that this kind of tree leaves out."""
    is_regression, criterion = schema.is_regression, growth.scoring
    uses = {
        ("classes", "entropy", "label", "label_tied"): not is_regression,
        ("targets", "mean", "variance"): is_regression,
        ("score",): len(criterion.columns) > 1,
        ("threshold", "margin"): schema.is_numeric.any(),
        ("penalty",): criterion.is_corrected,
        ("sizes", "members"): growth.splits == "binary",
        ("unseen_branch",): growth.splits == "binary" and growth.imported_from,
        ("as_raised", "replaced", "as_replaced"): growth.prune == "errors",
        ("leaves",): growth.prune == "cost",
    }
    return {name for names, is_used in uses.items() if not is_used for name in names}


def to_json(tree: Tree) -> bytes:
    samples, unused = tree.samples, _unused(tree.schema, tree.growth)
    ids = samples.ids if tree.schema.id_column is None else samples.ids.tolist()
    reasons = _REASON_NAMES[tree.stored.reason].tolist()
    sections = {
        "format": FORMAT,
        "version": VERSION,
        "schema": asdict(tree.schema),
        "options": asdict(tree.growth),
        "samples": _arrays(samples, unused) | {"ids": ids},
        "nodes": _arrays(tree.stored, unused) | {"reason": reasons},
        "splits": _arrays(tree.splits, {*unused, "attribute"}),
        "scores": _arrays(tree.scores, unused),
        "entries": _arrays(tree.leaf_entries, unused),
        "pruning": None if tree.verdicts is None else _arrays(tree.verdicts, unused),
        "path": None if tree.cost_path is None else _arrays(tree.cost_path, set()),
    }
    return b"".join(_lines(sections, b"")) + b"\n"


def _arrays(record: Columns | Samples | Divisions, unused: set[str]) -> dict[str, Any]:
    arrays: dict[str, Any] = {}
    for field in fields(record):
        value = getattr(record, field.name)
        if isinstance(value, Divisions):
            arrays |= _arrays(value, unused)
        elif field.name not in unused and value is not None:
            arrays[field.name] = np.ascontiguousarray(value)
    return arrays


def _lines(value: object, indent: bytes) -> list[bytes]:
    """A key per line and each array on one, so that the file reads and diffs well."""
    if not isinstance(value, dict):
        return [orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY)]
    pieces = [b"{"]
    for place, (key, item) in enumerate(value.items()):
        pieces += [b",\n" if place else b"\n", indent, b'  "%b": ' % key.encode()]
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
        require(version in (1, 2, VERSION), "its version is unknown")
        saved = from_format_1(saved) if version == 1 else saved
        tree = _tree(from_format_2(saved) if version != VERSION else saved)
        check_sound(tree)
    except Damage as damage:
        fault = str(damage)
    except KeyError as key:
        fault = f"it lacks {key}"
    except (TypeError, ValueError, OverflowError, IndexError, AttributeError):
        fault = "a value has the wrong type"
    else:
        return tree
    raise TreevizError(f"{file.name} is damaged: {fault}. Build it again from its table.")


def _tree(saved: Mapping[str, Any]) -> Tree:
    import msgspec

    schema = msgspec.convert(saved["schema"], Schema)
    growth = msgspec.convert(saved["options"], Growth)
    require(len(schema.attributes) > 0, "it has no attributes")
    require(schema.is_regression == (growth.criterion == "variance"), "its criterion is wrong")
    unused = _unused(schema, growth)

    def section(name: str) -> _Section:
        return _Section(saved[name], unused)

    codes: dict[object, int] = {None: NONE} | {str(reason): reason.code for reason in REASONS}
    reasons = saved["nodes"]["reason"]
    require(codes.keys() >= set(reasons), "a leaf has an unknown reason")
    nodes = saved["nodes"] | {"reason": [codes[name] for name in reasons]}
    stored = _Section(nodes, unused).columns(Nodes)
    ids = saved["samples"]["ids"]
    if schema.id_column is not None:
        ids = np.array(msgspec.convert(ids, list[str]), dtype=object)
    return Tree(
        schema,
        growth,
        stored,
        _splits(section("splits"), stored),
        _samples(section("samples"), ids, schema),
        _scores(section("scores"), int(stored.mixed.sum()), schema),
        section("entries").columns(Entries),
        None if saved["pruning"] is None else _verdicts(section("pruning")),
        None if saved["path"] is None else section("path").columns(CostPath),
    )


@dataclass(frozen=True)
class _Section:
    saved: Mapping[str, Any]
    unused: set[str]

    def array(self, name: str, *shape: int, blank: float = 0) -> Array:
        kind = _kind_of(name)
        if name in self.unused:
            return np.full(shape, blank, dtype=kind)
        return _array(name, self.saved[name], kind, shape)

    def columns(self, record: Any) -> Any:
        count = len(self.saved[fields(record)[0].name])
        return record(*(self.array(field.name, count) for field in fields(record)))

    def table(self, name: str, rows: int, width: int) -> Array:
        return self.array(name, rows, 0 if name in self.unused else width)

    def divisions(self, sizes: Array) -> Divisions:
        require(sizes >= 0, "a division has a negative size")
        return Divisions(sizes, self.array("members", int(sizes.sum())))


def _samples(section: _Section, ids: Any, schema: Schema) -> Samples:
    count = len(ids)
    return Samples(
        ids if isinstance(ids, np.ndarray) else _array("ids", ids, np.int64, (count,)),
        section.array("classes", count),
        section.array("weights", count),
        section.array("targets", count) if schema.is_regression else None,
        section.array("counts", count) if "counts" in section.saved else None,
    )


def _splits(section: _Section, nodes: Nodes) -> Splits:
    attributes = nodes.split[nodes.split != NONE]
    count = len(attributes)
    return Splits(
        attributes,
        section.array("threshold", count, blank=np.nan),
        section.array("margin", count, blank=np.nan),
        section.divisions(section.array("sizes", count)),
        section.array("missing_branch", count),
        section.array("unseen_branch", count, blank=NONE),
    )


def _scores(section: _Section, rows: int, schema: Schema) -> Scores:
    width, numeric = len(schema.attributes), int(schema.is_numeric.sum())
    return Scores(
        **{name: section.table(name, rows, width) for name in ("gain", "score", "obstacle")},
        **{name: section.table(name, rows, numeric) for name in ("threshold", "margin", "penalty")},
        divisions=section.divisions(section.table("sizes", rows, width - numeric)),
    )


def _verdicts(section: _Section) -> Verdicts:
    verdicts = section.columns(Verdicts)
    blank = Verdicts.blank(len(verdicts))
    names = section.unused & {field.name for field in fields(Verdicts)}
    return replace(verdicts, **{name: getattr(blank, name) for name in names})


def _kind_of(name: str) -> type:
    return bool if name in _FLAGS else np.int64 if name in _INTEGERS else float


def _array(name: str, values: object, kind: type, shape: tuple[int, ...]) -> Array:
    array = np.array(values, dtype=float if kind is float else None)
    if array.size == 0 and 0 in shape:
        return np.empty(shape, dtype=kind)
    require(array.shape == shape, f'"{name}" has the wrong length')
    require(array.dtype == kind, f'"{name}" has a value of the wrong type')
    return array
