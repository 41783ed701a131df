"""The saved JSON format, described in docs/saved-format.md."""

from collections.abc import Mapping
from dataclasses import asdict, fields
from typing import Any

import numpy as np
import orjson

from treeviz.base.errors import TreevizError
from treeviz.base.files import File
from treeviz.base.segments import Array
from treeviz.table.schema import Schema
from treeviz.table.table import Samples
from treeviz.tree.parts import NONE, REASONS, Columns, Entries, Growth, Nodes, Scores, Verdicts
from treeviz.tree.soundness import Damage, check_sound, require
from treeviz.tree.tree import Tree

FORMAT = "treeviz-tree"
VERSION = 1
_BYTE_ORDER_MARK = b"\xef\xbb\xbf"
_REASON_NAMES = np.array([*map(str, REASONS), None], dtype=object)
_INTEGERS = {"parent", "branch", "label", "split", "row", "node", "classes"}
_FLAGS = {"label_tied", "mixed", "separates"}


def is_saved_tree(file: File) -> bool:
    opening = b"".join(file.content[:200].removeprefix(_BYTE_ORDER_MARK).split())
    return file.name.lower().endswith((".json", ".json.gz")) or opening.startswith(b'{"')


def to_json(tree: Tree) -> bytes:
    samples = tree.samples
    ids = samples.ids if tree.schema.id_column is None else samples.ids.tolist()
    sections = {
        "format": FORMAT,
        "version": VERSION,
        "schema": asdict(tree.schema),
        "options": asdict(tree.growth),
        "samples": {"ids": ids, "classes": samples.classes, "weights": samples.weights},
        "nodes": _arrays(tree.stored) | {"reason": _REASON_NAMES[tree.stored.reason].tolist()},
        "scores": {name: array for name, array in _arrays(tree.scores).items() if array.shape[1]},
        "entries": _arrays(tree.leaf_entries),
        "pruning": None if tree.verdicts is None else _arrays(tree.verdicts),
    }
    return b"".join(_lines(sections, b"")) + b"\n"


def _arrays(columns: Columns) -> dict[str, Any]:
    return {f.name: np.ascontiguousarray(getattr(columns, f.name)) for f in fields(columns)}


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
        require(version == VERSION, "its version is unknown")
        tree = _tree(saved)
        check_sound(tree)
    except Damage as damage:
        fault = str(damage)
    except KeyError as key:
        fault = f"it lacks {key}"
    except (TypeError, ValueError, OverflowError):
        fault = "a value has the wrong type"
    else:
        return tree
    raise TreevizError(f"{file.name} is damaged: {fault}. Build it again from its table.")


def _tree(saved: Mapping[str, Any]) -> Tree:
    import msgspec

    schema = msgspec.convert(saved["schema"], Schema)
    growth = msgspec.convert(saved["options"], Growth)
    require(len(schema.attributes) > 0, "it has no attributes")
    ids = saved["samples"]["ids"]
    samples = Samples(
        _array("row", ids, (len(ids),))
        if schema.id_column is None
        else np.array(msgspec.convert(ids, list[str]), dtype=object),
        _array("classes", saved["samples"]["classes"], (len(ids),)),
        _array("weights", saved["samples"]["weights"], (len(ids),)),
    )
    codes: dict[object, int] = {None: NONE} | {str(reason): reason.code for reason in REASONS}
    reasons = saved["nodes"]["reason"]
    require(codes.keys() >= set(reasons), "a leaf has an unknown reason")
    stored = _columns(Nodes, saved["nodes"] | {"reason": [codes[name] for name in reasons]})
    mixed, width = int(stored.mixed.sum()), len(schema.attributes)
    widths = {"gain": width, "separates": width, "other": width * (growth.criterion != "gain")}
    widths |= dict.fromkeys(("threshold", "margin"), int(schema.is_numeric.sum()))
    scores = Scores(
        **{
            name: _array(name, saved["scores"][name] if count else [], (mixed, count))
            for name, count in widths.items()
        }
    )
    verdicts = None if saved["pruning"] is None else _columns(Verdicts, saved["pruning"])
    return Tree(
        schema, samples, growth, stored, scores, _columns(Entries, saved["entries"]), verdicts
    )


def _columns(kind: Any, saved: Mapping[str, Any]) -> Any:
    shape = (len(saved[fields(kind)[0].name]),)
    return kind(*(_array(field.name, saved[field.name], shape) for field in fields(kind)))


def _array(name: str, values: object, shape: tuple[int, ...]) -> Array:
    kind = bool if name in _FLAGS else np.int64 if name in {*_INTEGERS, "reason"} else float
    array = np.array(values, dtype=float if kind is float else None)
    if array.size == 0 and 0 in shape:
        return np.empty(shape, dtype=kind)
    require(array.shape == shape, f'"{name}" has the wrong length')
    require(array.dtype == kind, f'"{name}" has a value of the wrong type')
    return array
