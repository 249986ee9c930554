"""Running each export on an engine that others wrote. A runner returns a row of scored columns for each applicant."""

import json
import shutil
import sqlite3
import subprocess
import warnings
from contextlib import closing
from pathlib import Path
from xml.etree import ElementTree

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from scorecard.export.dmn import to_dmn
from scorecard.export.names import free
from scorecard.export.pmml import to_pmml
from scorecard.export.sql import to_sql
from scorecard.export.workbook import to_xlsx
from scorecard.model.derive import asked
from tests.export.models import has_points, records, scored_columns
from tests.support.needs import need, need_module

HERE = Path(__file__).parent
DMN = {"": "https://www.omg.org/spec/DMN/20191111/MODEL/"}


def _arrow(frame):
    return frame if isinstance(frame, pa.Table) else pa.Table.from_pandas(frame, preserve_index=False)


def _columns(table, types):
    quoted = ('"' + field.name.replace('"', '""') + '"' for field in table.schema)
    return ", ".join(f"{name} {types(field.type)}" for name, field in zip(quoted, table.schema, strict=True))


def _rows(table):
    return list(zip(*(column.to_pylist() for column in table.columns), strict=True))


def _answers(model, names, rows):
    assert list(names) == [*filter(None, [model.id_column]), *scored_columns(model)]
    return [list(row)[model.id_column is not None :] for row in rows]


def on_duckdb(model, frame):
    with duckdb.connect() as link:
        link.register("applicants", _arrow(frame))
        found = link.execute(to_sql(model, "duckdb", points=has_points(model)))
        return _answers(model, [column[0] for column in found.description], found.fetchall())


def on_sqlite(model, frame):
    table = _arrow(frame)
    with closing(sqlite3.connect(":memory:")) as link:
        link.execute(f"CREATE TABLE applicants ({_columns(table, lambda type: 'TEXT' * ('string' in str(type)))})")
        link.executemany(f"INSERT INTO applicants VALUES ({','.join('?' * table.num_columns)})", _rows(table))
        found = link.execute(to_sql(model, "sqlite", points=has_points(model)))
        return _answers(model, [column[0] for column in found.description], found.fetchall())


def on_postgres(link, model, frame, text="text"):
    table = _arrow(frame)
    types = {"double": "float8", "float": "float4", "int64": "bigint", "bool": "boolean"}
    types |= {str(t): f"numeric({t.precision},{t.scale})" for t in table.schema.types if pa.types.is_decimal(t)}
    with link.transaction(force_rollback=True), link.cursor() as cursor:
        cursor.execute("CREATE SCHEMA risk")
        cursor.execute(f"CREATE TABLE risk.loans ({_columns(table, lambda type: types.get(str(type), text))})")
        with cursor.copy("COPY risk.loans FROM STDIN") as copy:
            for row in _rows(table):
                copy.write_row(row)
        cursor.execute(to_sql(model, "postgresql", "Risk.Loans", points=has_points(model)))
        return _answers(model, [column.name for column in cursor.description], cursor.fetchall())


def on_spark(spark, folder, model, frame):
    path = folder / f"{len(list(folder.iterdir()))}.parquet"
    pq.write_table(_arrow(frame), path)
    spark.read.parquet(str(path)).createOrReplaceTempView("applicants")
    found = spark.sql(to_sql(model, "spark", points=has_points(model)))
    return _answers(model, found.columns, found.collect())


def _ours(model, taken):
    return [free(name, taken) for name in scored_columns(model)]


def on_jpmml(backend, model, frame, also=()):
    evaluator = (
        need_module("jpmml_evaluator")
        .make_evaluator(to_pmml(model, points=has_points(model)).encode(), backend)
        .verify()
    )
    names = [*_ours(model, model.stems), *also]
    applicants = pd.DataFrame(records(model, frame), dtype=object).assign(**{"not an input": 0})
    found, errors = evaluator.evaluateAll(applicants, nan_as_missing=False, error_col=None, parallelism=1)
    assert errors is None, errors.dropna().iloc[0]
    found = found[names].astype(object)
    return found.where(found.notna(), None).to_numpy().tolist()


