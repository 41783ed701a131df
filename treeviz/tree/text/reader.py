"""A tree's text is read as a model that has met no rows, for the learner to follow and finish."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

import numpy as np

from treeviz.base.errors import TreevizError, quoted
from treeviz.base.files import File
from treeviz.base.segments import Floats
from treeviz.read.formats.decoding import decode
from treeviz.table.schema import Schema
from treeviz.table.table import Table
from treeviz.tree.growth import Growth
from treeviz.tree.model import Model, Nodes, Origin, Reason
from treeviz.tree.records import NONE
from treeviz.tree.splits import Divisions, Splits
from treeviz.tree.statistics import Statistics
from treeviz.tree.text.lines import Answer, Branch, LineReader
from treeviz.tree.text.syntax import MAX_BYTES, MAX_DEPTH, lines_of


@dataclass(frozen=True, eq=False, repr=False)
class WrittenTree(Model):
    """A branch that no line names is not stored. One with nothing below it is stored, and open."""

    last_digits: Floats
    """Each given number is written in steps of this size, as 2.50 is in 0.01. Others have NaN."""


@dataclass(eq=False)
class _Line:
    number: int
    indentation: int
    branch: Branch | None
    answer: Answer | None
    children: list["_Line"] = field(default_factory=list)
    parent: int = NONE
    side: int = 0
    """This is the number of its branch."""
    possible: dict[int, frozenset[int]] = field(default_factory=dict)
    """These values can reach it, of each category that is asked above it."""


def read_tree_text(file: File, table: Table, growth: Growth) -> WrittenTree:
    nodes, schema = [_outline(file, table)], table.schema
    members: list[list[int]] = []
    # The list grows as it is read, which puts the nodes in level order.
    for index, node in enumerate(nodes):
        if node.children:
            members.append(_divide(file, node, schema, growth))
        for child in sorted(node.children, key=lambda child: child.side):
            child.parent = index
            nodes.append(child)

    asked = [node.children[0].branch if node.children else None for node in nodes]
    attributes = np.array([NONE if each is None else each.attribute for each in asked])
    is_inner = attributes != NONE
    is_leaf = np.array([node.answer is not None for node in nodes]) & ~is_inner
    answers = [node.answer or Answer() for node in nodes]
    stored = Nodes.of(
        np.array([node.parent for node in nodes]),
        branch=np.array([node.side for node in nodes]),
        split=attributes,
        reason=np.where(is_leaf, Reason.GIVEN.code, NONE),
        origin=np.where(is_leaf | is_inner, Origin.GIVEN.code, Origin.CHOSEN.code),
        label=np.array([answer.label for answer in answers]),
        value=np.array([answer.value for answer in answers]),
    )
    thresholds = np.array([each.threshold for each in asked if each])
    divisions = Divisions(
        np.array([len(each) for each in members], dtype=np.int64),
        np.array([member for each in members for member in each], dtype=np.int64),
    )
    splits = Splits.of(attributes[is_inner], thresholds, thresholds * np.nan, divisions)
    return WrittenTree(
        *(schema, growth, stored, splits, Statistics.blank(len(nodes))),
        np.array([answer.last_digit for answer in answers]),
    )


@contextmanager
def _at_line(file: File, number: int) -> Iterator[None]:
    try:
        yield
    except TreevizError as error:
        where = f"{file.name}, line {number}" if file.name != "--root" else file.name
        raise TreevizError(f"{where}: {error}") from None


def _text(file: File, schema: Schema) -> str:
    """A few lines are too little to guess an encoding by, but the table's names show it."""
    if len(file.content) > MAX_BYTES:
        raise TreevizError(f"{file.name} is over {MAX_BYTES // 10**6} MB, the limit for a tree.")
    with suppress(UnicodeError):
        if b"\0" not in file.content:
            return file.content.decode("utf-8-sig")
    names = [name for name in (*schema.names, *schema.classes) if not name.isascii()]
    for encoding in ("gb18030", "big5", "cp932", "cp1252"):
        with suppress(UnicodeError):
            text = file.content.decode(encoding)
            if any(name in text for name in names):
                return text
    return decode(file, None)


