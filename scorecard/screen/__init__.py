"""Which columns may be inputs: the guard, special codes, leaks and what the decision set."""
