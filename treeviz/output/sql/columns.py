"""SQL reads and tests a column's cells as categories, numbers or dates."""

import math
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from datetime import timedelta
from functools import cache
from unicodedata import normalize

import numpy as np

from treeviz.analyse.rules import Allowed, Interval
from treeviz.base.digits import shortest
from treeviz.base.errors import TreevizError, quoted
from treeviz.infer.numbers import multiplies
from treeviz.infer.spellings import spelling_key
from treeviz.infer.written import plain_number, to_plain
from treeviz.output.sql.dialect import Dialect
from treeviz.read.numerals import NOTATIONS
from treeviz.table.scale import EPOCH
from treeviz.table.schema import UNSEEN, Written
from treeviz.tree.condition import ONLY_MISSING_ABOVE
from treeviz.tree.model import Model
from treeviz.wording.wording import Wording

# A database may load any of these pairs as booleans, which it then writes as one of the first two.
_BOOLEANS = (("false", "true"), ("0", "1"), ("no", "yes"), ("n", "y"), ("f", "t"))
_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_SPACES = "\xa0\u1680\u202f\u205f\u2060\u3000\ufeff" + "".join(map(chr, range(0x2000, 0x200C)))
_DASHES_AND_FULL_WIDTH = "−–—‐‑" + "".join(map(chr, range(0xFF01, 0xFF5F)))


def sql_column(model: Model, index: int, dialect: Dialect) -> "SqlColumn":
    attribute = model.schema.attributes[index]
    scale, is_plain = attribute.scale, (attribute.written or Written()).is_plain
    if attribute.values is not None:
        return _Categories(model, index, dialect)
    if is_plain and not scale.date_order and not scale.is_in_seconds:
        return (_Dates if scale.dates else _Numbers)(model, index, dialect)
    if scale.is_in_seconds:
        advice = "as a number, such as of minutes"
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

    def __init__(self, model: Model, index: int, dialect: Dialect) -> None:
        self.attribute, self.schema = model.schema.attributes[index], model.schema
        self.written = self.attribute.written or Written()
        self.dialect, self.literal = dialect, dialect.literal
        self.name = dialect.identifier(self.attribute.name)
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

    def misread_tests(self) -> Iterator[str]:
        """These tests find a cell that the database would misread, or that the column is absent."""
        name = self.attribute.name
        cells = [*(self.attribute.values or ()), *self.schema.missing, *self.written.missing]
        cells += (text for text, _ in self.written.spellings)
        could_be_a_cell = name.lower() in map(str.lower, cells) or re.match(r"\W*\d", name)
        yield from self.dialect.absence_tests(name, bool(could_be_a_cell))

    def comment(self, say: Wording) -> str:
        return ""

    def replaced(self, text: str, replacements: dict[str, str]) -> str:
        for old, new in replacements.items():
            text = f"REPLACE({text}, {self.literal(old)}, {self.literal(new)})"
        return text

    def unless_marked(self, value: str, markers: Sequence[str]) -> str:
        """The value becomes NULL where the cell is one of these markers."""
        if not markers:
            return value
        cell, literals = self.dialect.exactly(self.text), list(map(self.literal, markers))
        return f"CASE WHEN {_among(cell, literals, is_negated=True)} THEN {value} END"


