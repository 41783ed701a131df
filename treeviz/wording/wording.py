"""A Wording writes phrases, names, numbers and conditions, in one language and precision."""

import re
import sys
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from importlib import import_module
from itertools import accumulate
from math import sqrt

from treeviz.base.digits import amount, beside, decimals_for, fixed, grouped, percent
from treeviz.base.errors import TreevizError, listed, quoted
from treeviz.base.text import pairs_in, visible
from treeviz.options.declarations import LANGUAGES, WordOptions
from treeviz.tree.condition import ONLY_MISSING_ABOVE, Condition, narrowest
from treeviz.tree.node import Node
from treeviz.tree.ties import C45_TOLERANCE, ranked
from treeviz.tree.tree import Tree

_PLURAL = re.compile(r"\[(.*?)\|(.*?)\]")
_SIGNS = {"=": "=", "<": "<", "<=": "≤", ">": ">", ">=": "≥"}
_LISTED_NAMES = 12
_MOST_DECIMALS = 15
_LARGEST_IN_FULL = 1e16
_RENAMING = "0=died,1=survived"


@cache
def catalogue(lang: str, is_regression: bool = False, is_boosted: bool = False) -> dict[str, str]:
    """Import one language's phrases. `key` gives `key_boosted` or `key_numeric` if it can."""
    phrases: dict[str, str] = import_module(f"treeviz.wording.{LANGUAGES[lang]}").PHRASES
    for variant, applies in (("numeric", is_regression), ("boosted", is_boosted)):
        if applies:
            phrases = {key: phrases.get(f"{key}_{variant}", text) for key, text in phrases.items()}
    return phrases


@lru_cache(maxsize=4096)
def _shortened(text: str, most: int | None) -> str:
    if most and len(text) > most:
        # Long values tend to differ at their ends.
        text = f"{text[: most - most // 3 - 1]}…{text[-(most // 3) :]}"
    return visible(text)


def _signed(number: float, size: str) -> str:
    """Put a number's sign before its size, unless that is too small to show."""
    return ("-" if number < 0 else "+") + size if re.search("[1-9]", size) else size


