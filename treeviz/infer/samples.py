"""Three rules decide which rows are samples.

1. Rows to predict are never judged here. Nor is a row with a target in a source that holds nothing
   but data, such as a DataFrame.
2. A row that has one of the other rows' classes is a sample. A row with no target is left out.
3. Any other row is a sample too, unless it looks like a total or a footnote. Then it is left out
   if its numbers prove it to be one, and otherwise the user is asked.
"""

import re
from dataclasses import dataclass, replace

import numpy as np

from treeviz.base.errors import TreevizError, listed, quoted
from treeviz.base.notes import warn_of_loss
from treeviz.base.segments import Array, Flags, Floats, Ints
from treeviz.infer import kinds
from treeviz.infer.missing import without_question_marks
from treeviz.infer.numbers import read_numbers
from treeviz.table.area import Area
from treeviz.table.column import Column
from treeviz.table.sheet import Sheet

# Excel writes "North Total" under a group.
_LABEL = re.compile(
    r"(.* )?(?P<total>(grand|sub)?-?(total(e?s|e)?|sum)|^all$|totaal|(zwischen)?summe|gesamt"
    r"|(gesamt)?ergebnis|итого|всего|[合总總小共][计計]|[总總][和数數]|汇总|합계|count)([ :：].*)?"
    r"|(.* )?(?P<mean>mean|average|avg|mittelwert|moyenne|promedio|平均[值数]?)([ :：].*)?"
    r"|(?P<statistic>median|(min|max)(imum)?|sd|std|stdev|variance|最[大小]值)([:：].*)?"
    r"|(?P<footnote>[*†※]+ ?\w|# |(notes?|sources?|注|备注|说明|(数据|资料)?来源) ?[:：]).*",
    re.IGNORECASE,
)
_ELLIPSES = {"...", "....", "......", "…", "……", "⋯", "⋮"}
_LABEL_COLUMNS = 3
_MOST_LABELS_TO_TRY = 1000


def sample_rows(sheet: Sheet, target: Column, has_classes: bool | None = None) -> Flags:
    """Flag the samples, and warn of each other row. `target` is without its missing cells."""
    is_sample = rows_with_a_target(sheet, target)
    if sheet.area is None:
        return is_sample
    is_dots = _hold_only_dots(sheet) & is_sample
    target = without_question_marks(target).without(_ELLIPSES if is_dots.any() else ())
    is_total = _totals(sheet, sheet.area, target, has_classes)
    for is_left_out, what in ((is_dots, "only dots"), (is_total, "totals or a note")):
        if rows := sheet.row_numbers[is_left_out].tolist():
            warn_of_loss(f"{sheet.name}: left out row {listed(rows)}, for holding {what} (--range)")
    return is_sample & ~is_dots & ~is_total


def rows_with_a_target(sheet: Sheet, column: Column) -> Flags:
    known = without_question_marks(column).known
    target = quoted(column.name)
    if not known.any():
        raise TreevizError(f"{sheet.name}: the target {target} is empty. Name a --target.")
    if rows := sheet.row_numbers[~column.known].tolist():
        warn_of_loss(
            f"{sheet.name}: left out {len(rows)} row(s) with no {target}: row {listed(rows)}"
        )
    if rows := sheet.row_numbers[column.known & ~known].tolist():
        warn_of_loss(
            f"{sheet.name}: left out row {listed(rows)}, whose {target} is to be predicted"
        )
    return known


def _hold_only_dots(sheet: Sheet) -> Flags:
    is_dots = np.ones(len(sheet), dtype=bool)
    for column in reversed(sheet.columns.values()):
        if is_dots.any():
            is_dots &= ~column.without(_ELLIPSES).known
    return is_dots


