"""A tree as a diagram: questions from left to right, an answer on each edge, and the rulebook's rule numbers.

Where every rule behind a question gives one decision, the question says so and its edges are dashed.
"""

import html
import re
import textwrap
from itertools import count
from typing import Literal

import graphviz

from scorecard.model.condition import Condition
from scorecard.model.inputs import Input
from scorecard.model.model import TreeModel
from scorecard.model.policy import Decision
from scorecard.model.tree import PLACES, Leaf, Split
from scorecard.report.drawing import FAMILY, draw
from scorecard.report.palette import DARK_ORANGE, GREEN, INK, MUTED, RED, WASH
from scorecard.report.paper import PrintedRule, decision_words, known_part, rules
from scorecard.words.conditions import in_full
from scorecard.words.language import percent, translations

Format = Literal["dot", "svg", "png", "pdf"]

TYPE = {"fontname": FAMILY, "fontsize": "11", "fontcolor": INK}
LAYOUT = {"rankdir": "LR", "ordering": "out", "nodesep": ".1", "ranksep": ".12", "splines": "polyline", "pad": ".04"}
# As on the pages, the border and the fill tell decisions apart without colour.
LOOKS = {
    "approve": {"color": GREEN, "fontcolor": GREEN, "fillcolor": "white", "style": "filled"},
    "refer": {"color": DARK_ORANGE, "fontcolor": DARK_ORANGE, "fillcolor": "white", "style": "filled,dashed"},
    "decline": {"color": RED, "fontcolor": "white", "fillcolor": RED, "style": "filled"},
}
QUESTION_WIDTH, ANSWER_WIDTH, LONG_ANSWER, LONGEST_ANSWER = 14, 16, 45, 160  # characters
# A line may end at a space that is not before a negative number, or within a name such as NumBank/NatlTrades.
BREAKS = re.compile(r"( +)(?!-\d)|(?<=[a-z]{2})(?=[A-Z])|(?<=[A-Za-z][/_-])")
PNG_DPI = 192


def diagram(model: TreeModel, format: Format, alone: bool = True) -> bytes:
    """The diagram as a file's bytes. Standing `alone`, outside the rulebook, it adds grades, risks and a caption."""
    source = _graph(model, alone).source
    if format == "dot":
        return source.encode()
    drawn = draw(source, format, f"-Gdpi={PNG_DPI}" * (format == "png"))
    if format == "pdf":  # Spaces in place of the date keep the file's byte offsets true.
        return re.sub(rb"/CreationDate \([^)]*\)", lambda date: b" " * len(date[0]), drawn)
    return drawn


