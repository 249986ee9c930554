"""A fitted model as small, immutable data, and the one evaluator that runs it."""
