"""How SQL reads a column's cells and tests them: as categories, numbers or dates."""

import math
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from datetime import timedelta
from functools import cached_property

import numpy as np

from treeviz.analyse.rules import Allowed, Span
from treeviz.base.digits import shortest
from treeviz.base.errors import TreevizError, quoted
from treeviz.infer.written import needs_its_unit, plain_number, to_plain
from treeviz.output.sql.dialect import Dialect
from treeviz.read.numerals import NOTATIONS
from treeviz.table.scale import EPOCH
from treeviz.table.schema import UNSEEN, Written
from treeviz.tree.condition import ONLY_MISSING_ABOVE
from treeviz.tree.tree import Tree
from treeviz.wording.wording import Wording

# A database may load any of these pairs as booleans, which it then writes as one of the first two.
_TRUTHS = (("false", "true"), ("0", "1"), ("no", "yes"), ("n", "y"), ("f", "t"))
_DAY = re.compile(r"\d{4}-\d\d-\d\d")


def sql_column(tree: Tree, at: int, dialect: Dialect) -> "SqlColumn":
    attribute = tree.schema.attributes[at]
    if attribute.values is not None:
        return _Categories(tree, at, dialect)
    dates = attribute.scale.dates
    column = (_Dates if dates else _Numbers)(tree, at, dialect)
    if attribute.scale.is_in_seconds:
        advice = "as a number, such as of minutes"
    elif column.written.is_plain and not attribute.scale.date_order:
        return column
    elif dates:
        advice = "as dates or timestamps with no time zone, such as 2025-04-30 09:05:00"
    else:
        advice = "as plain numbers, such as 1234.5"
    raise TreevizError(
        f"SQL cannot compare column {quoted(attribute.name)} as its table writes it. "
        f"Load it {advice}, and grow the tree from that table."
    )


class SqlColumn(ABC):
    def __init__(self, tree: Tree, at: int, dialect: Dialect) -> None:
        self.attribute, self.schema = tree.schema.attributes[at], tree.schema
        self.written = self.attribute.written or Written()
        self.thresholds = tree.splits.threshold[tree.splits.attribute == at]
        self.dialect, self.literal = dialect, dialect.literal
        self.name = dialect.identifier(self.attribute.name)
        self.text = f"TRIM({dialect.as_text(self.name)})"

    def condition(self, allowed: Allowed, takes_missing: bool) -> str:
        # An imported model may have a branch for missing values alone, which allows no value.
        is_above_all = isinstance(allowed, Span) and allowed.low >= ONLY_MISSING_ABOVE
        if is_above_all or not allowed:
            return self.is_missing if takes_missing else "1 = 0"
        known = " AND ".join(self.tests(allowed)) or f"NOT {self.is_missing}"
        return f"({known} OR {self.is_missing})" if takes_missing else known

    @property
    @abstractmethod
    def is_missing(self) -> str: ...

    @abstractmethod
    def tests(self, allowed: Allowed) -> Iterator[str]: ...

    @abstractmethod
    def faults(self) -> Iterator[str]:
        """The tests for a cell that the database would misread."""

    def comment(self, say: Wording) -> str:
        return ""

    def replaced(self, text: str, replacements: dict[str, str]) -> str:
        for old, new in replacements.items():
            text = f"REPLACE({text}, {self.literal(old)}, {self.literal(new)})"
        return text

    def unless_marked(self, value: str) -> str:
        """The value, or NULL where the cell is one that meant missing in the table."""
        if not self.written.missing:
            return value
        is_known = _among(self.text, map(self.literal, self.written.missing), is_negated=True)
        return f"CASE WHEN {is_known} THEN {value} END"