def _outline(file: File, table: Table) -> _Line:
    """Hang each line from the nearest one above it that is indented less, and give the root."""
    reader, path = LineReader(table), [_Line(0, -1, None, None)]
    for number, indentation, words in lines_of(_text(file, table.schema)):
        with _at_line(file, number):
            line = _Line(number, indentation, *reader.read(words))
            while path[-1].indentation >= indentation:
                path.pop()
            parent = path[-1]
            if parent.answer not in (None, Answer()):
                raise TreevizError(
                    "it is indented below a leaf. Line it up with its siblings, or take away "
                    "the leaf's answer."
                )
            if parent.children and line.branch is None:
                raise TreevizError("an answer stands beside branches. Put it after its condition.")
            if len(path) > MAX_DEPTH and line.branch:
                raise TreevizError(f"the tree is over {MAX_DEPTH} splits deep, which is the limit.")
        if line.branch is None:
            parent.answer = line.answer
        else:
            parent.children.append(line)
            path.append(line)
    if not path[0].children and path[0].answer is None:
        raise TreevizError(f"{file.name} holds no tree: it has no condition and no answer.")
    return path[0]


def _divide(file: File, node: _Line, schema: Schema, growth: Growth) -> list[int]:
    """Give each child its branch. Return the members of the division, if the split is one."""
    first = node.children[0]
    branches = {child: child.branch for child in node.children if child.branch}
    at, threshold = branches[first].attribute, branches[first].threshold
    attribute, taken = schema.attributes[at], dict[int, _Line]()
    name, values = quoted(attribute.name), attribute.values
    possible = node.possible.get(at, frozenset(range(len(values or ()))))
    sets = []
    for child, branch in branches.items():
        own = possible - branch.values if branch.is_opposite else possible & branch.values
        with _at_line(file, child.number):
            if branch.attribute != at:
                raise TreevizError(
                    f"it asks {quoted(schema.names[branch.attribute])}, but line {first.number} "
                    f"beside it asks {name}. Indent it, or ask the same attribute."
                )
            if values is None and branch.threshold != threshold:
                raise TreevizError(
                    f"line {first.number} beside it cuts {name} at "
                    f"{attribute.value_text(threshold)}. Both sides need the same threshold."
                )
            if node.branch and node.branch.attribute == at and node.branch.threshold == threshold:
                raise TreevizError(f"line {node.number} has made this cut. Check the indentation.")
            if values is not None and not own:
                raise TreevizError(f"no value of {name} can come here. Check the indentation.")
            for code in own or [int(branch.is_opposite)]:
                if (other := taken.setdefault(code, child)) is not child:
                    shared = f": both take {quoted(values[code])}" if values else ""
                    raise TreevizError(f"its branch overlaps that of line {other.number}{shared}.")
        child.side = min(own, default=int(branch.is_opposite))
        child.possible = node.possible | {at: own} if own else node.possible
        sets.append(own)

    is_in_two = len(possible) > 1 and (len(sets) == 1 or len(possible) == 2)
    has_sets = any(branch.is_set for branch in branches.values())
    if values is None or not (has_sets or (growth.splits == "binary" and is_in_two)):
        return []
    if len(sets) > 2 and all(len(own) == 1 for own in sets):
        return []
    with _at_line(file, node.children[-1].number):
        if len(sets) > 2:
            raise TreevizError(f"sets divide {name} in two, and here are {len(sets)} branches.")
        if sets[0] == possible:
            raise TreevizError(f"it leaves no value of {name} for the other branch.")
    sets.append(possible - sets[0])
    # The learner puts the set with the first value first.
    swap = int(min(sets[1]) < min(sets[0]))
    for side, child in enumerate(node.children):
        child.side = side ^ swap
    return sorted(2 * code + (side ^ swap) for side in (0, 1) for code in sets[side])
