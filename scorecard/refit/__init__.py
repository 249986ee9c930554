"""Carrying a saved model forward: new points on new loans, or settings that hold its lines."""