class _Categories(SqlColumn):
    """Categories are compared as text, which a column of any type can be cast to."""

    @cached_property
    def is_missing(self) -> str:
        return f"({self.name} IS NULL OR {_among(self._cell, self._markers)})"

    def tests(self, allowed: Allowed) -> Iterator[str]:
        is_negated = UNSEEN in allowed
        texts = [
            text
            for code, literals in enumerate(self._literals)
            if (code in allowed) != is_negated
            for text in literals
        ]
        yield _among(self._cell, texts + self._markers if is_negated else texts, is_negated)

    def faults(self) -> Iterator[str]:
        name = self.attribute.name
        if self.dialect.name is None and self._key(name) not in self._keys:
            # SQLite takes the name of a column that it lacks for a string.
            yield f"{self.text} = {self.literal(name)}"
        if not any(math.isnan(plain_number(value)) for value in self._values):
            # A DECIMAL column writes 1 as 1.00, with any number of zeros.
            known = [text for literals in self._literals for text in literals] + self._markers
            yield f"{self.text} LIKE '%.__%' AND {_among(self._cell, known, is_negated=True)}"

    @property
    def _values(self) -> tuple[str, ...]:
        return self.attribute.values or ()

    @property
    def _blank(self) -> str | None:
        return self.attribute.blank

    @cached_property
    def _truths(self) -> tuple[str, str] | None:
        """The column's words for false and true, if it has no others."""
        words = [value.lower() for value in self._values if value != self._blank]
        pairs = (pair for pair in _TRUTHS if set(words) <= set(pair))
        return next(pairs, None) if len(set(words)) == len(words) else None

    @cached_property
    def _ignores_case(self) -> bool:
        # The marker NA and the value Na are told apart only by their case.
        markers = {marker.lower() for marker in self.schema.missing if marker not in self._values}
        can_fold = markers.isdisjoint(map(str.lower, self._values))
        return can_fold and (self.schema.fold_case or self._truths is not None)

    @cached_property
    def _cell(self) -> str:
        text = self.text if self._blank is None else f"COALESCE({self.text}, '')"
        return self.dialect.exactly(f"LOWER({text})" if self._ignores_case else text)

    def _key(self, text: str) -> str:
        return text.lower() if self._ignores_case else text

    @cached_property
    def _spellings(self) -> list[list[str]]:
        """Each value's texts: the table's, and those that a database writes after loading them."""
        spellings = {value: ["" if value == self._blank else value] for value in self._values}
        for text, value in self.written.spellings:
            spellings.get(value, []).append(text)
        taken = {self._key(text) for texts in spellings.values() for text in texts}
        for value, texts in spellings.items():
            loaded = _as_loaded(value)
            if self._truths and value != self._blank:
                truth = self._truths.index(value.lower())
                loaded = [_TRUTHS[0][truth], *_as_loaded(str(truth))]
            texts += [text for text in loaded if text not in taken]
            taken.update(loaded)
        return list(spellings.values())

    @cached_property
    def _keys(self) -> set[str]:
        return {self._key(text) for texts in self._spellings for text in texts}

    @cached_property
    def _literals(self) -> list[list[str]]:
        return [self._quoted(texts) for texts in self._spellings]

    @cached_property
    def _markers(self) -> list[str]:
        markers = ["", *self.schema.missing, *self.written.missing]
        texts = [text for marker in markers for text in (marker, *_as_loaded(marker))]
        return self._quoted([text for text in texts if self._key(text) not in self._keys])

    def _quoted(self, texts: list[str]) -> list[str]:
        literals = [self.literal(self._key(text)) for text in texts]
        for text in texts if self._ignores_case else ():
            # Databases differ on the small form of letters such as É, so each is asked for its own.
            if any(letter.lower() != letter.upper() and not letter.isascii() for letter in text):
                literals += [f"LOWER({self.literal(form)})" for form in (text, text.upper())]
        return list(dict.fromkeys(literals))


