"""Numbers and conditions as people read them, in each language."""
