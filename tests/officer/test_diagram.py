import re
import subprocess
import sys

import pygraphviz
import pytest
from lxml import etree
from msgspec.structs import replace

from scorecard.model.condition import Condition
from scorecard.model.inputs import Input
from scorecard.model.policy import Ruling
from scorecard.model.tree import Branch, Leaf, Split
from scorecard.report.diagram import diagram
from scorecard.report.officer import officer_page
from scorecard.report.render import Site
from tests.officer.models import bare, varied
from tests.officer.reader import Paper
from tests.support.random_models import random_applicants, random_model

STARTS = {"dot": b"digraph", "svg": b"<?xml", "png": b"\x89PNG", "pdf": b"%PDF"}


def question(label, first, second):
    model, leaf = bare("tree"), Leaf((1, 9), (0.1, 0.9))
    input = Input("x", "category", label, levels=(*first, *second))
    branches = Branch(Condition("x", levels=first, unknown=True), leaf), Branch(Condition("x", levels=second), leaf)
    tree = replace(model.tree, inputs=(input,), root=Split(branches))
    policy = replace(model.policy, grades=(replace(model.policy.grades[0], name=label),))
    return replace(model, tree=tree, policy=policy, rulings=(Ruling("approve", label),) * 2)


def drawn_texts(model):
    """The text of each node and edge, with no spaces, since lines may break anywhere."""
    groups = etree.fromstring(diagram(model, "svg")).iterfind(".//{*}g/{*}g")
    return ["".join("".join(text.text or "" for text in group.iterfind("{*}text")).split()) for group in groups]


@pytest.mark.parametrize("seed", [0, 3, 6, 9, 12])
def test_following_the_edges_leads_to_the_scored_rule(seed):
    model = random_model(seed, "tree")
    graph, paper = pygraphviz.AGraph(string=diagram(model, "dot").decode()), Paper(officer_page(Site(), model))
    columns = {input.label: input for input in model.inputs}
    applicants = random_applicants(model, 150, seed)
    scored = model.score(applicants)
    for row in scored.index[scored["flags"].isna()]:
        node = graph.get_node("question_1")
        while edges := graph.out_edges(node):
            input = columns[re.sub(r"\\n|<BR/>", " ", node.attr["label"].split("</I><BR/>")[-1]).rstrip(">")]
            cell = applicants[input.name].tolist()[row]
            answers = {edge: edge.attr["label"].replace("\\n", " ").strip() for edge in edges}
            if cell in [special.code for special in input.specials]:  # a code takes the answer that names it
                answers = {e: re.sub("^.*?code|^(?!.*code).*", "code", words) + " " for e, words in answers.items()}
                (edge,) = (e for e, words in answers.items() if re.search(rf" {cell:.0f}\b", words))
            else:
                fits = [e for e, words in answers.items() if paper.test(words)(cell if cell == cell else None)]
                (edge,) = fits or [e for e, words in answers.items() if words.startswith("any other")]
            if settled := re.search(r"<B>(\w+)</B>", node.attr["label"]):
                assert settled[1].lower() == scored["decision"][row]
            node = edge[1]
        assert f"Rule {scored['rule'][row]}: {scored['decision'][row].title()}" in node.attr["label"]


@pytest.mark.parametrize(
    "awkward", ["<25>", "back\\", "a:b", "R&D &amp;", "\\N \\G \\l", "<b>x</b>", "{a|b}", "収入", "]]>--", "x\\\\"]
)
def test_awkward_text_stays_text(awkward):
    texts = drawn_texts(question(awkward, (awkward,), ("z",)))
    assert len(texts) == 5  # a question, two edges and two rules
    assert [text.strip("“”") for text in texts].count(awkward.replace(" ", "")) == 2
    assert f"Rule2:ApproveGrade{awkward},risk10.00%".replace(" ", "") in texts


@pytest.mark.parametrize(
    ("label", "shown"), [("", ""), ("a\n\nb", "ab"), ("a\x00\x0b\x1bb", "ab"), ('a\\"b"', 'a\\"b"')]
)
def test_empty_labels_quotes_and_control_characters_are_drawn(label, shown):
    assert drawn_texts(question(label, ("y",), ("z",)))[0] == shown


def test_long_lists_of_categories_are_not_drawn_in_full():
    towns = tuple(f"Town{number}" for number in range(100))
    assert {"Town0orTown1", "anyothercategory"} <= set(drawn_texts(question("Town", towns[:2], towns[2:])))
    assert "aslistedintherules" in drawn_texts(question("Town", towns[:40], towns[40:]))


def test_a_tree_of_one_rule_is_one_box():
    assert drawn_texts(bare("tree")) == ["Rule1:ApproveGradeA,risk10.00%"]


def test_a_new_process_with_no_dot_program_gives_the_same_bytes_in_silence(tmp_path):
    model = varied(3, "tree")
    model.save(tmp_path / "tree.json")
    program = f"""
import pathlib, sys
from scorecard.model.storage import load
from scorecard.report.diagram import diagram
folder = pathlib.Path(sys.argv[1])
for format in {list(STARTS)}:
    (folder / format).write_bytes(diagram(load(folder / "tree.json"), format))
"""
    done = subprocess.run([sys.executable, "-c", program, tmp_path], capture_output=True, env={"PATH": ""}, check=True)
    assert done.stderr == b""
    for format, start in STARTS.items():
        assert (tmp_path / format).read_bytes() == diagram(model, format)
        assert diagram(model, format).startswith(start)
    assert b"CreationDate" not in diagram(model, "pdf")


def test_a_machine_with_no_fonts_still_draws_letters(tmp_path):
    bare("tree").save(tmp_path / "tree.json")
    program = """
import sys
from scorecard.model.storage import load
from scorecard.report import diagram, drawing
drawing.SYSTEM_FOLDERS = ()
sys.stdout.buffer.write(diagram.diagram(load(sys.argv[1]), "pdf"))
assert "matplotlib" not in sys.modules
"""
    done = subprocess.run([sys.executable, "-c", program, tmp_path / "tree.json"], capture_output=True, check=True)
    assert b"DejaVuSans-Bold" in done.stdout


def test_a_diagram_that_stands_alone_says_if_it_is_a_draft():
    model = bare("tree")
    assert b"Draft." not in diagram(model, "svg")
    assert b"Draft." in diagram(replace(model, policy=replace(model.policy, basis="default")), "svg")


def test_knock_outs_are_mentioned_only_if_there_are_some():
    model = varied(4, "tree")
    assert b"K.-o." not in diagram(replace(model, language="de", policy=replace(model.policy, knock_outs=())), "dot")
    assert b"Knock-outs" in diagram(model, "dot")


def test_the_first_question_that_cannot_change_the_decision_names_it():
    model = varied(0, "tree")
    last = len(model.rulings) - 1
    rulings = tuple(replace(r, decision="decline" if n == last else "approve") for n, r in enumerate(model.rulings))
    graph = pygraphviz.AGraph(string=diagram(replace(model, rulings=rulings), "dot").decode())
    way = [f"rule_{last + 1}"]
    while before := graph.predecessors(way[-1]):
        way += before
    beside = {node for question in way for node in graph.successors(question) if node not in way and "question" in node}
    assert beside and beside == {node for node in graph if "<B>Approve</B>" in node.attr["label"]}