class _Numbers(SqlColumn):
    @property
    def is_missing(self) -> str:
        return f"{self._number} IS NULL"

    def tests(self, allowed: Allowed) -> Iterator[str]:
        low, high = allowed
        if low > -math.inf:
            yield self._compared(">", low)
        elif self.attribute.lowest is not None:
            yield f"{self._number} >= {self.literal(self.attribute.lowest)}"
        if high < ONLY_MISSING_ABOVE:
            yield self._compared("<=", high)

    def faults(self) -> Iterator[str]:
        # SQLite and MySQL would read any other text as 0, and the rest put NaN above every number.
        text = self.unless_marked(self._plain_text)
        yield f"{text} IN ('', '-') OR {self.dialect.has_other_than(text, '0123456789.eE+-')}"
        if "." in self._replacements:
            # A point that is not before three digits is a decimal point, and must not be dropped.
            yield f"{self.text} LIKE '%.%' AND {self.text} NOT LIKE '%.___%'"
        if needs_its_unit(self.attribute):
            unit = self.literal(f"%{self.attribute.scale.unit.strip()}")
            yield f"{self.text} NOT LIKE {unit} AND {self._number} <> 0"

    def comment(self, say: Wording) -> str:
        scale, replacements = self.attribute.scale, self._replacements
        if self.attribute.lowest is not None:
            return say("sql_lowest", name=self.name, lowest=self.literal(self.attribute.lowest))
        if replacements.get("%"):
            return say("sql_percent", name=self.name)
        if not replacements:
            return ""
        point, grouping = ",." if self.schema.decimal == "comma" else ".,"
        digits = f"1{grouping}234{point}5" if grouping in replacements else f"1234{point}5"
        return say("sql_number", name=self.name, example=scale.prefix + digits + scale.unit)

    @cached_property
    def _replacements(self) -> dict[str, str]:
        return to_plain(self.attribute, self.schema)

    @cached_property
    def _plain_text(self) -> str:
        # A model splits a column of booleans halfway between 0 and 1.
        if self.schema.truths_are_numbers and np.allclose(self.thresholds, 0.5):
            return self.replaced(f"LOWER({self.text})", {"true": "1", "false": "0"})
        return self.replaced(self.text, self._replacements)

    @cached_property
    def _number(self) -> str:
        # A number is not sent through text without need, because SQLite would round it.
        cell = self.name if self._plain_text == self.text else self._plain_text
        number = self.unless_marked(self.dialect.as_number(cell))
        for value in map(NOTATIONS[self.schema.decimal_mark or "point"].read, self.schema.missing):
            if math.isfinite(value):
                number = f"NULLIF({number}, {self.literal(value)})"
        return number

    def _compared(self, sign: str, threshold: float) -> str:
        """A database widens a float32 0.6 to 0.60000002, which must still count as 0.6."""
        test = f"{self._number} {sign} {self.literal(threshold)}"
        with np.errstate(over="ignore"):
            nearest = np.float32(threshold)
        meant, widened = float(str(nearest)), float(nearest)
        fits = self.written.fits_float32
        may_be_float32 = meant == threshold if fits is None else fits
        if not may_be_float32 or (meant <= threshold) == (widened <= threshold):
            return test
        if (meant <= threshold) == (sign == "<="):
            return f"({test} OR {self._number} = {self.literal(widened)})"
        return f"{test} AND {self._number} <> {self.literal(widened)}"


class _Dates(SqlColumn):
    """Dates are compared as ISO text, which sorts as time does: SQLite has no type for them."""

    @property
    def is_missing(self) -> str:
        return f"{self._iso} IS NULL"

    def tests(self, allowed: Allowed) -> Iterator[str]:
        for sign, end in zip((">=", "<"), allowed, strict=True):
            if math.isfinite(end):
                yield f"{self._iso} {sign} {self.literal(self._first_after(end))}"

    def faults(self) -> Iterator[str]:
        yield f"{self._iso} NOT LIKE '____-__-__' AND {self._iso} NOT LIKE '____-__-__ __:__%'"
        yield self.dialect.has_other_than(f"SUBSTR({self._iso}, 11)", "0123456789 :.")

    def comment(self, say: Wording) -> str:
        example = "2025-04-30" if self.attribute.scale.dates == "days" else "2025-04-30 09:05:00"
        return say("sql_date", name=self.name, example=example)

    @cached_property
    def _iso(self) -> str:
        return self.unless_marked(self.replaced(self.text, {"/": "-", "T": " "}))

    def _first_after(self, threshold: float) -> str:
        """The next day or microsecond, cut short so that 09:05 and 09:05:00.0 compare alike."""
        if self.attribute.scale.dates == "days":
            return self.attribute.value_text(threshold + 1)
        moment = EPOCH + timedelta(days=threshold)
        if (moment - EPOCH) / timedelta(days=1) <= threshold:
            moment += timedelta(microseconds=1)
        return f"{moment.date()} {moment.time().isoformat().rstrip('0:.')}".strip()


def _among(cell: str, literals: Iterable[str], is_negated: bool = False) -> str:
    first, *others = literals
    if not others:
        return f"{cell} {'<>' if is_negated else '='} {first}"
    return f"{cell} {'NOT IN' if is_negated else 'IN'} ({', '.join([first, *others])})"


def _as_loaded(text: str) -> list[str]:
    """How a database writes a text that it has loaded as a number or a timestamp."""
    if not math.isnan(number := plain_number(text)):
        return [shortest(number), str(number)]
    return [f"{text} 00:00:00"] if _DAY.fullmatch(text) else []
