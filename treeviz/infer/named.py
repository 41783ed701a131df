"""The columns that the options name, and those that the file itself declares."""

import re
from dataclasses import dataclass

from treeviz.base.errors import TreevizError, quoted
from treeviz.options.reading import ReadOptions
from treeviz.read.id_names import PLAIN_ID_NAMES, is_id_name
from treeviz.read.sheet import Sheet

_CONTRADICTIONS = (
    *(("target", other) for other in ("id", "weight", "count", "attributes", "ignore")),
    *(("weight", other) for other in ("id", "count", "attributes")),
    *(("count", other) for other in ("id", "attributes")),
    ("attributes", "ignore"),
    ("numeric", "categorical"),
)


@dataclass(frozen=True)
class Named:
    """The names are spelt as the table spells them."""

    target: str | None
    id: str | None
    weight: str | None
    count: str | None
    attributes: list[str]
    ignore: list[str]
    numeric: list[str]
    categorical: list[str]

    @classmethod
    def of(cls, sheet: Sheet, options: ReadOptions) -> "Named":
        given = cls._found(sheet, options)
        for one, other in _CONTRADICTIONS:
            for name in sorted(given._names(one) & given._names(other)):
                raise TreevizError(f"{quoted(name)} is named by both --{one} and --{other}.")
        return given._over(cls._found(sheet, sheet.declared), options)

    @property
    def as_attributes(self) -> set[str]:
        return {*self.attributes, *self.numeric, *self.categorical}

    @classmethod
    def _found(cls, sheet: Sheet, options: ReadOptions) -> "Named":
        given = (
            options.get("target"),
            options.get("id"),
            options.get("weight"),
            options.get("count"),
        )
        target, id_column, weight, count = (sheet.find(name) if name else None for name in given)
        return cls(
            target,
            id_column,
            weight,
            count,
            sheet.find_all(options.get("attributes", ())),
            sheet.find_all(options.get("ignore", ())),
            sheet.find_all(options.get("numeric", ())),
            sheet.find_all(options.get("categorical", ())),
        )

    def _over(self, declared: "Named", options: ReadOptions) -> "Named":
        """What the file declares counts wherever the user has not said otherwise."""
        has_role = {self.target, self.id, self.weight, self.count, *self.attributes, *self.ignore}
        has_kind = {*self.numeric, *self.categorical}

        def free(name: str | None, is_refused: bool = False) -> str | None:
            return None if is_refused or name in has_role else name

        ignore = [name for name in declared.ignore if name not in has_role | has_kind]
        # ARFF gives every column a kind, so that does not make an attribute of the IDs.
        numeric = [name for name in declared.numeric if not is_id_name(name)]
        categorical = [each for each in declared.categorical if each.lower() not in PLAIN_ID_NAMES]
        return Named(
            self.target or free(declared.target),
            self.id or free(declared.id, options["no_id"]),
            self.weight or free(declared.weight, options["no_weight"]),
            self.count or free(declared.count, options["no_weight"]),
            self.attributes,
            self.ignore + ignore,
            self.numeric + [name for name in numeric if name not in has_kind],
            self.categorical + [name for name in categorical if name not in has_kind],
        )

    def _names(self, option: str) -> set[str]:
        value = getattr(self, option)
        return {value} if isinstance(value, str) else set(value or ())


def flag(option: str, value: str) -> str:
    """A flag as it is typed, such as --target "Play Tennis"."""
    if not re.fullmatch(r"[\w./:+-]+", value):
        value = f"'{value}'" if re.search(r'["$`!]', value) else f'"{value}"'
    return f"--{option}={value}" if value.lstrip("\"'").startswith("-") else f"--{option} {value}"
