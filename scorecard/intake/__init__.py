"""Cells to one loan book: roles, kinds of column, outcomes, duplicates and splits."""
