"""A Dialect writes the pieces of SQL that differ between databases."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from sqlglot import exp

from treeviz.base.digits import shortest

_EXACT_DIGITS = 15
_LOWEST_BUT_ONE = -(2**63 - 1)


class Dialect(NamedTuple):
    name: str | None
    """Without a name, the SQL suits DuckDB, SQLite and PostgreSQL, but not MySQL or Spark."""

    def identifier(self, name: str) -> str:
        # SQLite takes an unknown name in double quotes for a string, but not one in backticks.
        quoting = "mysql" if self.name == "sqlite" else self.name
        return exp.to_identifier(name, quoted=True).sql(quoting)

    def literal(self, value: str | float) -> str:
        if isinstance(value, str):
            text = exp.Literal.string(value).sql(self.name)
            # Spark fills in ${name} before it parses a query.
            return text.replace("${", r"$\{") if self.name == "spark" else text
        # A long number without an exponent is read as a DECIMAL, and rounded again to a double.
        text = shortest(value)
        return f"{text}e0" if len(text) > _EXACT_DIGITS and "e" not in text else text

    def as_text(self, cell: str) -> str:
        if self.name == "mysql":
            return f"CAST({cell} AS CHAR CHARACTER SET utf8mb4)"
        return self.cast(cell, "TEXT")

    def exactly(self, text: str) -> str:
        """MySQL takes e, E and é for one letter unless it compares bytes."""
        return f"CAST({text} AS BINARY)" if self.name == "mysql" else text

    def has_other_than(self, text: str, characters: Iterable[str]) -> str:
        """The test holds if the text has a character besides these."""
        listed = "".join(sorted(set(characters)))
        if self.name in ("mysql", "spark"):
            return f"{text} RLIKE {self.literal(f'[^{re.escape(listed)}]')}"
        return f"TRIM({text}, {self.literal(listed)}) <> ''"

    def has_only(self, text: str, characters: Iterable[str]) -> str:
        """The test holds if the text has only these characters, and controls such as a tab."""
        listed = "".join(sorted(set(characters)))
        if self.name in ("mysql", "spark"):
            controls = r"\x00-\x1f"
            return f"{text} NOT RLIKE {self.literal(f'[^{controls}{re.escape(listed)}]')}"
        return f"TRIM({text}, {self.literal(listed)}) < '!'"

    def absence_tests(self, name: str, could_be_a_cell: bool) -> list[str]:
        """With no dialect, SQLite takes the quoted name of a column that it lacks for a string."""
        if self.name is not None:
            return []
        if not could_be_a_cell or "/*" in name or "*/" in name:
            return [f"{self.as_text(self.identifier(name))} = {self.literal(name)}"]
        # Comments nest in DuckDB and PostgreSQL, so only SQLite reads the name in backticks.
        strict = Dialect("sqlite").identifier(name)
        return [f"1 = 0 /* For SQLite: /* */ OR {strict} <> {strict} -- */\n     "]

    def failing_if(self, tests: list[str]) -> str:
        """The result stops the query where one of these holds, and is otherwise not true."""
        cases = "".join(f"    WHEN {test} THEN 1\n" for test in tests)
        if self.name == "spark":
            return f"ASSERT_TRUE(CASE\n{cases}  END IS NULL) IS NOT NULL"
        # An overflow is the one error that an expression can raise in all the others.
        return f"ABS({_LOWEST_BUT_ONE} - CASE\n{cases}  END) = 0"

    def cast(self, cell: str, kind: str) -> str:
        return exp.cast(exp.Var(this=cell), kind).sql(self.name or "postgres")
