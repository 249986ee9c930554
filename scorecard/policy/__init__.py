"""From a score or rule to a decision, its reasons and its explanation."""
