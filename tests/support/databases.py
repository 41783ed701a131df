"""Real databases, each of which loads a DataFrame as table t and runs a tree's SQL on it.

A column keeps its type: text, a boolean, a whole number, a float32, a double or a timestamp.
"""

import json
import os
import shutil
import sqlite3
import subprocess
import time
from collections.abc import Callable
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
import pandas as pd
import pytest


class QueryError(Exception):
    """The database has loaded the rows, and refused the query."""


@dataclass(frozen=True)
class Database:
    dialect: str
    run: Callable
    """Takes an expression and the rows, and returns each row's answer."""


@contextmanager
def sqlite():
    def run(expression, rows):
        with closing(sqlite3.connect(":memory:")) as database:
            rows.to_sql("t", database, index=False)
            try:
                return [answer for (answer,) in database.execute(f"SELECT\n{expression}FROM t")]
            except sqlite3.Error as error:
                raise QueryError(error) from None

    yield Database("sqlite", run)


@contextmanager
def duck():
    def run(expression, rows):
        database.register("frame", rows)
        database.execute("CREATE OR REPLACE TABLE t AS FROM frame")
        try:
            return [row[0] for row in database.execute(f"SELECT\n{expression}FROM t").fetchall()]
        except duckdb.Error as error:
            raise QueryError(error) from None

    with duckdb.connect(config={"threads": 1}) as database:
        yield Database("duckdb", run)


@contextmanager
def postgres():
    def run(expression, rows):
        types = {"float32": "REAL", "float64": "DOUBLE PRECISION", "datetime": "TIMESTAMP"}
        load = _loading(rows, '"', types, lambda text: "'" + text.replace("'", "''") + "'")
        query = f"SELECT json_agg(\n{expression} ORDER BY place) FROM t"
        return json.loads(_ask(client, load, query))

    initdb, server, psql = (_program(name) for name in ("initdb", "postgres", "psql"))
    with _scratch("postgres") as (folder, as_user):
        data = f"{folder}/data"
        setup = [initdb, data, "-U", "tester", "-A", "trust", "-E", "UTF8", "--no-locale", "-N"]
        subprocess.run(setup, check=True, capture_output=True, **as_user)
        client = [psql, "-XqAt", "-v", "ON_ERROR_STOP=1", "-U", "tester", "-h", folder, "-p5432"]
        client.append("dbname=postgres client_encoding=UTF8")
        with _serving([server, "-D", data, "-k", folder, "-h", "", "-p5432"], as_user, client):
            yield Database("postgres", run)


@contextmanager
def mariadb():
    def run(expression, rows):
        types = {"float32": "FLOAT", "float64": "DOUBLE", "datetime": "DATETIME(6)"}
        load = _loading(rows, "`", types, lambda text: f"_utf8mb4 X'{text.encode().hex()}'")
        query = f"SELECT JSON_ARRAY(\n{expression}) FROM t ORDER BY place"
        lines = _ask(client, f"CREATE DATABASE IF NOT EXISTS d; USE d; {load}", query)
        return [json.loads(line)[0] for line in lines.split("\n")]

    install, server, shell = map(_program, ("mariadb-install-db", "mariadbd", "mariadb"))
    with _scratch("mysql") as (folder, as_user):
        place = ["--no-defaults", f"--datadir={folder}/data", "--innodb-log-file-size=4M"]
        setup = [install, *place, "--auth-root-authentication-method=normal"]
        subprocess.run(setup, check=True, capture_output=True, **as_user)
        socket = f"--socket={folder}/socket"
        client = [shell, "--no-defaults", socket, "-uroot", "-NBr", "--binary-mode"]
        client.append("--default-character-set=utf8mb4")
        command = [server, *place, socket, "--skip-networking", "--character-set-server=utf8mb4"]
        with _serving(command, as_user, client):
            yield Database("mysql", run)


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
def _serving(command, as_user, client):
    silent = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, **silent, **as_user) as server:
        try:
            deadline = time.monotonic() + 120
            while subprocess.run(client, input=b"SELECT 1;", **silent).returncode:
                assert server.poll() is None and time.monotonic() < deadline, "it did not start"
                time.sleep(0.1)
            yield
        finally:
            server.terminate()


def _loading(rows, quote, types, text_literal):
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
    return f"CREATE TEMPORARY TABLE t (place INT{columns}); INSERT INTO t VALUES {values}"


def _ask(client, load, query):
    script = f"{load};\nSELECT 'loaded';\n{query};\n"
    done = subprocess.run(client, input=script.encode(), capture_output=True)
    loaded, _, answers = done.stdout.decode().partition("\n")
    assert loaded == "loaded", done.stderr
    if done.returncode:
        raise QueryError(done.stderr.decode())
    return answers.strip()
