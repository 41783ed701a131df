"""SQL reads and tests a column's cells as categories, numbers or dates."""

import math
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from datetime import timedelta

import numpy as np

from treeviz.analyse.rules import Allowed, Interval
from treeviz.base.digits import shortest
from treeviz.base.errors import TreevizError, quoted
from treeviz.base.segments import Floats
from treeviz.infer.written import needs_its_unit, plain_number, to_plain
from treeviz.output.sql.dialect import Dialect
from treeviz.read.numerals import NOTATIONS
from treeviz.table.scale import EPOCH
from treeviz.table.schema import UNSEEN, Attribute, Schema, Written
from treeviz.tree.condition import ONLY_MISSING_ABOVE
from treeviz.tree.tree import Tree
from treeviz.wording.wording import Wording

# A database may load any of these pairs as booleans, which it then writes as one of the first two.
_BOOLEANS = (("false", "true"), ("0", "1"), ("no", "yes"), ("n", "y"), ("f", "t"))
_DAY = re.compile(r"\d{4}-\d\d-\d\d")


def sql_column(tree: Tree, index: int, dialect: Dialect) -> "SqlColumn":
    attribute, schema = tree.schema.attributes[index], tree.schema
    if attribute.values is not None:
        return _Categories(attribute, schema, dialect)
    _check_comparable(attribute)
    if attribute.scale.dates:
        return _Dates(attribute, schema, dialect)
    return _Numbers(
        attribute, schema, dialect, tree.splits.threshold[tree.splits.attribute == index]
    )


def _check_comparable(attribute: Attribute) -> None:
    scale = attribute.scale
    if scale.is_in_seconds:
        advice = "as a number, such as of minutes"
    elif (attribute.written or Written()).is_plain and not scale.date_order:
        return
    elif scale.dates:
        advice = "as dates or timestamps with no time zone, such as 2025-04-30 09:05:00"
    else:
        advice = "as plain numbers, such as 1234.5"
    raise TreevizError(
        f"SQL cannot compare column {quoted(attribute.name)} as its table writes it. "
        f"Load it {advice}, and grow the tree from that table."
    )


class SqlColumn(ABC):
    """A column writes the SQL for its own cells. Each kind works out how to read them once."""

    is_missing: str

    def __init__(self, attribute: Attribute, schema: Schema, dialect: Dialect) -> None:
        self.attribute, self.schema = attribute, schema
        self.written = attribute.written or Written()
        self.dialect, self.literal = dialect, dialect.literal
        self.name = dialect.identifier(attribute.name)
        self.text = f"TRIM({dialect.as_text(self.name)})"

    def condition(self, allowed: Allowed, takes_missing: bool) -> str:
        # An imported model may have a branch for missing values alone, which allows no value.
        is_above_all = isinstance(allowed, Interval) and allowed.low >= ONLY_MISSING_ABOVE
        if is_above_all or not allowed:
            return self.is_missing if takes_missing else "1 = 0"
        known = " AND ".join(self.tests(allowed)) or f"NOT {self.is_missing}"
        return f"({known} OR {self.is_missing})" if takes_missing else known

    @abstractmethod
    def tests(self, allowed: Allowed) -> Iterator[str]: ...

    @abstractmethod
    def misread_tests(self) -> Iterator[str]:
        """These tests find a cell that the database would misread."""

    def comment(self, say: Wording) -> str:
        return ""

    def replaced(self, text: str, replacements: dict[str, str]) -> str:
        for old, new in replacements.items():
            text = f"REPLACE({text}, {self.literal(old)}, {self.literal(new)})"
        return text

    def unless_marked(self, value: str) -> str:
        """The value becomes NULL where the cell is one that meant missing in the table."""
        if not self.written.missing:
            return value
        is_known = _among(self.text, map(self.literal, self.written.missing), is_negated=True)
        return f"CASE WHEN {is_known} THEN {value} END"


