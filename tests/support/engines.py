"""Database engines that tests start for themselves, reachable only from this machine."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from tests.support.needs import need, need_module


@pytest.fixture(scope="session")
def postgres():
    """An autocommitting psycopg connection to a throwaway cluster. Its locale is C, which knows least about text."""
    psycopg = need_module("psycopg")
    debian = max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    binaries = Path(need(debian or shutil.which("initdb"), "The PostgreSQL server")).parent
    user = "postgres" if hasattr(os, "geteuid") and os.geteuid() == 0 else None  # the server refuses to run as root
    with tempfile.TemporaryDirectory(prefix="scorecard-pg-") as folder:

        def run(program, *arguments):
            command = [binaries / program, "-D", f"{folder}/data", *arguments]
            subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        if user:
            shutil.chown(folder, user)
        run("initdb", "--username=tester", "--auth=trust", "--encoding=UTF8", "--locale=C", "--no-sync")
        run(
            "pg_ctl", "start", "--wait", "--log=log", f"--options=-k {folder} -c listen_addresses= -c fsync=off -p 5432"
        )
        try:
            with psycopg.connect(host=folder, port=5432, user="tester", dbname="postgres", autocommit=True) as link:
                yield link
        finally:
            run("pg_ctl", "stop", "--wait", "--mode=immediate")


@pytest.fixture(scope="session")
def spark(tmp_path_factory):
    """A local SparkSession on loopback."""
    need(shutil.which("java"), "Java")
    need_module("pyspark")
    from pyspark.sql import SparkSession

    settings = {
        "spark.master": "local[1]",
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",  # short runs start faster
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.sql.shuffle.partitions": "1",
        "spark.sql.warehouse.dir": str(tmp_path_factory.mktemp("spark")),
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        session = SparkSession.builder.config(map=settings).getOrCreate()
    yield session
    session.stop()
