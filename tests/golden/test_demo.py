import json

from tests.golden.pin import PINNED, summary


def test_the_demo_gives_the_pinned_models_decisions_and_figures(demo):
    assert summary(demo.card, demo.tree, demo.figures) == json.loads(PINNED.read_text("utf-8"))