@dataclass(frozen=True)
class Wording:
    """A Wording is called with a phrase's key and its values: `say("more", n=3)` is "+3 more"."""

    lang: str = "en"
    precision: int = 3
    class_names: Mapping[str, str] = field(default_factory=dict, hash=False)
    is_regression: bool = False
    """The target is a number, so a phrase's numeric variant is said where it has one."""
    is_boosted: bool = False
    name_length: int | None = 60
    shortens_weights: bool = False
    """A weight of 356.244 is written 356.2. Worked arithmetic needs every decimal instead."""

    @classmethod
    def of(cls, options: WordOptions, trees: Sequence[Tree]) -> "Wording":
        classes = dict.fromkeys(name for tree in trees for name in tree.schema.classes)
        names = class_names(options["class_names"], classes)
        kind = trees[0].schema.is_regression, trees[0].is_boosted
        return cls(options["lang"], options["precision"], names, *kind)

    def __call__(self, phrase: str, **values: object) -> str:
        phrases = catalogue(self.lang, self.is_regression, self.is_boosted)
        text = phrases[phrase]
        if "|" in text:
            text = _PLURAL.sub(r"\1" if str(values["n"]) == "1" else r"\2", text)
        return text.format(quality=phrases["quality"], **values)

    def lead(self, words: str) -> str:
        """Make some words the start of a line that a value ends: "Squared error: "."""
        return words[0].upper() + words[1:] + self("colon")

    def in_full(self) -> "Wording":
        """Give a Wording that cuts no name short, as for a rule that is there to be applied."""
        return replace(self, name_length=None)

    def name(self, text: str) -> str:
        return _shortened(text, self.name_length)

    def label(self, class_name: str) -> str:
        return self.name(self.class_names.get(class_name, class_name))

    def names(self, texts: Sequence[str], most: int = _LISTED_NAMES) -> str:
        others = f" {self('more', n=len(texts) - most)}" if len(texts) > most else ""
        return self("comma").join(map(self.name, texts[:most])) + others

    def telling_apart(self, texts: "Callable[[Wording], Iterable[str]]") -> "Wording":
        """Add as many decimals as it takes for some texts to differ, if they ever do."""
        finer = (replace(self, precision=n) for n in range(self.precision, sys.float_info.dig))
        return next((say for say in finer if len(set(texts(say))) > 1), self)

    def measure(self, number: float) -> str:
        return fixed(number, self.precision)

    def percent(self, share: float) -> str:
        """Write a share as a percentage with the digits of a measure: 0.810 is 81.0%."""
        return f"{fixed(100 * share, max(self.precision - 2, 0))}%"

    def rate(self, share: float) -> str:
        """Write a class's rate, which keeps two digits however rare the class is: 0.042%."""
        decimals = max(self.precision - 2, decimals_for(100 * share, 2) if share else 0)
        return f"{fixed(100 * share, decimals)}%"

    def answer(self, node: Node) -> str:
        """Write the class or the number that a node predicts, which may not be its mean."""
        answer = node.prediction
        if isinstance(answer, str):
            return self.label(answer)
        return (self.addition if node.tree.is_boosted else self.quantity)(node.tree, answer)

    def prediction(self, tree: Tree, answer: str | float) -> str:
        """Write an answer. What a boosted tree adds comes with the class that it favours."""
        if isinstance(answer, str):
            return self.label(answer)
        if not tree.is_boosted:
            return self.quantity(tree, answer)
        parts = self.addition(tree, answer), self.towards(tree, answer)
        return self("comma").join(filter(None, parts))

    def addition(self, tree: Tree, value: float) -> str:
        """Write what a boosted tree adds to the score, with its sign."""
        boosting = tree.growth.boosting
        if boosting and boosting.unit == "target" and not tree.schema.classes:
            return self.shift(tree, value)
        largest = abs(tree.answers[~tree.is_inner]).max().item()
        return _signed(value, beside(abs(value), largest, self.precision))

    def towards(self, tree: Tree, value: float) -> str:
        """Say which class a boosted tree's addition favours, or which it counts against."""
        if (favoured := tree.favoured_by(value)) is not None:
            return self("towards", name=self.label(favoured))
        return self("away_from", name=self.label(tree.towards)) if tree.towards and value else ""

    def quantity(self, tree: Tree, value: float) -> str:
        """Write a value of the numeric target in its unit, with digits to tell the means apart."""
        decimals = decimals_for(sqrt(tree.impurities.item(0)) or value, self.precision)
        # A value that is small beside the others keeps some digits, but noise around 0 does not.
        if round(value, decimals + 4):
            decimals = max(decimals, decimals_for(value, self.precision - 1))
        scale = tree.schema.target_scale
        if decimals > _MOST_DECIMALS or abs(value) >= _LARGEST_IN_FULL:
            return scale.text(float(f"{value:.{self.precision}e}"))
        if not (scale.prefix or scale.unit or scale.dates):
            # Noise in the last bit must not decide a half, differently on each machine.
            return grouped(f"{value * (1 + 1e-15):z.{decimals}f}")
        return grouped(scale.text(round(value, decimals)))

    def distance(self, tree: Tree, size: float) -> str:
        """Write a spread of the target, or the size of a shift. Between dates it is in days."""
        is_plain = tree.schema.target_scale.dates or not size
        return amount(size) if is_plain else self.quantity(tree, size)

    def shift(self, tree: Tree, change: float) -> str:
        return _signed(change, self.distance(tree, abs(change)))

    def impurity_name(self, tree: Tree) -> str:
        return "" if tree.is_boosted else self(f"impurity_{tree.criterion.impurity}")

    def impurity(self, node: Node) -> str:
        """Write a node's impurity, unless its tree is boosted and so was not split by it."""
        return "" if node.tree.is_boosted else self.score(node, node.impurity)

    def score(self, node: Node, value: float) -> str:
        """Write a gain or an impurity. Unless it is of classes, it may be of any size."""
        if node.tree.answer_classes:
            return self.measure(value)
        full = node.full_gain
        return beside(value, full, self.precision) if full else "0"

    def qualities(self, tree: Tree, scores: Sequence[float]) -> list[str]:
        """Write validation scores: accuracies or, where the target is a number, RMSEs."""
        return [self.quantity(tree, x) if self.is_regression else percent(x) for x in scores]

    def errors(self, *counts: float) -> list[str]:
        """Write estimated errors, which C4.5 compares to within a tenth."""
        return [amount(count, max(self.precision - 1, 1)) for count in counts]

    def weight(self, weight: float) -> str:
        decimals = max(self.precision, 1)
        if self.shortens_weights:
            further_digits = len(str(int(weight))) - 1
            decimals = max(decimals - further_digits, 0)
        return amount(weight, decimals)

    def tenths(self, count: float) -> str:
        """Write a count for a table. A whole number could contradict the figure's, which add up."""
        return amount(count, 1)

    def rough_weight(self, weight: float) -> str:
        """Write a weight for a reader who has no use for small fractions of a sample."""
        return amount(weight, 0 if weight >= 10 else 1)

    def sample_count(self, weight: float) -> str:
        return self("n_samples", n=self.weight(weight))

    def counts(self, counts: Mapping[str, float]) -> str:
        names = largest_classes(counts, _LISTED_NAMES)
        listed = [self.count(name, weight) for name, weight in counts.items() if name in names]
        others = len(counts) - len(listed)
        return ", ".join([*listed, self("other_classes", n=others)] if others else listed)

    def count(self, class_name: str, weight: float) -> str:
        return f"{self.label(class_name)}: {self.weight(weight)}"

    def condition(self, condition: Condition, in_a_rule: bool = False) -> str:
        """A rule or a sentence has spaces round its = and names every value. A path is terse."""
        attribute, value = self.name(condition.attribute), condition.value
        if value in ((), ONLY_MISSING_ABOVE):
            return self("is_known" if condition.op == "<=" else "is_missing", attribute=attribute)
        if isinstance(value, tuple) and len(value) > 1:
            values = self.names(value, len(value) if in_a_rule else _LISTED_NAMES)
            return self("in_set", attribute=attribute, values=values)
        if isinstance(value, tuple):
            condition = Condition(condition.attribute, "=", value[0])
        gap = " " if in_a_rule or condition.op != "=" else ""
        return gap.join([attribute, *self.comparison(condition)])

    def comparison(self, condition: Condition) -> tuple[str, str]:
        """Write a condition's sign and its one value. A boosted model's "< 3" stays as it is."""
        op, shown = condition.comparison(condition.value_text, self.is_boosted)
        return _SIGNS[op], self.name(shown)

    def threshold(self, node: Node) -> str:
        """Label a threshold on an axis, with its sign only where that is not the usual ≤."""
        sign, value = self.comparison(node.branch_condition(0))
        return value if sign == "≤" else f"{sign} {value}"

    def span(self, low: Condition, high: Condition) -> str:
        """Write the two ends of a span as one phrase: 25 < age ≤ 40."""
        sign, value = self.comparison(low)
        return f"{value} {'<' if sign == '>' else '≤'} {self.condition(high)}"

    def by_attribute(self, path: Sequence[Condition]) -> list[str]:
        """Write the narrowest conditions that a path puts on each attribute, as "30 < Age ≤ 45"."""
        texts = []
        for tests in narrowest(path):
            low, high = tests.get(">"), tests.get("<=")
            if low and high and ONLY_MISSING_ABOVE not in (low.value, high.value):
                texts.append(self.span(low, high))
            else:
                texts += map(self.condition, tests.values())
        return texts

    def division(self, attribute: str, sets: Sequence[Sequence[str]], width: int | None) -> str:
        """Write a binary split by its smaller set, with the values that fit `width` characters."""
        name, values = self.name(attribute), min(sets, key=len)
        if not values:
            return self("is_missing", attribute=name)
        if len(values) == 1:
            return f"{name} = {self.name(values[0])}"
        lengths = accumulate(len(self.name(value)) + 2 for value in values)
        most = len(values) if width is None else max(sum(length <= width for length in lengths), 1)
        # "+1 more" would take about as much space as the value.
        most = len(values) if most + 1 == len(values) else most
        return self("in_set", attribute=name, values=self.names(values, most))

    def path(self, conditions: tuple[Condition, ...], most: int = 12) -> str:
        if not conditions:
            return self("root")
        if len(conditions) > most:
            return self("and").join(["…", *map(self.condition, conditions[-most:])])
        return self("and").join(map(self.condition, conditions))

    def branches(self, nodes: Sequence[Node]) -> str:
        """Write one label for several branches that lead to the same card."""
        return self.names([self.branch(node) for node in nodes])

    def branch(self, node: Node) -> str:
        condition = node.condition
        if condition is None:
            return ""
        if condition.value == ():
            return self("missing")
        if condition.value == ONLY_MISSING_ABOVE:
            return self("missing" if condition.op == ">" else "known")
        if isinstance(condition.value, tuple):
            text = self.names(condition.value)
        elif condition.op == "=":
            text = self.name(condition.value_text)
        else:
            text = " ".join(self.comparison(condition))
        return self("or_missing", branch=text) if node.takes_missing else text


