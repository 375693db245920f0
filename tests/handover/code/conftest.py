"""Running exported code. Each engine takes a model and a frame, and gives the scored frame."""

import io
import math
import os
import re
import shutil
import sqlite3
import subprocess
import tempfile
from pathlib import Path

import duckdb
import openpyxl
import pandas as pd
import pytest
import sqlglot
from openpyxl.formula.translate import Translator

TABLE = 'new "rows"; --'


def in_sqlite(model, rows, **options):
    database = sqlite3.connect(":memory:")
    rows.to_sql(TABLE, database, index=False)
    scored = pd.read_sql(model.to_sql(TABLE, "sqlite", **options), database)
    database.close()
    return scored


def run_duckdb(query, rows):
    with duckdb.connect() as database:
        database.register(TABLE, rows)
        return database.sql(query).df()


def in_duckdb(model, rows, **options):
    return run_duckdb(model.to_sql(TABLE, "duckdb", **options), rows)


def as_sql_server(model, rows, **options):
    """Parse it as T-SQL, and run what was understood in DuckDB."""
    (query,) = sqlglot.parse(model.to_sql(TABLE, "sqlserver", **options), "tsql")
    query = query.transform(
        lambda node: node.this if isinstance(node, sqlglot.exp.Collate) else node
    )
    # SQL Server's FLOAT has double precision, and DuckDB's single.
    return run_duckdb(query.sql("duckdb").replace(" AS REAL)", " AS DOUBLE)"), rows)


@pytest.fixture(scope="session")
def postgres():
    """Start a private server that listens on a socket in its own folder."""
    found = [shutil.which("initdb"), *Path("/usr/lib/postgresql").glob("*/bin/initdb")]
    if not any(found):
        pytest.skip("PostgreSQL is not installed")
    programs = Path(next(filter(None, found))).resolve().parent
    with tempfile.TemporaryDirectory() as folder:
        user = "nobody" if hasattr(os, "geteuid") and os.geteuid() == 0 else None
        if user:
            shutil.chown(folder, user)

        def run(program, *words, **given):
            command = [programs / program, *words]
            done = subprocess.run(command, user=user, cwd=folder, capture_output=True, **given)
            assert done.returncode == 0, done.stderr
            return done.stdout

        run("initdb", "-D", "data", "-E", "UTF8", "--locale=C.UTF-8", "--no-sync")
        run("pg_ctl", "-D", "data", "-l", "log", "-o", f"-k {folder} -h ''", "-w", "start")
        words = ["-h", folder, "-d", "postgres", "-qX", "--csv", "-v", "ON_ERROR_STOP=1"]
        yield lambda script: run("psql", *words, input=script.encode())
        run("pg_ctl", "-D", "data", "-m", "immediate", "stop")


def in_postgres(run, model, rows, **options):
    def name(text):
        return '"' + text.replace('"', '""') + '"'

    types = {"i": "integer", "f": "double precision", "b": "boolean", "M": "timestamp"}
    columns = ", ".join(f"{name(h)} {types.get(rows[h].dtype.kind, 'text')}" for h in rows)
    script = (
        f"CREATE TEMPORARY TABLE {name(TABLE)} ({columns});\n"
        f"COPY {name(TABLE)} FROM STDIN (FORMAT csv, NULL '~');\n"
        f"{rows.to_csv(index=False, header=False, na_rep='~')}\\.\n"
        f"{model.to_sql(TABLE, 'postgresql', **options)};"
    )
    return pd.read_csv(io.BytesIO(run(script)))


SAS_TOKEN = re.compile(r"'(?:[^']|'')*'n?|\*\*|[<>]=|[\d.]+(?:e[-+]?\d+)?|\w+|\S")
SAS_FUNCTIONS = {
    "cats": lambda x: x.strip() if isinstance(x, str) else "." if math.isnan(x) else f"{x:.12g}",
    "lowcase": lambda text: text.encode().lower().decode(),
    "missing": lambda x: not x.strip() if isinstance(x, str) else math.isnan(x),
    "vtype": lambda x: "C" if isinstance(x, str) else "N",
    **{name: getattr(math, name) for name in ("exp", "log", "log10", "sqrt", "nan")},
}


