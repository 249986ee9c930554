"""The demo's fitted models and headline figures. After a deliberate change, run `python -m tests.golden.pin`."""

import hashlib
import json
from pathlib import Path

import scorecard
from scorecard.resources import bundled
from scorecard.words.conditions import statement

PINNED = Path(__file__).with_name("demo.json")


def summary(card, tree, figures):
    loans = bundled("data") / "loans.csv"

    def words(model, conditions):
        return "; ".join(statement(when, model.input(when.column)) for when in conditions)

    def decisions(model):
        scored = scorecard.score(model, loans).drop(columns="probability_bad")
        return hashlib.sha256(scored.to_csv(index=False, lineterminator="\n").encode()).hexdigest()[:16]

    return {
        "card": {words(card, [line.when]): line.points for part in card.card.characteristics for line in part.lines},
        "base": card.card.base,
        "tree": {words(tree, rule.conditions): rule.leaf.shares[0] for rule in tree.tree.rules},
        "scored": [decisions(card), decisions(tree)],
        "excluded": figures["excluded"],
        "auc": {
            kind: [round(figures["models"][kind][rows]["auc"], 4) for rows in ("cv", "holdout")]
            for kind in ("card", "tree")
        },
        "approval_ratio": {kind: round(audit["approval_ratio"], 4) for kind, audit in figures["audit"]["sex"].items()},
        "verdicts": {name: each["verdict"] for name, each in figures["audit"]["sex"]["card"]["features"].items()},
    }


def pin(card, tree, figures):
    PINNED.write_text(json.dumps(summary(card, tree, figures), indent=1, ensure_ascii=False) + "\n", "utf-8")


if __name__ == "__main__":
    from scorecard.pipeline import build_demo

    demo = build_demo()
    pin(demo.card, demo.tree, demo.figures)