def largest_classes(weights: Mapping[str, float], most: int) -> list[str]:
    """Pick the classes to name where not all fit, the largest first. Ties keep their order."""
    names = list(weights)
    order = ranked(list(weights.values()), tolerance=C45_TOLERANCE)
    return [names[at] for at in order[:most]]


def class_names(given: object, classes: Collection[str]) -> dict[str, str]:
    """Read the new names of classes, from a mapping or from the text of `--class-names`."""
    if given is None:
        return {}
    if not classes:
        raise TreevizError("--class-names is for classes, and this tree predicts a number.")
    if isinstance(given, str):
        pairs = pairs_in(given, classes, "--class-names", _RENAMING)
    elif isinstance(given, Mapping):
        pairs = [(str(old), str(new)) for old, new in given.items()]
    else:
        raise TreevizError(f"--class-names takes a dict, or text such as {_RENAMING}.")
    names: dict[str, str] = {}
    for old, new in pairs:
        if old not in classes:
            raise TreevizError(
                f"--class-names: there is no class {quoted(old)}. They are {listed(list(classes))}."
            )
        if old in names or not new.strip():
            raise TreevizError(
                f"--class-names must give {quoted(old)} one name, such as {_RENAMING}."
            )
        names[old] = new.strip()
    for name, uses in Counter(names.get(each, each) for each in classes).items():
        if uses > 1:
            raise TreevizError(f"--class-names would call two classes {quoted(name)}.")
    return names
