"""A tree as one CASE expression of standard SQL, over its table's own columns."""

import math
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterator
from datetime import timedelta
from functools import cached_property

import numpy as np

from treeviz.analyse.rules.leaves import TreeRules
from treeviz.analyse.rules.merging import Allowed, Span
from treeviz.base.digits import shortest
from treeviz.base.text import visible
from treeviz.table.scale import EPOCH
from treeviz.table.schema import UNSEEN
from treeviz.tree.condition import ONLY_MISSING_ABOVE
from treeviz.tree.tree import Tree
from treeviz.wording.wording import Wording

# Some databases keep a boolean as a number.
_TRUTHS = {"true": "1", "false": "0"}
_EXACT_DIGITS = 15


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def literal(value: str | float) -> str:
    if isinstance(value, str):
        return "'" + value.replace("'", "''") + "'"
    # A long number without an exponent is read as a DECIMAL, and rounded again to a double.
    text = shortest(value)
    return f"{text}e0" if len(text) > _EXACT_DIGITS and "e" not in text else text


def to_sql(tree: Tree, say: Wording) -> str:
    """Every WHEN states its whole rule, because databases limit how deep a CASE may nest."""
    rules = TreeRules(tree, covers_unseen=True)
    drafts = rules.drafts()
    tested = sorted({attribute for draft in drafts for attribute in draft.tests})
    columns = {attribute: _column(tree, attribute) for attribute in tested}
    nulls = "sql_null_branch" if any(draft.takes_missing for draft in drafts) else "sql_null"
    comments = [say("sql_title", target=identifier(tree.schema.target)), say(nulls)]
    if not tree.schema.is_numeric[tested].all():
        comments += [say("sql_spelling"), say("sql_unseen")]
    if tree.schema.is_numeric[tested].any():
        comments.append(say("sql_plain"))
    comments += filter(None, (column.comment(say) for column in columns.values()))
    lines = [f"-- {visible(comment)}" for comment in comments]
    lines.append("CASE")
    for draft in drafts:
        tests = [
            columns[at].condition(allowed, at in draft.takes_missing)
            for at, allowed in draft.tests.items()
        ]
        answer = rules.prediction(draft)
        if isinstance(answer, str):
            answer = say.class_names.get(answer, answer)
        lines.append(f"  WHEN {' AND '.join(tests) or '1 = 1'} THEN {literal(answer)}")
    return "\n".join([*lines, "END\n"])


def _column(tree: Tree, at: int) -> "_Column":
    attribute = tree.schema.attributes[at]
    if attribute.values is not None:
        return _Categories(tree, at)
    return _Dates(tree, at) if attribute.scale.dates else _Numbers(tree, at)


class _Column(ABC):
    def __init__(self, tree: Tree, at: int) -> None:
        self.attribute, self.schema = tree.schema.attributes[at], tree.schema
        self.name = identifier(self.attribute.name)
        self._table, self._at = tree.table, at

    def condition(self, allowed: Allowed, takes_missing: bool) -> str:
        # An imported model may have a branch for missing values alone, which allows no value.
        is_above_all = isinstance(allowed, Span) and allowed.low >= ONLY_MISSING_ABOVE
        if is_above_all or not allowed:
            return f"{self.name} IS NULL" if takes_missing else "1 = 0"
        known = " AND ".join(self.tests(allowed)) or f"{self.name} IS NOT NULL"
        return f"({known} OR {self.name} IS NULL)" if takes_missing else known

    @abstractmethod
    def tests(self, allowed: Allowed) -> Iterator[str]: ...

    def comment(self, say: Wording) -> str:
        return ""

    def text_with(self, replacements: dict[str, str]) -> str:
        text = f"CAST({self.name} AS VARCHAR)"
        for old, new in replacements.items():
            text = f"REPLACE({text}, {literal(old)}, {literal(new)})"
        return text