def on_pypmml(engine, model, frame):
    """pypmml turns text in a number input into a blank before the model sees it, so it is given infinity."""
    loaded, names = engine.fromString(to_pmml(model, points=has_points(model))), _ours(model, model.stems)
    numbers = {input.name for input in asked(model.inputs) if input.kind == "number"}
    order, rows = loaded.inputNames, []
    for row in records(model, frame):
        rows.append([np.inf if name in numbers and row[name] == "unreadable" else row[name] for name in order])
    found = json.loads(loaded.predict(json.dumps({"columns": order, "data": rows}).replace("Infinity", "1e999")))
    return [[row[found["columns"].index(name)] for name in names] for row in found["data"]]


def _dmn(model, frame):
    """The DMN, its applicants under the names of its inputs, and the names of its answers."""
    text = to_dmn(model, points=has_points(model))
    names = {found.get("label"): found.get("name") for found in ElementTree.fromstring(text).findall("inputData", DMN)}
    applicants = [{names[column]: value for column, value in row.items()} for row in records(model, frame)]
    return text, applicants, _ours(model, names.values())


class _Plain(float):
    """pyDMNrules turns each number into text and parses that, but cannot parse an exponent."""

    def __str__(self):
        return np.format_float_positional(float(self), trim="-")


def on_pydmnrules(model, frame):
    text, applicants, names = _dmn(model, frame)
    with warnings.catch_warnings(action="ignore"):
        engine = need_module("pyDMNrules").DMN()
        assert not (faults := engine.useXML(text)), faults
        rows = []
        for applicant in applicants:
            status, steps = engine.decide({k: _Plain(v) if isinstance(v, float) else v for k, v in applicant.items()})
            assert not status, status
            rows.append([steps[-1]["Result"][name] for name in names])
    return rows


def on_feelin(model, frame):
    """feelin evaluates every expression and test; feel.mjs only walks the tables."""
    root = subprocess.run([need(shutil.which("npm"), "npm"), "root", "--global"], capture_output=True, text=True)
    feelin = Path(root.stdout.strip(), "feelin", "dist", "index.js")
    need(feelin.exists(), "feelin (npm install --global feelin)")
    text, applicants, names = _dmn(model, frame)
    tree = ElementTree.fromstring(text)
    known = {f"#{element.get('id')}": element.get("name") for element in tree}

    def texts(element, path):
        return [found.text for found in element.findall(f"{path}/text", DMN)]

    decisions = [
        {
            "name": decision.get("name"),
            "needs": [known[link.get("href")] for link in decision.findall("informationRequirement/*", DMN)],
            "formula": texts(decision, "literalExpression"),
            "policy": [table.get("hitPolicy") for table in decision.findall("decisionTable", DMN)],
            "inputs": texts(decision, ".//inputExpression"),
            "rules": [[texts(r, "inputEntry"), *texts(r, "outputEntry")] for r in decision.findall(".//rule", DMN)],
        }
        for decision in tree.findall("decision", DMN)
    ]
    job = json.dumps({"decisions": decisions, "applicants": applicants, "names": names})
    return json.loads(subprocess.check_output(["node", HERE / "feel.mjs", feelin.as_uri()], input=job.encode()))


def on_libreoffice(folder, jobs):
    """For each (model, frame), type every applicant into the calculator and read the results."""
    soffice = need(shutil.which("soffice"), "LibreOffice")
    bridge = "/usr/bin/python3"
    need(Path(bridge).exists() and subprocess.run([bridge, "-c", "import uno"]).returncode == 0, "python3-uno")
    books = []
    for number, (model, frame) in enumerate(jobs):
        (path := folder / f"{number}.xlsx").write_bytes(to_xlsx(model))
        names = model.stems
        answers = [{f"answer_{names[name]}": value for name, value in row.items()} for row in records(model, frame)]
        books.append({"file": path.as_uri(), "applicants": answers, "results": scored_columns(model, points=False)})
    command = [bridge, HERE / "recalculate.py", soffice, (folder / "profile").as_uri()]
    return json.loads(subprocess.check_output(command, input=json.dumps(books).encode()))