def sas_expression(tokens):
    """Put the few kinds of expression that the step uses into Python's spelling."""
    words, closers = [], []
    for earlier, token in zip(["", *tokens], tokens, strict=False):
        if token.endswith("'n") and len(token) > 2:
            word = f"row[{token[1:-2].replace(2 * chr(39), chr(39))!r}]"
        elif token.startswith("'"):
            word = repr(token[1:-1].replace("''", "'").rstrip())
        elif token == "(":
            closers.append({"in": ",)", "ifn": "))"}.get(earlier, ")"))
            word = "((lambda:" if earlier == "ifn" else "("
        elif token == "," and closers[-1] == "))":
            word = "),(lambda:"
        else:
            word = {"=": "==", "ne": "!=", ".": "nan"}.get(token, token)
        words.append(closers.pop() if token == ")" else word)
    return " ".join(words)


def in_sas(model, rows, **options):
    """Interpret the DATA step, since there is no SAS to run it."""
    statements, lines, indent = [[]], [], ""
    for token in SAS_TOKEN.findall(model.to_sas(**options)):
        statements.append([]) if token == ";" else statements[-1].append(token)
    assert [own[0] for own in statements[:4]] == ["options", "data", "set", "length"]
    assert statements[-2:] == [["run"], []]
    for tokens in statements[4:-2]:
        start = ""
        if "then" in tokens:
            test, tokens = tokens[: tokens.index("then")], tokens[tokens.index("then") + 1 :]
            start = f"{'if' if test[0] == 'if' else 'elif'} "
            start += sas_expression(test[test.index("if") + 1 :]) + ": "
        elif tokens[0] == "else":
            start, tokens = "else: ", tokens[1:]
        if tokens[0] in ("do", "end", "drop"):
            lines.append(start)
            indent = " " if tokens == ["do"] else ""
        else:
            assert tokens[1] == "="
            lines.append(f"{indent}{start}{tokens[0]} = {sas_expression(tokens[2:])}")
    step, scored = compile("\n".join(lines), "step", "exec"), []
    for row in as_sas_stores(rows).to_dict("records"):
        names = {"row": row, "ifn": lambda test, yes, no: yes() if test() else no()}
        exec(step, names := names | SAS_FUNCTIONS)
        scored.append({name: names.get(name) for name in ("probability", "points")})
    return pd.DataFrame(scored)


def as_sas_stores(rows):
    def stored(values):
        if values.dtype.kind == "M":
            return (values - pd.Timestamp("1960-01-01")) / pd.Timedelta(days=1)
        return values.astype(float) if values.dtype.kind in "bif" else values.fillna("")

    return rows.apply(stored)


def in_spreadsheet(folder, model, rows, **options):
    """Type the rows in, copy the formulas down, and let LibreOffice compute them."""
    if not shutil.which("soffice"):
        pytest.skip("LibreOffice is not installed")
    model.to_excel(folder / "model.xlsx", **options)
    book = openpyxl.load_workbook(folder / "model.xlsx")
    sheet = book["Score"]
    headers, formulas = [cell.value for cell in sheet[4]], sheet[5][len(model.headers) :]
    for number, row in enumerate(rows[headers[: len(model.headers)]].to_numpy(object), 5):
        for column, value in enumerate(row, 1):
            cell = sheet.cell(number, column, None if pd.isna(value) else value)
            if isinstance(value, str):
                cell.data_type = "s"
        for first in formulas:
            cell = sheet.cell(number, first.column)
            cell.value = Translator(first.value, first.coordinate).translate_formula(
                cell.coordinate
            )
    book.save(folder / "filled.xlsx")
    profile = f"-env:UserInstallation={(folder.parent / 'office').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "xlsx", "--outdir", "computed"]
    subprocess.run([*command, "filled.xlsx"], cwd=folder, check=True, capture_output=True)
    sheet = openpyxl.load_workbook(folder / "computed" / "filled.xlsx", data_only=True)["Score"]
    cells = list(sheet.iter_rows(5, 4 + len(rows), values_only=True))
    results = slice(len(model.headers), len(model.headers) + 3)
    return pd.DataFrame([row[results] for row in cells], columns=headers[results]).replace("", None)


@pytest.fixture
def sqlite():
    return in_sqlite


@pytest.fixture(params=["sqlite", "duckdb", "postgresql", "sqlserver", "sas", "spreadsheet"])
def engine(request, tmp_path):
    if request.param == "postgresql":
        run = request.getfixturevalue("postgres")
        return lambda *given, **options: in_postgres(run, *given, **options)
    if request.param == "spreadsheet":
        return lambda *given, **options: in_spreadsheet(tmp_path, *given, **options)
    engines = {"sqlite": in_sqlite, "duckdb": in_duckdb, "sqlserver": as_sql_server, "sas": in_sas}
    return engines[request.param]
