"""How a tree is written as SQL."""

from typing import Annotated, Literal, TypedDict

from treeviz.options.option import Option


class SqlOptions(TypedDict, total=False):
    """Output"""

    dialect: Annotated[
        Literal["duckdb", "sqlite", "postgres", "mysql", "spark"] | None,
        Option("The database that will run the SQL; mysql is for MariaDB too."),
    ]
