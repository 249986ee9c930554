"""Drift, back-tests and the comparison of two models."""
