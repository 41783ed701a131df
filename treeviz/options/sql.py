"""How a tree is written as SQL."""

from typing import Annotated, TypedDict

from treeviz.options.option import Option


class SqlOptions(TypedDict, total=False):
    """Output"""

    dialect: Annotated[str | None, Option("The database that will run the SQL.", "NAME")]