def _totals(sheet: Sheet, area: Area, target: Column, has_classes: bool | None) -> Flags:
    """Flag the rows with a target that are proved to be totals, or ask about one that may be."""
    labels = _labels(sheet, target)
    is_plain = target.known & (labels == "")
    if not is_plain.any():
        return is_plain
    is_plain &= ~_unlabelled_totals(sheet, target, is_plain)
    is_last = np.arange(len(sheet)) > np.flatnonzero(is_plain)[-1]
    is_suspect = (labels != "") | (is_last & target.known)
    if not (is_suspect & target.known).any():
        return is_suspect & target.known

    is_suspect &= ~_have_a_class(sheet, target, is_suspect, has_classes)
    proof = _Proof.of(sheet, is_suspect)
    # A label such as Max is an ordinary value if it stands among the samples and sums up nothing.
    for label in set(labels[is_suspect & ~is_last]):
        is_inside = (labels == label) & ~is_last & target.known
        if is_inside.any() and proof.is_likely[is_inside].mean() <= 0.5:
            is_suspect &= ~((labels == label) & target.known) | (is_last & proof.is_likely)
    is_proved = _Proof.of(sheet, is_suspect).is_proved & (labels != "statistic") & target.known
    is_doubtful = is_suspect & target.known & ~is_proved
    if is_doubtful.any():
        raise _question(sheet, area, is_doubtful, is_proved, is_last)
    return is_proved


def _labels(sheet: Sheet, target: Column) -> Array:
    """Give each row the kind of its label, such as "total" for 合计, or an empty string."""
    labels = np.full(len(sheet), "", dtype=object)
    for column in [target, *list(sheet.columns.values())[:_LABEL_COLUMNS]]:
        texts = [] if column.holds_numbers else column.texts[-_MOST_LABELS_TO_TRY:]
        found = [_label(text) for text in texts]
        if any(found):
            each = column.spread([""] * (len(column.values) - len(found)) + found, "", object)
            # Words that fill most of a column, such as the classes min and max, are its values.
            if (each != "").mean() <= 0.5:
                labels = np.where(labels == "", each, labels)
    return labels


def _label(text: str) -> str:
    match = _LABEL.fullmatch(text)
    return next(kind for kind, word in match.groupdict().items() if word) if match else ""


def _unlabelled_totals(sheet: Sheet, target: Column, is_plain: Flags) -> Flags:
    """Flag the last rows if they have stray numbers under classes of words, or add up the rest."""
    values, rows = read_numbers(target).written, np.flatnonzero(is_plain)
    numbers = target.spread(values, np.nan, float)
    is_total = np.zeros(len(sheet), dtype=bool)
    if np.isnan(numbers[rows]).mean() > 0.5:
        is_stray = target.spread((values % 1 > 0) | (target.counts() == 1), False, bool)
        last_word = rows[np.isnan(numbers[rows])][-1]
        if np.isnan(numbers[rows[rows < last_word]]).all():
            is_total[last_word:] = (is_stray & ~np.isnan(numbers))[last_word:]
        return is_total
    last, above = rows[-1], np.nan_to_num(numbers[: rows[-1]][is_plain[: rows[-1]]])
    if len(above) < 3 or not numbers[last]:
        return is_total
    is_total[last] = True
    is_sum, is_mean = _match(numbers[last], np.array([above.sum(), above.mean()]))
    if not next(iter(sheet.columns.values())).known[last]:
        return is_total & (is_sum or is_mean)
    # One number is often the sum of those above it by chance.
    return is_total & (is_sum and _Proof.of(sheet, is_total).sums[last] > 1)


def _have_a_class(
    sheet: Sheet, target: Column, is_suspect: Flags, has_classes: bool | None
) -> Flags:
    reading = read_numbers(target.take(~is_suspect))
    is_numeric = kinds.is_quantity(reading)
    if has_classes is None:
        has_classes = not is_numeric or kinds.could_be_classes(reading, None)
    if not has_classes:
        return np.zeros(len(sheet), dtype=bool)
    classes = target.renamed([text.casefold() for text in target.texts])
    is_new = target.known & ~np.isin(classes.codes, classes.codes[~is_suspect])
    # Beside proved totals, a sum of 0s and 1s is a class only by chance, and so is the word Total.
    is_chance = is_new.any() and (is_numeric or all(map(_label, classes.take(is_new).texts)))
    if is_chance and _Proof.of(sheet, is_suspect).is_proved[is_new].mean() >= 0.5:
        return target.known & ~is_new & (~is_suspect | (not is_numeric))
    is_fraction = read_numbers(classes).written % 1 > 0
    is_shared = classes.spread((classes.counts() > 1) & ~is_fraction, False, bool)
    return target.known & (~is_new | is_shared)