class _Categories(_Column):
    """Even whole numbers are quoted, which suits a column of numbers and one of text alike."""

    @cached_property
    def _cells(self) -> dict[str, float]:
        """Each text in the table's column, and the code that it was read as.

        Empty for a saved tree, and for a column that held numbers.
        """
        sheet = self._table and self._table.sheet
        column = sheet.columns.get(self.attribute.name) if sheet else None
        if self._table is None or column is None or column.holds_numbers:
            return {}
        codes, rows = np.unique(column.codes, return_index=True)
        readings = zip(codes.tolist(), self._table.column(self._at)[rows].tolist(), strict=True)
        return {column.texts[code]: reading for code, reading in readings if code >= 0}

    @cached_property
    def _spellings(self) -> dict[float, list[str]]:
        values = self.attribute.values or ()
        is_boolean = sorted(map(str.lower, values)) == sorted(_TRUTHS)
        spellings: dict[float, list[str]] = defaultdict(list)
        for code, value in enumerate(values):
            spellings[code] = [value, _TRUTHS[value.lower()]] if is_boolean else [value]
        for text, reading in self._cells.items():
            if text not in spellings[reading]:
                spellings[reading].append(text)
        return spellings

    def tests(self, allowed: Allowed) -> Iterator[str]:
        is_negated = UNSEEN in allowed
        codes = set(range(len(self.attribute.values or ()))) - {*allowed} if is_negated else allowed
        values = [literal(text) for code in sorted(codes) for text in self._spellings[code]]
        if len(values) == 1:
            yield f"{self.name} {'<>' if is_negated else '='} {values[0]}"
        elif values:
            yield f"{self.name} {'NOT IN' if is_negated else 'IN'} ({', '.join(values)})"


class _Numbers(_Column):
    def tests(self, allowed: Allowed) -> Iterator[str]:
        # Without the cast, SQLite would compare a column of text letter by letter.
        cell = self.text_with(self._replacements) if self._replacements else self.name
        number, (low, high) = f"CAST({cell} AS DOUBLE PRECISION)", allowed
        if low > -math.inf:
            yield f"{number} > {literal(low)}"
        elif self.attribute.lowest is not None:
            yield f"{number} >= {literal(self.attribute.lowest)}"
        if high < ONLY_MISSING_ABOVE:
            yield f"{number} <= {literal(high)}"

    @cached_property
    def _replacements(self) -> dict[str, str]:
        """What turns a cell as the table writes it into a plain number."""
        scale, has_commas = self.attribute.scale, self.schema.decimal == "comma"
        signs = [sign for sign in (scale.prefix, scale.unit.strip()) if sign]
        written = self.attribute.marks or ""
        is_unknown = bool(signs) and self.attribute.marks is None
        grouping = ". '" if has_commas else ", '"
        replacements = dict.fromkeys(signs, "")
        replacements |= {mark: "" for mark in grouping if mark in written or is_unknown}
        if "%" in signs or "%" in written:
            replacements["%"] = "e-2" if scale.percent == "share" else ""
        if "−" in written:
            replacements["−"] = "-"
        return replacements | ({",": "."} if has_commas else {})

    def comment(self, say: Wording) -> str:
        scale, replacements = self.attribute.scale, self._replacements
        if self.attribute.lowest is not None:
            return say("sql_lowest", name=self.name, lowest=literal(self.attribute.lowest))
        if replacements.get("%"):
            return say("sql_percent", name=self.name)
        if not replacements:
            return ""
        point, grouping = ",." if self.schema.decimal == "comma" else ".,"
        digits = f"1{grouping}234{point}5" if grouping in replacements else f"1234{point}5"
        return say("sql_number", name=self.name, example=scale.prefix + digits + scale.unit)


class _Dates(_Column):
    """Compared as ISO text, which sorts as time does, because SQLite has no type for them."""

    def tests(self, allowed: Allowed) -> Iterator[str]:
        assert isinstance(allowed, Span)
        if self.attribute.scale.dates == "days":
            # Against the next day, so that a time of day in the column makes no difference.
            text, signs = self.text_with({"/": "-"}), (">=", "<")
        else:
            text, signs = self.text_with({"/": "-", "T": " "}), (">", "<=")
        for sign, end in zip(signs, allowed, strict=True):
            if math.isfinite(end):
                yield f"{text} {sign} {literal(self._moment(end))}"

    def _moment(self, threshold: float) -> str:
        if self.attribute.scale.dates == "days":
            return self.attribute.value_text(threshold + 1)
        return (EPOCH + timedelta(days=threshold)).isoformat(" ")

    def comment(self, say: Wording) -> str:
        example = "2025-04-30" if self.attribute.scale.dates == "days" else "2025-04-30 09:05:00"
        return say("sql_date", name=self.name, example=example)
