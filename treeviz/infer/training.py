"""From a Sheet to the Table that a tree grows on: every guess about columns is made here."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from treeviz.base.errors import TreevizError, listed, quoted
from treeviz.base.notes import note, warn
from treeviz.base.segments import Array, Floats
from treeviz.infer import kinds, roles
from treeviz.infer.numbers import Reading, read_numbers
from treeviz.infer.spellings import merge_spellings
from treeviz.options.option import split_lists
from treeviz.options.reading import ReadOptions
from treeviz.read.column import Column, clean
from treeviz.read.sheet import Sheet
from treeviz.table.schema import MAX_CLASSES, Attribute, Schema
from treeviz.table.table import Samples, Table

# These are classes in their own right (+ and -, or a lens of "none") whatever other columns hold.
_ALSO_CLASSES = {"-", "none"}
_GUESSES = {
    "numeric": (note, "read {} as numeric (--categorical)"),
    "coded": (note, "read {} as categories, for having few whole numbers (--numeric)"),
    "names": (warn, "set aside {}, for nearly naming the rows (--categorical, --id)"),
    "empty": (warn, "set aside {}, for having no values"),
}


def training_table(sheet: Sheet, options: ReadOptions) -> Table:
    named = roles.Named.of(sheet, options)
    missing = ["?", *map(clean, split_lists(options["missing"]))]
    weight = roles.likely_weight(sheet, named, options)
    target = roles.find_target(sheet, named, weight)
    sheet = with_known_target(sheet, target, missing)
    id_column = roles.find_id(sheet, named, options, {target, weight})
    if weight and not named.weight:
        roles.confirm_weight(sheet, weight, id_column)
    names = _candidate_names(sheet, named, {target, weight, id_column})

    reader = _Reader(sheet, options, named, id_column)
    markers = [text for text in reader.markers([*names, target]) if text not in missing]
    if markers:
        note(f"{sheet.name}: {listed(markers)} among numbers means missing, in every attribute")
    no_class = [text for text in markers if text.casefold() not in _ALSO_CLASSES]
    sheet = with_known_target(sheet, target, no_class + reader.markers([target]))
    sheet = sheet.take(roles.row_weights(sheet, weight) > 0)
    if not len(sheet):
        raise TreevizError(f"{sheet.name} has no row with a weight above 0.")
    weights = roles.row_weights(sheet, weight)
    missing += markers

    reader = replace(reader, sheet=sheet, repeats=np.maximum(weights, 1) if weight else None)
    targets = reader.targets(target)
    classes = reader.classes(target) if targets is None else None
    attributes, columns = reader.attributes(names, missing)
    schema = Schema(
        target,
        tuple(classes.texts) if classes else (),
        attributes,
        id_column,
        weight,
        tuple(missing),
        not options["keep_case"],
    )
    codes = classes.codes if classes else np.zeros(len(sheet), dtype=np.int8)
    samples = Samples(roles.sample_ids(sheet, id_column), codes, weights, targets)
    _note_roles(sheet, schema, named)
    used = {*names, target, weight, id_column}
    ignored = tuple(name for name in sheet.columns if name not in used)
    table = Table.of(schema, samples, columns, sheet)
    return replace(table, ignored=ignored, set_aside=tuple(reader.guesses["names"]))


def with_known_target(sheet: Sheet, target: str, missing: list[str]) -> Sheet:
    known = sheet.columns[target].without(missing).known
    if not known.any():
        raise TreevizError(f"{sheet.name}: the target {quoted(target)} is empty. Name a --target.")
    if not known.all():
        rows = sheet.row_numbers[~known].tolist()
        left_out = f"left out {len(rows)} row(s) with no {quoted(target)}"
        warn(f"{sheet.name}: {left_out}: row {listed(rows)}")
    return sheet.take(known)


def _candidate_names(sheet: Sheet, named: roles.Named, taken: set[str | None]) -> list[str]:
    if named.attributes:
        wanted = set(named.attributes)
        return [name for name in sheet.columns if name in wanted]
    taken = taken | set(named.ignore)
    return [name for name in sheet.columns if name not in taken]


def _note_roles(sheet: Sheet, schema: Schema, named: roles.Named) -> None:
    guesses = [
        f"{role} {quoted(name)} ({flags})"
        for role, name, given, flags in (
            ("target", schema.target, named.target, "--target"),
            ("IDs from", schema.id_column, named.id, "--id, --no-id"),
            ("weights from", schema.weight_column, named.weight, "--no-weight"),
        )
        if name and not given
    ]
    if guesses:
        note(f"{sheet.name}: {', '.join(guesses)}")


@dataclass(frozen=True)
class _Reader:
    sheet: Sheet
    options: ReadOptions
    named: roles.Named
    id_column: str | None
    repeats: Floats | None = None
    readings: dict[Column, Reading] = field(default_factory=dict)
    guesses: dict[str, list[str]] = field(default_factory=lambda: {kind: [] for kind in _GUESSES})

    def reading(self, column: Column) -> Reading:
        if column not in self.readings:
            self.readings[column] = read_numbers(column, self.sheet.decimal_comma)
        return self.readings[column]

    def markers(self, names: list[str]) -> list[str]:
        """The words that stand for a missing value in these columns' numbers."""
        given = ["?", *map(clean, split_lists(self.options["missing"]))]
        found: dict[str, None] = {}
        for name in names:
            if name not in self.named.categorical:
                reading = self.reading(self.sheet.columns[name].without(given))
                if reading.is_numbers or name in self.named.numeric:
                    found |= dict.fromkeys(reading.markers)
        return list(found)

    def targets(self, target: str) -> Floats | None:
        """Each row's number, where the target is one."""
        reading = self.reading(self.sheet.columns[target])
        if target not in self.named.numeric:
            is_measured = reading.is_numbers and not reading.is_whole
            if not (is_measured and self.named.target) or target in self.named.categorical:
                return None
            note(f"{self.sheet.name}: a regression tree for {quoted(target)} (--categorical)")
        return reading.per_row(self.sheet, "Correct it, or name it with --missing.")

    def classes(self, target: str) -> Column:
        sheet, column = self.sheet, self.sheet.columns[target]
        if target not in self.named.categorical and not self._could_be_classes(column):
            others = [
                name
                for name, other in sheet.columns.items()
                if 1 < len(other.values) <= MAX_CLASSES and self._could_be_classes(other)
            ]
            others.sort(key=lambda name: len(sheet.columns[name].values))
            held = "measurements" if self.reading(column).is_numbers else "names"
            raise TreevizError(
                f"{sheet.name}: the target {quoted(target)} holds {held}, not classes "
                f"({len(column.values):,} different values). "
                + (f"--target could be {listed(others)}; " if others else "")
                + (f"--numeric {quoted(target)} predicts it; " if held == "measurements" else "")
                + f"--categorical {quoted(target)} uses it anyway."
            )
        column = merge_spellings(sheet.name, column, self.options)
        if len(column.values) == 1:
            warn(f"{sheet.name}: the target {quoted(target)} has only one class (--target)")
        if len(column.values) > MAX_CLASSES:
            raise TreevizError(
                f"{sheet.name}: the target {quoted(target)} has {len(column.values):,} classes, "
                f"and the limit is {MAX_CLASSES:,}."
            )
        return column

    def attributes(
        self, names: list[str], missing: list[str]
    ) -> tuple[tuple[Attribute, ...], Iterator[Array]]:
        """The columns are made one at a time, so that a large table is never held twice."""
        attributes, columns = [], []
        guesses, asked_for = self.guesses, self.named.as_attributes
        holes = 0
        for name in names:
            column = self.sheet.columns[name].without(missing)
            kind = self._kind(column, name in asked_for)
            if kind in guesses and name not in self.named.numeric:
                guesses[kind].append(name)
            if kind in ("names", "empty"):
                continue
            holes += len(column.codes) - int(np.count_nonzero(column.known))
            attribute, coded = self._coded(column, kind)
            attributes.append(attribute)
            columns.append(coded)
        if not attributes:
            unused = [name for name in (self.id_column, *guesses["names"]) if name]
            hint = f" To split on {listed(unused)}, name it with --attributes." if unused else ""
            raise TreevizError(f"{self.sheet.name} has no attribute to split on.{hint}")
        for kind, found in guesses.items():
            if found:
                tell, phrase = _GUESSES[kind]
                tell(f"{self.sheet.name}: {phrase.format(listed(found))}")
        if holes:
            note(f"{self.sheet.name}: {holes:,} missing cell(s); such a row goes down every branch")
        return tuple(attributes), (make() for make in columns)

    def _could_be_classes(self, column: Column) -> bool:
        return kinds.could_be_classes(self.reading(column), self.repeats)

    def _kind(self, column: Column, is_asked_for: bool) -> str:
        if not len(column.values):
            return "empty"
        if column.name in self.named.numeric:
            return "numeric"
        if column.name in self.named.categorical or column.name == self.id_column or column.order:
            return "categories"
        if not is_asked_for and column.is_unique and roles.has_id_name(column):
            return "names"
        reading = self.reading(column)
        if reading.is_numbers:
            return "coded" if kinds.is_coded(reading, self.repeats) else "numeric"
        return (
            "names" if not is_asked_for and kinds.names_the_rows(column, self.repeats) else "text"
        )

    def _coded(self, column: Column, kind: str) -> tuple[Attribute, Callable[[], Array]]:
        if kind == "numeric":
            advice = "Correct it, name it with --missing, or make the column --categorical."
            return Attribute(column.name, None), partial(
                self.reading(column).per_row, self.sheet, advice
            )
        column = merge_spellings(self.sheet.name, column, self.options)
        attribute, codes = kinds.as_categories(column, self.reading(column))
        return attribute, lambda: codes