def _graph(model: TreeModel, alone: bool) -> graphviz.Digraph:
    _ = translations(model.language).gettext
    graph = graphviz.Digraph(
        "rules",
        graph_attr=TYPE | LAYOUT,
        node_attr=TYPE | {"shape": "box", "height": "0.25", "width": "0.3", "margin": "0.07,0.035"},
        edge_attr=TYPE | {"color": MUTED, "arrowsize": "0.6"},
    )
    if alone:
        if model.policy.knock_outs:
            note = _("Knock-outs and unknown values come first: see the rulebook. Version %s.") % model.version
        else:
            note = _("Unknown values come first: see the rulebook. Version %s.") % model.version
        note = _("Draft.") + " " + note if model.draft else note
        graph.attr(label=" \\n" + _text(note, 100), fontsize="9")
    questions, leaves = count(1), rules(model)[::-1]

    def add(node: Split | Leaf, path: dict[str, Condition], settled: bool = False) -> str:
        if isinstance(node, Leaf):
            return _add_rule(graph, model, leaves.pop(), alone)
        name, input = f"question_{next(questions)}", model.input(node.column)
        decision, *others = {rule.ruling.decision for rule in leaves[-_size(node) :]}
        if path and not (settled or others):
            settled = True
            _add_settled(graph, name, input.label, decision, model.language)
        else:
            graph.node(name, _text(input.label, QUESTION_WIDTH), style="filled,rounded", fillcolor=WASH, color=MUTED)
        whens = [path[input.name] & branch.when if input.name in path else branch.when for branch in node.branches]
        for position, label in enumerate(_answers(whens, input, model.language)):
            then = add(node.branches[position].then, path | {input.name: whens[position]}, settled)
            # A label sits above its own edge. A blank first line keeps it clear of the edge before.
            gap = " \\n" if position else ""
            words = graphviz.nohtml(gap + _text(label, ANSWER_WIDTH + len(label) // 12))
            graph.edge(name, then, words, style="dashed" if settled else None)
        return name

    add(model.tree.root, {})
    with graph.subgraph(graph_attr={"rank": "same"}) as last_column:  # the rules then read down in order
        for rule in model.tree.rules:
            last_column.node(f"rule_{rule.number}")
    return graph


def _size(node: Split | Leaf) -> int:
    return 1 if isinstance(node, Leaf) else sum(_size(branch.then) for branch in node.branches)


def _add_settled(graph: graphviz.Digraph, name: str, label: str, decision: Decision, language: str) -> None:
    _ = translations(language).gettext
    purpose = _("For the grade:") if decision == "approve" else _("For the reasons:")
    lines = [f"<B>{decision_words(language)[decision]}</B>", f"<I>{purpose}</I>"]
    lines += map(_markup, _wrapped(label, QUESTION_WIDTH))
    look = LOOKS[decision] | {"class": decision, "penwidth": "1.4"}
    graph.node(name, f"<{'<BR/>'.join(lines)}>", **look)


def _add_rule(graph: graphviz.Digraph, model: TreeModel, rule: PrintedRule, alone: bool) -> str:
    _ = translations(model.language).gettext
    name, decision = f"rule_{rule.number}", rule.ruling.decision
    lines = ["<B>" + _("Rule") + f" {rule.number}: {decision_words(model.language)[decision]}</B>"]
    if alone:
        risk = percent(rule.probability, PLACES - 2, model.language)
        words = _("Grade %(grade)s, risk %(risk)s") % {"grade": rule.ruling.grade, "risk": risk}
        lines.append(_markup(_printable(words)))
    look = LOOKS[decision] | {"class": decision, "id": f"leaf-{rule.number}", "penwidth": "1.4"}
    graph.node(name, f"<{'<BR/>'.join(lines)}>", **look)
    return name


def _answers(whens: list[Condition], input: Input, language: str) -> list[str]:
    """The answers to one question. They stand side by side, so the longest list of categories is "any other"."""
    _ = translations(language).gettext
    known = [known_part(when, input) for when in whens]
    answers = [in_full(when, input, language, literal=False) for when in known]
    longest = max(range(len(answers)), key=lambda position: len(answers[position]))
    for position, when in enumerate(known):
        if len(when.levels) > 1 and len(answers[position]) > (LONG_ANSWER if position == longest else LONGEST_ANSWER):
            words = _("any other category") if position == longest else _("as listed in the rules")
            answers[position] = _(", or ").join([words] + [_("blank")] * when.blank)
    return answers


def _text(text: str, width: int) -> str:
    """Wrapped text that Graphviz reads as neither markup, entity nor escape."""
    return graphviz.nohtml("\\n".join(graphviz.escape(line.replace("&", "&amp;")) for line in _wrapped(text, width)))


def _markup(text: str) -> str:
    return html.escape(graphviz.escape(text), quote=False)


def _wrapped(text: str, width: int) -> list[str]:
    wrapper = textwrap.TextWrapper(width, break_long_words=False)
    wrapper.wordsep_re = BREAKS
    return wrapper.wrap(_printable(text)) or [" "]  # an empty line crashes the wheel's Graphviz


def _printable(text: str) -> str:
    return "".join(char if char.isprintable() or char == "\N{NO-BREAK SPACE}" else " " for char in text)
