"""Real databases, each of which loads a DataFrame as table t and runs a tree's SQL on it.

A column keeps its type: text, a boolean, a whole number, a float32, a double or a timestamp.
"""

import os
import shutil
import sqlite3
import subprocess
import time
from collections.abc import Callable
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import duckdb
import pandas as pd
import psycopg
import pymysql
import pytest


class QueryError(Exception):
    """The database has loaded the rows, and refused the query."""


@dataclass(frozen=True)
class Database:
    dialect: str
    connection: Any
    load: Callable
    error: type

    def run(self, expression):
        """Give the answer for each of the rows that were loaded last."""
        cursor = self.connection if self.dialect == "duckdb" else self.connection.cursor()
        try:
            cursor.execute(f"SELECT\n{expression}FROM t ORDER BY place")
            return [answer for (answer,) in cursor.fetchall()]
        except self.error as error:
            raise QueryError(error) from None


@contextmanager
def sqlite():
    def load(rows):
        _numbered(rows).to_sql("t", connection, index=False, if_exists="replace")

    with closing(sqlite3.connect(":memory:")) as connection:
        yield Database("sqlite", connection, load, sqlite3.Error)


@contextmanager
def duck():
    def load(rows):
        connection.register("frame", _numbered(rows))
        connection.execute("CREATE OR REPLACE TABLE t AS FROM frame")

    with duckdb.connect(config={"threads": 1}) as connection:
        yield Database("duckdb", connection, load, duckdb.Error)


@contextmanager
def postgres():
    def load(rows):
        types = {"float32": "REAL", "float64": "DOUBLE PRECISION", "datetime": "TIMESTAMP"}
        _load(connection, rows, '"', types, lambda text: "'" + text.replace("'", "''") + "'")

    initdb, server = map(_program, ("initdb", "postgres"))
    with _scratch("postgres") as (folder, as_user):
        data = f"{folder}/data"
        setup = [initdb, data, "-U", "tester", "-A", "trust", "-E", "UTF8", "--no-locale", "-N"]
        subprocess.run(setup, check=True, capture_output=True, **as_user)
        address = f"host={folder} port=5432 user=tester dbname=postgres client_encoding=UTF8"
        connect = partial(psycopg.connect, address, autocommit=True, prepare_threshold=None)
        command = [server, "-D", data, "-k", folder, "-h", "", "-p5432", "-F"]
        with _serving(command, as_user, connect) as connection:
            yield Database("postgres", connection, load, psycopg.Error)


@contextmanager
def mariadb():
    def load(rows):
        types = {"float32": "FLOAT", "float64": "DOUBLE", "datetime": "DATETIME(6)"}
        _load(connection, rows, "`", types, lambda text: f"_utf8mb4 X'{text.encode().hex()}'")

    server = _program("mariadbd")
    with _scratch("mysql") as (folder, as_user):
        # With no accounts and no InnoDB, the server needs no files to be installed first.
        command = [server, "--no-defaults", f"--datadir={folder}", f"--socket={folder}/socket"]
        command += ["--skip-networking", "--skip-grant-tables", "--character-set-server=utf8mb4"]
        command += ["--skip-innodb", "--default-storage-engine=MyISAM"]
        connect = partial(pymysql.connect, unix_socket=f"{folder}/socket", user="tester")
        with _serving(command, as_user, connect) as connection:
            connection.cursor().execute("CREATE DATABASE d")
            connection.select_db("d")
            yield Database("mysql", connection, load, pymysql.Error)


def _program(name):
    """Debian keeps the servers' programs off an ordinary user's PATH."""
    folders = [*sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True), "/usr/sbin"]
    path = os.pathsep.join([*map(str, folders), os.environ["PATH"]])
    if os.name != "posix":
        pytest.skip("needs Unix sockets")
    return shutil.which(name, path=path) or pytest.skip(f"needs {name} on PATH")


@contextmanager
def _scratch(user):
    """A folder, and how to run a server in it. Neither server will run as root."""
    with TemporaryDirectory() as folder:
        if os.geteuid() == 0:
            shutil.chown(folder, user)
        yield folder, {"cwd": folder, "user": user if os.geteuid() == 0 else None}


@contextmanager
def _serving(command, as_user, connect):
    """Start a server, and give a connection as soon as it takes one."""
    silent = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, **silent, **as_user) as server:
        try:
            deadline, connection = time.monotonic() + 120, None
            while connection is None:
                assert server.poll() is None and time.monotonic() < deadline, "it did not start"
                time.sleep(0.05)
                with suppress(psycopg.OperationalError, pymysql.OperationalError):
                    connection = connect()
            with closing(connection):
                yield connection
        finally:
            server.terminate()


def _numbered(rows):
    return rows.assign(place=range(len(rows)))


def _load(connection, rows, quote, types, text_literal):
    types = types | {"bool": "BOOLEAN", "int64": "BIGINT"}

    def literal(cell):
        if pd.isna(cell):
            return "NULL"
        return text_literal(str(cell)) if isinstance(cell, str | pd.Timestamp) else str(cell)

    columns = "".join(
        f", {quote}{name.replace(quote, quote * 2)}{quote} "
        + types.get("datetime" if kind.kind == "M" else str(kind), "TEXT")
        for name, kind in rows.dtypes.items()
    )
    numbered = enumerate(rows.itertuples(index=False))
    values = ", ".join(f"({', '.join(map(literal, (at, *row)))})" for at, row in numbered)
    cursor = connection.cursor()
    cursor.execute("DROP TABLE IF EXISTS t")
    cursor.execute(f"CREATE TEMPORARY TABLE t (place INT{columns})")
    cursor.execute(f"INSERT INTO t VALUES {values}")
