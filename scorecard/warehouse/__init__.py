"""Scoring, counting and sampling a book where it lies."""