class _Categories(SqlColumn):
    """Categories are compared as text, which a column of any type can be cast to."""

    def __init__(self, model: Model, index: int, dialect: Dialect) -> None:
        super().__init__(model, index, dialect)
        self._values, self._key = self.attribute.values or (), spelling_key(self.schema.fold_case)
        spellings = self._spellings()
        self._literals = [self._quoted(texts) for texts in spellings]
        missing = ["", *self.schema.missing, *self.written.missing]
        loaded = dict.fromkeys(text for each in missing for text in (each, *_as_loaded(each)))
        # NA may be a marker where Na is a value, so such words are found before case is ignored.
        words = [
            each for each in loaded if each.lower() != each.upper() and each not in self._values
        ]
        taken = set(words).union(*spellings)
        self._markers = [self.literal(each) for each in loaded if each not in taken]

        text = self.text if self.attribute.blank is None else f"COALESCE({self.text}, '')"
        self._folded = self.unless_marked(
            f"LOWER({text})" if self.schema.fold_case else text, words
        )
        self._cell = dialect.exactly(self._folded)
        self._known = [text for literals in self._literals for text in literals] + self._markers
        self.is_missing = f"({self._cell} IS NULL OR {_among(self._cell, self._markers)})"

    def tests(self, allowed: Allowed) -> Iterator[str]:
        is_negated = UNSEEN in allowed
        codes = set(range(len(self._values))).difference(allowed) if is_negated else allowed
        texts = [text for code in sorted(codes) for text in self._literals[int(code)]]
        yield _among(self._cell, texts + self._markers if is_negated else texts, is_negated)

    def misread_tests(self) -> Iterator[str]:
        yield from super().misread_tests()
        cell, is_new = self._folded, _among(self._cell, self._known, is_negated=True)
        if not any(math.isnan(plain_number(value)) for value in self._values):
            # A DECIMAL column writes 1 as 1.00, with any number of zeros.
            yield f"{self.text} LIKE '%.__%' AND {is_new}"
            if not any(re.match(r"[0+]\d", value) for value in self._values):
                # A text column may write 1 as 01 or +1.
                is_padded = f"{self.text} LIKE '0_%' AND {self.text} NOT LIKE '0.%'"
                yield f"({is_padded} OR {self.text} LIKE '+%') AND {is_new}"
        # SQL cannot fold every spelling as `predict` does. A new cell is in doubt if it is made of
        # the values' characters, with some in another form, or with odd spaces or a full stop.
        texts = "".join([*self._values, *self.schema.missing])
        usual = set(self._key(texts) + " .")
        forms = texts + texts.upper() + texts.lower() + _DASHES_AND_FULL_WIDTH
        others = {
            each for each in forms if not each.isascii() and usual.issuperset(self._key(each))
        }
        others.update(normalize("NFD", self._key(texts)), _SPACES, "。")
        is_unusual = f"{self.dialect.has_other_than(cell, usual)} OR {cell} LIKE '%.'"
        yield f"{is_new} AND {self.dialect.has_only(cell, usual | others)} AND ({is_unusual})"

    def _spellings(self) -> list[list[str]]:
        """A value is spelt as in the table, and as a database writes it after loading it."""
        blank = self.attribute.blank
        booleans = _boolean_words([value for value in self._values if value != blank])
        spellings = {value: ["" if value == blank else value] for value in self._values}
        for text, value in self.written.spellings:
            spellings.get(value, []).append(text)
        taken = {text for texts in spellings.values() for text in texts}
        for value, texts in spellings.items():
            loaded = [self._key(texts[0]), *_as_loaded(value)]
            if booleans and value != blank:
                truth = booleans.index(value.lower())
                loaded += [_BOOLEANS[0][truth], *_as_loaded(str(truth))]
                if self.schema.truths_are_numbers:
                    loaded.append(_BOOLEANS[0][truth].upper())
            texts += [text for text in loaded if text not in taken]
            taken.update(loaded)
        return list(spellings.values())

    def _quoted(self, texts: list[str]) -> list[str]:
        literals = [self.literal(text.lower() if self.schema.fold_case else text) for text in texts]
        for text in texts if self.schema.fold_case else ():
            # Databases differ on the small form of letters such as É, so each is asked for its own.
            if any(letter.lower() != letter.upper() and not letter.isascii() for letter in text):
                forms = text, text.upper(), text.capitalize()
                literals += [f"LOWER({self.literal(form)})" for form in forms]
        return list(dict.fromkeys(literals))


