"""The card and the tree as scikit-learn classifiers."""