class _Categories(SqlColumn):
    """Categories are compared as text, which a column of any type can be cast to."""

    def __init__(self, attribute: Attribute, schema: Schema, dialect: Dialect) -> None:
        super().__init__(attribute, schema, dialect)
        self._values = values = attribute.values or ()
        booleans = _boolean_words([value for value in values if value != attribute.blank])
        # The marker NA and the value Na are told apart only by their case.
        markers = {marker.lower() for marker in schema.missing if marker not in values}
        can_fold = markers.isdisjoint(map(str.lower, values))
        self._ignores_case = can_fold and (schema.fold_case or booleans is not None)

        text = self.text if attribute.blank is None else f"COALESCE({self.text}, '')"
        self._cell = dialect.exactly(f"LOWER({text})" if self._ignores_case else text)
        spellings = self._spellings(booleans)
        self._keys = {self._key(text) for texts in spellings for text in texts}
        self._literals = [self._quoted(texts) for texts in spellings]

        missing = ["", *schema.missing, *self.written.missing]
        texts = [text for marker in missing for text in (marker, *_as_loaded(marker))]
        self._markers = self._quoted([text for text in texts if self._key(text) not in self._keys])
        self.is_missing = f"({self.name} IS NULL OR {_among(self._cell, self._markers)})"

    def tests(self, allowed: Allowed) -> Iterator[str]:
        is_negated = UNSEEN in allowed
        texts = [
            text
            for code, literals in enumerate(self._literals)
            if (code in allowed) != is_negated
            for text in literals
        ]
        yield _among(self._cell, texts + self._markers if is_negated else texts, is_negated)

    def misread_tests(self) -> Iterator[str]:
        name = self.attribute.name
        if self.dialect.name is None and self._key(name) not in self._keys:
            # SQLite takes the name of a column that it lacks for a string.
            yield f"{self.text} = {self.literal(name)}"
        if not any(math.isnan(plain_number(value)) for value in self._values):
            # A DECIMAL column writes 1 as 1.00, with any number of zeros.
            known = [text for literals in self._literals for text in literals] + self._markers
            yield f"{self.text} LIKE '%.__%' AND {_among(self._cell, known, is_negated=True)}"

    def _key(self, text: str) -> str:
        return text.lower() if self._ignores_case else text

    def _spellings(self, booleans: tuple[str, str] | None) -> list[list[str]]:
        """A value is spelt as in the table, and as a database writes it after loading it."""
        blank = self.attribute.blank
        spellings = {value: ["" if value == blank else value] for value in self._values}
        for text, value in self.written.spellings:
            spellings.get(value, []).append(text)
        taken = {self._key(text) for texts in spellings.values() for text in texts}
        for value, texts in spellings.items():
            loaded = _as_loaded(value)
            if booleans and value != blank:
                truth = booleans.index(value.lower())
                loaded = [_BOOLEANS[0][truth], *_as_loaded(str(truth))]
            texts += [text for text in loaded if text not in taken]
            taken.update(loaded)
        return list(spellings.values())

    def _quoted(self, texts: list[str]) -> list[str]:
        literals = [self.literal(self._key(text)) for text in texts]
        for text in texts if self._ignores_case else ():
            # Databases differ on the small form of letters such as É, so each is asked for its own.
            if any(letter.lower() != letter.upper() and not letter.isascii() for letter in text):
                literals += [f"LOWER({self.literal(form)})" for form in (text, text.upper())]
        return list(dict.fromkeys(literals))


class _Numbers(SqlColumn):
    def __init__(
        self, attribute: Attribute, schema: Schema, dialect: Dialect, thresholds: Floats
    ) -> None:
        super().__init__(attribute, schema, dialect)
        self._replacements = to_plain(attribute, schema)
        # A model splits a column of booleans halfway between 0 and 1.
        if schema.truths_are_numbers and np.allclose(thresholds, 0.5):
            self._plain_text = self.replaced(f"LOWER({self.text})", {"true": "1", "false": "0"})
        else:
            self._plain_text = self.replaced(self.text, self._replacements)
        # A number is not sent through text without need, because SQLite would round it.
        cell = self.name if self._plain_text == self.text else self._plain_text
        self._number = self.unless_marked(dialect.as_number(cell))
        for value in map(NOTATIONS[schema.decimal_mark or "point"].read, schema.missing):
            if math.isfinite(value):
                self._number = f"NULLIF({self._number}, {self.literal(value)})"
        self.is_missing = f"{self._number} IS NULL"

    def tests(self, allowed: Allowed) -> Iterator[str]:
        low, high = allowed
        if low > -math.inf:
            yield self._compared(">", low)
        elif self.attribute.lowest is not None:
            yield f"{self._number} >= {self.literal(self.attribute.lowest)}"
        if high < ONLY_MISSING_ABOVE:
            yield self._compared("<=", high)

    def misread_tests(self) -> Iterator[str]:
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

    def __init__(self, attribute: Attribute, schema: Schema, dialect: Dialect) -> None:
        super().__init__(attribute, schema, dialect)
        self._iso = self.unless_marked(self.replaced(self.text, {"/": "-", "T": " "}))
        self.is_missing = f"{self._iso} IS NULL"

    def tests(self, allowed: Allowed) -> Iterator[str]:
        for sign, end in zip((">=", "<"), allowed, strict=True):
            if math.isfinite(end):
                yield f"{self._iso} {sign} {self.literal(self._first_after(end))}"

    def misread_tests(self) -> Iterator[str]:
        yield f"{self._iso} NOT LIKE '____-__-__' AND {self._iso} NOT LIKE '____-__-__ __:__%'"
        yield self.dialect.has_other_than(f"SUBSTR({self._iso}, 11)", "0123456789 :.")

    def comment(self, say: Wording) -> str:
        example = "2025-04-30" if self.attribute.scale.dates == "days" else "2025-04-30 09:05:00"
        return say("sql_date", name=self.name, example=example)

    def _first_after(self, threshold: float) -> str:
        """The next day or microsecond is cut short, so that 09:05 and 09:05:00.0 compare alike."""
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
    """A database writes a text in these forms once it has loaded it as a number or a timestamp."""
    if not math.isnan(number := plain_number(text)):
        return [shortest(number), str(number)]
    return [f"{text} 00:00:00"] if _DAY.fullmatch(text) else []


def _boolean_words(values: list[str]) -> tuple[str, str] | None:
    """A column is boolean if it has only a pair of words for false and true."""
    words = [value.lower() for value in values]
    pairs = (pair for pair in _BOOLEANS if set(words) <= set(pair))
    return next(pairs, None) if len(set(words)) == len(words) else None