class _Numbers(SqlColumn):
    def __init__(self, model: Model, index: int, dialect: Dialect) -> None:
        super().__init__(model, index, dialect)
        self._replacements = to_plain(self.attribute, self.schema)
        thresholds = model.splits.threshold[model.splits.attribute == index]
        # A model splits a column of booleans halfway between 0 and 1.
        if self.schema.truths_are_numbers and np.allclose(thresholds, 0.5):
            self._plain_text = self.replaced(f"LOWER({self.text})", {"true": "1", "false": "0"})
        else:
            self._plain_text = self.replaced(self.text, self._replacements)
        # A number is not sent through text without need, because SQLite would round it.
        cell = self.name if self._plain_text == self.text else self._plain_text
        self._number = self.unless_marked(dialect.cast(cell, "DOUBLE"), self.written.missing)
        for value in map(NOTATIONS[self.schema.decimal_mark or "point"].read, self.schema.missing):
            if math.isfinite(value):
                self._number = f"NULLIF({self._number}, {self.literal(value)})"
        self.is_missing = f"{self._number} IS NULL"
        scale = self.attribute.scale
        self._is_in_percent = (scale.unit.strip(), scale.percent) == ("%", "share")
        self._compared = cache(self._comparison)

    def tests(self, allowed: Allowed) -> Iterator[str]:
        low, high = allowed
        if low > -math.inf:
            yield self._compared(">", low)
        elif self.attribute.lowest is not None:
            yield f"{self._number} >= {self.literal(self.attribute.lowest)}"
        if high < ONLY_MISSING_ABOVE:
            yield self._compared("<=", high)

    def misread_tests(self) -> Iterator[str]:
        yield from super().misread_tests()
        # SQLite and MySQL would read any other text as 0, and the rest put NaN above every number.
        text = self.unless_marked(self._plain_text, self.written.missing)
        yield f"{text} IN ('', '-') OR {self.dialect.has_other_than(text, '0123456789.eE+-')}"
        if "." in self._replacements:
            # A point that is not before three digits is a decimal point, and must not be dropped.
            yield f"{self.text} LIKE '%.%' AND {self.text} NOT LIKE '%.___%'"
        if self._is_in_percent:
            # Whether a bare 10 is 10% or 1000% depends on the other rows, which SQL cannot see.
            yield f"REPLACE({self.text}, '%', '') = {self.text} AND ABS({self._number}) >= 2"
        elif multiplies(self.attribute.scale):
            unit = self.literal(f"%{self.attribute.scale.unit.strip()}")
            yield f"{self.text} NOT LIKE {unit} AND {self._number} <> 0"

    def comment(self, say: Wording) -> str:
        if self.attribute.lowest is not None:
            return say("sql_lowest", name=self.name, lowest=self.literal(self.attribute.lowest))
        return say("sql_percent", name=self.name) if self._is_in_percent else ""

    def _comparison(self, sign: str, threshold: float) -> str:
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

    def __init__(self, model: Model, index: int, dialect: Dialect) -> None:
        super().__init__(model, index, dialect)
        iso = self.replaced(self.text, {"/": "-", "T": " "})
        self._iso = self.unless_marked(iso, self.written.missing)
        self.is_missing = f"{self._iso} IS NULL"

    def tests(self, allowed: Allowed) -> Iterator[str]:
        for sign, end in zip((">=", "<"), allowed, strict=True):
            if math.isfinite(end):
                yield f"{self._iso} {sign} {self.literal(self._first_after(end))}"

    def misread_tests(self) -> Iterator[str]:
        yield from super().misread_tests()
        yield f"{self._iso} NOT LIKE '____-__-__' AND {self._iso} NOT LIKE '____-__-__ __:__%'"
        yield self.dialect.has_other_than(f"SUBSTR({self._iso}, 11)", "0123456789 :.")

    def comment(self, say: Wording) -> str:
        example = "2025-04-30" if self.attribute.scale.dates == "days" else "2025-04-30 09:05:00"
        return say("sql_date", name=self.name, example=example)

    def _first_after(self, threshold: float) -> str:
        """The next day or microsecond is cut short, so that 09:05 and 09:05:00.0 compare alike."""
        if self.attribute.scale.dates == "days":
            return self.attribute.scale.text(threshold + 1)
        moment = EPOCH + timedelta(days=threshold)
        if (moment - EPOCH) / timedelta(days=1) <= threshold:
            moment += timedelta(microseconds=1)
        return f"{moment.date()} {moment.time().isoformat().rstrip('0:.')}".strip()


def _among(cell: str, literals: Sequence[str], is_negated: bool = False) -> str:
    if not literals:
        return f"{cell} IS NOT NULL" if is_negated else "1 = 0"
    if len(literals) == 1:
        return f"{cell} {'<>' if is_negated else '='} {literals[0]}"
    return f"{cell} {'NOT IN' if is_negated else 'IN'} ({', '.join(literals)})"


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
