"""Three rules decide which rows are samples.

1. Rows to predict are never judged here. Nor is a row with a target in a source that holds nothing
   but data, such as a DataFrame.
2. A row that has one of the other rows' classes is a sample. A row with no target is left out.
3. Any other row is a sample too, unless it looks like a total or a footnote. Then it is left out
   if its numbers prove it to be one, and otherwise the user is asked.
"""

import re
from dataclasses import replace

import numpy as np

from treeviz.base.errors import TreevizError, listed, quoted
from treeviz.base.notes import warn_of_loss
from treeviz.base.segments import Array, Flags, Floats
from treeviz.infer import kinds
from treeviz.infer.missing import without_question_marks
from treeviz.infer.numbers import read_numbers
from treeviz.table.area import Area
from treeviz.table.column import Column
from treeviz.table.sheet import Sheet

# Excel writes "North Total" under a group.
_LABEL = re.compile(
    r"(?P<total>(.* )?((grand|sub)?-?(total(e?s|e)?|sum)|^all$|totaal|(zwischen)?summe|gesamt"
    r"|(gesamt)?ergebnis|итого|всего|[合总總小共][计計]|[总總][和数數]|汇总|합계|count)([ :：].*)?)"
    r"|(?P<mean>(.* )?(mean|average|avg|mittelwert|moyenne|promedio|平均[值数]?)([ :：].*)?)"
    r"|(?P<statistic>(median|(min|max)(imum)?|sd|std|stdev|variance|最[大小]值)([:：].*)?)"
    r"|(?P<footnote>([*†※]+ ?\w|# |(notes?|sources?|注|备注|说明|(数据|资料)?来源) ?[:：]).*)",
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
    target = without_question_marks(target)
    is_dots = is_sample & ~target.without(_ELLIPSES).known
    if is_dots.any():
        for column in sheet.columns.values():
            is_dots &= ~column.without(_ELLIPSES).known
        target = target.without(_ELLIPSES) if is_dots.any() else target
    is_total = _totals(sheet, sheet.area, target, has_classes)
    sheet.warn_of_rows(is_dots, "for holding only dots (--range)")
    sheet.warn_of_rows(is_total, "for holding totals or a note (--range)")
    return is_sample & ~is_dots & ~is_total


def rows_with_a_target(sheet: Sheet, column: Column) -> Flags:
    known, target = without_question_marks(column).known, quoted(column.name)
    if not known.any():
        raise sheet.error(f"the target {target} is empty. Name a --target.")
    if rows := sheet.row_numbers[~column.known].tolist():
        count = f"{len(rows)} row(s)"
        warn_of_loss(f"{sheet.name}: left out {count} with no {target}: row {listed(rows)}")
    sheet.warn_of_rows(column.known & ~known, f"whose {target} is to be predicted")
    return known


def totals_with_no_target(sheet: Sheet, target: Column) -> Flags:
    """Flag the proved totals among rows with no target, for a caller that keeps the others."""
    if sheet.area is None or target.known.all():
        return np.full(len(sheet), False)
    is_total = _Proof(sheet, _labels(sheet, target) != "").is_proved & ~target.known
    sheet.warn_of_rows(is_total, "for holding totals or a note (--range)")
    return is_total


def _totals(sheet: Sheet, area: Area, target: Column, has_classes: bool | None) -> Flags:
    """Flag the rows with a target that are proved to be totals, or ask about one that may be."""
    labels = _labels(sheet, target)
    is_plain = target.known & (labels == "")
    no_totals = np.full(len(sheet), False)
    if not is_plain.any():
        return no_totals
    is_last = np.arange(len(sheet)) > _last_sample(sheet, target, np.flatnonzero(is_plain))
    # A suspect is a row that may be a total or a footnote.
    is_suspect = (labels != "") | (is_last & target.known)
    if not (is_suspect & target.known).any():
        return no_totals

    is_suspect &= ~_have_a_class(sheet, target, is_suspect, has_classes)
    is_likely = _Proof(sheet, is_suspect).is_likely
    # A label such as Max is an ordinary value if it stands among the samples and sums up nothing.
    for label in set(labels[is_suspect & ~is_last]):
        has_label = (labels == label) & target.known
        if (has_label & ~is_last).any() and is_likely[has_label & ~is_last].mean() <= 0.5:
            is_suspect &= ~has_label | (is_last & is_likely)
    is_proved = _Proof(sheet, is_suspect).is_proved & (labels != "statistic") & target.known
    if (is_doubtful := is_suspect & target.known & ~is_proved).any():
        raise _question(sheet, area, is_doubtful, is_proved, is_last)
    return is_proved


def _labels(sheet: Sheet, target: Column) -> Array:
    """Give each row the kind of its label, such as "total" for 合计, or an empty string."""
    labels = np.full(len(sheet), "", dtype=object)
    for column in [target, *list(sheet.columns.values())[:_LABEL_COLUMNS]]:
        texts = [] if column.holds_numbers else column.texts[-_MOST_LABELS_TO_TRY:]
        found = [match.lastgroup if match else "" for match in map(_LABEL.fullmatch, texts)]
        if any(found):
            each = column.spread([""] * (len(column.values) - len(found)) + found, "", object)
            # Words that fill most of a column, such as the classes min and max, are its values.
            if (each != "").mean() <= 0.5:
                labels = np.where(labels == "", each, labels)
    return labels


def _last_sample(sheet: Sheet, target: Column, rows: Array) -> int:
    """Return the last of the rows, but for stray numbers under classes of words, or bare sums."""
    values = read_numbers(target).written
    numbers = target.spread(values, np.nan, float)[rows]
    if (is_word := np.isnan(numbers)).mean() > 0.5:
        is_stray = target.spread((values % 1 > 0) | (target.counts() == 1), False, bool)[rows]
        are_numbers_last = is_word[: is_word.sum()].all()
        return rows[is_word | ~is_stray][-1] if are_numbers_last else rows[-1]
    last, above = rows[-1], np.nan_to_num(numbers[:-1])
    if len(above) < 3 or not numbers[-1]:
        return last
    is_sum, is_mean = _match(numbers[-1], np.array([above.sum(), above.mean()]))
    if not (is_sum or is_mean) or any(
        _shares_a_word(each, last) for each in sheet.columns.values()
    ):
        return last
    if not next(iter(sheet.columns.values())).known[last]:
        return rows[-2]
    # One number is often the sum of those above it by chance.
    is_total = is_sum and _Proof(sheet, np.arange(len(sheet)) == last).sums[last] > 1
    return rows[-2] if is_total else last


def _shares_a_word(column: Column, row: int) -> bool:
    """Sums are bare or have a label of their own, so a row with the others' word is a sample."""
    code = column.codes[row]
    return bool(code >= 0 and str(column.values[code]).isalpha() and column.counts()[code] > 1)


def _have_a_class(
    sheet: Sheet, target: Column, is_suspect: Flags, has_classes: bool | None
) -> Flags:
    """Flag the rows whose target is a class of other rows. With None, `has_classes` is guessed."""
    reading = read_numbers(target.take(~is_suspect))
    is_numeric = kinds.is_quantity(reading)
    if has_classes is None:
        has_classes = not is_numeric or kinds.could_be_classes(reading, None)
    if not has_classes:
        return np.zeros(len(sheet), dtype=bool)
    classes = target.renamed([text.casefold() for text in target.texts])
    is_new = target.known & ~np.isin(classes.codes, classes.codes[~is_suspect])
    # Beside proved totals, a sum of 0s and 1s is a class only by chance, and so is the word Total.
    is_chance = is_numeric or all(map(_LABEL.fullmatch, classes.take(is_new).texts))
    if is_chance and is_new.any() and _Proof(sheet, is_suspect).is_proved[is_new].mean() >= 0.5:
        return target.known & ~is_new & (~is_suspect | (not is_numeric))
    is_fraction = read_numbers(classes).written % 1 > 0
    is_shared = classes.spread((classes.counts() > 1) & ~is_fraction, False, bool)
    return target.known & (~is_new | is_shared)


class _Proof:
    """The rows above each possible total show whether its numbers sum them up."""

    def __init__(self, sheet: Sheet, is_suspect: Flags) -> None:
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
        self.sums = sums
        """This many of a row's numbers are sums of three rows or more, which is seldom chance."""
        self.is_proved = is_label | ((claims > 0) & (right == claims))
        """A row is proved if each number is a sum, a mean or a count, or if it is only a label."""
        self.is_likely = is_label | (2 * convincing > claims) | ((sums > 0) & (2 * sums >= claims))
        """A row is likely if most numbers are sums or means of several rows."""


def _running_sums(numbers: Array, is_suspect: Flags) -> Floats:
    """Sum the other rows above each suspect: first all of them, then those since the last one."""
    so_far = np.where(is_suspect, 0.0, numbers).cumsum()[is_suspect]
    rows_so_far = (~is_suspect).cumsum()[is_suspect]
    before_group = np.append(0.0, so_far)[np.searchsorted(rows_so_far, rows_so_far)]
    return np.array([so_far, so_far - before_group])


def _match(claims: Floats, exact: Floats) -> Flags:
    """Return whether each claim is the exact number, or that rounded to one or more decimals."""
    is_rounded = np.any([claims == np.round(exact, decimals) for decimals in range(1, 9)], axis=0)
    return np.isclose(claims, exact, rtol=1e-9, atol=0) | (is_rounded & (claims % 1 > 0))


def _question(
    sheet: Sheet, area: Area, is_doubtful: Flags, is_proved: Flags, is_last: Flags
) -> TreevizError:
    """Ask whether the first doubtful row is a sample, and offer a way to say either."""

    def range_to(row: int) -> str:
        stop = area.rows.stop - (sheet.positions[-1] - sheet.positions[row])
        return f"pass --range {replace(area, rows=range(area.rows.start, stop))}"

    first, last = np.flatnonzero(is_doubtful)[[0, -1]]
    cells = [each.texts[each.codes[first]] for each in sheet.columns.values() if each.known[first]]
    # Every row in a range is a sample, so a range is offered only if it holds no proved total.
    last_sample = np.flatnonzero(~is_last)[-1]
    keep, drop = "remove the rows of totals and name the table with --range", "delete the row"
    if not is_proved[: max(last, last_sample)].any():
        keep = range_to(max(last, last_sample))
    if is_last[first] and not is_proved[:last_sample].any():
        drop = range_to(last_sample)
    return sheet.error(
        f"row {sheet.row_numbers[first]}, which begins {quoted(cells[0])}, could be a sample, or a "
        f"total or a note. If it is a sample, {keep}. If not, {drop}."
    )
