"""A tree as a diagram: questions from left to right, an answer on each edge, and the rulebook's rule numbers."""

import os
import re
import sys
import textwrap
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from typing import Literal

import graphviz
import numpy as np
import pygraphviz

from scorecard.model.condition import Condition
from scorecard.model.model import TreeModel
from scorecard.model.tree import PLACES, Leaf, Split
from scorecard.report.paper import decision_words, known_part
from scorecard.words.conditions import answer
from scorecard.words.language import percent, translations

Format = Literal["dot", "svg", "png", "pdf"]

INK, MUTED = "#1c2430", "#5a6574"
TYPE = {"fontname": "Arial", "fontsize": "11", "fontcolor": INK}
# As on the pages, the border and the fill tell decisions apart without colour.
LOOKS = {
    "approve": {"color": "#1e6b45", "fontcolor": "#1e6b45", "fillcolor": "white", "style": "filled"},
    "refer": {"color": "#8f4b04", "fontcolor": "#8f4b04", "fillcolor": "white", "style": "filled,dashed"},
    "decline": {"color": "#a32a2a", "fontcolor": "white", "fillcolor": "#a32a2a", "style": "filled"},
}
QUESTION_WIDTH, ANSWER_WIDTH, LONGEST_ANSWER = 16, 20, 100  # characters
PNG_DPI = 192


def diagram(model: TreeModel, format: Format, alone: bool = True) -> bytes:
    """The diagram as a file's bytes. Standing `alone`, outside the rulebook, it adds probabilities and a caption."""
    source = _graph(model, alone).source
    if format == "dot":
        return source.encode()
    with _quiet():
        drawn: bytes = pygraphviz.AGraph(string=source).draw(
            format=format, prog="dot", args=f"-Gdpi={PNG_DPI}" * (format == "png")
        )
    if format == "pdf":  # Spaces in place of the date keep the file's byte offsets true.
        return re.sub(rb"/CreationDate \([^)]*\)", lambda found: b" " * len(found[0]), drawn)
    return drawn


def _graph(model: TreeModel, alone: bool) -> graphviz.Digraph:
    _ = translations(model.language).gettext
    graph = graphviz.Digraph(
        "rules",
        graph_attr=TYPE | {"rankdir": "LR", "ordering": "out", "nodesep": "0.08", "ranksep": "0.14", "pad": "0.04"},
        node_attr=TYPE | {"shape": "box", "height": "0.25", "width": "0.3", "margin": "0.07,0.035"},
        edge_attr=TYPE | {"color": MUTED, "arrowsize": "0.6"},
    )
    if alone:
        note = _("Knock-outs and unknown values come first: see the rulebook. Version %s.") % model.version
        graph.attr(label="\\n" + _text(note, 100), fontsize="9")
    questions, rules = count(1), count(1)

    def add(node: Split | Leaf, path: dict[str, Condition]) -> str:
        if isinstance(node, Leaf):
            return _add_rule(graph, model, next(rules), alone)
        name, input = f"question_{next(questions)}", model.input(node.column)
        look = {"style": "filled,rounded", "fillcolor": "#f4f6f9", "color": MUTED}
        graph.node(name, _text(input.label, QUESTION_WIDTH), **look)
        for branch in node.branches:
            when = path[node.column] & branch.when if node.column in path else branch.when
            graph.edge(name, add(branch.then, path | {node.column: when}), _answer(model, when))
        return name

    add(model.tree.root, {})
    return graph


def _add_rule(graph: graphviz.Digraph, model: TreeModel, number: int, alone: bool) -> str:
    _ = translations(model.language).gettext
    decision = model.rulings[number - 1].decision
    rule, risk = _("Rule"), _("Risk")
    label = f"<B>{rule} {number}: {decision_words(model.language)[decision]}</B>"
    if alone:
        chance = percent(float(model.tree.probability_bad(np.array([number]))[0]), PLACES - 2, model.language)
        label += f"<BR/>{risk} {chance}"
    graph.node(f"rule_{number}", f"<{label}>", id=f"leaf-{number}", penwidth="1.4", **LOOKS[decision])
    return f"rule_{number}"


def _answer(model: TreeModel, when: Condition) -> str:
    _ = translations(model.language).gettext
    input = model.input(when.column)
    words = answer(known_part(when, input), input, model.language, literal=True)
    if len(words) > LONGEST_ANSWER and when.levels:
        words = _("as listed in the rules")
    return _text(words, ANSWER_WIDTH)


def _text(text: str, width: int) -> str:
    """Wrapped text that Graphviz reads as neither markup, entity nor escape."""
    printable = "".join(char if char.isprintable() else " " for char in text)
    lines = textwrap.wrap(printable, width, break_on_hyphens=False, break_long_words=False)
    return graphviz.nohtml("\\n".join(graphviz.escape(line.replace("&", "&amp;")) for line in lines))


@contextmanager
def _quiet() -> Iterator[None]:
    """The wheel's old fontconfig complains of a newer system's settings, straight to the process's standard error."""
    sys.stderr.flush()
    saved, nowhere = os.dup(2), os.open(os.devnull, os.O_WRONLY)
    try:
        os.dup2(nowhere, 2)
        yield
    finally:
        os.dup2(saved, 2)
        os.close(saved)
        os.close(nowhere)
