"""Cards and trees from a loan book: bin, count, search, scale."""
