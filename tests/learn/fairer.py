from scorecard.learn.fairer import fairer_cards, fairer_trees
from scorecard.learn.learner import Learner
from scorecard.threads import one_thread


@one_thread()
def fit_fairer(book, settings, groups, strengths, kind):
    return (fairer_cards if kind == "card" else fairer_trees)(Learner(book, settings), groups, strengths)
