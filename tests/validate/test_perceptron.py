import numpy as np
import pytest
from sklearn.neural_network import MLPClassifier

from scorecard.validate.perceptron import PENALTY, Perceptron


@pytest.mark.parametrize(("activation", "outputs"), [("tanh", 1), ("relu", 3), ("sigmoid", 1)])
def test_it_takes_the_steps_of_scikit_learns_network(activation, outputs):
    random = np.random.default_rng(0)
    inputs, weights = random.normal(size=(60, 4)).astype(np.float32), random.uniform(0.5, 2, 60).astype(np.float32)
    targets = (inputs[:, :outputs] + random.normal(size=(60, outputs)) > 0).astype(np.float32)
    ours = Perceptron((4, 5, outputs), activation, 0.02, 3)
    theirs = MLPClassifier(
        (5,),
        activation.replace("sigmoid", "logistic"),
        learning_rate_init=0.02,
        alpha=PENALTY,
        batch_size=20,
        shuffle=False,
        random_state=3,
    )
    for _ in range(8):
        ours.train((inputs[at : at + 20], targets[at : at + 20], weights[at : at + 20]) for at in (0, 20, 40))
        theirs.partial_fit(
            inputs, targets.astype(int).squeeze(), sample_weight=weights, classes=np.arange(max(outputs, 2))
        )
    assert ours.above(inputs) == pytest.approx(theirs.predict_proba(inputs)[:, -outputs:], abs=1e-4)
