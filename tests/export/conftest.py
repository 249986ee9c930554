import shutil

import pytest

from tests.support.needs import need, need_module


@pytest.fixture(scope="session")
def jpmml():
    """A Java process of its own, on loopback, that holds JPMML."""
    need(shutil.which("java"), "Java")
    need_module("jpmml_evaluator")
    from jpmml_evaluator.py4j import Py4JBackend

    backend = Py4JBackend()
    yield backend
    Py4JBackend.destroyGateway()