@dataclass(frozen=True)
class _Proof:
    """The rows above each possible total show whether its numbers sum them up."""

    is_proved: Flags
    """A row is proved if each number is a sum, a mean or a count, or if it is only a label."""
    is_likely: Flags
    """A row is likely if most numbers are sums or means of several rows, or it is only a label."""
    sums: Ints
    """This many of a row's numbers are sums of three rows or more, which chance seldom gives."""

    @classmethod
    def of(cls, sheet: Sheet, is_suspect: Flags) -> "_Proof":
        rows = np.flatnonzero(is_suspect)
        # Subtotals come in several, so a lone row needs more rows above it to rule out chance.
        fewest = 2 if len(rows) > 1 else 3
        filled, claims, right, convincing, sums = np.zeros((5, len(sheet)), dtype=int)
        for column in sheet.columns.values() if len(rows) else ():
            filled += column.known
            numbers = column.spread(read_numbers(column).written, np.nan, float)
            claim = numbers[rows]
            total = _running_sums(np.nan_to_num(numbers), is_suspect)
            count = _running_sums(~np.isnan(numbers), is_suspect)
            is_sum, is_mean = _match(claim, total), _match(claim, total / np.fmax(count, 1))
            is_count = claim == _running_sums(column.known, is_suspect)
            claims[rows] += ~np.isnan(claim)
            right[rows] += (((is_sum | is_mean) & (count > 0)) | is_count).any(axis=0)
            convincing[rows] += ((is_sum | is_mean) & (count >= fewest)).any(axis=0)
            sums[rows] += (is_sum & (count > 2) & (claim != 0)).any(axis=0)
        is_label = is_suspect & (filled == 1) & (claims == 0)
        is_likely = (2 * convincing > claims) | ((sums > 0) & (2 * sums >= claims))
        return cls(is_label | ((claims > 0) & (right == claims)), is_label | is_likely, sums)


def _running_sums(numbers: Array, is_suspect: Flags) -> Floats:
    """Sum the other rows above each suspect: first all of them, then those since the last one."""
    so_far = np.where(is_suspect, 0.0, numbers).cumsum()[is_suspect]
    rows_so_far = (~is_suspect).cumsum()[is_suspect]
    before_group = np.append(0.0, so_far)[np.searchsorted(rows_so_far, rows_so_far)]
    return np.array([so_far, so_far - before_group])


def _match(claims: Floats, exact: Floats) -> Flags:
    """Return whether each claim is the exact number, or that rounded to one or more decimals."""
    is_match = np.isclose(claims, exact, rtol=1e-9, atol=0)
    for decimals in range(1, 9):
        is_match |= (claims % 1 > 0) & (claims == np.round(exact, decimals))
    return is_match


def _question(
    sheet: Sheet, area: Area, is_doubtful: Flags, is_proved: Flags, is_last: Flags
) -> TreevizError:
    def down_to(row: int) -> Area:
        rows_below = sheet.positions[-1] - sheet.positions[row]
        return replace(area, rows=range(area.rows.start, area.rows.stop - rows_below))

    first, last = np.flatnonzero(is_doubtful)[[0, -1]]
    cells = [each.texts[each.codes[first]] for each in sheet.columns.values() if each.known[first]]
    # Every row in a range is a sample, so a range is offered only if it holds no proved total.
    end = last if is_last[last] else np.flatnonzero(~is_last)[-1]
    keep = "remove the rows of totals and name the table with --range"
    if not is_proved[:end].any():
        keep = f"pass --range {down_to(end)}"
    drop = "delete the row"
    if is_last[first] and not is_proved[~is_last].any():
        drop = f"pass --range {down_to(np.flatnonzero(~is_last)[-1])}"
    return TreevizError(
        f"{sheet.name}: row {sheet.row_numbers[first]}, which begins {quoted(cells[0])}, could be "
        f"a sample, or a total or a note. If it is a sample, {keep}. If not, {drop}."
    )
