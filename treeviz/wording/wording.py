"""Phrases and numbers in one language and precision."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from treeviz.base.digits import amount, fixed, percent, shortest
from treeviz.base.text import visible
from treeviz.options.drawing import ViewOptions
from treeviz.table.schema import MODEL_MISSING
from treeviz.tree.condition import Condition
from treeviz.tree.node import Node
from treeviz.wording.phrases import PHRASES

NAME_LENGTH = 60
_LISTED_CLASSES = 12


@lru_cache(maxsize=4096)
def _shortened(text: str, most: int | None) -> str:
    if most and len(text) > most:
        # Long values tend to differ at their ends.
        text = f"{text[: most - most // 3 - 1]}…{text[-(most // 3) :]}"
    return visible(text)


@dataclass(frozen=True)
class Wording:
    lang: str = "en"
    precision: int = 3
    name_length: int | None = NAME_LENGTH

    @classmethod
    def of(cls, options: ViewOptions) -> "Wording":
        return cls(options["lang"], options["precision"])

    def __call__(self, phrase: str, **values: object) -> str:
        text = PHRASES[phrase][self.lang == "zh"]
        if "|" in text:
            text = text.split("|")[str(values["n"]) != "1"]
        return text.format(**values)

    def name(self, text: str) -> str:
        return _shortened(text, self.name_length)

    def names(self, texts: Sequence[str], most: int) -> str:
        others = f" {self('more', n=len(texts) - most)}" if len(texts) > most else ""
        return self("comma").join(map(self.name, texts[:most])) + others

    def measure(self, number: float) -> str:
        return fixed(number, self.precision)

    def weight(self, weight: float) -> str:
        return amount(weight, max(self.precision, 1))

    def sample_count(self, weight: float) -> str:
        return self("n_samples", n=self.weight(weight))

    def counts(self, node: Node) -> str:
        return self.class_counts(node.counts)

    def class_counts(self, counts: Mapping[str, float]) -> str:
        names = sorted(counts, key=lambda name: -round(counts[name], 6))[:_LISTED_CLASSES]
        listed = [self.count(name, weight) for name, weight in counts.items() if name in names]
        others = len(counts) - len(listed)
        return ", ".join([*listed, *[self("other_classes", n=others)] * bool(others)])

    def count(self, class_name: str, weight: float) -> str:
        return f"{self.name(class_name)}: {self.weight(weight)}"

    def condition(self, condition: Condition) -> str:
        value = condition.value
        if isinstance(value, tuple):
            return str(Condition(self.name(condition.attribute), "in", (self.names(value, 12),)))
        shown = self.name(condition.value_text)
        return str(Condition(self.name(condition.attribute), condition.op, value, shown))

    def path(self, conditions: tuple[Condition, ...], most: int | None = 12) -> str:
        if not conditions:
            return self("root")
        cut = len(conditions) - most if most and len(conditions) > most else 0
        return self("and").join(["…"] * bool(cut) + list(map(self.condition, conditions[cut:])))

    def branch(self, node: Node) -> str:
        condition = node.condition
        if condition is None:
            return ""
        if condition.op == "=":
            return self.name(condition.value_text)
        text = f"{condition.op.replace('<=', '≤')} {condition.value_text}"
        if not node.tree.growth.imported_from or MODEL_MISSING not in node.tree.schema.missing:
            return text
        if condition.value_text == "inf":
            return self("missing" if node.share else "known")
        return self("or_missing", branch=text) if node.share else text

    def reason(self, node: Node) -> str:
        growth = node.tree.growth
        as_leaf, as_split = map(percent, node.accuracies or (0, 0))
        return self(
            str(node.reason),
            max_depth=growth.max_depth,
            min_split=shortest(growth.min_split),
            min_gain=shortest(growth.min_gain),
            as_leaf=as_leaf,
            as_split=as_split,
        )
