import shutil

import pytest

from tests.export.models import held_out
from tests.support.needs import need, need_module


@pytest.fixture(scope="session", params=["card", "tree"])
def holdout(request, demo):
    """A model of the demo build, and the loans that it was not fitted on."""
    model = demo.models[request.param]
    return model, held_out(demo, model)


@pytest.fixture(scope="session")
def jpmml():
    """A Java process of its own, on loopback, that holds JPMML."""
    need(shutil.which("java"), "Java")
    need_module("jpmml_evaluator")
    from jpmml_evaluator.py4j import Py4JBackend

    backend = Py4JBackend()
    with backend.gateway.java_process as java:  # closes its pipes and waits for it
        yield backend
        Py4JBackend.destroyGateway()
        java.terminate()


@pytest.fixture(scope="session")
def pypmml():
    """pypmml's model class. Its Java process ends with ours."""
    need(shutil.which("java"), "Java")
    engine = need_module("pypmml").Model
    yield engine
